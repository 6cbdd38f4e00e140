import assert from "node:assert/strict";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";
import { serve } from "../../scripts/lib/serve.js";

test("a port that is taken gives way to a later one", async (t) => {
  const first = await serve(inRoot("dist"));
  t.after(first.close);
  const port = Number(new URL(first.url).port);
  const second = await serve(inRoot("dist"), { port });
  t.after(second.close);
  assert.ok(new URL(second.url).port > port);
});

test("files have their types, and nothing outside the folder is served", async (t) => {
  const { url, close } = await serve(inRoot("dist"));
  t.after(close);
  const { headers } = await fetch(`${url}/askance.wasm`, { method: "HEAD" });
  assert.equal(headers.get("content-type"), "application/wasm");
  for (const path of ["/..%2fpackage.json", "/missing.js", "/%"]) {
    assert.equal((await fetch(url + path)).status, 404, path);
  }
});
