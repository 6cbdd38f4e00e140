import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent } from "askance";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { everythingTools, onLoopback, openApiTools } from "./real-tools.js";
import { resultsOf } from "./servers.js";

/** Calls tools one at a time, and at the end checks that every listed tool was among them. */
function callerOf({ tools, listed }) {
  const called = new Set();
  async function call(name, args, outcome, expected, options) {
    called.add(name);
    const model = scriptedModel([{ toolCalls: [{ name, arguments: args }] }, "Done."]);
    const run = await createAgent({ model, tools }).run("Go.", options);
    const [result] = resultsOf(run);
    const [got, content] = result ?? [run.pauseReason, run.pending[0].details.reason];
    const text = typeof content === "string" ? content : JSON.stringify(content);
    assert.equal(got, outcome, `${name}: ${text}`);
    assert.match(text, expected, `${name}: ${text}`);
    return text;
  }
  const assertAllCalled = () => assert.deepEqual(called, new Set(listed.map(({ name }) => name)));
  return { call, assertAllCalled };
}

test("every tool of server-everything loads, and ends truthfully", async (t) => {
  const { call, assertAllCalled } = callerOf(await everythingTools(t));
  await call("echo", { message: "Hi" }, "ok", /Hi/);
  await call("get-sum", { a: 1, b: 2 }, "ok", /is 3/);
  await call("get-annotated-message", { messageType: "error" }, "ok", /Operation failed/);
  await call("get-tiny-image", {}, "ok", /"mediaType":"image\/png"/);
  await call("get-resource-links", { count: 1 }, "ok", /resource_link/);
  await call("get-resource-reference", {}, "ok", /plaintext resource/);
  await call(
    "get-resource-reference",
    { resourceType: "Blob" },
    "ok",
    /"type":"file","mediaType":"[^"]+","data"/,
  );
  await call("trigger-long-running-operation", { duration: 0.01, steps: 2 }, "ok", /completed/);
  await call("simulate-research-query", { topic: "owls" }, "error", /task/);
  assert.doesNotMatch(await call("get-env", {}, "ok", /GZIP_ALLOWED_DOMAINS/), /"(HOME|PATH)"/);
  const weather = await call("get-structured-content", { location: "Chicago" }, "ok", /humidity/);
  assert.equal(weather.match(/humidity/g).length, 1);
  for (const toggle of ["toggle-simulated-logging", "toggle-subscriber-updates"]) {
    await call(toggle, {}, "ok", /Started/);
    await call(toggle, {}, "ok", /Stopped/);
  }

  const url = await onLoopback(t, () => new Response("Hello"));
  await call("gzip-file-as-resource", { data: url, name: "a.gz" }, "ok", /a\.gz/);

  const named = { onInputRequired: () => ({ name: "Ada" }) };
  assert.doesNotMatch(await call("trigger-elicitation-request", {}, "ok", /Ada/, named), /stormy/);
  const shown = [];
  const visited = { onInputRequired: ({ message }) => shown.push(message) && {} };
  await call("trigger-url-elicitation", { url, errorPath: true }, "ok", /completed/, visited);
  assert.match(shown[0], /prerequisite/);
  assert.ok(shown[1].endsWith(url));
  assertAllCalled();
});

test("every tool generated from openapi.json loads, and ends truthfully", async (t) => {
  const loaded = await openApiTools(t);
  const { call, assertAllCalled } = callerOf(loaded);
  const start = async () => JSON.parse(await call("start-run", { input: "Hi" }, "ok", /Who\?/));
  const { id, pending } = await start();
  await call("lst-runs", {}, "ok", new RegExp(id));
  await call("get-run", { id }, "ok", /awaiting_input/);
  const answers = [{ id: pending[0].id, input: "Ada" }];
  await call("answer-run", { id, answers }, "ok", /running/);
  await call("resume-run", { id }, "ok", /Hello\./);
  await call("rewind-run", { id, before: 0 }, "ok", /awaiting_input/);
  // The server waits for the end of a stream that has none.
  const hasty = await mcpTools(loaded.client, { requiresConfirmation: false, timeoutMs: 20 });
  await callerOf({ tools: hasty }).call("follow-events", { id }, "unknown_outcome", /No result/);
  await call("del-run", { id }, "ok", /./);
  for (const name of ["get-run", "follow-events", "watch-run"]) {
    await call(name, { id }, "error", /404/);
  }
  await call("send-message", { id: (await start()).id, message: "Ada" }, "ok", /Hello\./);
  await call("stop-run", { id: (await start()).id }, "ok", /completed/);
  await call("cancel-run", { id: (await start()).id }, "ok", /cancelled/);
  await call("lst-inbox", {}, "ok", /"items": ?\[\]/);
  await call("get-inbox-item", { ref: "none" }, "error", /404/);
  await call("answer-inbox-item", { ref: "none", input: { approved: true } }, "error", /404/);
  for (const name of ["show-link", "check-link", "answer-link"]) {
    await call(
      name,
      { token: "none", ...(name === "answer-link" && { input: {} }) },
      "error",
      /404/,
    );
  }
  await call("get-chat", { id: "none" }, "error", /404/);
  await call("resume-chat", { id: "none" }, "ok", /./);
  await call("ag-ui", { body: {} }, "error", /400/);
  await call("chat", { body: {} }, "error", /400/);
  assertAllCalled();
});
