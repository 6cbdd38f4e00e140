// A tool finds out, while it runs, that it needs a choice. It is called again with the answer.
import { createAgent, dismiss, needsInput, respond, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const book = tool({
  name: "book",
  execute(_args, { resumed }) {
    if (resumed?.dismissed) return `Released the hold ${resumed.state.hold}.`;
    if (resumed) return `Booked seat ${resumed.input} under the hold ${resumed.state.hold}.`;
    return needsInput({
      message: "Which seat?",
      schema: { enum: ["4A", "9C"] },
      state: { hold: "H17" },
      declinable: true,
    });
  },
});
const agent = createAgent({ model: scriptedModel([call("book"), repeatResult]), tools: [book] });

const run = await answerAll(agent, await agent.run("Book the train."), async (request) => {
  const seat = await ask(`${request.message} [${request.schema.enum.join(", ")}, or nothing]`);
  return seat ? respond(request, seat) : dismiss(request);
});
console.log(run.text);
