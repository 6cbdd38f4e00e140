// Hands a command to the driver. See src/host/driver/command.rs.
import { AskanceError } from "../error.js";
import type { DriveOptions } from "../types/agent.js";
import type { Run } from "../types/run.js";
import type { Cargo } from "./cargo.js";
import { newId } from "./ids.js";
import { Log } from "./log.js";
import { Operation } from "./operation.js";
import { encode, LONGEST_TEXT } from "./plain.js";
import type { Setup } from "./setup.js";

export interface Command {
  readonly verb:
    | "get"
    | "snapshot"
    | "start"
    | "answer"
    | "resume"
    | "send"
    | "queue"
    | "stop"
    | "cancel"
    | "sweep"
    | "delete"
    | "restore";
  readonly body?: unknown;
  readonly metadata?: unknown;
  readonly message?: unknown;
  readonly reason?: unknown;
}

const DRIVING = ["start", "resume", "send", "queue", "sweep"];

export interface Outcome {
  readonly result: string | undefined;
  readonly hasSaved: boolean;
}

export async function operate(
  setup: Setup,
  log: Log,
  command: Command,
  options: DriveOptions = {},
  cargo?: Cargo,
): Promise<Outcome> {
  const { verb } = command;
  const token = newId();
  checkOptions(options);
  const isDriving = DRIVING.includes(verb);
  // While this is held, other tabs know that the lease's holder is alive.
  const release =
    isDriving && setup.store.peers?.hold ? await setup.store.peers.hold(token) : undefined;
  try {
    const json = encodeCommand({
      verb,
      body: cargo ? cargo.body : command.body,
      messages: cargo?.messages,
      metadata: command.metadata,
      message: command.message,
      reason: command.reason,
      id: log.id,
      token,
      drives: isDriving && !options.signal?.aborted,
      authorizes: setup.root.authorizes,
      acknowledges: options.onSaved !== undefined,
      idempotencyKey: options.idempotencyKey,
    });
    const operation = new Operation(setup, log, options, cargo);
    return { result: await operation.run(json), hasSaved: operation.hasSaved };
  } finally {
    release?.();
  }
}

/** For the commands that end in a run. */
export async function operateOn(
  setup: Setup,
  id: string,
  command: Command,
  options?: DriveOptions,
  cargo?: Cargo,
): Promise<Run<unknown>> {
  const log = new Log(setup.store, id);
  return log.run((await operate(setup, log, command, options, cargo)).result as string);
}

export function checkOptions({ signal, onEvent, onSaved, onInputRequired }: DriveOptions): void {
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
}

export function idOf(run: unknown): string {
  const id = typeof run === "string" ? run : (run as { id?: unknown } | undefined)?.id;
  if (typeof id === "string") return id;
  throw new AskanceError("invalid_input", "A run is given by its id, or as the Run itself.");
}

function encodeCommand<T extends Command>(command: T): string {
  if (command.verb === "restore") return encode("the snapshot", command, "invalid_snapshot");
  const isAnswering = command.verb === "answer" || command.verb === "resume";
  const json = encode("the input", command, isAnswering ? "invalid_answer" : "invalid_input");
  if (json.length > LONGEST_TEXT)
    throw new AskanceError("limit_exceeded", "The input is larger than the limit.");
  return json;
}
