import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "askance";
import { createHandler } from "askance/http";
import { watchWasmMemory } from "./child.js";

const wasmMemory = watchWasmMemory();

test("100 and 1,000 owners take no more memory than one, and one check of the tools", async (t) => {
  let checks = 0;
  const field = { type: "string", description: "A field, described at some length. ".repeat(20) };
  const input = {
    type: "object",
    get properties() {
      checks++;
      return { field };
    },
  };
  const tools = Array.from({ length: 200 }, (_, n) => tool({ name: `tool_${n}`, input }));
  let answer;
  const handler = createHandler(
    { tools, model: () => answer },
    { authenticate: ({ headers }) => ({ owner: headers.get("owner") }) },
  );

  /** With 1,000 runs in flight. */
  async function costOf(owners) {
    let release;
    answer = new Promise((resolve) => (release = resolve));
    for (let n = 0; n < 1000; n++) {
      const headers = { owner: `owner-${n % owners}`, prefer: "respond-async" };
      const init = { method: "POST", headers, body: '{"input":"Go."}' };
      assert.ok((await handler(new Request("http://127.0.0.1/v1/runs", init))).ok);
    }
    release({ text: "Done." });
    await new Promise(setImmediate);
    return { checks, mb: wasmMemory()[0] };
  }

  const one = await costOf(1);
  for (const owners of [100, 1000]) {
    const many = await costOf(owners);
    t.diagnostic(JSON.stringify({ owners, one, many }));
    assert.equal(many.checks, one.checks);
    assert.ok(many.mb <= one.mb + 1);
  }
});
