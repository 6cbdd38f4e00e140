// A tool that the page runs is handed to it once, as approved, and at no other time.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { validateUIMessages } from "ai";
import { approve, createAgent, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { agUi, calls, gated, isComplete, outcomes, serve, useChat } from "./clients.js";

const [YES, NO, WIPED] = [{ approved: true }, { approved: false }, { result: "Wiped." }];
const input = {
  type: "object",
  properties: { disk: { type: "string" }, passes: { type: "number", default: 1 } },
  required: ["disk"],
};
const wipe = (more) => tool({ name: "wipe", input, requiresConfirmation: true, ...more });
const wiping = (args = { disk: "a" }) => ({ toolCalls: [{ name: "wipe", arguments: args }] });
const DISK_A = { disk: "a", passes: 1 };

/** Clients with a tool named "wipe", which keep the arguments of each run of it in `ran`. */
const pages = {
  useChat(server) {
    const ran = [];
    const onToolCall = ({ toolCall }) => {
      if (toolCall.toolName === "wipe") ran.push(toolCall.input);
    };
    return { ...useChat(server, "a", { onToolCall }), ran };
  },
  agUi(server) {
    const [client, ran] = [agUi(server), []];
    client.real.subscribe({
      onToolCallEndEvent({ toolCallName, toolCallArgs }) {
        if (toolCallName === "wipe") ran.push(toolCallArgs);
      },
    });
    return Object.assign(client, { ran });
  },
};

async function begin(open, ...setup) {
  const server = serve(...setup);
  const page = open(server);
  await page.say("Go.");
  const answer = (...given) => page.answer([page.pending()[0], ...given]);
  return { server, page, answer };
}

for (const [name, open] of Object.entries(pages)) {
  describe(name, () => {
    const edited = { disk: "b", passes: 3 };
    for (const [what, options, args, answers, expected] of [
      ["a gated call", {}, undefined, [YES], DISK_A],
      [
        "a call that a predicate gates",
        { requiresConfirmation: async () => true },
        undefined,
        [YES],
        DISK_A,
      ],
      [
        "a call that a predicate lets by",
        { requiresConfirmation: () => false },
        undefined,
        [],
        DISK_A,
      ],
      ["an edited call", { allowEdit: true }, undefined, [{ ...YES, args: edited }], edited],
      [
        "a call with a person's field",
        { userInputFields: ["disk"] },
        { disk: "z" },
        [{ disk: "a" }, YES],
        DISK_A,
      ],
    ]) {
      test(`${what} is handed over once, when nothing else is awaited`, async (t) => {
        const warned = t.mock.method(console, "warn");
        const { server, page, answer } = await begin(
          open,
          [wiping(args), "Done."],
          [wipe(options)],
        );
        for (const given of answers) {
          await page.answerSome();
          assert.deepEqual(page.ran, []);
          await answer(given);
        }
        assert.deepEqual(page.ran, [expected]);
        await server.move();
        await page.answerSome();
        await answer(WIPED);
        assert.deepEqual([page.ran, page.texts()], [[expected], ["Done."]]);
        assert.match(page.results().at(-1), /Wiped\.$/);
        assert.equal(warned.mock.callCount(), 0);
        assert.deepEqual(outcomes(await server.run()), ["ok"]);
      });
    }

    for (const [outcome, close] of [
      ["rejected", ({ answer }) => answer(NO)],
      ["dismissed", ({ answer }) => answer()],
      ["superseded", ({ page }) => page.say("Never mind.")],
      [
        "expired",
        ({ page }, clock) => {
          clock.late = 7_200_000;
          return page.answerSome([page.pending()[0]]);
        },
      ],
    ]) {
      test(`a call that is ${outcome} is never handed over, nor after a reload`, async () => {
        const clock = { late: 0 };
        const tools = [wipe({ expiry: { afterMs: 3_600_000, then: "continue" } })];
        const now = () => Date.now() + clock.late;
        const begun = await begin(open, [wiping(), "Fine."], tools, { now });
        await close(begun, clock);
        const reloaded = open(begun.server);
        await reloaded.retry();
        assert.deepEqual([begun.page.ran, reloaded.ran, begun.page.texts()], [[], [], ["Fine."]]);
        assert.deepEqual(outcomes(await begun.server.run()), [outcome]);
      });
    }

    test("a call with invalid arguments, or of no tool of the agent's, is never handed over", async () => {
      for (const tools of [[wipe({ requiresConfirmation: false })], []]) {
        const { page } = await begin(open, [wiping({}), "Sorry."], tools);
        assert.deepEqual([page.ran, page.results().length, page.texts()], [[], 1, ["Sorry."]]);
      }
    });

    test("in strict order, a call waits for the gated one before it", async () => {
      const both = { toolCalls: [{ name: "act" }, ...wiping().toolCalls] };
      const tools = [gated("act").tool, wipe({ requiresConfirmation: false })];
      const { page, answer } = await begin(open, [both, "Done."], tools, { order: "strict" });
      assert.deepEqual(page.ran, []);
      await answer(YES);
      await answer(WIPED);
      assert.deepEqual([page.ran, page.results()], [[DISK_A], ["act done", "Wiped."]]);
    });

    test("a reload is handed a call only between its approval and its result", async () => {
      const { server } = await begin(open, [wiping(), "Done."], [wipe()]);
      async function reload() {
        const page = open(server);
        await page.retry();
        return page;
      }
      assert.deepEqual((await reload()).ran, []);
      const run = await server.run();
      await server.agent().resume(run, approve(run.pending[0]));
      const page = await reload();
      await page.answer([page.pending()[0], WIPED]);
      assert.deepEqual([page.ran, page.texts(), (await reload()).ran], [[DISK_A], ["Done."], []]);
    });

    test("a sub-agent's call waits for its approval too", async () => {
      const child = createAgent({ model: scriptedModel([wiping(), "Clean."]), tools: [wipe()] });
      const outer = { toolCalls: [{ name: "child", arguments: { input: "Wipe." } }] };
      const tools = [child.asTool({ name: "child" })];
      const { page, answer } = await begin(open, [outer, "Done."], tools);
      assert.deepEqual(page.ran, []);
      await answer(YES);
      const [{ kind, args }] = page.pending();
      assert.deepEqual([kind, args], ["external_tool", DISK_A]);
      await answer(WIPED);
      // AG-UI has only the interrupt for it.
      assert.deepEqual([page.ran, page.texts()], [name === "agUi" ? [] : [DISK_A], ["Done."]]);
    });

    test("a tool that the server runs is never handed to a page that has one of its name", async () => {
      const { ran, tool } = gated("wipe");
      const declaring = (server) => {
        const { fetch } = server;
        const tools = [{ name: "wipe", description: "" }];
        server.fetch = (url, init) =>
          fetch(url, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), tools }) });
        return open(server);
      };
      const { page, answer } = await begin(declaring, [calls("wipe"), "Done."], [tool]);
      await answer(YES);
      assert.deepEqual([page.ran, ran, page.results()], [[], [{}], ["wipe done"]]);
    });
  });
}

test("AG-UI's messages have a held call only once it has ended, with its result", async () => {
  const { page, answer } = await begin(pages.agUi, [wiping(), "Fine."], [wipe()]);
  const callsShown = () => page.real.messages.flatMap(({ toolCalls = [] }) => toolCalls);
  assert.deepEqual(callsShown(), []);
  await answer(NO);
  const [, reply, result] = page.real.messages;
  assert.deepEqual(
    page.real.messages.map(({ role }) => role),
    ["user", "assistant", "tool", "assistant"],
  );
  assert.deepEqual([callsShown().length, reply.toolCalls[0].id], [1, result.toolCallId]);
});

test("useChat posts an edit and the page's result by itself", async () => {
  const server = serve([wiping(), "Done."], [wipe({ allowEdit: true })]);
  let finish;
  const done = new Promise((resolve) => (finish = resolve));
  const client = useChat(server, "a", {
    sendAutomaticallyWhen: isComplete,
    onToolCall({ toolCall: { toolCallId, input } }) {
      client.real.addToolOutput({ toolCallId, output: `Wiped ${input.disk}.` });
    },
    onFinish: () => client.texts().length > 0 && finish(),
  });
  await client.say("Go.");
  await validateUIMessages({ messages: client.real.messages });
  await client.fill([[client.pending()[0], { ...YES, args: { disk: "b" } }]]);
  await done;
  assert.match((await server.run()).messages[2].content, /Wiped b\.$/);
  await validateUIMessages({ messages: client.real.messages });
});

for (const [name, cutAt, before] of [
  ["useChat", "tool-approval-request", []],
  ["agUi", "TOOL_CALL_ARGS", [YES]],
]) {
  test(`${name} recovers from a stream that broke before ${cutAt}`, async (t) => {
    t.mock.method(console, "error", () => {});
    const server = serve([wiping(), "Done."], [wipe()]);
    const { fetch } = server;
    let isCut = false;
    server.fetch = async (url, init) => {
      const response = await fetch(url, init);
      const frames = (await response.text()).split("\n\n");
      const end = isCut ? -1 : frames.findIndex((frame) => frame.includes(cutAt));
      isCut ||= end >= 0;
      return new Response(`${frames.slice(0, end).join("\n\n")}\n\n`, response);
    };
    const page = pages[name](server);
    await page.say("Go.");
    for (const given of before) await page.answer([page.pending()[0], given]).catch(() => {});
    assert.deepEqual([isCut, page.ran], [true, []]);
    await page.retry();
    if (before.length === 0) await page.answer([page.pending()[0], YES]);
    await page.answer([page.pending()[0], WIPED]);
    assert.deepEqual([page.ran, page.texts()], [[DISK_A], ["Done."]]);
  });
}
