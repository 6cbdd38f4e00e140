// The agent of the stored fixtures. They hold digests of these schemas, so the schemas must stay.
import {
  askUser,
  askUserQuestion,
  createAgent,
  getUserInput,
  needsInput,
  tool,
  UnknownOutcome,
} from "askance";

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
/** Written out, since Zod's JSON Schema, and so its digest, may change with its version. */
const dated = {
  "~standard": {
    jsonSchema: { input: () => object({ euros: { type: "number" }, on: text }) },
    validate: ({ euros, on }) => ({ value: { cents: euros * 100, on: new Date(on) } }),
  },
};

/** `executed` gains `[tool, args]` for each execution, and `during` is awaited within it. */
export function agentWith({ executed = [], during, review, ...settings }) {
  const coded = (name, options, result = () => "done") =>
    tool({
      name,
      ...options,
      async execute(args, ctx) {
        executed.push([name, args]);
        await during?.();
        return result(args, ctx);
      },
    });
  const pay = coded("pay", {
    input: object({ amount: { type: "number" } }),
    requiresConfirmation: true,
    allowEdit: true,
    allowRemember: true,
    ...(review && { requiresReview: review }),
  });
  const clerk = createAgent({ model: settings.model, tools: [pay] });
  return createAgent({
    ...settings,
    tools: [
      pay,
      coded("erase", { input: object({ file: text }), requiresConfirmation: true }),
      coded("schedule", { input: dated, requiresConfirmation: true }),
      coded("echo", { input: object({ value: {} }) }, ({ value }) => ({ value })),
      coded("ship", { input: object({ item: text, address: text }), userInputFields: ["address"] }),
      coded("login", { input: object({ user: text, password: text }), secretFields: ["password"] }),
      coded("book", {}, (_, { resumed }) =>
        resumed
          ? `${resumed.state.flight}, seat ${resumed.input}`
          : needsInput({ message: "Which seat?", schema: text, state: { flight: "F7" } }),
      ),
      coded("wire", {}, () => Promise.reject(new UnknownOutcome("The bank timed out."))),
      tool({ name: "locate" }),
      clerk.asTool({ name: "clerk", description: "Pays bills." }),
      askUser(),
      askUserQuestion(),
      getUserInput(),
    ],
  });
}
