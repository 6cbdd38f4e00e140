// What workerd.test.js asks for, inside workerd. All requests share one store and one engine.
import { createAgent, memoryStore } from "askance";

const PAGE = 2 ** 16;
const MOST_PAGES = 2 ** 16;

let memory;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memory = instance.exports.memory;
    return instance;
  },
});

const counts = { loads: 0, hanging: 0 };
const inner = memoryStore();
async function load(id, options) {
  counts.loads++;
  await scheduler.wait(1);
  return inner.load(id, options);
}

function model({ messages }) {
  const { content } = messages.at(-1);
  return content === "Hang." ? new Promise(() => counts.hanging++) : { text: content };
}

const reader = createAgent({ store: { ...inner, load }, pollMs: 20 });
// On another store object, so that the reader learns of its saves only by polling.
const writer = createAgent({ store: inner, model });

const ROUTES = {
  counts: () => counts,
  run: async ({ id, text }) => (await writer.run(text, { id })).text,
  send: async ({ id, text }) => (await writer.send(id, text)).text,

  /** A line for each view. It never stops watching, so its timers end with its request. */
  watch({ id }) {
    const { readable, writable } = new IdentityTransformStream();
    const lines = writable.getWriter();
    reader.watch(id, ({ run }) =>
      lines.write(new TextEncoder().encode(`${run?.text}\n`)).catch(() => {}),
    );
    return new Response(readable, { headers: { "content-encoding": "identity" } });
  },

  /** Takes all of the address space, which costs nothing while it is not touched. */
  trap() {
    memory.grow(MOST_PAGES - memory.buffer.byteLength / PAGE);
    return writer.run("x".repeat(8_000_000));
  },
};

export default {
  async fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    try {
      const result = await ROUTES[pathname.slice(1)](Object.fromEntries(searchParams));
      return result instanceof Response ? result : Response.json(result);
    } catch (error) {
      return Response.json(`${error.name}: ${error.code}`);
    }
  },
};
