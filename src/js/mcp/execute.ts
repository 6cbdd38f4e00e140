// An MCP tool's `execute`: each elicitation is a pause, and the answer continues the call.
import { needsInput } from "askance";
import type { JsonObject } from "../types/json.js";
import type { ToolContext } from "../types/tool.js";
import type { CallQueue, Leg } from "./call-queue.js";
import { withoutPatterns } from "./patterns.js";
import { type CallParams, ELICIT, type Elicitation, type ElicitResult } from "./protocol.js";
import { resultOf } from "./result.js";

/** Rounds in a row of an `input_required` that asks nothing, which means "call again". */
const MOST_EMPTY_ROUNDS = 10;
const EMPTY_ROUND_MS = 250;
const LATE = "The server had stopped waiting, and did not get the user's answer.";

interface Target {
  readonly queue: CallQueue;
  readonly name: string;
  readonly timeoutMs: number;
  readonly holdMs: number;
}

/** A stateless round: its questions are put one by one, and the answers go back together. */
interface Round extends Pick<CallParams, "inputResponses" | "requestState"> {
  readonly open: readonly (readonly [key: string, question: Elicitation])[];
}

/** Stored with a paused run. It has a `ticket` if the call is held open, or else a `round`. */
interface State {
  readonly v: 1;
  readonly isUrl: boolean;
  readonly ticket?: string | undefined;
  readonly round?: Round;
}

export async function execute(target: Target, args: JsonObject, ctx: ToolContext) {
  const { queue, name, timeoutMs, holdMs } = target;
  const limits = { timeoutMs, holdMs, signal: ctx.signal };
  const send = ({ open: _, ...answers }: Round) =>
    queue.start({ name, arguments: args, ...answers }, limits);

  const resumed: NonNullable<ToolContext["resumed"]> & { retried?: true } = ctx.resumed ?? {};
  const state = resumed.state as State | undefined;
  let leg: Leg;
  if (state?.round) {
    const round = answered(state.round, replyOf(resumed, state));
    if (round.open.length > 0) return askNext(round);
    leg = await send(round);
  } else if (state?.ticket && !resumed.retried) {
    leg = await queue.release(state.ticket, replyOf(resumed, state), limits);
  } else {
    leg = await send({ open: [] });
  }

  for (let rounds = 0; rounds < MOST_EMPTY_ROUNDS; rounds++) {
    if ("question" in leg) return ask(leg.question.params, { ticket: leg.ticket });
    const { resultType, inputRequests = {}, requestState } = leg.result;
    if (resultType !== "input_required") return resultOf(leg.result, leg.isLate ? LATE : undefined);

    const open = Object.entries(inputRequests).map(([key, { method, params = {} }]) => {
      if (method !== ELICIT) throw new Error(`The server needs ${method}, which is not offered.`);
      return [key, params] as const;
    });
    if (open.length > 0) return askNext({ open, requestState });
    await new Promise((resolve) => setTimeout(resolve, EMPTY_ROUND_MS));
    leg = await send({ open, requestState });
  }
  throw new Error("The server kept putting the call off, and gave no result.");
}

function answered({ open: [first, ...open], ...round }: Round, reply: ElicitResult): Round {
  return { ...round, open, inputResponses: { ...round.inputResponses, [first?.[0] ?? ""]: reply } };
}

const askNext = (round: Round) => ask(round.open[0]?.[1] ?? {}, { round });

function ask(question: Elicitation, where: Pick<State, "ticket" | "round">) {
  const isUrl = question.mode === "url";
  const words = String(question.message ?? "").trim() || "The server needs your input.";
  const schema = (!isUrl && question.requestedSchema) || { type: "object", properties: {} };
  return needsInput({
    message: isUrl ? `${words}\n${question.url}` : words,
    // The server gets the fields that it asked for, and nothing else.
    schema: { ...withoutPatterns(schema), additionalProperties: false },
    state: { v: 1, isUrl, ...where } satisfies State,
    declinable: true,
  });
}

function replyOf(resumed: NonNullable<ToolContext["resumed"]>, { isUrl }: State): ElicitResult {
  if (resumed.dismissed) return { action: "cancel" };
  if (resumed.input === null) return { action: "decline" };
  return isUrl ? { action: "accept" } : { action: "accept", content: resumed.input };
}
