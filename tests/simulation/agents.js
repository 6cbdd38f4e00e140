// The host's code in a schedule: a model that improvises, and one tool of each kind.
import { askUser, createAgent, needsInput, tool, UnknownOutcome } from "askance";
import { Drive } from "./drives.js";
import { REVIEWS, RULES } from "./team.js";
import { fits, GATES, LEASE_MS, NARROW } from "./versions.js";

export const SECRET = "open sesame";

/** What a tool does with its result, if it does not just return it. */
const ENDINGS = {
  pausing: (result, _args, ctx) => (ctx.resumed ? result : needsInput({ message: result })),
  secret: (result, args) => `${result} ${args.password}`,
};

function inputOf(name, settings, host) {
  const text = { type: "string" };
  const properties = {
    n: { type: "integer", ...(settings.schema === "narrow" && NARROW) },
    padding: text,
    ...(settings.schema === "wide" && { comment: text }),
    ...(name === "secret" && { password: text }),
  };
  const schema = { type: "object", properties, required: ["n"] };
  if (name !== "judged") return schema;
  // Its validator is an await too.
  const verdict = (value) =>
    fits(settings, value) ? { value } : { issues: [{ message: "Out of range", path: ["n"] }] };
  const validate = (value) => host.work().then(() => verdict(value));
  return { "~standard": { validate, jsonSchema: { input: () => schema } } };
}

function requiresReviewOf(review, host) {
  if (!review) return undefined;
  const rule = { ...RULES[review.rule], message: review.rule };
  if (review.when === "fixed") return rule;
  return ({ n }) => host.check().then(() => REVIEWS[review.when](n) && rule);
}

function toolOf(name, settings, host) {
  if (name === "ask_user") return askUser();
  const input = inputOf(name, settings, host);
  const { gate, schema, review, ...options } = settings;
  const requiresReview = requiresReviewOf(review, host);
  if (name === "external") return tool({ name, input, requiresReview });
  const predicate = ({ n }) => host.work().then(() => GATES[gate](n));
  return tool({
    name,
    input,
    ...options,
    requiresReview,
    ...(name === "secret" && { secretFields: ["password"] }),
    requiresConfirmation: { never: false, always: true }[gate] ?? predicate,
    async execute(args, ctx) {
      const result = await host.execute(args, ctx, settings);
      return ENDINGS[name]?.(result, args, ctx) ?? result;
    },
  });
}

export function agentOf(world, process, store) {
  const { plan, promises } = world;
  const { version } = process;
  const host = hostOf(world, process);
  const own = Object.entries(version.tools).map(([name, settings]) => toolOf(name, settings, host));
  const requiresReview = requiresReviewOf(version.delegate?.review, host);
  const delegate = { name: "delegate", description: "", requiresReview };
  const settings = (depth) => ({
    model: host.model,
    order: version.order,
    tools: depth === 0 ? own : [...own, createAgent(settings(depth - 1)).asTool(delegate)],
  });
  return createAgent({
    ...settings(plan.depth),
    ...(plan.hasReviews && { name: "desk", owner: plan.owner }),
    policy: version.policy && host.policy,
    store,
    leaseMs: LEASE_MS,
    expiry: version.expiry,
    now: () => process.now(),
    notify: plan.notifies ? host.notify : undefined,
    onEvent: (event) => promises.told(event),
  });
}

function hostOf(world, process) {
  const { random, promises, reviews } = world;
  const isSlow = () => world.phase === "drift" || world.strikes("slow");
  const work = () => process.wait(isSlow() ? random.between(0, LEASE_MS * 2) : 0);
  // Calls are parked from 8 kB, be it of one or of several.
  const padding = () => (world.strikes("bulk") ? "x".repeat(random.between(3000, 9000)) : "");

  function callTo({ name }) {
    const id = world.unique("call");
    const args = { delegate: { input: `Do ${id}${padding()}` }, ask_user: { question: "Which?" } };
    return { id, name, arguments: args[name] ?? { n: random.between(0, 5), padding: padding() } };
  }

  return {
    work,

    async check() {
      await work();
      if (world.strikes("throw")) throw new Error("The rules are down.");
    },

    async policy(call) {
      await work();
      if (!world.strikes("throw")) return reviews.policyAsked(call, process);
      reviews.policyThrew(call);
      throw new Error("The policy is down.");
    },

    async model({ messages, tools }, { emit }) {
      const text = world.unique("reply");
      world.trace?.(`${process.name} calls the model for ${text}`);
      promises.modelCalled(text, messages);
      if (messages[0].content.startsWith("start")) world.leases.modelCalled(Drive.current);
      emit(`Part of ${text}`);
      await work();
      if (world.strikes("throw")) throw new Error("The model is down.");
      const turns = messages.length - messages.findLastIndex(({ role }) => role === "user");
      const mayCall = world.phase === "storm" && tools.length > 0;
      const hasCalls = mayCall && random.chance(turns === 1 ? 0.95 : 0.2);
      const length = hasCalls ? random.pick(world.plan.callsInTurn) : 0;
      const toolCalls = Array.from({ length }, () => callTo(random.pick(tools)));
      return { text, toolCalls, usage: { input: 1, output: 1 } };
    },

    async execute(args, ctx, { timeoutMs }) {
      const result = world.unique("result");
      world.trace?.(`${process.name} executes ${ctx.callId} for ${result}`);
      const returned = promises.executed(args, ctx, process);
      if (timeoutMs && world.strikes("hung tool")) await world.scheduler.hang(process);
      await work();
      if (random.chance(0.5)) ctx.signal.throwIfAborted();
      if (world.strikes("throw")) throw new UnknownOutcome();
      world.trace?.(`${process.name} has ${result}`);
      returned(result);
      return result + padding();
    },

    async notify(request, _run, notice) {
      promises.notifying(request);
      await work();
      if (world.strikes("throw")) throw new Error("The pager is down.");
      promises.notified(request);
      reviews.notified(request, notice);
    },
  };
}
