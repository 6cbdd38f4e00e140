// Askance, on `postgresStore`. It saves every step.
import { approve, createAgent, tool } from "askance";
import { postgresStore } from "askance/postgres";
// @ts-expect-error: pg brings no types.
import pg from "pg";
import * as z from "zod";

/** @type {import("./child.js").Open} */
export async function open(url, world) {
  const agent = createAgent({
    store: postgresStore(new pg.Pool({ connectionString: url })),
    model({ messages }) {
      const { text = "", calls = [] } = world.reply(messages.at(-1)?.role === "tool");
      return { text, toolCalls: calls.map(({ args, ...call }) => ({ ...call, arguments: args })) };
    },
    tools: [
      tool({
        name: "deploy",
        input: z.object({ version: z.string(), env: z.string() }),
        requiresConfirmation: true,
        execute: async (args) => world.run("deploy", args),
      }),
    ],
  });
  return {
    async pause(messages) {
      const { id, pending } = await agent.run(messages);
      return pending[0] && { id, answer: approve(pending[0]) };
    },
    resume: async ({ id, answer }) => (await agent.resume(id, answer)).text,
  };
}
