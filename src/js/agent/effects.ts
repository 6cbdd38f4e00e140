// Performs the machine's effects with the host's code. See `Task` in src/run/effect.rs.
import { AskanceError, messageOf } from "../error.js";
import { COMPLETION, type InputNeeded } from "../tool.js";
import type { Delta, Message, ModelCall, Reply, ReplyCall } from "../types/model.js";
import type { ToolContext } from "../types/tool.js";
import { completion, failure } from "./completion.js";
import type { Log } from "./log.js";
import { freeze, isObject, toJson, whatIsNotJson } from "./plain.js";
import { type Cast, castsAlong, type ToolCode, toolOf } from "./setup.js";
import { revived } from "./transformed.js";
import { outputWithout, type Result, validate } from "./validator.js";

interface Transcript {
  readonly thread?: string;
  readonly summary?: string;
  readonly from: number;
  readonly to: number;
}

type Facts = {
  -readonly [Key in keyof ToolContext as Exclude<
    Key,
    "runId" | "context" | "signal"
  >]: ToolContext[Key];
};

type Invocation = Omit<Facts, "callId"> & {
  readonly args: object;
  readonly reparse?: true;
  readonly source?: object;
};

export interface Effect {
  readonly job: {
    readonly ticket: string;
    readonly path?: string[];
    readonly tool?: string;
    readonly callId?: string;
    readonly executes?: true;
  };
  readonly task: {
    readonly model?: Transcript;
    readonly summarize?: Transcript;
    readonly validate?: { readonly value: unknown };
    readonly gate?: Invocation;
    readonly execute?: Invocation;
    readonly notify?: string;
  };
}

/** What an effect may use. */
export interface Scene {
  readonly root: Cast;
  readonly log: Log;
  readonly context: unknown;
  /** Of a notice: the head when it was begun. */
  readonly view: string | undefined;
  /** Its signal is costly to make, so it is only touched on demand. */
  readonly controller: AbortController;
  /** Of a model call. */
  readonly emit: ((delta: Delta | string) => void) | undefined;
}

/** Resolves with the effect's completion. It never rejects. */
export async function perform(effect: Effect, scene: Scene): Promise<string> {
  try {
    return completion(await attempt(effect, scene));
  } catch (thrown) {
    if (!effect.job.executes) return failure(thrown);
    // A tool that we interrupted may have done any part of its work.
    const unsure = scene.controller.signal.aborted && { unknown: messageOf(thrown) };
    const ending = marked(thrown) || unsure;
    return ending ? completion(ending) : failure(thrown);
  }
}

async function attempt({ job, task }: Effect, scene: Scene): Promise<unknown> {
  const {
    config,
    instructions,
    modelTools: tools,
  } = castsAlong(scene.root, job.path).at(-1) as Cast;

  if (task.model) {
    const messages = messagesOf(task.model, scene.log);
    const request = instructions ? { instructions, messages, tools } : { messages, tools };
    return {
      reply: plainReply(
        await config.model?.(request, surround({ emit: scene.emit as ModelCall["emit"] }, scene)),
      ),
    };
  }
  if (task.summarize) {
    return {
      summary: await config.compact?.summarize(
        messagesOf(task.summarize, scene.log),
        surround({}, scene),
      ),
    };
  }
  if (task.notify) return notify(task.notify, scene);

  const tool = toolOf(config, job.tool);
  const invocation = (task.gate ?? task.execute) as Invocation;
  const ctx = surround(factsOf(invocation, job.callId as string), scene);
  const args = invocation.reparse
    ? await parsed(tool as ToolCode, invocation, job.executes)
    : invocation.args;
  if (task.gate) {
    const gate = tool?.requiresConfirmation;
    return { gate: (typeof gate === "function" ? await gate(args, ctx) : null) ?? null };
  }
  const result = await tool?.execute?.(args, ctx);
  const asked = (marked(result) as { needsInput?: InputNeeded } | undefined)?.needsInput;
  if (whatIsNotJson(asked?.schema, true)) {
    throw new Error("The tool's needsInput takes a plain JSON Schema, as z.toJSONSchema gives.");
  }
  return marked(result) || { value: result === undefined ? "" : result };
}

const marked = (value: unknown): unknown =>
  (value as { [COMPLETION]?: unknown } | undefined)?.[COMPLETION];

function factsOf({ idempotencyKey, approval, resumed, metadata }: Invocation, callId: string) {
  const facts: Facts = { callId, idempotencyKey };
  if (approval) facts.approval = freeze(approval);
  if (resumed) facts.resumed = freeze(resumed);
  if (metadata) facts.metadata = freeze(metadata);
  return facts;
}

/** Adds what every piece of the host's code is given. */
function surround<T extends object>(own: T, { log, context, controller }: Scene) {
  const given = own as T & Pick<ToolContext, "runId" | "context" | "signal">;
  return Object.defineProperty(Object.assign(given, { runId: log.id, context }), "signal", {
    get: () => controller.signal,
    enumerable: true,
    configurable: true,
  });
}

function messagesOf({ thread, summary, from, to }: Transcript, log: Log): Message[] {
  const messages = log.messages(thread).slice(from, to);
  if (summary !== undefined) messages.unshift(Object.freeze({ role: "user", content: summary }));
  return messages;
}

/** `null` for a part that is not there is as common as leaving it out. */
function plainReply(reply: Reply | undefined): unknown {
  if (!isObject(reply)) return reply ?? null;
  const plainCall = (call: ReplyCall) => {
    const args = call?.arguments ?? "";
    return {
      id: call?.id ?? "",
      name: call?.name,
      arguments: typeof args === "string" ? args : argumentText(args),
    };
  };
  const plain: Record<string, unknown> = {};
  for (const key of Object.keys(reply)) {
    const value = reply[key];
    plain[key] =
      key.endsWith("Calls") && Array.isArray(value) ? value.map(plainCall) : (value ?? undefined);
  }
  return plain;
}

function argumentText(args: object): string {
  try {
    return toJson(args);
  } catch (cause) {
    throw new AskanceError(
      "invalid_reply",
      `A call's arguments cannot be used: ${messageOf(cause)}`,
    );
  }
}

/** Runs the validator again, for what could not be saved. A predicate gets no secrets. */
async function parsed(tool: ToolCode, { args, source }: Invocation, executes = false) {
  const [input, secrets] = [source ?? args, tool.secretFields ?? []];
  const result: Result =
    executes || secrets.length === 0
      ? await validate(tool.input, input)
      : { value: await outputWithout(secrets, tool.input, input) };
  if (!result.issues) return source ? revived(args, result.value, secrets) : result.value;
  const reason = result.issues[0]?.message;
  throw new Error(`The arguments are no longer valid, so the tool was not called now. ${reason}`);
}

async function notify(id: string, { root, log, view }: Scene): Promise<string> {
  const run = log.run(view as string);
  const request = run.pending.find((open) => open.id === id) ?? log.settled(id);
  if (request) await root.config.notify?.(request, run);
  return "notified";
}
