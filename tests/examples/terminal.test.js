// Each terminal example, as a program with its answers piped in.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { filesIn, inRoot, root } from "../../scripts/lib/project.js";
import { databasePath } from "../support/sqlite.js";

function spawn(command, args, lines) {
  const input = lines.map((line) => `${line}\n`).join("");
  return spawnSync(command, args, { cwd: root, input, encoding: "utf8" });
}

function printedBy(command, args, lines = []) {
  const { status, stdout, stderr } = spawn(command, args, lines);
  assert.equal(status, 0, stderr);
  return stdout;
}

const example = (name, lines, ...args) =>
  printedBy(process.execPath, [`examples/terminal/${name}.js`, ...args], lines);

const REJECTED = "Not run: the user rejected this call.";

/** For each example: what is typed, and then what it must print, in order and to its end. */
const SESSIONS = {
  confirmation: [
    [["y"], "Refund 250 EUR?", "told: Refunded 250 EUR."],
    [["0", "200"], "args/amount ", 'arguments to: {"amount":200}', "Refunded 200 EUR."],
    [["Too much"], REJECTED, "note: Too much"],
  ],
  "user-input": [
    [
      ["", "Budget", "ann", "ann@example.com"],
      "topic must not be blank",
      "invite needs: to.",
      "\nto must ",
      'told: Invited ann@example.com to "Budget".',
    ],
  ],
  question: [
    [["2", "1, 2"], '"values":["Production"]', '"values":["Support","Sales"]}]}'],
    [["", "", "Canary", ""], "needs an answer", '"freeText":"Canary"', '"skipped":true}]}'],
  ],
  "provide-input": [
    [["The app", "soon", "2030-01-31"], "The answer must ", "The app launches on 2030-01-31."],
  ],
  "needs-input": [
    [["1A", "9C"], "must be one of", "told: Booked seat 9C under the hold H17."],
    [[""], "told: Released the hold H17."],
  ],
  "external-tool": [
    [["1042"], "in the cellar", 'told: {"reading":"1042"}'],
    [[""], "told: Nobody could read it."],
  ],
  "unknown-outcome": [
    [["retry"], "The bank did not answer.", "told: Paid.", "Payments at the bank: 1"],
    [["maybe", "succeeded"], "action must be one of", "call succeeded.", "at the bank: 1"],
  ],
  "sub-agents": [[["y", "n"], "From operator:", "api: Deployed api.", `web: ${REJECTED}`]],
  secrets: [
    [
      ["short", "k7-plum-42"],
      "token: \ntoken must ",
      "token: \nThe model was told: Signed in ann with [secret] (10 characters).",
      'The store has: {"token":"[secret]"}',
    ],
  ],
  "long-conversation": [
    [
      ["tea", "rice", "figs", ""],
      "tea, rice (4 messages kept)",
      'Summary: {"items":["tea","rice"]}',
      "tea, rice, figs (6 messages kept)",
      "[nothing ends it] ",
    ],
  ],
};

for (const [name, sessions] of Object.entries(SESSIONS)) {
  for (const [typed, ...parts] of sessions) {
    test(`${name}.js, given ${JSON.stringify(typed)}`, () => {
      const printed = example(name, typed);
      let rest = printed;
      for (const part of parts) {
        assert.ok(rest.includes(part), `${JSON.stringify(part)} is missing from:\n${printed}`);
        rest = rest.slice(rest.indexOf(part) + part.length);
      }
      assert.equal(rest, "\n");
    });
  }
}

test("two-processes.js pauses in one process, outlasts a second, and ends in a third", (t) => {
  const file = databasePath(t);
  assert.match(example("two-processes", [], "start", file), /is awaiting_input/);

  const silent = spawn(
    process.execPath,
    ["examples/terminal/two-processes.js", "answer", file],
    [],
  );
  assert.equal(silent.status, 1);
  assert.match(silent.stderr, /still waiting/);

  assert.equal(
    example("two-processes", ["y"], "answer", file),
    'Allow deploy to run? {"version":"2.1.0"} [y/N] y\nThe model was told: Deployed 2.1.0.\n',
  );
  assert.equal(example("two-processes", [], "answer", file), "Nothing is waiting.\n");
});

test("examples/README.md lists every example, and a test runs each", () => {
  const listing = readFileSync(inRoot("examples/README.md"), "utf8");
  const tests = filesIn("tests", ".test.js").map((file) => readFileSync(inRoot(file), "utf8"));
  const shared = ["terminal/person.js", "terminal/script.js"];
  const found = filesIn("examples").map((file) => /^examples\/((terminal\/)?[^/]+)/.exec(file)[1]);
  for (const path of new Set(found.filter((path) => path !== "README.md"))) {
    assert.ok(listing.includes(`](${path})`), `${path} is not listed`);
    const isRun =
      shared.includes(path) ||
      path.replace(/^terminal\/|\.js$/g, "") in SESSIONS ||
      tests.some((text) => text.includes(`examples/${path}`) || text.includes(`"${path}"`));
    assert.ok(isRun, `no test runs ${path}`);
  }
});
