// The model asks two multiple-choice questions, of which one is optional and takes several.
import { askUserQuestion, createAgent, respond } from "askance";
import { scriptedModel } from "askance/testing";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const questions = [
  { question: "Where to?", options: [{ label: "Staging" }, { label: "Production" }] },
  {
    question: "Who should hear of it?",
    options: [{ label: "Support" }, { label: "Sales" }],
    multiSelect: true,
    required: false,
  },
];
const model = scriptedModel([call("ask_user_question", { questions }), repeatResult]);
const agent = createAgent({ model, tools: [askUserQuestion()] });

const run = await answerAll(agent, await agent.run("Deploy the site."), async (request) => {
  const choices = {};
  for (const { key, question, options, multiSelect } of request.questions) {
    const menu = options.map(({ label }, index) => `${index + 1} ${label}`).join(", ");
    const said = await ask(`${question} [${menu}; ${multiSelect ? "any" : "one"}, or your words]`);
    const values = said.split(/[ ,]+/).map((number) => options[number - 1]?.value);
    choices[key] = values.every(Boolean) ? { values } : { values: [], freeText: said };
  }
  return respond(request, choices);
});
console.log(run.text);
