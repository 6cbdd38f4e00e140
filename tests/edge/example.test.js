// examples/worker, under wrangler with its own configuration, and the commands in the docs.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { connect } from "askance/client";
import { inRoot } from "../../scripts/lib/project.js";

// Wrangler would otherwise ask Cloudflare for a `cf` object, and the registry for a newer version.
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
process.env.WRANGLER_HIDE_BANNER = "true";
const { unstable_startWorker } = await import("wrangler");

let worker, url;
before(async () => {
  worker = await unstable_startWorker({
    config: inRoot("examples/worker/wrangler.json"),
    // As in `npm run worker`: the last workerd for Node 20 does not know the example's date.
    compatibilityDate: "2026-04-01",
    bindings: { TOKENS: { type: "plain_text", value: "local=demo, c2VjcmV0===demo/bot" } },
    dev: { server: { port: 0 }, inspector: false, persist: false, watch: false, logLevel: "error" },
  });
  url = (await worker.url).origin;
});
after(() => worker?.dispose());

const as = (token) => connect(url, { headers: { authorization: `Bearer ${token}` } });

test("only a listed token is let in, as its owner and actor", async () => {
  for (const token of ["", "loca", "demo", "local=demo"]) {
    await assert.rejects(as(token).list(), { code: "authentication" });
  }
  const run = await as("local").run("I want a refund.");
  const { settled } = await as("c2VjcmV0==").resume(run, { input: "Order 7" });
  assert.equal(settled[0].answeredBy, "bot");
});

const skip =
  ["curl", "jq"].some((name) => spawnSync(name, ["--version"]).error) && "needs curl and jq";
test("the documented curl lines refund an order", { skip }, async () => {
  const [lines] = /^api\(\)[^`]+/m.exec(readFileSync(inRoot("docs/cloudflare.md"), "utf8"));
  const script = lines.replace("http://127.0.0.1:8787", url);
  const { stdout } = await promisify(execFile)("sh", ["-ec", script]);
  assert.match(stdout, /^.*refund.*\nRefunded order 1042 /i);
});
