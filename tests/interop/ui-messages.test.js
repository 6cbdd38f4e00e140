// A `useChat` page that is restored from its run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { validateUIMessages } from "ai";
import { approve, askUser, createAgent, tool } from "askance";
import { fromAiSdkMessages, toUIMessages } from "askance/interop";
import { begin, calls, gated, serve, useChat } from "../frontends/clients.js";
import { until } from "../support/engine.js";

async function restored(server) {
  const client = useChat(server);
  const messages = JSON.parse(JSON.stringify(toUIMessages(await server.run())));
  client.real.messages = await validateUIMessages({ messages });
  return client;
}

test("a restored page answers what was open, and goes on with nothing twice", async () => {
  const pay = gated("pay");
  const question = { toolCalls: [{ name: "ask_user", arguments: { question: "When?" } }] };
  const script = ["Hello.", { text: "Paying.", ...calls("pay") }, question, "Done.", "Bye."];
  const { server, client: first } = await begin(useChat, script, [pay.tool, askUser()]);
  await first.say("Pay.");

  const second = await restored(server);
  assert.deepEqual(second.pending(), first.pending());
  await second.answer([second.pending()[0], { approved: true }]);

  const third = await restored(server);
  await third.answer([third.pending()[0], "Today."]);
  await third.say("Thanks.");
  assert.equal(pay.ran.length, 1);
  for (const page of [third, await restored(server)]) {
    assert.deepEqual(page.texts(), ["Hello.", "Paying.", "Done.", "Bye."]);
    assert.deepEqual(page.results(), ["pay done", "Today."]);
    const order = page.real.messages.map(({ role }) => role).join(" ");
    assert.equal(order, "user assistant user assistant user assistant");
    assert.equal(new Set(page.real.messages.map(({ id }) => id)).size, 6);
  }
});

test("a restored page catches up on a request that was answered elsewhere", async () => {
  const pay = gated("pay");
  const { server } = await begin(useChat, [calls("pay"), "Done."], [pay.tool]);
  const page = await restored(server);
  const run = await server.run();
  await server.agent().resume(run, approve(run.pending[0]));
  await page.answer([page.pending()[0], { approved: false }]);
  assert.deepEqual([page.results(), page.texts()], [["pay done"], ["Done."]]);
});

test("a resumed stream replaces the restored reply, though one of its calls has ended", async () => {
  let finish;
  const slow = new Promise((resolve) => (finish = resolve));
  const tools = [
    tool({ name: "mail", execute: () => "sent" }),
    tool({ name: "build", execute: () => slow }),
  ];
  const server = serve([calls("mail", "build"), "Done."], tools);
  const first = useChat(server).say("Go.");
  await until(async () => (await server.run())?.messages.length === 3);
  const page = await restored(server);
  const resuming = page.real.resumeStream();
  await until(() => page.real.status === "streaming");
  finish("built");
  await Promise.all([first, resuming]);
  assert.deepEqual([page.real.messages.length, page.results()], [2, ["sent", "built"]]);
});

test("images and files come back as they were", async () => {
  const content = [
    { type: "text", text: "Look." },
    { type: "image", data: "iVBORw==", mediaType: "image/png" },
    { type: "image", url: "https://example.com/a.png" },
    { type: "file", mediaType: "application/pdf", data: "JVBERi0=", name: "a.pdf" },
  ];
  const agent = createAgent({ model: () => ({ text: "Nice." }) });
  const run = await agent.run([{ role: "user", content }]);
  assert.deepEqual(fromAiSdkMessages(toUIMessages(run)), { messages: run.messages });
});
