// Whatever a transcript holds, and whoever wrote it, each API accepts the request.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, openaiChat } from "askance";
import { chunk, fail, HELLO, listen, saying, sse } from "../support/loopback.js";
import { KINDS, messageStream, strictApi } from "../support/strict-apis.js";

const tools = [{ name: "look", description: "Looks.", inputSchema: { properties: {} } }];
const image = { type: "image", data: "aGk=", mediaType: "image/png" };
const user = (content) => ({ role: "user", content });
const said = (content, ...toolCalls) => ({ role: "assistant", content, toolCalls });
const call = (id, name = "look", text = "{}") => ({ id, name, arguments: text });
const result = (toolCallId, content = "Seen.", outcome = "ok") => ({
  role: "tool",
  toolCallId,
  name: "look",
  content,
  outcome,
});

/** The messages that a reply and its results add, after a trip through JSON. */
function turn({ text, toolCalls, providerData }) {
  const messages = [{ ...said(text, ...toolCalls), providerData }];
  return JSON.parse(JSON.stringify([...messages, ...toolCalls.map(({ id }) => result(id))]));
}

const LOOK = {
  text: "One moment.",
  calls: [
    ["look", { at: "sky" }],
    ["look", { at: "sea" }],
  ],
};

const ODD = {
  "broken arguments": [
    said("", call("a", "look", '{"at":'), call("b", "look", ""), call("c", "look", "null")),
    ...["a", "b", "c"].map((id) => result(id, "Not JSON.", "error")),
  ],
  "illegal names": [
    said("", call("a", "files.read é"), call("b", ""), call("c", "n".repeat(99))),
    ...["a", "b", "c"].map((id) => result(id)),
  ],
  "foreign and repeated ids": [
    "fn.look:0",
    "fn.look:0",
    "x".repeat(80),
    "abcDEF123",
    "abcDEF123",
  ].flatMap((id) => [said("", call(id)), result(id)]),
  "empty messages": [
    said(""),
    user(" "),
    said(" \n"),
    user([]),
    said(" ", call("a")),
    result("a", ""),
  ],
  "a user straight after results": [said("", call("a")), result("a"), user("Stop"), user("Now")],
  "images in results": [
    said("", call("a"), call("b")),
    result("a", [image]),
    result("b"),
    user([image]),
  ],
  "results missing, shuffled and orphaned": [
    said("", call("a"), call("b"), call("c")),
    ...["c", "z", "a"].map((id) => result(id)),
    user("And?"),
    result("y"),
  ],
  "a trailing assistant": [said("Well, "), said("then ")],
};

for (const kind of KINDS) {
  test(`${kind} accepts odd transcripts`, async (t) => {
    const { model, refusals } = await strictApi(t, kind);
    for (const [shape, messages] of [...Object.entries(ODD), ["all", Object.values(ODD).flat()]]) {
      for (const opening of [[user("Hi")], []]) {
        const reply = await model({
          instructions: " ",
          messages: [...opening, ...messages],
          tools,
        });
        assert.deepEqual([reply.text, refusals], ["Done.", []], shape);
      }
    }
  });

  test(`${kind} takes up the turns of every other, and they its own`, async (t) => {
    const own = await strictApi(t, kind, Array(KINDS.length).fill(LOOK));
    const messages = [user("Hi")];
    for (const otherKind of KINDS.filter((other) => other !== kind)) {
      const other = await strictApi(t, otherKind, [LOOK]);
      messages.push(...turn(await own.model({ messages, tools })));
      messages.push(...turn(await other.model({ messages, tools })));
      assert.deepEqual([own.refusals, other.refusals], [[], []], otherKind);
    }
    assert.equal(messages.length, 1 + 6 * (KINDS.length - 1));
  });
}

for (const kind of ["anthropic", "anthropic via AI SDK"]) {
  test(`${kind} gets its thinking back until something before it changes`, async (t) => {
    const { model, requests, refusals } = await strictApi(t, kind, [LOOK, LOOK]);
    const request = { instructions: "Be brief.", messages: [user("Hi")], tools };
    request.messages.push(...turn(await model(request)));
    request.messages.push(...turn(await model(request)));
    const thoughtsWith = async (change) => {
      await model({ ...request, ...change });
      const blocks = requests.at(-1).body.messages.flatMap(({ content }) => content);
      return blocks.filter(({ type }) => type === "thinking").length;
    };
    assert.equal(await thoughtsWith({}), 2);
    assert.equal(await thoughtsWith({ instructions: "Be kind." }), 0);
    assert.equal(await thoughtsWith({ tools: [{ ...tools[0], description: "Sees." }] }), 0);
    assert.equal(await thoughtsWith({ messages: request.messages.with(0, user("Summary")) }), 0);
    assert.deepEqual(refusals, []);
  });
}

for (const kind of ["mistral", "deepseek", "gemini"]) {
  test(`${kind} under another name is known by its complaint`, async (t) => {
    const { model, refusals } = await strictApi(t, kind, [], "house-model");
    const messages = [user("Hi"), ...ODD["a user straight after results"]];
    assert.equal((await model({ messages, tools })).text, "Done.");
    assert.equal(refusals.length, 1);
  });
}

test("a complaint that nothing mends ends the call", async (t) => {
  const complaint = "stream_options, reasoning_content and thought_signature are all wrong";
  const { url, requests } = await listen(t, (response) => fail(response, 400, complaint));
  await assert.rejects(openaiChat({ model: "m", baseUrl: url })(HELLO), { code: "model_failed" });
  assert.deepEqual(
    requests.map(({ body }) => "stream_options" in body),
    [true, false],
  );
});

test("reasoning returns only to the model and address that it came from", async (t) => {
  const { url, requests } = await listen(t, (response) => {
    response.end(sse(chunk({ reasoning: "Private." })) + saying("Hi."));
  });
  const ask = (model, path, messages) => openaiChat({ model, baseUrl: url + path })({ messages });
  const messages = [user("Hi"), ...turn(await ask("m", "/a", [user("Hi")])), user("More")];
  await ask("m", "/a/", messages);
  await ask("m", "/b", messages);
  await ask("n", "/a", messages);
  const returned = requests.slice(1).map(({ body }) => body.messages[1].reasoning);
  assert.deepEqual(returned, ["Private.", undefined, undefined]);
});

test("an assistant message in parts, or edited since, is sent as it reads", async (t) => {
  const { model, requests } = await strictApi(t, "anthropic", [{ text: "Your PIN is 1234." }]);
  const [answer] = turn(await model(HELLO));
  const content = [{ type: "text", text: "Your PIN is hidden." }];
  await model({ messages: [...HELLO.messages, { ...answer, content }, user("Thanks")] });
  assert.deepEqual(requests[1].body.messages[1].content, content);
});

test("a paused turn goes back unchanged, unless the user has moved on", async (t) => {
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search" };
  const blocks = [
    [{ type: "text", text: "Searching." }],
    [{ type: "future", detail: [1] }],
    [
      { ...search, input: {} },
      { type: "input_json_delta", partial_json: '{"query":"sky"}' },
    ],
  ];
  const { url, requests } = await listen(t, (response) => {
    response.end(messageStream(blocks, "pause_turn"));
  });
  const model = anthropic({ model: "m", baseUrl: url });
  const reply = await model(HELLO);
  assert.deepEqual([reply.finish, reply.toolCalls], ["continue", []]);

  await model({ messages: [...HELLO.messages, ...turn(reply)] });
  const content = [blocks[0][0], blocks[1][0], { ...search, input: { query: "sky" } }];
  assert.deepEqual(requests[1].body.messages.at(-1), { role: "assistant", content });

  await model({ messages: [...HELLO.messages, ...turn(reply), user("Never mind")] });
  assert.deepEqual(requests[2].body.messages[1].content, blocks[0]);
});

test("images reach each API in its own form", async (t) => {
  const address = "https://images.example/sky.png";
  const pictures = [address, "data:image/png;base64,aGk="].map((url) => ({ type: "image", url }));
  const messages = [user(pictures), said("", call("a")), result("a", [image])];

  const chat = await strictApi(t, "openai");
  await chat.model({ messages });
  const [first, , , last] = chat.requests[0].body.messages;
  const urls = [...first.content, ...last.content].map((part) => part.image_url.url);
  assert.deepEqual(urls, [address, pictures[1].url, pictures[1].url]);

  const claude = await strictApi(t, "anthropic");
  await claude.model({ messages });
  const [asked, , answered] = claude.requests[0].body.messages;
  const inline = { type: "base64", media_type: "image/png", data: "aGk=" };
  const sources = [...asked.content, ...answered.content[0].content].map(({ source }) => source);
  assert.deepEqual(sources, [{ type: "url", url: address }, inline, inline]);
});
