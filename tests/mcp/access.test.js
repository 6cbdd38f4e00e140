// Who has a server's tools, and who must agree to a call.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { approve, createAgent, memoryStore, respond } from "askance";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { listed, MID_CALL, PAIRINGS, resultsOf, says } from "./servers.js";

const LEADS = { approvers: { people: ["lead"] } };
const BY_LEAD = { answeredBy: "lead" };
const list = () => ({
  tools: [listed("files.read", { annotations: { readOnlyHint: true } }), listed("wipe")],
});
const isReadOnly = (tool) => tool.annotations?.readOnlyHint === true;

/** An agent whose model calls both tools, and the names that its server was called with. */
async function desk(t, connect, options, { store, ...server } = {}) {
  const called = [];
  const call = ({ name }) => called.push(name) && says("Did it.");
  const tools = await mcpTools(await connect(t, { list, call, ...server }), options);
  const model = scriptedModel([{ toolCalls: tools.map(({ name }) => ({ name })) }, "Done."]);
  const agent = createAgent({ name: "desk", owner: "user", model, tools, store });
  return { agent, model, called };
}

for (const [pairing, connect] of Object.entries(PAIRINGS)) {
  describe(pairing, () => {
    test("enabled is given each listing, and is asked again after an approval", async (t) => {
      const enabled = ({ context }, tool) => context.isAdmin || isReadOnly(tool);
      const { agent, model, called } = await desk(t, connect, { enabled });
      const paused = await agent.run("Go.", { context: { isAdmin: true } });
      const answers = paused.pending.map((request) => approve(request));
      const run = await agent.resume(paused, answers, { context: { isAdmin: false } });
      assert.deepEqual([called, resultsOf(run)[1][0]], [["files.read"], "denied"]);
      const shown = model.requests.map(({ tools }) => tools.length);
      assert.deepEqual(shown, [2, 1]);
    });

    test("requiresReview is given each listing, and holds the call for approvers", async (t) => {
      const requiresReview = (_args, _ctx, tool) => !isReadOnly(tool) && LEADS;
      const options = { requiresConfirmation: false, requiresReview };
      const { agent, called } = await desk(t, connect, options);
      const paused = await agent.run("Go.");
      assert.deepEqual([paused.pauseReason, called], ["review", ["files.read"]]);
      const run = await agent.resume(paused, approve(paused.pending[0], BY_LEAD));
      assert.deepEqual([run.text, called], ["Done.", ["files.read", "wipe"]]);
    });
  });
}

const connect = MID_CALL["client 1"];
const REVIEWED = { filter: ({ name }) => name === "wipe", requiresReview: LEADS };

test("a review follows the confirmation, and its approvers get the server's question", async (t) => {
  const requestedSchema = { type: "object", properties: {} };
  const call = async (_, { elicit }) =>
    says((await elicit({ message: "Sure?", requestedSchema })).action);
  const { agent } = await desk(t, connect, REVIEWED, { call });
  let run = await agent.run("Go.");
  assert.equal(run.pauseReason, "confirmation");
  run = await agent.resume(run, approve(run.pending[0]));
  assert.equal(run.pauseReason, "review");
  run = await agent.resume(run, approve(run.pending[0], BY_LEAD));
  const [question] = run.pending;
  const byUser = respond(question, {}, { answeredBy: "user" });
  await assert.rejects(agent.resume(run, byUser), { code: "forbidden" });
  run = await agent.resume(run, respond(question, {}, BY_LEAD));
  assert.deepEqual(resultsOf(run), [["ok", "accept"]]);
});

test("a vote does not carry over to another server", async (t) => {
  const store = memoryStore();
  const options = { ...REVIEWED, requiresConfirmation: false };
  const staging = await desk(t, connect, options, { store, name: "staging" });
  const live = await desk(t, connect, options, { store, name: "live" });
  const run = await staging.agent.run("Go.");
  const vote = approve(run.pending[0], BY_LEAD);
  await assert.rejects(live.agent.resume(run, vote), { code: "tool_changed" });
  assert.deepEqual(live.called, []);
});

test("a rule or an enabled that cannot be used is refused, and never ignored", async (t) => {
  for (const options of [{ enabled: false }, { requiresReview: true }, { requireReview: LEADS }]) {
    const { agent } = await desk(t, connect, options);
    await assert.rejects(agent.run("Go."), { code: "invalid_config" });
  }
});
