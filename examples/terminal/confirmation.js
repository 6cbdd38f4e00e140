// A tool that runs only once a person approves it, perhaps with another amount.
import { approve, createAgent, reject, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const refund = tool({
  name: "refund",
  input: z.object({ amount: z.number().positive() }),
  requiresConfirmation: ({ amount }) => amount > 100 && { message: `Refund ${amount} EUR?` },
  allowEdit: true,
  execute: ({ amount }) => `Refunded ${amount} EUR.`,
});
const model = scriptedModel([call("refund", { amount: 250 }), repeatResult]);
const agent = createAgent({ model, tools: [refund] });

const run = await answerAll(agent, await agent.run("Refund the order."), async (request) => {
  const said = await ask(`${request.message} [y, another amount, or why not]`);
  if (/^y(es)?$/i.test(said)) return approve(request);
  if (/^\d+(\.\d+)?$/.test(said)) return approve(request, { args: { amount: Number(said) } });
  return reject(request, { note: said });
});
console.log(run.text);
