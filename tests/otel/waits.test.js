// A drive's link to the one that paused, and the wait between them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { AlwaysOffSampler } from "@opentelemetry/sdk-trace-base";
import { approve, createAgent, tool } from "askance";
import { sqliteStore } from "askance/sqlite";
import { calls, GATED, has, inWorld, scenario } from "../support/engine.js";
import { databasePath, drivers } from "../support/sqlite.js";
import { CUSTOMER, desk, HOUR, TWO_LEADS, yes } from "../support/teams.js";
import { idOf, traced } from "./sdk.js";

const WAIT = "askance.wait.duration_ms";

/** For each drive: its wait, and the numbers of the drives that it links to. */
const waitsOf = (drives) =>
  drives.map(({ attributes, links }) => [
    attributes[WAIT],
    ...links.map(({ context }) => drives.map(idOf).indexOf(context.spanId)),
  ]);

const payer = (w, telemetry, options) =>
  w.agent({
    telemetry,
    tools: [w.tool("pay", GATED)],
    script: [calls("pay"), "Done.", "More."],
    ...options,
  });

test("a drive links to the one that paused in another process", async (t) => {
  const path = databasePath(t);
  const program = fileURLToPath(new URL("pausing.js", import.meta.url));
  const { traceId, spanId } = JSON.parse(
    (await promisify(execFile)(process.execPath, [program, path])).stdout,
  );

  const { telemetry, spans } = traced();
  const db = drivers.findLast(({ skip }) => !skip).open(path);
  const agent = createAgent({
    telemetry,
    store: sqliteStore(db),
    now: () => 1000 + HOUR,
    tools: [tool({ name: "pay", requiresConfirmation: true, execute() {} })],
    model: () => ({ text: "Done." }),
  });
  const [request] = (await agent.get("r")).pending;
  await agent.resume("r", approve(request));
  db.close();

  const [{ links, attributes }] = spans("invoke_agent");
  assert.equal(attributes[WAIT], HOUR);
  assert.deepEqual(links, [
    {
      context: { traceId, spanId, traceFlags: 1, isRemote: true },
      attributes: {
        "gen_ai.tool.name": "pay",
        "askance.request.id": request.id,
        "askance.request.kind": "confirmation",
        "askance.request.status": "answered",
        [WAIT]: HOUR,
      },
    },
  ]);
});

scenario("a wait that `answer` ended is reported once, by the drive that goes on", async (w) => {
  const { telemetry, spans } = traced();
  const agent = payer(w, telemetry);
  const run = await agent.run("Go.");
  w.time += HOUR;
  await agent.answer(run, approve(run.pending[0]));
  w.time += HOUR;
  await agent.sweep();
  await agent.resume(run, approve(run.pending[0]));
  await agent.send(run, "Thanks.");
  assert.deepEqual(waitsOf(spans("invoke")), [[undefined], [HOUR, 0], [undefined], [undefined]]);
  has(spans("invoke")[0].attributes, {
    "askance.run.status": "awaiting_input",
    "askance.run.pause_reason": "confirmation",
  });
});

scenario("each of two requests links to its opener, and an expiry is a wait too", async (w) => {
  const { telemetry, spans } = traced();
  const expiry = { afterMs: 3 * HOUR, then: "continue" };
  const agent = payer(w, telemetry, { expiry, script: [calls("pay", "pay"), "Done."] });
  const run = await agent.run("Go.");
  w.time += HOUR;
  await agent.resume(run, approve(run.pending[0]));
  w.time += 2 * HOUR;
  await agent.sweep();
  assert.deepEqual(waitsOf(spans("invoke")), [[undefined], [HOUR, 0], [3 * HOUR, 0]]);
  has(spans("invoke")[2].links[0].attributes, { "askance.request.status": "expired" });
});

scenario("a review's wait lasts until its last vote", async (w) => {
  const { telemetry, spans } = traced();
  const agent = desk(w, TWO_LEADS, { telemetry });
  const run = await agent.run("Go.", CUSTOMER);
  for (const lead of ["lead-1", "lead-2"]) {
    w.time += HOUR;
    await agent.resume(run, yes(run, lead));
  }
  assert.deepEqual(waitsOf(spans("invoke")), [[undefined], [undefined], [2 * HOUR, 0]]);
});

inWorld("a run from before tracing reports only its last wait, with no link", async (w) => {
  const script = [calls("pay"), calls("pay"), "Done."];
  const untraced = payer(w, undefined, { script });
  let run = await untraced.run("Go.");
  w.time += 5 * HOUR;
  run = await untraced.resume(run, approve(run.pending[0]));
  w.time += HOUR;
  const { telemetry, spans } = traced();
  await payer(w, telemetry, { script }).resume(run, approve(run.pending[0]));
  assert.deepEqual(waitsOf(spans("invoke")), [[HOUR]]);
});

inWorld("a link says that the drive which paused was not sampled", async (w) => {
  const run = await payer(w, traced({}, { sampler: new AlwaysOffSampler() }).telemetry).run("Go.");
  const { telemetry, spans } = traced();
  await payer(w, telemetry).resume(run, approve(run.pending[0]));
  assert.equal(spans("invoke")[0].links[0].context.traceFlags, 0);
});
