import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "askance";
import { createHandler } from "askance/http";
import { scriptedModel } from "askance/testing";
import { calls } from "../support/engine.js";
import { idOf, traced } from "./sdk.js";

test("a handler's drive is within the server's span, and its tools know the owner", async () => {
  const { tracer, telemetry, spans } = traced();
  const enabled = ({ owner }) => owner === "acme";
  const tools = [tool({ name: "whoami", enabled, execute: (_, { owner }) => owner })];
  const model = scriptedModel([calls("whoami"), ({ messages }) => messages.at(-1).content]);
  const handler = createHandler(
    { model, tools, telemetry },
    { authenticate: () => ({ owner: "acme" }) },
  );
  const request = new Request("http://localhost/v1/runs", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ input: "Go." }),
  });
  await tracer.startActiveSpan("POST /v1/runs", async (server) => {
    const run = await (await handler(request)).json();
    assert.equal(run.text, "acme", JSON.stringify(run));
    assert.equal(spans("invoke_agent")[0].parentSpanContext.spanId, idOf(server));
  });
});
