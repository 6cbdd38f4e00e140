// Two ways to stay with a run across its pauses: a callback, and a handle.
import { respond } from "../answers.js";
import { AskanceError } from "../error.js";
import type { Agent, Answers, DriveOptions, RunHandle } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";
import { isForApprovers } from "../util/audience.js";
import { isObject } from "../util/plain.js";
import { unlessAborted } from "../util/waiting.js";

const ANSWER_KEYS = ["id", "input", "dismiss", "note", "privateNote", "answeredBy", "roles"];

const isAnswer = (value: unknown): boolean =>
  isObject(value) &&
  typeof value.id === "string" &&
  ("input" in value || "dismiss" in value) &&
  Object.keys(value).every((key) => ANSWER_KEYS.includes(key));

/** Anything but answers is the bare input to the request that was shown. */
function answersFrom(given: unknown, shown: InputRequest): Answers {
  const areAnswers = Array.isArray(given)
    ? given.length > 0 && given.every(isAnswer)
    : isAnswer(given);
  return areAnswers ? (given as Answers) : respond(shown, given);
}

/** The options that hold for every leg, without those that describe the first. */
function resumeOptions({ context, signal, onEvent, actor }: DriveOptions): DriveOptions {
  return { context, signal, onEvent, actor };
}

/** The requests that are for the person who chats. */
const ownersRequests = (run: Run<unknown>) =>
  run.pending.filter((request) => !isForApprovers(request));

/** Puts each request to `onInputRequired`, once, until the run ends or waits for the others. */
export async function askUntilDone(
  agent: Agent<unknown>,
  paused: Run<unknown>,
  options: DriveOptions,
): Promise<Run<unknown>> {
  const { onInputRequired, signal } = options;
  const shown = new Set<string>();
  let run = paused;
  while (onInputRequired && run.status === "awaiting_input" && !signal?.aborted) {
    const request = ownersRequests(run).find(({ id }) => !shown.has(id));
    if (!request) break;
    shown.add(request.id);
    const given = await unlessAborted(onInputRequired(request), signal);
    if (given === undefined) continue;
    run = await agent
      .resume(run, answersFrom(given, request), resumeOptions(options))
      .catch((error) => {
        // While the person thought, someone else answered or the run was ended.
        const isOvertaken =
          error instanceof AskanceError && ["already_settled", "run_ended"].includes(error.code);
        return isOvertaken
          ? agent.resume(run, undefined, resumeOptions(options))
          : Promise.reject(error);
      });
  }
  return run;
}

export function handleOf(
  agent: Agent<unknown>,
  id: string,
  first: Promise<Run<unknown>>,
  options: DriveOptions,
): RunHandle<unknown> {
  /** The leg whose end nobody has seen yet. */
  let leg: Promise<Run<unknown>> | undefined = first;
  let shown: readonly InputRequest[] = [];

  async function show(next: Promise<Run<unknown>>): Promise<Run<unknown>> {
    leg = next;
    try {
      const run = await next;
      shown = ownersRequests(run);
      return run;
    } finally {
      if (leg === next) leg = undefined;
    }
  }

  async function stored(): Promise<Run<unknown>> {
    const run = await agent.get(id);
    if (run) return run;
    throw new AskanceError("unknown_run", `There is no run with the id "${id}".`, { runId: id });
  }

  return {
    id,
    result: () => show(leg ?? stored()),
    resume(given) {
      const [only, ...others] = shown;
      const isBareAllowed = only && others.length === 0 && given !== undefined;
      const answers = isBareAllowed ? answersFrom(given, only) : (given as Answers | undefined);
      return show(
        agent.resume(id, answers, {
          ...resumeOptions(options),
          onInputRequired: options.onInputRequired,
        }),
      );
    },
    cancel: (cancelOptions) => show(agent.cancel(id, cancelOptions)),
  };
}
