// CopilotKit and assistant-ui, through their own packages.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { askUser, tool } from "askance";
import { until } from "../support/engine.js";
import { calls, contents, gated, inTurn, outcomes, serve } from "./clients.js";
import { assistantUi, copilotKit } from "./kits.js";

const input = { type: "object", properties: { disk: { type: "string" } } };
const wiping = { toolCalls: [{ id: "same", name: "wipe", arguments: { disk: "a" } }] };
const offered = (server) => server.model.requests[0].tools.map(({ name }) => name);

for (const open of [copilotKit, assistantUi]) {
  /** The page has a tool named "wipe" if `clientTools` is among the options. */
  async function begin(t, script, tools, options = {}) {
    const [server, wiped] = [serve(script, tools, {}, options), []];
    const wipe = { name: "wipe", run: async (args) => wiped.push(args) && "Wiped." };
    const page = await open(t, server, "clientTools" in options ? [wipe] : []);
    await page.say("Go.");
    const shows = async (...texts) => {
      await until(() => page.texts().includes(texts.at(-1)));
      assert.deepEqual(page.texts(), texts);
    };
    return { server, page, wiped, shows };
  }

  describe(open.name, () => {
    test("approves twice, and goes on chatting", async (t) => {
      const { ran, tool } = gated("act", { input, allowEdit: true });
      const script = [
        { text: "First.", ...calls("act") },
        { text: "Second.", ...calls("act") },
        "Done.",
        "Bye.",
      ];
      const { page, shows } = await begin(t, script, [tool]);
      assert.deepEqual(ran, []);
      await page.decide({ approved: true });
      await page.decide({ approved: true });
      await page.say("Thanks.");
      await shows("First.", "Second.", "Done.", "Bye.");
      assert.deepEqual([ran.length, page.results()], [2, ["act done", "act done"]]);
    });

    test("rejects with a reason", async (t) => {
      const { ran, tool } = gated("act");
      const { server, page, shows } = await begin(t, [calls("act"), "Fine."], [tool]);
      await page.decide({ approved: false, reason: "Too risky." });
      await shows("Fine.");
      assert.deepEqual([ran, outcomes(await server.run())], [[], ["rejected"]]);
      assert.match(server.model.requests[1].messages.at(-1).content, /Too risky\./);
    });

    test("edits a call", async (t) => {
      const { ran, tool } = gated("wipe", { input, allowEdit: true });
      const { page, shows } = await begin(t, [wiping, "Done."], [tool]);
      await page.answer({ approved: true, editedArgs: { disk: "b" } });
      await shows("Done.");
      assert.deepEqual(ran, [{ disk: "b" }]);
    });

    test("answers a question", async (t) => {
      const asking = { toolCalls: [{ name: "ask_user", arguments: { question: "Why?" } }] };
      const { server, page, shows } = await begin(t, [asking, "I see."], [askUser()]);
      await page.answer("Because.");
      await shows("I see.");
      assert.match(contents(await server.run(), "tool")[0], /Because\./);
    });

    test("runs a tool that it posts, once for each call", async (t) => {
      const script = [wiping, wiping, "Done."];
      const { server, wiped, shows } = await begin(t, script, [], { clientTools: "any" });
      await shows("Done.");
      assert.deepEqual([offered(server), wiped.length], [["wipe"], 2]);
      assert.deepEqual(contents(await server.run(), "tool"), ["Wiped.", "Wiped."]);
    });

    test("runs a gated tool only after its approval, as edited", async (t) => {
      const tools = [tool({ name: "wipe", input, requiresConfirmation: true, allowEdit: true })];
      const begun = await begin(t, [wiping, "Done."], tools, { clientTools: "any" });
      assert.deepEqual(begun.wiped, []);
      await begun.page.answer({ approved: true, editedArgs: { disk: "b" } });
      await begun.shows("Done.");
      assert.deepEqual(begun.wiped, [{ disk: "b" }]);
      assert.match(contents(await begun.server.run(), "tool")[0], /Wiped\.$/);
    });

    test("runs its tool beside a call that needs approval", async (t) => {
      const both = { toolCalls: [...wiping.toolCalls, { name: "act" }] };
      const tools = [tool({ name: "wipe", input }), gated("act").tool];
      const begun = await begin(t, [both, "Done."], tools, { clientTools: "known" });
      await begun.page.decide({ approved: true });
      await begun.shows("Done.");
      assert.deepEqual([begun.wiped.length, outcomes(await begun.server.run())], [1, ["ok", "ok"]]);
    });

    for (const clientTools of [undefined, "known"]) {
      test(`its tool is neither offered nor run with clientTools ${clientTools}`, async (t) => {
        const { server, wiped, shows } = await begin(t, [wiping, "Sorry."], [], { clientTools });
        await shows("Sorry.");
        assert.deepEqual([offered(server), wiped], [[], []]);
      });
    }
  });
}

test("assistant-ui edits and regenerates if each post asks to rewind", async (t) => {
  const server = serve(inTurn("One.", "Two.", "Three.", "Four.", "Five.", "Six."));
  const { agent, thread, say, posting, texts } = await assistantUi(t, server);
  agent.use((input, next) => next.run({ ...input, forwardedProps: { rewind: true } }));
  await say("A");
  await say("B");
  await posting(() => thread.getMessageByIndex(3).reload());
  assert.deepEqual(texts(), ["One.", "Three."]);
  const parentId = thread.getState().messages[1].id;
  await posting(() => thread.append({ parentId, content: [{ type: "text", text: "C" }] }));
  assert.deepEqual(
    [texts(), contents(await server.run(), "user")],
    [
      ["One.", "Four."],
      ["A", "C"],
    ],
  );
  await posting(() => thread.getMessageByIndex(1).reload());
  await say("D");
  assert.deepEqual(texts(), ["Five.", "Six."]);
  assert.deepEqual(contents(await server.run(), "user"), ["A", "D"]);
});

test("posted tools that cannot be used are the client's fault", async () => {
  const server = serve(["Hi."], [], {}, { clientTools: "any" });
  const messages = [{ id: "m", role: "user", content: "Go." }];
  const many = Array.from({ length: 65 }, (_, n) => ({ name: `tool_${n}` }));
  for (const tools of [[{}], [{ name: "no spaces" }], [{ name: "a", parameters: 7 }], many]) {
    const response = await server.post("/v1/ag-ui", { threadId: "t", runId: "r", messages, tools });
    assert.deepEqual([response.status, (await response.json()).code], [400, "invalid_input"]);
  }
  assert.deepEqual([server.errors, await server.run()], [[], undefined]);
  assert.throws(() => serve([], [], {}, { clientTools: "all" }), /"known" or "any"/);
});
