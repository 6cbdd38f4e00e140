// Starts shop.worker.js in workerd.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "askance/client";
import { world } from "../http/world.js";
import { startWorker } from "../support/workerd.js";

const PLACES = {
  durable: { durableObjects: { RUNS: { className: "RunObject", useSQLite: true } } },
  d1: { d1Databases: ["DB"] },
  kv: { kvNamespaces: ["KV"] },
};

/** Those that take any number of writers. */
export const KINDS = ["durable", "d1"];

/** Its storage is on disk, and outlives `restart`. The caller ends it with `close()`. */
export async function openShop(kind, bindings = {}, entry = "tests/edge/shop.worker.js") {
  const folder = mkdtempSync(join(tmpdir(), "askance-edge-"));
  const told = world();
  async function WORLD(request) {
    const { what, ...fact } = await request.json();
    await told.tell(what, fact);
    return new Response("ok");
  }

  const shop = {
    world: told,
    /** Kills the runtime, and starts another with these bindings. */
    async restart(next = bindings) {
      await shop.worker?.dispose();
      shop.worker = await startWorker(entry, {
        ...PLACES[kind],
        defaultPersistRoot: folder,
        serviceBindings: { WORLD },
        bindings: next,
      });
      shop.url = (await shop.worker.ready).origin;
      shop.client = connect(shop.url, { headers: { authorization: "Bearer ann" } });
    },
    async ask(task, fields) {
      const body = JSON.stringify({ owner: "ann", ...fields });
      return (await fetch(`${shop.url}/test/${task}`, { method: "POST", body })).json();
    },
    async close() {
      await shop.worker.dispose();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await shop.restart();
  return shop;
}
