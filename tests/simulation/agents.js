// The host's code in a schedule: a model that improvises, and one tool of each kind.
import { askUser, createAgent, needsInput, tool, UnknownOutcome } from "askance";

export const LEASE_MS = 1200;
export const SECRET = "open sesame";

const input = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

/** By name. Each is given the world, the process, and how deep in sub-agents it is. */
const TOOLS = {
  free: (host) => ({ input, execute: host.execute }),
  idempotent: (host) => ({ input, execute: host.execute, idempotent: true }),
  gated: (host) => ({
    input,
    execute: host.execute,
    requiresConfirmation: true,
    allowEdit: true,
    allowRemember: true,
  }),
  // Its validator and its predicate are awaits too. Only an even `n` may run unasked.
  judged: (host) => ({
    input: {
      "~standard": {
        validate: (value) => host.work().then(() => ({ value })),
        jsonSchema: { input: () => input },
      },
    },
    execute: host.execute,
    requiresConfirmation: ({ n }) => host.work().then(() => n % 2 === 1),
    allowEdit: true,
  }),
  hurried: (host) => ({
    input,
    execute: host.execute,
    requiresConfirmation: true,
    expiry: { afterMs: LEASE_MS / 2, then: "continue" },
  }),
  pausing: (host) => ({
    input,
    execute: (args, ctx) =>
      host.execute(args, ctx, (result) => (ctx.resumed ? result : needsInput({ message: result }))),
  }),
  secret: (host) => ({
    input: { ...input, properties: { ...input.properties, password: { type: "string" } } },
    secretFields: ["password"],
    execute: (args, ctx) => host.execute(args, ctx, (result) => `${result} ${args.password}`),
  }),
  external: () => ({ input }),
};

export const TOOL_NAMES = [...Object.keys(TOOLS), "ask_user"];

export function agentOf(world, process, store) {
  const { plan, promises } = world;
  const host = hostOf(world, process);
  const own = plan.tools.map((name) =>
    name === "ask_user" ? askUser() : tool({ name, ...TOOLS[name](host) }),
  );
  const settings = (depth) => ({
    model: host.model,
    order: plan.order,
    tools:
      depth === 0
        ? own
        : [...own, createAgent(settings(depth - 1)).asTool({ name: "delegate", description: "" })],
  });
  return createAgent({
    ...settings(plan.depth),
    store,
    leaseMs: LEASE_MS,
    expiry: plan.expiry,
    now: () => process.now(),
    notify: plan.notifies ? host.notify : undefined,
    onEvent: (event) => promises.told(event),
  });
}

function hostOf(world, process) {
  const { random, promises } = world;
  const work = () => process.wait(world.strikes("slow") ? random.between(0, LEASE_MS * 2) : 0);

  function callTo({ name }) {
    const id = world.unique("call");
    const args = { delegate: { input: `Do ${id}` }, ask_user: { question: "Which?" } };
    return { id, name, arguments: args[name] ?? { n: random.between(0, 5) } };
  }

  return {
    work,

    async model({ messages, tools }, { emit }) {
      const text = world.unique("reply");
      world.trace?.(`${process.name} calls the model for ${text}`);
      promises.modelCalled(text, messages);
      emit(`Part of ${text}`);
      await work();
      if (world.strikes("throw")) throw new Error("The model is down.");
      const turns = messages.length - messages.findLastIndex(({ role }) => role === "user");
      const hasCalls = world.isFaulty && random.chance(turns === 1 ? 0.95 : 0.2);
      const length = hasCalls ? random.pick([1, 1, 2, 2, 3]) : 0;
      const toolCalls = Array.from({ length }, () => callTo(random.pick(tools)));
      return { text, toolCalls, usage: { input: 1, output: 1 } };
    },

    async execute(args, ctx, wrap = (result) => result) {
      const result = world.unique("result");
      world.trace?.(`${process.name} executes ${ctx.callId} for ${result}`);
      const returned = promises.executed(args, ctx, process);
      await work();
      if (random.chance(0.5)) ctx.signal.throwIfAborted();
      if (world.strikes("throw")) throw new UnknownOutcome();
      world.trace?.(`${process.name} has ${result}`);
      returned(result);
      return wrap(result);
    },

    async notify(request) {
      promises.notifying(request);
      await work();
      if (world.strikes("throw")) throw new Error("The pager is down.");
      promises.notified(request);
    },
  };
}
