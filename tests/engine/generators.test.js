// A tool whose `execute` is a generator runs to its end, and its last value is the result.
import assert from "node:assert/strict";
import { needsInput, respond, toolContent, UnknownOutcome } from "askance";
import { calls, has, inWorld, results, scenario, waiting } from "../support/engine.js";

const paying = (w, execute) =>
  w.agent({ script: [calls("pay"), "Done."], tools: [w.tool("pay", { execute })] });

const KINDS = {
  "a generator": (steps) => steps,
  "an async generator": (steps) =>
    async function* (...args) {
      return yield* steps(...args);
    },
  "an async iterable": (steps) => (args, ctx) => ({
    async *[Symbol.asyncIterator]() {
      return yield* steps(args, ctx);
    },
  }),
};

function* yielding(values, end = () => {}) {
  yield* values;
  return end();
}

const parts = [{ type: "text", text: "Paid." }];
const declined = () => assert.fail("Declined.");

for (const [kind, as] of Object.entries(KINDS)) {
  for (const [what, steps, outcome, content] of [
    ["its last yield", () => yielding(["half", { paid: 1 }]), "ok", '{"paid":1}'],
    ["what it returns", () => yielding(["half"], () => 0), "ok", "0"],
    ["nothing, if it gives none", () => yielding([]), "ok", "(no output)"],
    ["its parts", () => yielding(["half", toolContent(parts)]), "ok", parts],
    ["what it throws", () => yielding(["half"], declined), "error", "Declined."],
  ]) {
    inWorld(`the result of ${kind} is ${what}`, async (w) => {
      has(results(await paying(w, as(steps)).run("Go."))[0], { outcome, content });
    });
  }

  inWorld(`${kind} may throw UnknownOutcome`, async (w) => {
    function* steps() {
      yield "half";
      throw new UnknownOutcome();
    }
    assert.deepEqual(waiting(await paying(w, as(steps)).run("Go.")), ["unknown_outcome pay"]);
  });

  scenario(`${kind} pauses with needsInput as its last value`, async (w) => {
    const steps = (_, { resumed }) =>
      yielding(["half", resumed?.input ?? needsInput({ message: "When?" })]);
    const agent = paying(w, as(steps));
    const run = await agent.run("Go.");
    has(results(await agent.resume(run, respond(run.pending[0], "Now.")))[0], { content: "Now." });
  });

  inWorld(`${kind} that is aborted cleans up, and its progress is no result`, async (w) => {
    const [halt, cleaning, done] = [new AbortController(), w.latch(), []];
    function* steps(_, { signal }) {
      try {
        yield "started";
        halt.abort();
        // The driver takes a moment to pass the abort on.
        while (!signal.aborted) yield "half";
        yield "half";
        done.push("went on");
      } finally {
        cleaning.wait();
      }
    }
    const agent = paying(w, as(steps));
    const run = await agent.run("Go.", { signal: halt.signal });
    await cleaning.reached;
    assert.deepEqual([waiting(await agent.resume(run)), done], [["unknown_outcome pay"], []]);
  });
}

inWorld("a list is a plain result, and a stream is not cut to its last chunk", async (w) => {
  const resultOf = async (value) => results(await paying(w, () => value).run("Go."))[0];
  has(await resultOf(["a", "b"]), { outcome: "ok", content: '["a","b"]' });
  has(await resultOf(new Blob(["a", "b"]).stream()), { outcome: "error", content: /The tool ran/ });
});
