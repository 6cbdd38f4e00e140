// Turns the arguments of a method into a command for a session.
import { AskanceError } from "../error.js";
import type { PreparedAgent } from "../runtime/agent.js";
import type { ImportedLog } from "../runtime/imported-log.js";
import { Log } from "../runtime/log.js";
import type { Command, Verb } from "../runtime/protocol.js";
import { SessionHost, type SessionResult } from "../runtime/session.js";
import { type Tracing, traceDriveOf } from "../runtime/tracing.js";
import type { DriveOptions } from "../types/agent.js";
import type { Run } from "../types/run.js";
import { newId } from "../util/ids.js";
import { encode, hasLoneSurrogate } from "../util/plain.js";
import { unlessAborted } from "../util/waiting.js";

/** What a method brings. The session checks it. */
export type CommandInput = Pick<
  Command,
  | "verb"
  | "answers"
  | "message"
  | "metadata"
  | "isDue"
  | "updatedBefore"
  | "before"
  | "tool"
  | "args"
> & {
  readonly statuses?: readonly string[] | undefined;
  readonly reason?: string | undefined;
  readonly imported?: ImportedLog;
};

/** Those that may take the lease. */
const DRIVING: readonly Verb[] = ["start", "call", "resume", "send", "queue", "rewind", "sweep"];

export function serve(
  agent: PreparedAgent,
  log: Log,
  input: CommandInput,
  options: DriveOptions = {},
): Promise<SessionResult> {
  const { config } = agent.root;
  const traceDrive = DRIVING.includes(input.verb) && traceDriveOf(config);
  const work = (tracing?: Tracing) => runSession(agent, log, input, options, tracing);
  return traceDrive ? traceDrive({ name: config.name, verb: input.verb, log }, work) : work();
}

async function runSession(
  agent: PreparedAgent,
  log: Log,
  { imported, ...input }: CommandInput,
  options: DriveOptions,
  tracing: Tracing | undefined,
): Promise<SessionResult> {
  checkOptions(options);
  const token = newId();
  const command: { [Key in keyof Command]: Command[Key] | undefined } = {
    ...input,
    runId: log.id,
    token,
    owner: agent.owner,
    actor: options.actor,
    idempotencyKey: options.idempotencyKey,
    trace: tracing?.traceparent,
    authorizes: agent.root.authorizes,
    acknowledges: options.onSaved !== undefined,
    ...pollingOf(agent),
  };
  const isAnswering = input.verb === "answer" || input.verb === "resume";
  const json = encode("the input", command, isAnswering ? "invalid_answer" : "invalid_input");

  // While this is held, other tabs know that the lease's holder is alive.
  const holding = DRIVING.includes(input.verb) ? agent.store.peers?.hold?.(token) : undefined;
  const release = holding && (await unlessAborted(holding, options.signal));
  try {
    return await new SessionHost(agent, log, options, imported, tracing).serve(token, json);
  } finally {
    if (release) release();
    else holding?.then((late) => late()).catch(() => {});
  }
}

/** For the commands that end in a run. */
export async function serveRun(
  agent: PreparedAgent,
  id: string,
  input: CommandInput,
  options?: DriveOptions,
): Promise<Run<unknown>> {
  const log = new Log(agent.store, id);
  const { run } = await serve(agent, log, input, options);
  return log.run(run as string);
}

export function pollingOf({ root, store }: PreparedAgent) {
  const whole = (ms: number | undefined) => ms && Math.ceil(Math.min(ms, Number.MAX_SAFE_INTEGER));
  return { pollMs: whole(root.config.pollMs), maxPollMs: whole(store.maxPollMs) };
}

export function checkOptions(options: DriveOptions): void {
  const { signal, onEvent, onSaved, onInputRequired, idempotencyKey } = options;
  if (signal !== undefined && typeof signal?.addEventListener !== "function") {
    throw new AskanceError("invalid_input", "signal must be an AbortSignal.");
  }
  for (const callback of [onEvent, onSaved, onInputRequired]) {
    if (callback === undefined || typeof callback === "function") continue;
    throw new AskanceError(
      "invalid_input",
      "onEvent, onSaved and onInputRequired must be functions.",
    );
  }
  if (typeof idempotencyKey === "string") checkName("An idempotencyKey", idempotencyKey);
}

export function idOf(run: unknown): string {
  const id = typeof run === "string" ? run : (run as { id?: unknown } | undefined)?.id;
  if (typeof id === "string") return checkName("A run's id", id);
  throw new AskanceError("invalid_input", "A run is given by its id, or as the Run itself.");
}

function checkName(what: string, name: string): string {
  if (!hasLoneSurrogate(name)) return name;
  throw new AskanceError("invalid_input", `${what} must not hold half of a surrogate pair.`);
}
