// Fields from a person: first those that the model names, then one that a tool reserves.
import { createAgent, getUserInput, respond, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const invite = tool({
  name: "invite",
  input: z.object({ topic: z.string(), to: z.email() }),
  userInputFields: ["to"],
  execute: ({ topic, to }) => `Invited ${to} to "${topic}".`,
});
const model = scriptedModel([
  call("get_user_input", { fields: [{ field_name: "topic" }] }),
  ({ messages }) => call("invite", JSON.parse(messages.at(-1).content)),
  repeatResult,
]);
const agent = createAgent({ model, tools: [invite, getUserInput()] });

const run = await answerAll(agent, await agent.run("Set up a meeting."), async (request) => {
  console.log(request.message);
  const values = {};
  for (const { name } of request.fields) values[name] = await ask(`${name}:`);
  return respond(request, values);
});
console.log(run.text);
