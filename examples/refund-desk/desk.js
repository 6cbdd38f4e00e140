// The page, and the routes behind its controls. Like people.js, they let anyone in.
import { readFile } from "node:fs/promises";
import { STAFF } from "./people.js";

const HOUR = 3_600_000;
const KEPT_MS = 90 * 24 * HOUR;
const TYPES = { html: "text/html", css: "text/css", js: "text/javascript" };

export function deskRoutes({ handler, shop, mailbox, clock }) {
  async function record() {
    const decisions = [];
    for await (const decision of handler.decisions()) decisions.push(decision);
    return decisions;
  }

  async function erase() {
    const ids = await handler.prune({ updatedBefore: clock.now() - KEPT_MS });
    for (const id of ids) mailbox.erase(id);
    return { erased: ids.length };
  }

  async function skip({ hours }) {
    clock.skip(hours * HOUR);
    await handler.sweep();
  }

  const state = async () => ({
    now: clock.now(),
    staff: STAFF.map(({ actor }) => actor),
    orders: shop.orders(),
    mail: mailbox.latest(),
    record: await record(),
  });

  const actions = new Map([
    ["/desk/erase", erase],
    ["/desk/skip", skip],
    ["/desk/dispute", ({ id }) => shop.dispute(id)],
    ["/desk/reset", () => void shop.reset()],
  ]);

  return async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/desk/state") return Response.json(await state());
    if (pathname === "/desk/record.jsonl") {
      return new Response((await record()).map((line) => `${JSON.stringify(line)}\n`).join(""));
    }
    // Another site's page cannot send this type.
    const isJson = request.headers.get("content-type") === "application/json";
    const action = isJson && actions.get(pathname);
    return action ? Response.json((await action(await request.json())) ?? {}) : pageFile(pathname);
  };
}

async function pageFile(pathname) {
  const [, library] = /^\/(askance\/(?:client|form))\.js$/.exec(pathname) ?? [];
  const path = pathname === "/" ? "/index.html" : pathname;
  const url = new URL(library ? import.meta.resolve(library) : `page${path}`, import.meta.url);
  const headers = { "content-type": `${TYPES[path.split(".").at(-1)]}; charset=utf-8` };
  return readFile(url).then(
    (bytes) => new Response(bytes, { headers }),
    () => new Response("Not found", { status: 404 }),
  );
}
