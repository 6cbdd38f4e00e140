// Each issue of a refused answer has a code to translate by, and what the schema asks for.
import assert from "node:assert/strict";
import { approve, askUser, askUserQuestion, respond } from "askance";
import { z } from "zod";
import { calls, GATED, inWorld, refused } from "../support/engine.js";

async function issuesOf(w, tool, call, answer) {
  const agent = w.agent({ script: [calls(call), "Done."], tools: [tool] });
  const run = await agent.run("Go.");
  const { issues } = await refused(agent.resume(run, answer(run.pending[0])), "invalid_answer");
  return issues.map(({ path, code, expected }) => [path, code, expected]);
}

for (const [schema, value, code, expected, below = ""] of [
  [{ type: "string" }, undefined, "required"],
  [{ type: "string" }, " ", "blank"],
  [{ not: { const: 1 } }, 1, "not_allowed"],
  [{ additionalProperties: false }, { x: 1 }, "not_allowed", undefined, "/x"],
  [{ type: ["integer", "null"] }, "1", "type", ["integer", "null"]],
  [{ enum: ["a", 2] }, "b", "enum", ["a", 2]],
  [{ const: true }, false, "enum", [true]],
  [{ enum: [...Array(30).keys()] }, -1, "enum", [...Array(20).keys()]],
  [{ minimum: 3 }, 2, "minimum", 3],
  [{ exclusiveMinimum: 3 }, 3, "exclusive_minimum", 3],
  [{ minimum: 3, exclusiveMinimum: true }, 2, "exclusive_minimum", 3],
  [{ maximum: 2.5 }, 3, "maximum", 2.5],
  [{ exclusiveMaximum: 3 }, 3, "exclusive_maximum", 3],
  [{ multipleOf: 0.01 }, 0.005, "multiple_of", 0.01],
  [{ minLength: 2 }, "a", "min_length", 2],
  [{ maxLength: 1 }, "ab", "max_length", 1],
  [{ format: "email" }, "a", "format", "email"],
  [{ pattern: "^b" }, "a", "pattern", "^b"],
  [{ minItems: 2 }, [1], "min_items", 2],
  [{ maxItems: 1 }, [1, 2], "max_items", 1],
  [{ uniqueItems: true }, [1, 1], "unique_items", undefined, "/1"],
  [{ minProperties: 2 }, { a: 1 }, "min_properties", 2],
  [{ maxProperties: 0 }, { a: 1 }, "max_properties", 0],
]) {
  inWorld(`a field that fails ${JSON.stringify(schema).slice(0, 50)} is ${code}`, async (w) => {
    const input = { type: "object", properties: { field: schema }, required: ["field"] };
    const tool = w.tool("t", { input, userInputFields: ["field"] });
    const issues = await issuesOf(w, tool, "t", (request) => respond(request, { field: value }));
    assert.deepEqual(issues, [[`/field${below}`, code, expected]]);
  });
}

inWorld("a rule that spans the person's field and the model's has its code", async (w) => {
  const properties = { kind: { type: "string" }, amount: { type: "number" } };
  const large = { properties: { kind: { const: "large" } } };
  const input = {
    type: "object",
    properties,
    if: large,
    else: { properties: { amount: { maximum: 5 } } },
  };
  const tool = w.tool("t", { input, userInputFields: ["amount"] });
  const call = ["t", { kind: "small" }];
  const issues = await issuesOf(w, tool, call, (request) => respond(request, { amount: 6 }));
  assert.deepEqual(issues, [["/amount", "maximum", 5]]);
});

inWorld("an edit has the schema's code, and a refinement is custom", async (w) => {
  const amount = z
    .number()
    .max(20)
    .refine((n) => n !== 13, "unlucky");
  const tool = w.tool("t", { ...GATED, allowEdit: true, input: z.object({ amount }) });
  const edited = (amount) =>
    issuesOf(w, tool, ["t", { amount: 1 }], (request) => approve(request, { args: { amount } }));
  assert.deepEqual(await edited(21), [["/args/amount", "maximum", 20]]);
  assert.deepEqual(await edited(13), [["/args/amount", "custom", undefined]]);
});

inWorld("the model's own questions have codes too", async (w) => {
  const open = ["ask_user", { question: "When?" }];
  const blank = await issuesOf(w, askUser(), open, (request) => respond(request, " "));
  assert.deepEqual(blank, [["", "blank", undefined]]);

  const questions = [{ question: "Which day?", options: ["Monday", "Friday"] }];
  const choice = ["ask_user_question", { questions }];
  const none = await issuesOf(w, askUserQuestion(), choice, (request) => respond(request, {}));
  assert.deepEqual(none, [["/Which day?", "required", undefined]]);
});
