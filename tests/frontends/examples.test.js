import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PRINTED = {
  "ag-ui.js": "Allow deploy to run? yes\nThe site is live.\n",
  "use-chat.js": "Which branch? main\nAllow deploy to run? yes\nThe site is live.\n",
  "mcp.js": "Allow book to run? yes\nWindow or aisle? window\nBooked: Bergen, window seat.\n",
};

for (const [name, printed] of Object.entries(PRINTED)) {
  test(`examples/${name} runs to its end`, async () => {
    const file = fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
    const { stdout } = await promisify(execFile)(process.execPath, [file]);
    assert.equal(stdout, printed);
  });
}
