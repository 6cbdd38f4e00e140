// A transcript that is too long for its model.
import assert from "node:assert/strict";
import { AskanceError, approve, createAgent, toolContent } from "askance";
import { calls, faultsIn, GATED, has, results, scenario } from "../support/engine.js";

const LOG = `first line\n${"é😀 line\n".repeat(60_000)}last line`;

/** Gives the replies in turn, to requests of up to `window` characters. */
function narrow(window, replies) {
  const model = ({ messages }) => {
    if (JSON.stringify(messages).length > window) {
      model.refused++;
      throw new AskanceError("context_overflow", "Too long.");
    }
    model.read.push(messages);
    return replies[model.read.length - 1] ?? "Fine.";
  };
  return Object.assign(model, { refused: 0, read: [] });
}

const logs = (w, result = LOG) => w.tool("logs", { execute: () => result });

scenario("the largest result is clipped, and stays so across a pause", async (w) => {
  const script = narrow(100_000, [calls("logs", "note"), calls("pay")]);
  const note = w.tool("note", { execute: () => "n".repeat(5000) });
  const agent = w.agent({ script, tools: [logs(w), note, w.tool("pay", GATED)] });
  const run = await agent.run("Go.");
  const [clipped, whole] = results({ messages: script.read[1] });
  assert.match(clipped.content, /^first line\n.*bytes were clipped.*last line$/s);
  assert.ok(clipped.content.isWellFormed() && clipped.content.length > 25_000);
  assert.deepEqual([results(run)[0].content, whole], [LOG, results(run)[1]]);

  const { refused } = script;
  has(await agent.resume(run, approve(run.pending[0])), { text: "Fine." });
  assert.deepEqual([script.refused, script.read[2][2]], [refused, clipped]);
});

scenario("many middling results give way, and a later one is shown whole", async (w) => {
  const script = narrow(60_000, [calls(...Array(40).fill("logs")), calls("logs")]);
  const page = "p".repeat(4000);
  const question = "Why? ".repeat(1500);
  has(await w.agent({ script, tools: [logs(w, page)] }).run(question), { text: "Fine." });
  const last = script.read.at(-1);
  assert.match(last[2].content, /clipped/);
  assert.deepEqual([last[0].content, last.at(-1).content], [question, page]);
});

scenario("the largest message that there can be is made to fit a small model", async (w) => {
  const script = narrow(8000, []);
  const run = await w.agent({ script }).run(`${"x".repeat(16_000_000)} What is this?`);
  has(run, { text: "Fine." });
  assert.match(script.read[0][0].content, /clipped.*What is this\?$/s);
});

scenario("images and files give way to a note, and the words beside them stay", async (w) => {
  const data = "A".repeat(400_000);
  const words = { type: "text", text: "Compare these." };
  const image = { type: "image", data, mediaType: "image/png" };
  const content = [{ type: "file", mediaType: "application/pdf", data, name: "a.pdf" }, words];
  const script = narrow(50_000, [calls("logs")]);
  const agent = w.agent({ script, tools: [logs(w, toolContent([image, words]))] });
  const run = await agent.run([{ role: "user", content }]);
  const [asked, , result] = script.read.at(-1);
  assert.match(asked.content[0].text, /a\.pdf was left out/);
  assert.match(result.content[0].text, /image was left out/);
  assert.deepEqual([asked.content[1], result.content[1]], [words, words]);
  assert.deepEqual([run.text, run.messages[0].content], ["Fine.", content]);
});

scenario("a sub-agent's transcript is clipped by itself", async (w) => {
  const model = w.model(narrow(50_000, [calls("logs"), "Read."]));
  const clerk = createAgent({ model, tools: [logs(w)] }).asTool({ name: "clerk" });
  const script = [calls(["clerk", { input: "Read." }]), "Done."];
  const run = await w.agent({ script, tools: [clerk] }).run("Go.");
  assert.deepEqual([run.text, results(run)[0].content], ["Done.", "Read."]);
});

scenario("with compact, summarize is given what fits, and the tools", async (w) => {
  const [script, summarizer] = [narrow(50_000, [calls("logs")]), narrow(20_000, ["In short."])];
  const summarize = (messages, { tools }) => `${summarizer({ messages })} ${tools[0].name}`;
  const agent = w.agent({ script, tools: [logs(w)], compact: { atTokens: 1e9, summarize } });
  has(await agent.run("Go."), { text: "Fine." });
  assert.match(summarizer.read[0][2].content, /clipped/);
  assert.match(script.read[1][0].content, /In short\. logs$/);
});

const chatter = Array.from({ length: 300 }, (_, n) => [
  { role: "user", content: `Question ${n}.` },
  { role: "assistant", content: "", toolCalls: [{ id: "c", name: "look", arguments: "{}" }] },
  { role: "tool", toolCallId: "c", name: "look", outcome: "ok", content: "Seen." },
]).flat();

scenario("very many short messages are summarised a stretch at a time", async (w) => {
  const summarizer = narrow(15_000, []);
  const compact = { atTokens: 1e9, summarize: (messages) => summarizer({ messages }) };
  const script = narrow(15_000, []);
  has(await w.agent({ script, compact }).run(chatter), { text: "Fine." });
  assert.deepEqual(summarizer.read.flatMap(faultsIn), []);
  const read = [...summarizer.read, ...script.read].flat();
  assert.deepEqual(
    read.filter(({ content }) => !content.startsWith("A summary")),
    chatter,
  );
});

scenario("with nothing to cut, the run fails at once", async (w) => {
  const script = narrow(15_000, []);
  has((await w.agent({ script }).run(chatter)).error, { code: "context_overflow" });
  assert.equal(script.refused, 1);
});

scenario("the tries are bounded, and a failed run begins anew with its next model", async (w) => {
  const never = narrow(0, []);
  const run = await w.agent({ script: never }).run(LOG.repeat(10));
  assert.deepEqual([run.error.code, never.refused], ["context_overflow", 8]);
  const wide = narrow(Infinity, []);
  has(await w.agent({ script: wide }).resume(run), { text: "Fine." });
  assert.deepEqual(wide.read, [run.messages]);

  const other = await w.agent({ script: never }).run(LOG);
  has(await w.agent({ script: narrow(50_000, []) }).send(other, "Hello?"), { text: "Fine." });
});
