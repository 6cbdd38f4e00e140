// What examples/next does without Next itself. tests/install/next.slow.js builds the whole app.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { approve, connect } from "askance/client";
import { bundle } from "../../scripts/build/js.js";
import { inRoot, manifest, readJson } from "../../scripts/lib/project.js";
import { fileOf } from "../docs/run.js";

const skip = !process.getBuiltinModule?.("node:sqlite") && "the example needs node:sqlite";

test("it depends on the file that `npm pack` writes", () => {
  const { dependencies } = readJson("examples/next/package.json");
  assert.equal(dependencies.askance, `file:../../askance-${manifest.version}.tgz`);
});

test("a run is its visitor's alone, and only the secret's holder can sweep", {
  skip,
}, async (t) => {
  const { outputFiles } = await bundle({
    stdin: {
      contents: 'export * from "./lib/agent"; export * from "./app/api/sweep/route";',
      resolveDir: inRoot("examples/next"),
    },
    external: ["askance", "node:*"],
    write: false,
  });
  Object.assign(process.env, { DATABASE_FILE: ":memory:", MODEL: "", CRON_SECRET: "" });
  const { handler, GET } = await import(pathToFileURL(fileOf(t, outputFiles[0].text)));
  const clientWith = (cookie) =>
    connect("http://localhost/api/agent", {
      headers: { cookie },
      fetch: (url, init) => handler(new Request(url, init)),
    });
  const sweepWith = (authorization) =>
    GET(new Request("http://localhost/api/sweep", { headers: { authorization } }));

  const visitor = clientWith(`theme=dark; visitor=${crypto.randomUUID()}`);
  const run = await visitor.run("Refund order 7");
  await visitor.answer(run, approve(run.pending[0]));
  assert.equal(await clientWith(`visitor=${crypto.randomUUID()}`).get(run), undefined);
  await assert.rejects(clientWith("theme=dark").get(run), { code: "authentication" });

  assert.equal((await sweepWith("Bearer ")).status, 401);
  process.env.CRON_SECRET = "right";
  assert.equal((await sweepWith("Bearer wrong")).status, 401);
  assert.deepEqual(await (await sweepWith("Bearer right")).json(), { swept: [run.id] });
  assert.equal((await visitor.get(run)).text, "Refunded order 7.");
});
