// Never run: tsc checks it, and fails too if a line that is marked as an error compiles.
import { tool as aiTool, jsonSchema, type ModelMessage, type UIMessage, zodSchema } from "ai";
import { approve, createAgent, type Json, type Model, needsInput, tool } from "askance";
import { fromAiSdkMessages, fromAiSdkTools, toUIMessages } from "askance/interop";
import { z } from "zod";

/** Unlike an assignment, it tells `any` from the type that is wanted. */
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<Wanted>(): <Found>(value: Found, proof: Same<Found, Wanted>) => false;

const input = z.object({
  to: z.string(),
  copies: z.number().default(1),
  at: z.string().transform((text) => new Date(text)),
});
type Args = { to: string; copies: number; at: Date };

const mail = tool({
  name: "mail",
  input,
  userInputFields: ["to"],
  requiresConfirmation: (args) => same<Args>()(args, true),
  execute: (args) => same<Args>()(args, true),
});
tool({ name: "plain", input: { type: "object" }, execute: (args: { n: number }) => args.n });
// The AI SDK's wrappers count as JSON Schema, so they too leave the type to `execute`.
for (const wrapped of [zodSchema(input), jsonSchema({ type: "object" })]) {
  tool({ name: "wrapped", input: wrapped, execute: (args: Args) => args.to });
  createAgent({ output: wrapped });
}

// @ts-expect-error: no such argument
tool({ name: "mail", input, execute: (args) => args.from });
// @ts-expect-error: not the schema's type
tool({ name: "mail", input, execute: (args: { to: number }) => args.to });
// @ts-expect-error: no such field
tool({ name: "mail", input, userInputFields: ["from"] });
// @ts-expect-error: no such field
tool({ name: "mail", input, secretFields: ["password"] });
// @ts-expect-error: a predicate must decide
tool({ name: "mail", input, requiresConfirmation: () => {} });
// @ts-expect-error: misspelt
tool({ name: "mail", requireConfirmation: true });
// @ts-expect-error: not made by tool()
createAgent({ tools: [{ name: "mail" }] });

const agent = createAgent({ tools: [mail], output: z.object({ total: z.number() }) });
const run = await agent.run("Go.");
same<{ total: number } | undefined>()(run.output, true);
same<{ total: number } | undefined>()((await (await agent.start("Go.")).result()).output, true);
same<Json | undefined>()((await createAgent().run("Go.")).output, true);

for (const request of run.pending) {
  if (request.kind === "question")
    same<boolean | undefined>()(request.questions[0]?.required, true);
  // @ts-expect-error: only a question has them
  request.questions;
  await agent.resume(run, approve(request));
  // @ts-expect-error: a decision goes in `input`
  await agent.resume(run, { id: request.id, approved: true });
}
// @ts-expect-error: a run is immutable
run.messages.push({ role: "user", content: "More." });

declare const model: Model;
createAgent({
  compact: {
    atTokens: 1,
    summarize: (messages, { tools, ...call }) => model({ messages, tools }, { ...call, emit() {} }),
  },
});

createAgent({ authorize: ({ answer }) => answer.input.args === undefined });
tool({ name: "ask", execute: () => needsInput({ message: "Who?", schema: input }) });
tool({ name: "slow", execute: (_args, ctx) => ctx.progress({ done: 1 }) });
// @ts-expect-error: only `execute` has it
tool({ name: "slow", requiresConfirmation: (_args, ctx) => ctx.progress });

declare const saved: ModelMessage[];
const page: UIMessage[] = toUIMessages(run);
await createAgent({
  tools: fromAiSdkTools({ mail: aiTool({ inputSchema: input, execute: ({ to }) => to }) }),
}).run([...fromAiSdkMessages(saved).messages, ...fromAiSdkMessages(page).messages]);
