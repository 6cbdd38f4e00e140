// Images and files reach each API, and none that it refuses ends a conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, createAgent, fromAiSdk, openaiChat } from "askance";
import { fail, listen, saying } from "../support/loopback.js";
import { KINDS, strictApi } from "../support/strict-apis.js";
import { objectsIn } from "../support/strict-content.js";

const base64 = (bytes) => Buffer.from(bytes, "latin1").toString("base64");
const big = (n) => String.fromCharCode(n >> 8, n & 255);
const little = (n) => String.fromCharCode(n & 255, n >> 8);
const webp = (layout, rest) => `RIFF\0\0\0\0WEBPVP8${layout}\0\0\0\0${rest}`;
/** The start of an image of this width, and one pixel high. */
const HEADERS = {
  png: (n) => `\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0${big(n)}\0\0\0\x01`,
  gif: (n) => `GIF89a${little(n)}\x01\0`,
  jpeg: (n) => `\xff\xd8\xff\xe0\0\x04..\xff\xc0\0\x11\x08\0\x01${big(n)}`,
  extended: (n) => webp("X", `\0\0\0\0${little(n - 1)}\0\0\0\0`),
  lossless: (n) => webp("L", `/${little(n - 1)}\0\0`),
  lossy: (n) => webp(" ", `\0\0\0\x9d\x01\x2a${little(n)}\x01\0`),
};
const image = (bytes, mediaType = "image/png") => ({
  type: "image",
  mediaType,
  data: base64(bytes),
});
const at = (name) => ({ type: "image", url: `https://files.example/${name}` });
const file = (bytes, mediaType, name) => ({ type: "file", mediaType, data: base64(bytes), name });
const PDF = file("%PDF-1.7", "application/pdf", "terms.pdf");
const showing = (...content) => ({ messages: [{ role: "user", content }] });
const lastSent = ({ requests }) => JSON.stringify(requests.at(-1).body);

for (const kind of KINDS) {
  test(`${kind} gets a PDF in a message and in a result, and a text file as text`, async (t) => {
    const api = await strictApi(t, kind);
    const messages = [
      ...showing(PDF, file("a,b\xc3\xa9", "text/csv; charset=utf-8", "rows.csv")).messages,
      { role: "assistant", content: "", toolCalls: [{ id: "a", name: "get", arguments: "{}" }] },
      { role: "tool", toolCallId: "a", name: "get", outcome: "ok", content: [PDF] },
    ];
    await api.model({ messages, tools: [{ name: "get", inputSchema: {} }] });
    assert.deepEqual([lastSent(api).split(PDF.data).length - 1, api.refusals], [2, []]);
    assert.match(lastSent(api), /terms\.pdf.*rows\.csv.*a,bé/);
  });

  test(`${kind} gets wrong labels and odd Base64 corrected`, async (t) => {
    const api = await strictApi(t, kind);
    const jpeg = image(HEADERS.jpeg(9));
    const wrapped = `data:image/png;base64,${jpeg.data.replaceAll("/", "_").replace(/=+$/, "")}\n`;
    const unlabelled = { ...PDF, mediaType: "application/octet-stream" };
    await api.model(showing(jpeg, { ...jpeg, data: wrapped }, unlabelled));
    assert.deepEqual([lastSent(api).match(/image\/jpeg/g).length, api.refusals], [2, []]);
    assert(lastSent(api).includes(PDF.data));
  });

  test(`${kind} goes on without what it refuses, and the transcript keeps it`, async (t) => {
    const good = image(HEADERS.png(9));
    const bad = [
      image("BM..", "image/bmp"),
      image(""),
      at("expired.png"),
      { type: "image", url: "sky.png" },
    ];
    for (const part of [...bad, file("PK\xff", "application/zip")]) {
      const api = await strictApi(t, kind);
      const { messages } = showing(good, at("live.png"), part);
      const run = await createAgent({ model: api.model }).run(messages);
      assert.equal(run.text, "Done.", run.error?.message);
      assert.equal(JSON.stringify(run.messages[0].content), JSON.stringify(messages[0].content));
      assert(lastSent(api).includes(good.data));
      assert.equal(lastSent(api).match(/was left out/g).length, 1, lastSent(api));
    }
  });
}

test("a PDF's address goes where there is a place for it, and is told elsewhere", async (t) => {
  const url = "https://files.example/terms.pdf";
  for (const [kind, isPassed] of Object.entries({
    anthropic: true,
    responses: true,
    openai: false,
  })) {
    const api = await strictApi(t, kind);
    await api.model(showing({ type: "file", mediaType: "application/pdf", url }));
    assert(lastSent(api).includes(url));
    assert.equal(lastSent(api).includes("was left out"), !isPassed, kind);
  }
});

test("Anthropic gets no image beyond its limits in pixels", async (t) => {
  const { url, requests } = await strictApi(t, "anthropic");
  const types = async (...images) => {
    await anthropic({ model: "m", baseUrl: url })(showing(...images));
    return requests.at(-1).body.messages[0].content.map(({ type }) => type);
  };
  for (const [name, header] of Object.entries(HEADERS)) {
    assert.deepEqual(
      await types(image(header(8000)), image(header(8001))),
      ["image", "text"],
      name,
    );
  }
  const many = (side) => types(...Array(21).fill(image(HEADERS.png(side))));
  assert.deepEqual(await many(2000), Array(21).fill("image"));
  assert.deepEqual(await many(2001), ["text", ...Array(20).fill("image")]);
});

/** Shows the parts to a server that `objects` to some images. Gives those of each request. */
async function attempts(t, parts, objects) {
  const urls = (body) => [...objectsIn(body)].flatMap(({ url }) => url ?? []);
  const { url, requests } = await listen(t, (response, { body }) => {
    const complaint = urls(body).map(objects).find(Boolean);
    return complaint ? fail(response, ...complaint) : response.end(saying("Hi."));
  });
  await openaiChat({ model: "m", baseUrl: url })(showing(...parts)).catch(() => {});
  return requests.map(({ body }) => urls(body));
}

test("a complaint leads to the part that it is about", async (t) => {
  const addresses = [at("a"), at("ab"), at("c"), at("abd")];
  const dead = (url) => url.includes("/ab") && [400, `Error while downloading ${url}.`];
  const named = await attempts(t, addresses, dead);
  assert.deepEqual([named.length, named.at(-1)], [3, [at("a").url, at("c").url]]);

  const [small, large] = [image(HEADERS.png(9)), image(HEADERS.png(9).padEnd(999))];
  for (const complaint of [
    [400, "image exceeds 5 MB maximum"],
    [413, "Too much"],
  ]) {
    const sized = await attempts(t, [small, large, small], (url) => url.length > 999 && complaint);
    assert.deepEqual(
      sized.map(({ length }) => length),
      [3, 2],
    );
  }
});

test("the words in a dead address are not taken for a complaint", async (t) => {
  const dead = at("schema.png");
  const { url, requests } = await listen(t, (response, _, earlier) => {
    return earlier ? response.end(saying("Hi.")) : fail(response, 400, `Timeout at ${dead.url}`);
  });
  const tools = [{ name: "get", inputSchema: {} }];
  await openaiChat({ model: "m", baseUrl: url })({ ...showing(dead), tools });
  assert.deepEqual(requests[1].body.tools, requests[0].body.tools);
  assert.match(requests[1].body.messages[0].content, /was left out/);
});

test("a model without eyes gets notes, and another complaint costs no image", async (t) => {
  const images = Array(40).fill(image(HEADERS.png(9)));
  const blind = await attempts(t, images, () => [400, "This model does not support image input"]);
  assert.deepEqual(
    blind.map(({ length }) => length),
    [40, 39, 39, 39, 39, 38, 36, 32, 24, 8, 0],
  );
  assert.equal((await attempts(t, images, () => [400, "No such model"])).length, 1);
});

test("an AI SDK model gets only the addresses that it supports", async (t) => {
  const parts = [
    { type: "text-delta", id: "0", delta: "Hi." },
    { type: "finish", finishReason: "stop" },
  ];
  const doStream = t.mock.fn(async () => ({ stream: ReadableStream.from(parts) }));
  const supportedUrls = Promise.resolve({ "image/*": [/\/own\//g] });
  const model = fromAiSdk({
    specificationVersion: "v3",
    provider: "p",
    modelId: "m",
    supportedUrls,
    doStream,
  });
  const pdf = { ...at("own/c.pdf"), type: "file", mediaType: "application/pdf" };
  await model(showing(at("own/a.png"), at("b.png"), pdf));
  assert.equal(doStream.mock.callCount(), 1);
  const [own, ...notes] = doStream.mock.calls[0].arguments[0].prompt[0].content;
  assert.deepEqual([own.mediaType, own.data.href], ["image/png", at("own/a.png").url]);
  assert.deepEqual(
    notes.map(({ text }) => /\w\.\w+ was left out/.exec(text)[0][0]),
    ["b", "c"],
  );
});
