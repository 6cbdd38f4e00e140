// An MCP tool's `execute`: each elicitation is a pause, and the answer continues the call.
import { needsInput, UnknownOutcome } from "askance";
import type { Awaitable, JsonObject } from "../types/json.js";
import type { ToolContext } from "../types/tool.js";
import { sleep } from "../util/waiting.js";
import type { CallLimits, Leg } from "./call-queue.js";
import type { Connection } from "./connection.js";
import { NotBegun } from "./failure.js";
import {
  type CallParams,
  ELICIT,
  type Elicitation,
  type ElicitResult,
  type McpTool,
} from "./protocol.js";
import { resultOf } from "./result.js";

/** Rounds in a row of an `input_required` that asks nothing, which means "call again". */
const MOST_EMPTY_ROUNDS = 10;
const EMPTY_ROUND_MS = 250;
const LATE = "The server had stopped waiting, and did not get the user's answer.";
const PUT_OFF = "The server kept putting the call off, and gave no result.";
const SIGN_IN = "Sign in to go on.";
const DECLINED =
  "Not run: the server needs the user to open an address first, and they chose not to.";

export type SignInUrl = (ctx: ToolContext) => Awaitable<string | URL | undefined>;

interface Target {
  readonly connection: Connection;
  readonly tool: McpTool;
  readonly limits: Omit<CallLimits, "signal">;
  readonly signInUrl: SignInUrl | undefined;
}

/** What a stateless server is sent with a call that it has seen before. */
type Answers = Pick<CallParams, "inputResponses" | "requestState">;

/** A stateless round: its questions are put one by one, and the answers go back together. */
interface Round extends Answers {
  readonly open: readonly (readonly [key: string, question: Elicitation])[];
}

/** A call that was turned away until a person has been to each address. It is then sent again. */
interface Detour {
  readonly visits: readonly Elicitation[];
  readonly answers: Answers;
}

/** Stored with a paused run. It has a `ticket` if the call is held open, a `round` or a `detour`. */
interface State {
  readonly v: 1;
  readonly isUrl: boolean;
  readonly ticket?: string | undefined;
  readonly round?: Round;
  readonly detour?: Detour;
}

export async function execute(target: Target, args: JsonObject, ctx: ToolContext) {
  const { connection, tool } = target;
  const limits = { ...target.limits, signal: ctx.signal };
  let lastSent: Answers = {};
  const send = (answers: Answers) => {
    lastSent = answers;
    return connection.start(tool, { name: tool.name, arguments: args, ...answers }, limits);
  };

  function proceed() {
    const { resumed = {} } = ctx;
    const state = resumed.state as State | undefined;
    if (state?.round) {
      const { open, ...answers } = answered(state.round, replyOf(resumed, state));
      return open.length > 0 ? askNext({ open, ...answers }) : follow(send(answers), send);
    }
    if (state?.detour) {
      if (replyOf(resumed, state).action !== "accept") throw new Error(DECLINED);
      const { answers } = state.detour;
      const visits = state.detour.visits.slice(1);
      return visits.length > 0 ? askToVisit({ visits, answers }) : follow(send(answers), send);
    }
    if (state?.ticket && !resumed.retried) {
      return follow(connection.release(state.ticket, replyOf(resumed, state), limits), send);
    }
    return follow(send({}), send);
  }

  try {
    return await proceed();
  } catch (error) {
    const visits = error instanceof NotBegun && (await visitsFor(error, target, ctx));
    if (!visits) throw error;
    return askToVisit({ visits, answers: lastSent });
  }
}

/** Takes a call to its result, or to its next question. */
async function follow(first: Promise<Leg>, send: (answers: Answers) => Promise<Leg>) {
  let leg = await first;
  for (let rounds = 0; ; rounds++) {
    if ("question" in leg) return ask(leg.question.params, { ticket: leg.ticket });
    const { resultType, inputRequests = {}, requestState } = leg.result;
    if (resultType !== "input_required") return resultOf(leg.result, leg.isLate ? LATE : undefined);

    const open = Object.entries(inputRequests).map(([key, { method, params = {} }]) => {
      if (method !== ELICIT) throw new Error(`The server needs ${method}, which is not offered.`);
      return [key, params] as const;
    });
    if (open.length > 0) return askNext({ open, requestState });
    if (rounds === MOST_EMPTY_ROUNDS) throw new UnknownOutcome(PUT_OFF);
    await sleep(EMPTY_ROUND_MS);
    // The server may be at work, so a call that is turned away now has still begun.
    leg = await send({ requestState }).catch((cause) => {
      const isCutOff = cause instanceof NotBegun && !cause.remedies.visits;
      throw isCutOff ? new UnknownOutcome(PUT_OFF, { cause }) : cause;
    });
  }
}

async function visitsFor({ remedies }: NotBegun, { signInUrl }: Target, ctx: ToolContext) {
  const url = remedies.signIn && (await signInUrl?.(ctx));
  return url ? [{ mode: "url", message: SIGN_IN, url: String(url) } as const] : remedies.visits;
}

function answered({ open: [first, ...open], ...round }: Round, reply: ElicitResult): Round {
  return { ...round, open, inputResponses: { ...round.inputResponses, [first?.[0] ?? ""]: reply } };
}

const askNext = (round: Round) => ask(round.open[0]?.[1] ?? {}, { round });

const askToVisit = (detour: Detour) => ask(detour.visits[0] ?? {}, { detour });

function ask(question: Elicitation, where: Omit<State, "v" | "isUrl">) {
  const isUrl = question.mode === "url";
  const words = String(question.message ?? "").trim() || "The server needs your input.";
  const schema = (!isUrl && question.requestedSchema) || { type: "object", properties: {} };
  return needsInput({
    message: isUrl ? `${words}\n${question.url}` : words,
    // The server gets the fields that it asked for, and nothing else.
    schema: { ...schema, additionalProperties: false },
    state: { v: 1, isUrl, ...where } satisfies State,
    declinable: true,
  });
}

function replyOf(resumed: NonNullable<ToolContext["resumed"]>, { isUrl }: State): ElicitResult {
  if (resumed.dismissed) return { action: "cancel" };
  if (resumed.input === null) return { action: "decline" };
  return isUrl ? { action: "accept" } : { action: "accept", content: resumed.input };
}
