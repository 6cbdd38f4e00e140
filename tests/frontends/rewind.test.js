// Edit and regenerate, as each client does them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { agUi, calls, contents, gated, serve, useChat } from "./clients.js";

/** A client that has said these things, to a model that numbers its replies. "Act" calls a tool. */
async function after(connect, ...texts) {
  let count = 0;
  const model = ({ messages }) =>
    messages.at(-1).content === "Act" ? calls("act") : { text: `Reply ${++count}.` };
  const { ran, tool } = gated("act");
  const server = serve([], [tool], { model });
  const client = connect(server);
  for (const text of texts) await client.say(text);
  const stored = async () => (await server.run()).messages.map(({ content }) => content);
  const repost = async ({ url, init }) => (await server.fetch(url, init)).text();
  return { server, client, ran, stored, repost };
}

const editChat = ({ real }, index, text) =>
  real.sendMessage({ text, messageId: real.messages[index].id });

function editThread({ real }, index, change, forwardedProps) {
  real.setMessages([...real.messages.slice(0, index), { ...real.messages[index], ...change }]);
  return real.runAgent({ forwardedProps });
}

for (const [connect, edit, regenerate] of [
  [useChat, editChat, ({ real }, index) => real.regenerate({ messageId: real.messages[index].id })],
  [
    agUi,
    (client, index, content) => editThread(client, index, { content }),
    (client, index) => editThread(client, index, {}, { rewind: true }),
  ],
]) {
  test(`${connect.name}: an edit replaces its message and all after it, once`, async () => {
    const { server, client, stored, repost } = await after(connect, "A", "B", "C");
    await edit(client, 2, "D");
    await repost(server.exchanges.at(-1));
    await repost(server.exchanges[1]);
    assert.deepEqual(await stored(), ["A", "Reply 1.", "D", "Reply 4."]);
    assert.deepEqual(client.texts(), ["Reply 1.", "Reply 4."]);
    await edit(client, 0, "E");
    await client.say("F");
    assert.deepEqual(await stored(), ["E", "Reply 5.", "F", "Reply 6."]);
    assert.deepEqual(client.texts(), ["Reply 5.", "Reply 6."]);
  });

  test(`${connect.name}: regenerate asks the model again, each time`, async () => {
    const { client, stored } = await after(connect, "A", "A");
    await regenerate(client, 2);
    await regenerate(client, 2);
    assert.deepEqual(await stored(), ["A", "Reply 1.", "A", "Reply 4."]);
    await regenerate(client, 0);
    assert.deepEqual([await stored(), client.texts()], [["A", "Reply 5."], ["Reply 5."]]);
  });

  test(`${connect.name}: a tab that is behind adds its message, and drops nothing`, async () => {
    const { server, client } = await after(connect, "A");
    await server.agent().send(await server.run(), "From elsewhere");
    await client.say("B");
    await edit(
      client,
      client.real.messages.findIndex(({ role }, at) => role === "user" && at),
      "C",
    );
    assert.deepEqual(contents(await server.run(), "user"), ["A", "From elsewhere", "C"]);
  });

  test(`${connect.name}: a tab goes on after another has rewound`, async () => {
    const { server, client, stored } = await after(connect, "A", "B");
    await server.agent().rewind(await server.run(), { before: 0 });
    await client.say("C");
    assert.deepEqual(await stored(), ["A", "Reply 3.", "C", "Reply 4."]);
    assert.equal(client.texts().at(-1), "Reply 4.");
  });
}

test("useChat: an edit may go back to earlier words, and supersedes a request", async () => {
  const { server, client, ran, repost } = await after(useChat, "A");
  for (const text of ["Act", "A", "Act", "A"]) {
    await editChat(client, 0, text);
    assert.equal(client.pending().length, text === "Act" ? 1 : 0);
    await repost(server.exchanges.at(-1));
    await repost(server.exchanges[0]);
    assert.deepEqual(contents(await server.run(), "user"), [text]);
  }
  assert.deepEqual([ran, client.texts()], [[], ["Reply 3."]]);
});

test("useChat: an edit to another message's words is made once", async () => {
  const { client, stored } = await after(useChat, "A", "B");
  await editChat(client, 2, "A");
  client.real.messages = client.real.messages.slice(0, -1);
  await client.retry();
  assert.deepEqual(await stored(), ["A", "Reply 1.", "A", "Reply 3."]);
  assert.deepEqual(client.texts(), ["Reply 1.", "Reply 3."]);
});

test("useChat: a page that posts only its last message edits any of them", async () => {
  const trimming = (server) =>
    useChat({
      fetch(url, init) {
        const { messages, ...rest } = JSON.parse(init.body);
        const body = JSON.stringify({ ...rest, messages: messages.slice(-1) });
        return server.fetch(url, { ...init, body });
      },
    });
  const { client, stored } = await after(trimming, "A", "B", "C", "D");
  await editChat(client, 6, "E");
  assert.deepEqual((await stored()).slice(4), ["C", "Reply 3.", "E", "Reply 5."]);
  await editChat(client, 2, "F");
  assert.deepEqual(await stored(), ["A", "Reply 1.", "F", "Reply 6."]);
});

test("agUi: with rewind, an edit may have a new id", async () => {
  const { client, stored } = await after(agUi, "A", "B");
  await editThread(client, 2, { id: "new", content: "C" }, { rewind: true });
  assert.deepEqual(await stored(), ["A", "Reply 1.", "C", "Reply 3."]);
});
