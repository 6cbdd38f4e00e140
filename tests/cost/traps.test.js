import assert from "node:assert/strict";
import { test } from "node:test";
import { inChild } from "./child.js";

const TEN_MB = ["--expose-gc", "--wasm-max-mem-pages=160"];

for (const where of ["session", "request", "response", "configuration"]) {
  test(`a trap in a ${where} fails what is in flight, and nothing after it`, async () => {
    assert.deepEqual(await inChild("trapped.js", [where], TEN_MB), {
      endings: Array(8).fill("engine_failed"),
      text: "Hello.",
      instances: 3,
    });
  });
}
