// A reply that is being made: its progress, and a page that comes back to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as latest from "ai";
import * as least from "ai-least";
import { toUIMessages } from "askance/interop";
import { deferred, until } from "../support/engine.js";
import { act, agUi, calls, contents, gated, inTurn, serve, useChat } from "./clients.js";

function slowServer() {
  const finish = deferred();
  const execute = (_, { progress }) => {
    progress({ percent: 50 });
    return finish.promise;
  };
  const script = inTurn({ text: "One moment.", ...calls("act") }, "Done.", "Again.");
  return { server: serve(script, [act({ execute })]), finish: () => finish.resolve("finished") };
}

test("AG-UI is told a call's progress", async () => {
  const { server, finish } = slowServer();
  const client = agUi(server);
  const saying = client.say("Go.");
  const { name, value } = await until(() => client.events.find(({ type }) => type === "CUSTOM"));
  finish();
  await saying;
  const { toolCallId } = client.events.find(({ type }) => type === "TOOL_CALL_START");
  assert.deepEqual(
    [name, value],
    ["tool_progress", { toolCallId, tool: "act", progress: { percent: 50 } }],
  );
});

for (const [version, sdk] of Object.entries({ latest, least })) {
  const open = (server) => useChat(server, "a", {}, sdk);
  const progressOf = (client) => until(() => client.parts().find((part) => part.preliminary));

  test(`useChat, ${version}: a page that reloads during a reply gets the rest of it`, async () => {
    const { server, finish } = slowServer();
    const first = open(server);
    const saying = first.say("Go.");
    assert.deepEqual((await progressOf(first)).output, { percent: 50 });

    const load = (user) =>
      server.fetch("http://127.0.0.1/v1/chat/thread", { headers: { "x-user": user } });
    assert.equal((await load("b")).status, 404);
    const page = open(server);
    page.real.messages = toUIMessages(await (await load("a")).json());
    const resuming = page.real.resumeStream();
    await progressOf(page);
    finish();
    await Promise.all([saying, resuming]);
    await page.real.resumeStream();
    for (const client of [first, page]) {
      assert.deepEqual(
        [client.texts(), client.results()],
        [["One moment.", "Done."], ["finished"]],
      );
      assert.deepEqual([client.real.messages.length, client.real.error], [2, undefined]);
    }

    await page.real.sendMessage({ text: "Stay.", messageId: page.real.messages[0].id });
    assert.deepEqual([page.texts(), contents(await server.run(), "user")], [["Again."], ["Stay."]]);
  });

  test(`useChat, ${version}: approves, and regenerates`, async () => {
    const { ran, tool } = gated("act");
    const client = open(serve(inTurn(calls("act"), "Done.", "Again."), [tool]));
    await client.say("Go.");
    await client.answer([client.pending()[0], { approved: true }]);
    assert.deepEqual([ran.length, client.texts()], [1, ["Done."]]);
    await client.real.regenerate();
    assert.deepEqual([ran.length, client.texts()], [1, ["Again."]]);
  });
}
