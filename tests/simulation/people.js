// What people and their servers do to a run, each through the public API of some process.
import { approve, dismiss, reject, respond } from "askance";
import { SECRET } from "./agents.js";
import { Drive } from "./drives.js";
import { CHATTERS, ROLES } from "./team.js";
import { isHarmless, LEASE_MS, NARROW } from "./versions.js";

export const RUN = "run";

/** Any call may meet these. */
const ALWAYS = ["store_failed", "unknown_run"];

/** Each begins one call or more. */
export const ACTS = {
  start(world) {
    const text = world.unique("start");
    const actor = world.reviews.authorOf(text);
    world.call(`starts with ${text}`, ["run_exists"], (agent) =>
      agent.run(text, { ...driving(world), id: RUN, actor }),
    );
  },

  answer(world) {
    const { random, promises } = world;
    const { pending, requests } = promises.ledger ?? {};
    // A form may have been open for a long time.
    const shown = random.chance(0.9) ? pending : [...(requests?.values() ?? [])];
    if (!shown?.length) return ACTS.resume(world);
    const chosen = random.chance(0.3) ? shown : [random.pick(shown)];
    const answers = chosen.map((request) => answerTo(request, world));
    const anyMessage = () => (random.chance(0.1) ? world.unique("message") : undefined);
    const message = anyMessage();
    give(world, answers, { message });
    // A double click, or someone else with a mind of their own.
    if (random.chance(0.3)) give(world, answers, { message });
    if (random.chance(0.2)) give(world, [answerTo(chosen[0], world)], { message: anyMessage() });
  },

  /** A few people answer one of the approvers' requests, each by a call of their own. */
  vote(world) {
    const { random, promises, reviews } = world;
    const open = promises.ledger?.pending.filter((request) => reviews.ballotOf(request)) ?? [];
    if (open.length === 0) return ACTS.answer(world);
    const request = random.pick(open);
    for (let people = random.between(1, 3); people > 0; people--) {
      give(world, [answerTo(request, world)], {});
    }
  },

  resume: (world, process) =>
    world.call("resumes", [], (agent) => agent.resume(RUN, undefined, driving(world)), { process }),

  send(world) {
    const { random, promises } = world;
    const text = world.unique("message");
    const whenPaused = random.pick(["supersede", "queue"]);
    const idempotencyKey = random.chance(0.5) ? text : undefined;
    const actor = world.reviews.authorOf(text);
    const onSaved = () => promises.messageAccepted(text);
    const what = `sends ${text}, ${whenPaused}, key ${idempotencyKey}`;
    const send = (agent) =>
      agent.send(RUN, text, { ...driving(world), actor, whenPaused, idempotencyKey, onSaved });
    // Without a key, the same words after another call count as a new message.
    world.call(what, REFUSALS.send, send, { repeatsOnlyAlone: !idempotencyKey });
    if (idempotencyKey && random.chance(0.5)) world.call(what, REFUSALS.send, send);
  },

  stop: (world) => world.call("stops", [], (agent) => agent.stop(RUN)),

  cancel: (world) =>
    world.call("cancels", ["run_ended"], async (agent) => {
      const run = await agent.cancel(RUN);
      world.demand(run.status === "cancelled", `cancel returned a run that is ${run.status}`);
      return run;
    }),

  sweep: (world, process) => world.call("sweeps", [], (agent) => agent.sweep(), { process }),

  /** Takes a snapshot, may delete the run, and puts back that snapshot or an older one. */
  restore(world) {
    const { random, snapshots } = world;
    const deletes = random.chance(0.6);
    world.call(deletes ? "deletes and restores" : "restores", ["conflict"], async (agent) => {
      snapshots.push(await agent.snapshot(RUN));
      if (deletes) await agent.delete(RUN);
      return agent.restore(random.chance(0.7) ? snapshots.at(-1) : random.pick(snapshots));
    });
  },

  delete: (world) => world.call("deletes", [], (agent) => agent.delete(RUN)),

  wait(world) {
    world.scheduler.now += world.random.between(LEASE_MS / 2, LEASE_MS * 2);
  },
};

export function isExpected({ code }, refusals, version, [first]) {
  if (code === "tool_changed") return !isHarmless(version, first);
  return [...ALWAYS, ...refusals].includes(code);
}

const REFUSALS = {
  send: ["run_busy", "run_ended"],
  answer: ["already_settled", "run_ended", "unknown_request"],
};

export function give(world, answers, { message, drives = world.random.chance(0.75) }) {
  const { promises, reviews } = world;
  const actor = reviews.authorOf(message);
  const hasSecret = answers.some(({ input }) => input?.password);
  const refusals = [...REFUSALS.answer];
  if (!answers.every((answer) => reviews.isEntitled(answer))) refusals.push("forbidden");
  if (hasSecret) refusals.push("run_busy");
  if (answers.some(({ input }) => input?.args?.n > NARROW.maximum) && world.hasNarrowed) {
    refusals.push("invalid_answer");
  }
  const verb = drives || hasSecret || message ? "resumes" : "answers";
  const onSaved = () => {
    promises.answersAccepted(answers);
    if (message) promises.messageAccepted(message);
  };
  promises.answersGiven(answers);
  world.call(`${verb} with ${JSON.stringify({ answers, message })}`, refusals, async (agent) => {
    const run = await (verb === "resumes"
      ? agent.resume(RUN, answers, { ...driving(world), actor, message, onSaved })
      : agent.answer(RUN, answers));
    onSaved();
    return run;
  });
}

export function answerTo(request, world) {
  const { random } = world;
  const isForApprovers = world.reviews.ballotOf(request);
  if (isForApprovers && random.chance(0.05)) return dismissalOf(request, world);
  const signature = isForApprovers ? approverOf(request, world) : chatter(world);
  if (!isForApprovers && random.chance(0.08)) return dismiss(request, signature);
  switch (request.kind) {
    case "review":
      return (random.chance(0.1) ? reject : approve)(request, signature);
    case "confirmation": {
      if (random.chance(0.2)) return reject(request, { ...signature, stop: random.chance(0.2) });
      const { args, remember } = request.schema.properties;
      return approve(request, {
        ...signature,
        args: args && random.chance(0.3) ? { n: random.between(10, 20) } : undefined,
        remember: remember && random.chance(0.4) ? true : undefined,
      });
    }
    case "unknown_outcome": {
      const action = random.pick(["retry", "retry", "succeeded", "failed"]);
      return respond(request, { action }, signature);
    }
    case "user_input":
      return respond(request, { password: SECRET }, signature);
    case "external_tool":
      return respond(request, { result: world.unique("answer") }, signature);
    default:
      return respond(request, world.unique("answer"), signature);
  }
}

export function dismissalOf(request, world) {
  const isForApprovers = world.reviews.ballotOf(request);
  return dismiss(request, isForApprovers && approverOf(request, world, { dismiss: true }));
}

function chatter(world) {
  const { plan, random } = world;
  return { answeredBy: plan.hasReviews ? random.pick(CHATTERS) : world.unique("person") };
}

/** In a storm anyone may try, and some vote again. */
function approverOf({ id }, { random, reviews, phase }, answer = {}) {
  const everyone = Object.keys(ROLES);
  const voters = reviews.ballotOf({ id }).votes.map(({ by }) => by);
  const entitled = everyone.filter((answeredBy) =>
    reviews.isEntitled({ ...answer, id, answeredBy }),
  );
  const fresh = entitled.filter((person) => !voters.includes(person));
  const groups = phase === "storm" ? [fresh, fresh, fresh, voters, everyone, everyone] : [fresh];
  const answeredBy = random.pick(random.pick(groups)) ?? random.pick(entitled);
  return { answeredBy, roles: ROLES[answeredBy] };
}

/** Some callers hang up. */
function driving(world) {
  if (!world.strikes("halt")) return {};
  const caller = new AbortController();
  const drive = Drive.current;
  const hangUp = () => {
    drive.isHalted = true;
    caller.abort();
  };
  setTimeout(hangUp, world.random.between(0, 150));
  return { signal: caller.signal };
}
