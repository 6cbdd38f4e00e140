import { AskanceError } from "../error.js";
import type { Awaitable } from "../types/json.js";
import type { ModelCall, ModelRequest, Reply } from "../types/model.js";

/**
 * One step of a script: reply text, a whole reply, an error to throw, or a function that returns
 * one of these.
 */
export type Step = string | Reply | Error | StepFunction;
type StepFunction = (request: ModelRequest, call: ModelCall) => Awaitable<Step>;

/** What `scriptedModel` follows: a list of steps, or one function that returns every step. */
export type Script = readonly Step[] | StepFunction;

/** What `scriptedModel` returns: a model that also records its requests. */
export interface ScriptedModel {
  (request: ModelRequest, call: ModelCall): Promise<Reply>;
  /** Every request that the model has received, in order. */
  readonly requests: readonly ModelRequest[];
}

/**
 * Creates a fake model for tests, which replies from a script. It picks the step by counting its
 * own replies in the conversation, so the same script can continue a run in a new process. If the
 * script runs out, the run fails with `model_failed`.
 *
 * @example
 * const model = scriptedModel([
 *   { toolCalls: [{ name: "refund", arguments: { amount: 250 } }] },
 *   "The refund is on its way.",
 * ]);
 * @throws {AskanceError} `invalid_config` if `script` is neither a list nor a function.
 */
export function scriptedModel(script: Script): ScriptedModel {
  if (typeof script !== "function" && !Array.isArray(script)) {
    throw new AskanceError("invalid_config", "scriptedModel needs a list of steps, or a function.");
  }
  const requests: ModelRequest[] = [];

  async function model(request: ModelRequest, call: ModelCall): Promise<Reply> {
    requests.push({ ...request, messages: [...request.messages] });
    let step = typeof script === "function" ? script : stepFor(request, script);
    while (typeof step === "function") step = await step(request, call);
    if (step instanceof Error) throw step;

    const reply = typeof step === "string" ? { text: step } : step;
    // A broken reply goes on as it is, so that a test can see what the engine makes of it.
    if (typeof reply?.text === "string") {
      for (const text of reply.text.match(/\S+\s*|\s+/g) ?? [])
        call.emit({ type: "text_delta", text });
    }
    return reply;
  }
  return Object.assign(model, { requests });
}

function stepFor({ messages }: ModelRequest, steps: readonly Step[]): Step {
  const replies = messages.filter(({ role }) => role === "assistant");
  // The engine wrote the call that comes with each of these.
  const told = messages.filter((message) => message.role === "tool" && message.resultOf);
  const index = replies.length - told.length;
  if (index < steps.length) return steps[index] as Step;
  throw new AskanceError(
    "model_failed",
    `The scripted model was asked for step ${index + 1}, but its script ends at step ${steps.length}.`,
  );
}
