// examples/native.rs, as a program with its answer piped in.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../../scripts/lib/project.js";

const TOLD = { y: '{"paid":5}', n: "Not run: the user rejected this call." };

for (const [typed, told] of Object.entries(TOLD)) {
  test(`the native example resumes from its JSON, given "${typed}"`, () => {
    const options = { cwd: root, input: `${typed}\n`, encoding: "utf8" };
    assert.equal(
      execFileSync("cargo", ["run", "--quiet", "--example", "native"], options),
      `Allow pay to run? {"amount":5} [y/N] The model was told: ${told}\n`,
    );
  });
}
