// A refund desk in the engine's world: a named agent, a reviewed tool, and people who vote.
import { approve, reject } from "askance";
import { calls, object } from "./engine.js";

export const HOUR = 3_600_000;
export const LEADS = { approvers: { roles: ["lead"] } };
export const TWO_LEADS = { ...LEADS, quorum: 2 };
export const CUSTOMER = { actor: "customer" };

export const refund = (amount = 500) => ["refund", { amount }];

export const refundTool = (w, requiresReview = LEADS, options = {}) =>
  w.tool("refund", { input: object({ amount: { type: "number" } }), requiresReview, ...options });

/** An agent whose model asks for one refund, and then replies as often as it is asked. */
export const desk = (w, requiresReview = LEADS, { tool, script, ...options } = {}) =>
  w.agent({
    name: "refunds",
    script: script ?? [calls(refund()), "First.", "Second.", "Third.", "Fourth."],
    tools: [refundTool(w, requiresReview, tool)],
    ...options,
  });

/** `"lead-1"` has the role `lead`. */
export const as = (actor) => ({ answeredBy: actor, roles: [actor.replace(/-\d+$/, "")] });
export const person = (actor) => ({ actor, roles: as(actor).roles });
export const yes = (run, actor, more) => approve(run.pending[0], { ...as(actor), ...more });
export const no = (run, actor, more) => reject(run.pending[0], { ...as(actor), ...more });
export const voters = ({ votes }) =>
  votes.map(({ by, approved }) => `${approved ? "+" : "-"}${by}`);
