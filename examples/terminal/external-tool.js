// A tool without `execute`: the result comes from outside, here from you.
import { createAgent, respond, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const readMeter = tool({ name: "read_meter", input: z.object({ room: z.string() }) });
const model = scriptedModel([call("read_meter", { room: "cellar" }), repeatResult]);
const agent = createAgent({ model, tools: [readMeter] });

const run = await answerAll(agent, await agent.run("How much did we use?"), async (request) => {
  const reading = await ask(`What does the meter in the ${request.args.room} say?`);
  return respond(request, reading ? { result: { reading } } : { error: "Nobody could read it." });
});
console.log(run.text);
