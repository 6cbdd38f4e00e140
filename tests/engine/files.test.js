// Files in messages and results.
import assert from "node:assert/strict";
import { respond, toolContent } from "askance";
import { calls, has, object, refused, results, scenario } from "../support/engine.js";

const pdf = { type: "file", mediaType: "application/pdf", data: "JVBERi0x", name: "a.pdf" };
const linked = { type: "file", mediaType: "text/csv", url: "https://example.com/b.csv" };

scenario("files reach the model from run, send and a tool", async (w) => {
  const tools = [w.tool("print", { execute: () => toolContent([pdf, linked]) })];
  const agent = w.agent({ script: [calls("print"), "Printed.", "Read."], tools });
  const run = await agent.send(await agent.run([{ role: "user", content: [pdf] }]), [linked]);
  const contents = run.messages.map(({ content }) => content);
  assert.deepEqual(contents, [[pdf], "", [pdf, linked], "Printed.", [linked], "Read."]);
  assert.deepEqual(w.asked.at(-1).messages, run.messages.slice(0, -1));
});

scenario("a file that is malformed or too large is refused", async (w) => {
  const huge = { ...pdf, data: "A".repeat(17 << 20) };
  const tools = [w.tool("print", { execute: () => toolContent([huge]) })];
  const agent = w.agent({ script: [calls("print"), "Oh."], tools });
  const run = await agent.run("Go.");
  has(results(run)[0], { outcome: "error", content: /larger than the limit/ });
  for (const flaw of [{ mediaType: undefined }, { data: undefined }, { name: 5 }, { url: "x:y" }]) {
    await refused(agent.send(run, [{ ...pdf, ...flaw }]), "invalid_input", /"file"/);
  }
  await refused(agent.send(run, [huge]), "limit_exceeded");
});

scenario("a secret is masked in a file's name and address, and not in its bytes", async (w) => {
  const filesWith = (pin) => [
    { ...pdf, name: `${pin}.pdf` },
    { ...linked, url: `${linked.url}?pin=${pin}` },
    { ...linked, url: `data:text/csv;base64,${pdf.data}` },
  ];
  const print = w.tool("print", {
    input: object({ pin: { type: "string" } }),
    secretFields: ["pin"],
    execute: ({ pin }) => toolContent(filesWith(pin)),
  });
  const agent = w.agent({ script: [calls("print"), "Printed."], tools: [print] });
  const run = await agent.run("Go.");
  const done = await agent.resume(run, respond(run.pending[0], { pin: "BERi" }));
  assert.deepEqual(results(done)[0].content, filesWith("[secret]"));
});
