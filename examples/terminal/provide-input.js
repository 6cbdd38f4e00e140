// The model asks open questions: one for prose, and one for a value that fits its schema.
import { askUser, createAgent, respond } from "askance";
import { scriptedModel } from "askance/testing";
import { answerAll, ask } from "./person.js";
import { call } from "./script.js";

const model = scriptedModel([
  call("ask_user", { question: "What are we launching?" }),
  call("ask_user", { question: "On which day?", inputSchema: { type: "string", format: "date" } }),
  ({ messages }) => `${messages[2].content} launches on ${messages[4].content}.`,
]);
const agent = createAgent({ model, tools: [askUser()] });

const run = await answerAll(agent, await agent.run("Plan the launch."), async (request) =>
  respond(request, await ask(request.message)),
);
console.log(run.text);
