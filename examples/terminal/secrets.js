// A token that only the tool gets, even though the tool is careless enough to repeat it.
import { createAgent, respond, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, ask } from "./person.js";
import { call, repeatResult } from "./script.js";

const signIn = tool({
  name: "sign_in",
  input: z.object({ user: z.string(), token: z.string().min(8) }),
  secretFields: ["token"],
  execute: ({ user, token }) => `Signed in ${user} with ${token} (${token.length} characters).`,
});
const model = scriptedModel([call("sign_in", { user: "ann" }), repeatResult]);
const agent = createAgent({ model, tools: [signIn] });

const run = await answerAll(agent, await agent.run("Sign me in."), async (request) =>
  respond(request, { token: await ask("Make up a token:", { hidden: true }) }),
);
console.log(run.text);
console.log(`The store has: ${JSON.stringify(run.settled[0].input)}`);
