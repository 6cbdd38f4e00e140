// The reference names all that the package has, and quotes what the model is really told.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as askance from "askance";
import { calls, GATED, inWorld, results } from "../support/engine.js";
import { textOf, tokensOf } from "./markdown.js";

const { approve, askUser, createAgent, dismiss, reject, respond, tool, UnknownOutcome } = askance;

const spansOf = (...pages) =>
  pages.flatMap((page) => tokensOf(page, "codespan").map(({ text }) => text));

function assertNamed(names, ...pages) {
  const words = new Set(spansOf(...pages).flatMap((span) => span.match(/\w+/g) ?? []));
  assert.ok(names.length > 0);
  assert.deepEqual(
    names.filter((name) => !words.has(name)),
    [],
  );
}

const all = (file, pattern) => [...textOf(file).matchAll(pattern)].map(([, name]) => name);

test("api.md names every export, method and error code", () => {
  const codes = all("src/js/error.ts", /\| "(\w+)"/g);
  assertNamed([...Object.keys(askance), ...Object.keys(createAgent()), ...codes], "docs/api.md");
});

test("api.md names every subpath that has code, and every type of event", () => {
  const subpaths = Object.keys(JSON.parse(textOf("package.json")).exports);
  const modules = subpaths.filter((path) => /^\.\/\w+$/.test(path));
  const spans = spansOf("docs/api.md");
  assert.ok(modules.length > 0);
  assert.deepEqual(
    modules.filter((path) => !spans.includes(path.replace(".", "askance"))),
    [],
  );
  const types = all("src/js/types/run.ts", /readonly type: ("[\w" |]+")/g).join();
  assertNamed(types.match(/\w+/g), "docs/api.md");
});

test("the manual names every member of the agent's types", () => {
  for (const name of ["agent", "model", "request", "run", "team", "tool"]) {
    const members = all(`src/js/types/${name}.ts`, /readonly (\w+)\??:/g);
    // These belong to Standard Schema.
    const own = members.filter((member) => !["validate", "jsonSchema"].includes(member));
    assertNamed(own, "docs/api.md", "docs/pauses.md", "docs/conversations.md", "docs/teams.md");
  }
});

inWorld("pauses.md quotes what the model is told", async (w) => {
  const tools = [
    w.tool("gated", { ...GATED, allowEdit: true, expiry: { afterMs: 1, then: "continue" } }),
    w.tool("unsure", { execute: () => Promise.reject(new UnknownOutcome()) }),
    tool({ name: "external" }),
    askUser(),
  ];
  const answering =
    (build, ...more) =>
    (agent, run) =>
      agent.resume(run, build(run.pending[0], ...more));
  const ways = [
    ["gated", answering(approve, { note: "…" })],
    ["gated", answering(approve, { args: { edit: "…" } })],
    ["gated", answering(reject, { note: "…" })],
    ["gated", answering(dismiss)],
    ["gated", (agent, run) => agent.send(run, "Never mind.")],
    ["gated", (agent, run) => agent.stop(run)],
    ["gated", (agent, run) => agent.cancel(run)],
    ["gated", (agent, run) => ++w.time && agent.resume(run)],
    ["unsure", answering(respond, { action: "succeeded" })],
    ["unsure", answering(respond, { action: "failed" })],
    ["unsure", answering(dismiss)],
    ["external", answering(dismiss)],
    [["ask_user", { question: "When?" }], answering(dismiss)],
  ];
  let told = "";
  for (const [call, settle] of ways) {
    const agent = w.agent({ script: [calls(call), "Done."], tools });
    told += `${results(await settle(agent, await agent.run("Go.")))[0].content}\n`;
  }
  const quotes = spansOf("docs/pauses.md").filter((span) => /^\w+ \w+[ :]/.test(span));
  assert.ok(quotes.length >= ways.length);
  assert.deepEqual(
    quotes.filter((quote) => !told.includes(quote.replace("…", ""))),
    [],
  );
});
