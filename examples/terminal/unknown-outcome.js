// A payment times out. It may have gone through, so a person decides what happens next.
import { createAgent, respond, tool, UnknownOutcome } from "askance";
import { scriptedModel } from "askance/testing";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

/** A pretend bank, which takes each key's payment once and loses its first reply. */
const paid = new Set();

const pay = tool({
  name: "pay",
  execute(_args, { idempotencyKey }) {
    if (paid.has(idempotencyKey)) return "Paid.";
    paid.add(idempotencyKey);
    throw new UnknownOutcome("The bank did not answer.");
  },
});
const agent = createAgent({ model: scriptedModel([call("pay"), repeatResult]), tools: [pay] });

const run = await answerAll(agent, await agent.run("Pay the invoice."), async (request) => {
  const action = await ask(`${request.details.reason} [retry, succeeded or failed]`);
  return respond(request, { action });
});
console.log(run.text);
console.log(`Payments at the bank: ${paid.size}`);
