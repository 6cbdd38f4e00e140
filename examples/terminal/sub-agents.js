// Two calls of a sub-agent each need an approval. Both requests open on the root run.
import { createAgent, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, decide } from "./person.js";
import { call } from "./script.js";

const deploy = tool({
  name: "deploy",
  input: z.object({ service: z.string() }),
  requiresConfirmation: true,
  execute: ({ service }) => `Deployed ${service}.`,
});
const operator = createAgent({
  model: scriptedModel([
    ({ messages }) => call("deploy", { service: messages[0].content }),
    ({ messages }) => messages.at(-1).content,
  ]),
  tools: [deploy],
});
const agent = createAgent({
  model: scriptedModel([
    { toolCalls: ["api", "web"].map((input) => ({ name: "operator", arguments: { input } })) },
    ({ messages }) => `api: ${messages[2].content}\nweb: ${messages[3].content}`,
  ]),
  tools: [operator.asTool({ name: "operator", description: "Deploys one service." })],
});

const run = await answerAll(agent, await agent.run("Ship both services."), (request) => {
  console.log(`From ${request.path.join(" > ")}:`);
  return decide(request);
});
console.log(run.text);
