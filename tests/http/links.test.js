import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent, memoryStore } from "askance";
import { createHandler, signLink } from "askance/http";
import { launchChromium } from "../support/browser.js";
import { assertAccessible, assertFitsWidth, button, see } from "../support/page.js";
import { asking, desk, NO, options, SECRET, YES } from "./desk.js";
import { listen } from "./server.js";
import { until } from "./world.js";

/** A desk under /api, and a run of Ann's that waits for a lead. */
async function begin(t, message = asking("lead"), more = {}) {
  const config = desk(() => {}, { store: memoryStore(), ...more });
  const links = { secret: (env) => env.SECRET };
  const handler = createHandler(config, { ...options, links, basePath: "/api" });
  const server = await listen((request) => handler(request, { SECRET }));
  t.after(server.close);
  const agent = createAgent({ ...config, owner: "ann" });
  const signer = { secret: SECRET, baseUrl: `${server.url}/api/` };
  const run = await agent.run(message);
  const sign = (actor = "lead-1", subject = {}) =>
    signLink(signer, { run, request: run.pending[0], actor, roles: ["lead"], ...subject });
  return { agent, run, signer, sign };
}

const post = (link, body) => fetch(link, { method: "POST", body: JSON.stringify(body) });
const press = (link, fields) => fetch(link, { method: "POST", body: new URLSearchParams(fields) });

/** Each way of using the link says why it cannot be used. */
async function assertRefused(link, status, words, pageStatus = status) {
  const uses = [fetch(link), post(link, NO), press(link, { choice: "reject" })];
  const responses = await Promise.all(uses);
  assert.deepEqual(
    responses.map((response) => response.status),
    [pageStatus, status, status],
  );
  for (const response of responses) {
    const text = await response.text();
    assert.match(text, words);
    assert.doesNotMatch(text, pageStatus === 200 ? /<form/ : /<form|refund/);
  }
}

test("GET and HEAD change nothing, and the page is private", async (t) => {
  const { agent, run, sign } = await begin(t);
  const link = `${await sign()}?choice=approve`;
  for (const method of ["GET", "HEAD"]) {
    const { status, headers } = await fetch(link, { method });
    assert.equal(status, 200);
    assert.match(headers.get("cache-control"), /no-store/);
    assert.equal(headers.get("referrer-policy"), "no-referrer");
    assert.match(
      headers.get("content-security-policy"),
      /^default-src 'none'; style-src [^;]*; form-action 'self'.*frame-ancestors 'none'$/,
    );
  }
  // As a scanner would, that posts the form without pressing a button.
  assert.equal((await press(link, { note: "" })).status, 400);
  assert.equal((await fetch(link, { method: "POST" })).status, 400);
  assert.equal((await post(link, { ...YES, answeredBy: "boss" })).status, 400);
  assert.deepEqual(await agent.get(run), run);
});

test("a forged or expired link says so, shows nothing and changes nothing", async (t) => {
  const { agent, run, signer, sign } = await begin(t);
  const [own, other] = [await sign(), await sign("lead-2")];
  const subject = { run, request: run.pending[0], actor: "lead-1", roles: ["lead"] };
  for (const forged of [
    own.slice(0, -1),
    own.slice(0, -64) + other.slice(-64),
    await signLink({ ...signer, secret: "x".repeat(32) }, subject),
    await sign("lead-1", { run: { ...run, name: "another agent" } }),
  ]) {
    await assertRefused(forged, 403, /not valid/);
  }
  for (const misplaced of [
    await sign("lead-1", { run: { ...run, owner: "bob" } }),
    await sign("lead-1", { run: { ...run, owner: undefined } }),
    await sign("clerk", { roles: [] }),
    await sign("ann"),
  ]) {
    await assertRefused(misplaced, 404, /not yours/);
  }
  const now = t.mock.method(Date, "now", () => run.createdAt - 72 * 3_600_000);
  const old = await sign();
  now.mock.restore();
  await assertRefused(old, 410, /has expired/);
  assert.deepEqual(await agent.get(run), run);
});

test("a spent link shows the outcome, and changes nothing", async (t) => {
  const { agent, run, sign } = await begin(t, asking("lead", { quorum: 2 }));
  const [first, second, third] = await Promise.all(["1", "2", "3"].map((actor) => sign(actor)));
  await post(first, YES);
  await assertRefused(first, 409, /has been used/, 200);
  await post(second, YES);
  await assertRefused(third, 409, /is closed/, 200);
  assert.match(await (await fetch(third)).text(), /It was approved/);
  const { votes } = (await agent.get(run)).settled[0];
  assert.deepEqual(
    votes.map(({ by, approved }) => [by, approved]),
    [
      ["1", true],
      ["2", true],
    ],
  );
});

test("a second press says which answer counted, and how the request stands", async (t) => {
  const { sign } = await begin(t, asking("lead", { quorum: 2 }));
  const link = await sign();
  await press(link, { choice: "approve" });
  const page = await (await press(link, { choice: "reject" })).text();
  assert.match(page, /you approved\..*not decided yet\..*changed nothing/);
});

test("an overdue request shows as expired before any sweep", async (t) => {
  let time = Date.now();
  const expiry = { afterMs: 60_000, then: "continue" };
  const { sign } = await begin(t, asking("lead", { expiry }), { now: () => time });
  const link = await sign();
  assert.match(await (await fetch(link)).text(), /request expires on/);
  time += expiry.afterMs;
  await assertRefused(link, 409, /is closed/, 200);
  const page = await (await fetch(link)).text();
  assert.match(page, /It has expired/);
  assert.doesNotMatch(page, /expires on|not decided/);
});

test("authorize can refuse a link's answer", async (t) => {
  const { agent, run, sign } = await begin(t, undefined, { authorize: () => false });
  const response = await press(await sign(), { choice: "approve", note: "Kept." });
  assert.equal(response.status, 403);
  assert.match(await response.text(), /not authorized.*Kept\./s);
  assert.deepEqual(await agent.get(run), run);
});

test("signLink and links refuse what cannot work", async (t) => {
  const { run, signer, sign } = await begin(t);
  const subject = { run, request: run.pending[0], actor: "lead-1" };
  await assert.rejects(signLink({ ...signer, secret: "short" }, subject), /at least 32/);
  await assert.rejects(signLink({ ...signer, baseUrl: "/api" }, subject), /baseUrl/);
  await assert.rejects(sign(""), /actor/);
  await assert.rejects(sign("a", { request: { id: "x" } }), /approvers' request/);
  await assert.rejects(sign("a", { run: run.id }), /run, with its id/);
  await assert.rejects(sign("a", { expiresInMs: Number.NaN }), /expiresInMs/);
  await assert.rejects(sign("a", { role: "lead" }), /has "role"/);
  assert.throws(() => createHandler({}, { ...options, links: {} }), /at least 32/);
});

test("on a phone, links answer all four kinds of approvers' request", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const phone = { viewport: { width: 320, height: 600 }, isMobile: true, hasTouch: true };
  const page = await browser.newPage(phone);
  const complaints = [];
  page.on("console", (line) => /Security Policy/.test(line.text()) && complaints.push(line.text()));
  const main = page.getByRole("main");
  async function result({ agent, run }) {
    await see(page.getByRole("status"), "Your answer is recorded");
    return until(async () => (await agent.get(run)).text);
  }

  const args = { to: '<img src="x">\u202eevil', memo: "long".repeat(500), lines: [{ sum: 5 }] };
  const review = await begin(
    t,
    asking("lead", { quorum: 2, details: { risk: 7 } }, "refund", args),
  );
  await page.goto(await review.sign());
  await see(main, "Asked by ann");
  for (const text of ['<img src="x">\\u{202e}evil', args.memo, '"sum": 5', "risk", "0 of 2"]) {
    assert.ok((await main.innerText()).includes(text), text);
  }
  await assertFitsWidth(page);
  await page.getByLabel("Private note").fill("I rang her.");
  await button(page, "Approve").tap();
  await see(page.getByRole("status"), "Your answer is recorded");
  await page.goto(await review.sign("lead-2"));
  await see(main, "Private note: I rang her.");
  await see(main, "1 of 2");
  await page.getByLabel("Note", { exact: true }).fill("Too much.");
  await button(page, "Reject").tap();
  await see(page.getByRole("status"), "It was rejected");
  assert.match(await result(review), /^rejected: .*Too much\./s);

  /** Approves a call of this tool, and opens the link of the request that follows. */
  async function following(name, kind) {
    const desk = await begin(t, asking("lead", {}, name));
    await post(await desk.sign(), YES);
    const request = await until(async () =>
      (await desk.agent.get(desk.run)).pending.find((each) => each.kind === kind),
    );
    await page.goto(await desk.sign("lead-1", { request }));
    return desk;
  }

  const unsure = await following("unsure", "unknown_outcome");
  await page.getByLabel("What happened").fill("The bank has it.");
  await button(page, "It succeeded").tap();
  assert.match(await result(unsure), /^ok: .*The bank has it\./s);

  const byHand = await following("by_hand", "external_tool");
  await page.getByLabel("What happened").fill("Out of stock.");
  await button(page, "It failed").tap();
  assert.match(await result(byHand), /^error: .*Out of stock\./s);

  const ship = await following("ship", "tool_input");
  await page.getByLabel("courier").selectOption("Bike");
  await page.getByLabel("signed").selectOption("No");
  await page.getByLabel("days").fill("0");
  await page.getByLabel("tags").fill('["glass"]');
  await button(page, "Submit").tap();
  await see(page.getByRole("alert"), "days");
  await assertAccessible(page);
  await page.getByLabel("days").fill("2");
  await button(page, "Submit").tap();
  const sent = JSON.parse((await result(ship)).replace("ok: ", ""));
  assert.deepEqual(sent, { courier: "Bike", days: 2, signed: false, tags: ["glass"] });
  assert.deepEqual(complaints, []);
});
