// Commands. Those that cannot be run from here are reported as skipped, once their names check.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { inRoot, manifest, root } from "../../../scripts/lib/project.js";

/** The block must parse, and each script, file and fuzz target that it names must exist. */
function checkNames(code) {
  execFileSync("sh", ["-n", "-c", code]);
  const all = (pattern) => [...code.matchAll(pattern)].map(([, name]) => name);
  for (const name of all(/\bnpm run ([\w:-]+)/g)) assert.ok(name in manifest.scripts, name);
  const paths = [
    ...all(/[ =]((?:bench|examples|fuzz|scripts|tests)\/[\w./-]+\.\w+)/g),
    ...all(/cargo fuzz run .*-a (\w+)/g).map((name) => `fuzz/fuzz_targets/${name}.rs`),
  ];
  for (const path of paths) assert.ok(existsSync(inRoot(path)), path);
}

const notRun = (reason) => (code, t) => {
  checkNames(code);
  t.skip(reason);
};

export default {
  "README.md": {
    // Its other line is what runs this.
    async "npm start"(code, t) {
      checkNames(code);
      const [, script] = manifest.scripts.start.split(" ");
      const env = { ...process.env, PORT: "0" };
      const stdio = ["ignore", "pipe", "inherit"];
      const server = spawn(process.execPath, [script], { cwd: root, env, stdio });
      const exit = once(server, "exit");
      t.after(() => server.kill() && exit);
      for await (const line of createInterface({ input: server.stdout })) {
        const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(line) ?? [];
        if (url) return assert.match(await (await fetch(url)).text(), /<title>Askance/);
      }
      assert.fail("It ended without serving.");
    },
  },
  "docs/cloudflare.md": {
    "npm run worker": notRun("it takes a fixed port; tests/edge/example.test.js starts its Worker"),
    "api()": notRun("tests/edge/example.test.js runs these lines"),
  },
  "docs/models.md": {
    "llama-server": notRun("it needs llama.cpp and a model"),
  },
  "docs/schemas.md": {
    "cargo fuzz": notRun("the check `cargo` runs its first line, and the second takes ten minutes"),
  },
};
