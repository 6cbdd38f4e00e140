// A world for the engine's tests: one store, a clock, tools that count, and a model that checks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AskanceError, createAgent, memoryStore, tool } from "askance";
import { scriptedModel } from "askance/testing";

/** Long enough that only the world's clock can end it. */
export const LEASE_MS = 3_600_000;
export const GATED = { requiresConfirmation: true };

/** Runs `body` in a new world, on one store. */
export function inWorld(name, body, travels = false) {
  test(name, { timeout: 120_000 }, async () => {
    const world = new World(travels);
    try {
      await body(world);
    } finally {
      await world.close();
    }
    assert.deepEqual(world.violations, []);
  });
}

/** Runs `body` twice: on one store, and with every step on a new agent and store. */
export function scenario(name, body) {
  inWorld(name, body);
  inWorld(`${name} (through snapshots)`, body, true);
}

/** A scenario named after a fault that was reported against another library. */
export const reported = (fault, body) => scenario(`guards against: ${fault}`, body);

const STEPS = "run call answer resume send rewind stop cancel get list snapshot sweep".split(" ");

class World {
  store = memoryStore();
  time = 1_800_000_000_000;
  /** Each execution of a tool, as `{ name, args, ctx }`. */
  executions = [];
  /** Each request to a model. */
  asked = [];
  events = [];
  violations = [];
  #travels;
  #inFlight = new Set();
  #latches = [];

  constructor(travels) {
    this.#travels = travels;
  }

  /** The names of the tools that ran, in order. */
  get ran() {
    return this.executions.map(({ name }) => name);
  }

  tool(name, { execute = () => `${name} done`, ...options } = {}) {
    const counted = (args, ctx) => {
      this.executions.push({ name, args, ctx });
      return execute(args, ctx);
    };
    return tool({ name, ...options, execute: counted });
  }

  model(script) {
    const model = scriptedModel(script);
    return (request, call) => {
      this.asked.push(request);
      // Thrown from here, it would only fail the run.
      this.violations.push(...faultsIn(request.messages));
      return model(request, call);
    };
  }

  /** An agent on the world's store. `script` stands for a model. */
  agent(options = {}) {
    const make = () => this.#create({ store: this.store, ...options });
    const first = make();
    const step = (method, args) =>
      this.#track(async (isAlone) => {
        if (!this.#travels) return first[method](...args);
        if (isAlone) this.moving = this.#move();
        await this.moving;
        return make()[method](...args);
      });
    const steps = STEPS.map((method) => [method, (...args) => step(method, args)]);
    return { ...first, ...Object.fromEntries(steps) };
  }

  /** An agent as in another process: it shares the data, and learns of changes only by polling. */
  elsewhere(options = {}) {
    return this.agent({ store: { ...this.store }, pollMs: 2, ...options });
  }

  /** The same, but it never looks up from its work, as if its process were frozen. */
  frozen(options = {}) {
    return this.elsewhere({ ...options, pollMs: LEASE_MS });
  }

  /** A place where a tool or model waits until the test opens it. */
  latch() {
    const [arrival, opening] = [deferred(), deferred()];
    const wait = (signal) => {
      arrival.resolve();
      signal?.addEventListener("abort", () => opening.reject(new Error("aborted")));
      return opening.promise;
    };
    this.#latches.push(opening);
    return { reached: arrival.promise, wait, open: opening.resolve };
  }

  async close() {
    for (const { resolve } of this.#latches) resolve("the test is over");
    await Promise.allSettled(this.#inFlight);
  }

  #create({ script, ...options }) {
    return createAgent({
      model: script && this.model(script),
      now: () => this.time,
      leaseMs: LEASE_MS,
      onEvent: (event) => this.events.push(event),
      ...options,
    });
  }

  #track(work) {
    const call = work(this.#inFlight.size === 0).finally(() => this.#inFlight.delete(call));
    this.#inFlight.add(call);
    return call;
  }

  async #move() {
    const store = memoryStore();
    for (const { id, name } of (await this.store.list({ limit: 1000 })).runs) {
      const [from, to] = [createAgent({ name, store: this.store }), createAgent({ name, store })];
      assert.deepEqual(await to.restore(await from.snapshot(id)), await from.get(id));
    }
    this.store = store;
  }
}

/** Every call must have one non-empty result, in call order, right after its turn. */
export function faultsIn(messages) {
  const faults = [];
  let open = [];
  for (const [index, { role, content, toolCallId, toolCalls = [] }] of messages.entries()) {
    if (role === "tool") {
      if (open.shift() !== toolCallId) faults.push(`message ${index} is a result out of place`);
      if (content.length === 0) faults.push(`message ${index} is an empty result`);
      continue;
    }
    if (open.length > 0) faults.push(`message ${index} comes before the result of ${open}`);
    open = toolCalls.map(({ id }) => id);
    if (new Set(open).size < open.length) faults.push(`message ${index} repeats a call's id`);
  }
  return open.length > 0 ? [...faults, `no result for ${open}`] : faults;
}

/** A reply that calls these tools. Each is a name, or a name and its arguments. */
export function calls(...wanted) {
  const toolCalls = wanted.map((call, index) => {
    const [name, args = {}] = [call].flat();
    return { id: `call_${index}`, name, arguments: args };
  });
  return { toolCalls };
}

export const results = ({ messages }) => messages.filter(({ role }) => role === "tool");
export const outcomes = (run) => results(run).map(({ outcome }) => outcome);
export const roles = ({ messages }) => messages.map(({ role }) => role).join(" ");
export const waiting = ({ pending }) => pending.map(({ kind, tool }) => `${kind} ${tool}`);
export const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});

/** Asserts these fields of `actual`, and no others. A regular expression must match. */
export function has(actual, expected) {
  const seen = Object.entries(expected).map(([key, wanted]) => {
    const value = actual?.[key];
    const matches = wanted instanceof RegExp && typeof value === "string" && wanted.test(value);
    return [key, matches ? wanted : value];
  });
  assert.deepEqual(Object.fromEntries(seen), expected);
}

/** Asserts an `AskanceError` with this code, and returns it. */
export async function refused(promise, code, message = /./) {
  const error = await promise.then(
    (value) => assert.fail(`expected ${code}, but it returned (status: ${value?.status})`),
    (thrown) => thrown,
  );
  assert.ok(error instanceof AskanceError, error);
  has(error, { code, message });
  return error;
}

/** Asserts that the answers are refused, with issues at these paths, and that nothing changed. */
export async function badAnswer(agent, run, answers, paths) {
  const { issues } = await refused(agent.resume(run, answers), "invalid_answer");
  if (paths) assert.deepEqual(issues.map(({ path }) => path).sort(), paths);
  assert.deepEqual(await agent.get(run), run);
}

/** Waits for a condition, however long the machine takes, and returns its value. */
export async function until(condition) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const value = await condition();
    if (value) return value;
    await new Promise((wake) => setTimeout(wake, 2));
  }
  assert.fail(`never came true: ${condition}`);
}

export function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

export const throwing = (error) => () => {
  throw error;
};
