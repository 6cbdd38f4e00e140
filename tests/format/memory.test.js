// A server's wasm instance lives for as long as it does, and wasm memory never shrinks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, memoryStore, tool } from "askance";

const CYCLES = Number(process.env.ASKANCE_CYCLES ?? 5000);
const WARM_UP = 500;

const instances = [];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    instances.push(new Instance(...args));
    return instances.at(-1);
  },
});

/** The bytes of memory, and the slots of the tables that hold JavaScript values for the wasm. */
function footprint() {
  const parts = Object.values(instances[0].exports);
  return {
    bytes: parts.find((part) => part instanceof WebAssembly.Memory).buffer.byteLength,
    slots: parts.filter((part) => part instanceof WebAssembly.Table).map(({ length }) => length),
  };
}

test(`${CYCLES} cycles of pause and resume leave wasm memory flat`, async (t) => {
  let memory;
  let executions = 0;
  const agent = createAgent({
    model: ({ messages }) =>
      messages.length > 1 ? { text: "Paid." } : { toolCalls: [{ name: "pay" }] },
    tools: [tool({ name: "pay", requiresConfirmation: true, execute: () => ++executions })],
    store: {
      load: (id, options) => memory.load(id, options),
      save: (change) => memory.save(change),
    },
  });
  async function cycle(count) {
    for (let done = 0; done < count; done++) {
      memory = memoryStore();
      const paused = await agent.run("Pay.");
      assert.equal((await agent.resume(paused, approve(paused.pending[0]))).text, "Paid.");
    }
  }

  await cycle(WARM_UP);
  const warm = footprint();
  await cycle(CYCLES);
  t.diagnostic(`before ${JSON.stringify(warm)}, after ${JSON.stringify(footprint())}`);
  assert.equal(instances.length, 1);
  assert.equal(executions, WARM_UP + CYCLES);
  assert.deepEqual(footprint(), warm);
});
