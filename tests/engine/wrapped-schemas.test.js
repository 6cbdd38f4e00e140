// What is not a schema is never read as one that allows anything.
import assert from "node:assert/strict";
import { jsonSchema, zodSchema } from "ai";
import { z } from "zod";
import { calls, has, inWorld, object, outcomes, refused, scenario } from "../support/engine.js";

const plain = object({ amount: { type: "number", maximum: 9 } });
const zod = z.object({ amount: z.number().refine((amount) => amount <= 9) });
const validate = (value) =>
  value.amount <= 9 ? { success: true, value } : { success: false, error: new Error("Too much.") };
const KIND = Symbol.for("TypeBox.Kind");

for (const [what, schema] of Object.entries({
  "jsonSchema()": jsonSchema(plain),
  "jsonSchema() of a function": jsonSchema(() => plain),
  "jsonSchema() with a validator": jsonSchema(object({ amount: {} }), { validate }),
  "zodSchema()": zodSchema(zod),
  "a schema with symbol keys": {
    ...object({ amount: { ...plain.properties.amount, [KIND]: "Number" } }),
    [KIND]: "Object",
  },
})) {
  scenario(`${what} is enforced as input, and shown to the model`, async (w) => {
    const script = [calls(["pay", { amount: 50 }], ["pay", { amount: 5 }]), "Done."];
    const run = await w.agent({ script, tools: [w.tool("pay", { input: schema })] }).run("Go.");
    assert.deepEqual([outcomes(run), w.executions[0].args], [["error", "ok"], { amount: 5 }]);
    assert.deepEqual(w.asked[0].tools[0].inputSchema.required, ["amount"]);
  });

  inWorld(`${what} is enforced as output`, async (w) => {
    const agent = w.agent({ script: ['{"amount":50}', '{"amount":5}'], output: schema });
    has(await agent.run("Go."), { output: { amount: 5 } });
  });
}

class Wrapper {
  #schema = plain;
  get schema() {
    return this.#schema;
  }
}

for (const [what, schema] of Object.entries({
  "a wrapper with functions": { parse: (value) => value },
  "a wrapper of data": { schema: plain },
  "a copy of jsonSchema()": { jsonSchema: plain },
  "a wrapper with a function under a symbol": { [Symbol("check")]: () => false },
  "an instance": new Wrapper(),
  "a map of Zod fields": zod.shape,
  "a map of JSON Schema fields": plain.properties,
  "a map of fields that are named like keywords": { description: { type: "string" } },
  "a Zod field within JSON Schema": object(zod.shape),
  "a wrapper within JSON Schema": object({ payment: jsonSchema(plain) }),
  "a function": () => plain,
  "a promise": Promise.resolve(plain),
  "jsonSchema() of a promise": jsonSchema(Promise.resolve(plain)),
  "jsonSchema() of nothing": jsonSchema(undefined),
  "jsonSchema() of a function that throws": jsonSchema(() => assert.fail("No schema.")),
  "a list": [plain],
  null: null,
})) {
  inWorld(`${what} is refused as input and as output`, async (w) => {
    for (const config of [{ tools: [w.tool("pay", { input: schema })] }, { output: schema }]) {
      await refused(w.agent({ script: ["{}"], ...config }).run("Go."), "invalid_config");
    }
  });
}

inWorld("the empty schema still allows anything", async (w) => {
  const script = [calls(["pay", { amount: 50 }]), "[1]"];
  const run = await w
    .agent({ script, tools: [w.tool("pay", { input: {} })], output: {} })
    .run("Go.");
  assert.deepEqual([w.executions[0].args, run.output], [{ amount: 50 }, [1]]);
});
