// A call that was saved under one configuration, and is taken on under another.
import assert from "node:assert/strict";
import { approve, needsInput, respond, UnknownOutcome } from "askance";
import { z } from "zod";
import { calls, GATED, object, refused, results } from "./engine.js";

export const PAYMENT = { amount: 50, to: "Ann" };
export const SCRIPT = [calls(["pay", PAYMENT]), "Done."];
export const INPUT = object({ amount: { type: "number" }, to: { type: "string" } });

const zod = (amount, more) => z.object({ amount, to: z.string(), ...more });
const json = (amount, more) =>
  object({ ...INPUT.properties, amount: { type: "number", ...amount }, ...more }, INPUT.required);
const refining = (amount) => ({
  upTo: (most) => zod(amount(most)),
  widened: zod(amount(100), { memo: z.string().optional() }),
  defaulted: zod(amount(100), { fee: z.number().default(5) }),
});
const refined = (most) => z.number().refine((amount) => amount <= most);

/** `upTo(100)` is what was saved. `widened` adds an optional field, and `defaulted` a filled one. */
export const SCHEMAS = {
  "JSON Schema": {
    upTo: (maximum) => json({ maximum }),
    widened: json({}, { memo: { type: "string" } }),
    defaulted: json({}, { fee: { type: "number", default: 5 } }),
  },
  Zod: refining((most) => z.number().max(most)),
  "a refinement": refining(refined),
  "an async refinement": refining((most) => z.number().refine(async (amount) => amount <= most)),
  "a transform": {
    ...refining((most) => refined(most).transform((euros) => euros * 100)),
    amount: 5000,
  },
  "a transform to a bigint": {
    ...refining((most) => refined(most).transform(BigInt)),
    amount: 50n,
  },
};

export const paying = (w, options, settings) =>
  w.agent({ script: SCRIPT, tools: [w.tool("pay", { input: INPUT, ...options })], ...settings });

function delegating(w, options) {
  const clerk = paying(w, { ...GATED, ...options }).asTool({ name: "clerk" });
  const script = [calls(["clerk", { input: "Pay." }]), ({ messages }) => messages.at(-1).content];
  return w.agent({ script, tools: [clerk] });
}

/** A tool that ends its first start with `first`. */
const atFirst = (w, first) => () => (w.ran.length === 1 ? first() : "paid");
const lost = () => Promise.reject(new UnknownOutcome());

async function haltedOnceSaved(agent, run) {
  const halt = new AbortController();
  halt.abort();
  return agent.resume(run, approve(run.pending[0]), { signal: halt.signal });
}

/**
 * `agent(w, options)` has the tool with these options. `reach` takes its run on from the first
 * pause, and `answer` is what the call then waits for, if anything. `starts` came before.
 */
export const STAGES = {
  pending: { agent: (w, options) => paying(w, { ...GATED, ...options }), answer: approve },
  "approved by an agent without tools": {
    agent: (w, options) => paying(w, { ...GATED, ...options }),
    reach: (w, _, run) => w.agent().answer(run, approve(run.pending[0])),
  },
  "halted before its start": {
    agent: (w, options) => paying(w, { ...GATED, ...options }),
    reach: (_, agent, run) => haltedOnceSaved(agent, run),
  },
  "paused by needsInput": {
    agent: (w, options) =>
      paying(w, { execute: atFirst(w, () => needsInput({ message: "When?" })), ...options }),
    answer: (request) => respond(request, "Now."),
    starts: 1,
  },
  "of unknown outcome": {
    agent: (w, options) => paying(w, { execute: atFirst(w, lost), ...options }),
    answer: (request) => respond(request, { action: "retry" }),
    starts: 1,
  },
  "retried through an agent without tools": {
    agent: (w, options) => paying(w, { execute: atFirst(w, lost), ...options }),
    reach: (w, _, run) => w.agent().answer(run, respond(run.pending[0], { action: "retry" })),
    starts: 1,
  },
  "pending in a sub-agent": { agent: delegating, answer: approve },
};

/** Brings a call to `stage` under `before`. Gives the run, an agent with `after`, and the answer. */
export async function deploy(w, stage, before, after) {
  const old = stage.agent(w, before);
  let run = await old.run("Go.");
  if (stage.reach) run = await stage.reach(w, old, run);
  assert.equal(w.ran.length, stage.starts ?? 0);
  return { run, agent: stage.agent(w, after), answer: stage.answer?.(run.pending[0]) };
}

export async function refusedAlike(agent, run, answer, reason) {
  const before = await agent.get(run);
  await refused(agent.answer(run, answer), "tool_changed", reason);
  await refused(agent.resume(run, answer), "tool_changed", reason);
  assert.deepEqual(await agent.get(run), before);
}

/** The last result that a model was given for the tool "pay". */
export const told = (w) => w.asked.flatMap(results).findLast(({ name }) => name === "pay");
