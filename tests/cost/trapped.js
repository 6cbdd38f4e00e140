// Runs out of wasm memory while other calls are in flight, and prints how each of them ended.
// Usage: node --expose-gc --wasm-max-mem-pages=160 trapped.js <where>
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { AskanceError, createAgent, memoryStore, openaiChat, tool } from "askance";
import { chunk, HELLO, saying, sse } from "../support/loopback.js";
import { MB, watchWasmMemory } from "./child.js";

const TOO_MUCH = "x".repeat(12 * MB);
const wasmMemory = watchWasmMemory();

/** The path says what the provider does. */
const server = createServer((request, response) => {
  request.resume();
  if (request.url.startsWith("/slow")) response.write(sse(chunk({ content: "Well" })));
  else response.end(saying(request.url.startsWith("/long") ? TOO_MUCH : "Hello."));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const provider = (path) =>
  openaiChat({ model: "m", baseUrl: `http://127.0.0.1:${server.address().port}/${path}` });

const store = memoryStore();
const agentWith = (model, options) => createAgent({ store, model, pollMs: 5, ...options });
const agent = agentWith(provider("quick"));

const TRAPS = {
  session: () => agentWith(() => ({ text: TOO_MUCH })).run("Go."),
  request: () => provider("quick")({ messages: [{ role: "user", content: TOO_MUCH }] }),
  response: () => provider("long")(HELLO),
  configuration: () =>
    createAgent({ tools: [tool({ name: "t", description: TOO_MUCH })] }).get("x"),
};

const endingOf = (call) =>
  call.then(
    () => "succeeded",
    (error) => (error instanceof AskanceError ? error.code : `${error}`),
  );

async function until(holds) {
  while (!holds()) await sleep(5);
}

const watched = await agent.run("Go.");
let view;
const unwatch = agent.watch(watched, (latest) => (view = latest));

const endings = [];
// Twice, since the second instance must be as well guarded as the first.
for (const _ of [1, 2]) {
  let begun = 0;
  const hang = () => new Promise(() => begun++);
  const inFlight = [
    agentWith(hang).run("Go."),
    agentWith(provider("slow")).run("Go.", {
      onEvent: ({ type }) => type === "text_delta" && begun++,
    }),
    provider("slow")(HELLO, { emit: () => begun++ }),
  ].map(endingOf);
  await until(() => begun === inFlight.length);
  endings.push(...(await Promise.all([endingOf(TRAPS[process.argv[2]]()), ...inFlight])));
  // The finalizers of what the trap left behind must do no harm.
  globalThis.gc();
  const next = await agent.send(watched, "Again.");
  await until(() => view.run?.revision === next.revision && !view.error);
}

unwatch();
server.close().closeAllConnections();
console.log(JSON.stringify({ endings, text: view.run.text, instances: wasmMemory().length }));
