// An agent's methods, over HTTP. Nothing here may import the engine: this bundle has no wasm.
import { askUntilDone, handleOf } from "../../agent/conversation.js";
import { AskanceError } from "../../error.js";
import type {
  Agent,
  Answers,
  DriveOptions,
  ResumeOptions,
  RewindOptions,
  RunHandle,
  RunRef,
  SendOptions,
  StartOptions,
} from "../../types/agent.js";
import type { Json } from "../../types/json.js";
import type { Content, Message } from "../../types/model.js";
import type { Run } from "../../types/run.js";
import type { Page } from "../../types/store.js";
import type { InboxItem, InboxPage, InboxQuery } from "../../types/team.js";
import { newId } from "../../util/ids.js";
import { emit } from "../../util/listeners.js";
import { encode } from "../../util/plain.js";
import type { InboxAnswer } from "../host-methods.js";
import { events, views } from "./follow.js";
import {
  backOff,
  type ConnectOptions,
  type Exchange,
  fetchJson,
  hasCode,
  isPassing,
  pathOf,
  transport,
} from "./transport.js";

export { approve, dismiss, reject, respond } from "../../answers.js";
export { AskanceError, type ConnectOptions, type InboxAnswer };

/** The server chooses ids, `actor` and `context`. `signal` ends the wait, and the run goes on. */
type Remote<Options> = Omit<Options, "id" | "actor" | "context" | "onEvent">;
type Input = string | readonly Message[];

/**
 * What `connect` returns: an agent's methods, over HTTP. They reject with the server's
 * `AskanceError`, or with the code `network`. Aborting a `signal` only ends the wait: the run
 * continues on the server.
 */
export interface Client<Output = Json>
  extends Pick<
    Agent<Output>,
    "answer" | "stop" | "cancel" | "get" | "delete" | "list" | "watch" | "events"
  > {
  /** Starts a run on the server, and returns the run when it pauses or ends. */
  run(input: Input, options?: Remote<StartOptions>): Promise<Run<Output>>;
  /** Starts a run on the server, and returns a handle as soon as the run is saved. */
  start(input: Input, options?: Remote<StartOptions>): Promise<RunHandle<Output>>;
  /** Saves any answers, continues the run, and returns the run when it next pauses or ends. */
  resume(run: RunRef, answers?: Answers, options?: Remote<ResumeOptions>): Promise<Run<Output>>;
  /** Adds the next user message, and returns the run when it pauses or ends. */
  send(
    run: RunRef,
    message: Content | Message,
    options?: Remote<SendOptions>,
  ): Promise<Run<Output>>;
  /** Edits a user message, or regenerates the reply to it. Later messages are dropped. */
  rewind(run: RunRef, options: Remote<RewindOptions>): Promise<Run<Output>>;
  /** Returns the approvers' requests that wait for the caller, oldest first. */
  inbox(query?: Pick<InboxQuery, "limit" | "cursor">): Promise<InboxPage>;
  /** Returns one request, open or closed, or `undefined` unless the caller is an approver of it. */
  inboxItem(ref: string): Promise<InboxItem | undefined>;
  /** Saves the caller's answer as an approver, and returns the item. The run continues later. */
  answerInbox(ref: string, answer: InboxAnswer): Promise<InboxItem>;
}

const RETRIES = 2;

/**
 * Creates a client for the HTTP API of `createHandler` or `createDurableHandler`. The client has
 * most of an agent's methods, and needs no wasm. `url` is the part before `/v1`.
 *
 * @example
 * const client = connect("/api", { headers: { authorization: `Bearer ${token}` } });
 * const run = await client.run("I want a refund.");
 * @throws {AskanceError} `invalid_config` if `url` is not a string or a `URL`, or an option is
 * wrong or unknown.
 */
export function connect<Output = Json>(
  url: string | URL,
  options: ConnectOptions = {},
): Client<Output> {
  const request = transport(url, options);

  const once = <T>(exchange: Exchange) => fetchJson<T>(request, exchange);

  /** For a request that does no more twice than once. */
  async function retried<T>(exchange: Exchange, onRetry?: () => void): Promise<T> {
    for (let failures = 0; ; onRetry?.()) {
      try {
        return await once<T>(exchange);
      } catch (error) {
        if (failures === RETRIES || !isPassing(error)) throw error;
        await backOff(failures++, exchange.signal);
      }
    }
  }

  /** The run, once it pauses or ends. */
  async function atRest(
    begun: Run<unknown>,
    signal: AbortSignal | undefined,
  ): Promise<Run<unknown>> {
    if (begun.status !== "running") return begun;
    for await (const { run, error } of views(request, begun.id, signal)) {
      if (error && !isPassing(error)) throw error;
      if (error) continue;
      if (!run) throw new AskanceError("unknown_run", "The run was deleted.", { runId: begun.id });
      if (run.status !== "running" && run.revision > begun.revision) return run;
    }
    throw signal?.reason;
  }

  async function drive(exchange: Exchange, options: DriveOptions): Promise<Run<unknown>> {
    const { signal, onSaved, idempotencyKey = newId() } = options;
    const local = ["id", "context", "onEvent"].find((name) => Reflect.get(options, name));
    if (local) throw new AskanceError("invalid_input", `A client does not take options.${local}.`);
    const headers = {
      "idempotency-key": encodeURIComponent(idempotencyKey),
      ...(onSaved && { prefer: "respond-async" }),
    };
    // After a retry, the driver that holds the run may be that of the first try.
    let mustWait = onSaved !== undefined;
    const run = await retried<Run<unknown>>({ ...exchange, headers, signal }, () => {
      mustWait = true;
    });
    emit(onSaved, run);
    return askUntilDone(agent, mustWait ? await atRest(run, signal) : run, options);
  }

  const begin = async (input: unknown, options: StartOptions = {}) =>
    drive(posting("/runs", { input, metadata: options.metadata }), options);

  const client: Client<unknown> = {
    run: begin,

    start: (input, options = {}) =>
      new Promise((resolve, reject) => {
        const onSaved = (run: Run<unknown>) => {
          resolve(handleOf(agent, run.id, first, options));
          return options.onSaved?.(run);
        };
        const first = begin(input, { ...options, onSaved });
        first.catch(reject);
      }),

    resume: async (run, answers, options = {}) =>
      drive(about(run, "/resume", { answers, message: options.message }), options),

    send: async (run, message, options = {}) =>
      drive(about(run, "/messages", { message, whenPaused: options.whenPaused }), options),

    rewind: async (run, options) =>
      drive(
        about(run, "/rewind", { before: options?.before, message: options?.message }),
        options ?? {},
      ),

    // Repeated, a bare input could answer the next question, and a stop could end the next turn.
    answer: async (run, answers) => once(about(run, "/answers", { answers })),
    stop: async (run) => once(about(run, "/stop", {})),
    cancel: async (run, options) => retried(about(run, "/cancel", { reason: options?.reason })),

    get: async (run) => retried<Run<unknown>>(about(run)).catch(unlessUnknown),

    async delete(run) {
      await retried({ ...about(run), method: "DELETE" }).catch(unlessUnknown);
    },

    list: ({ status, pending, limit, cursor } = {}) =>
      retried<Page>({ path: `/runs?${queryOf({ status, pending, limit, cursor })}` }),

    inbox: ({ limit, cursor } = {}) => retried({ path: `/inbox?${queryOf({ limit, cursor })}` }),
    inboxItem: async (ref) => retried<InboxItem>({ path: itemPath(ref) }).catch(unlessUnknown),
    answerInbox: async (ref, answer) => retried(posting(itemPath(ref), { ...answer })),

    watch(run, listener) {
      const [id, watching] = [idOf(run), new AbortController()];
      (async () => {
        for await (const view of views(request, id, watching.signal)) {
          if (!watching.signal.aborted) emit(listener, view);
        }
      })();
      return () => watching.abort();
    },

    async *events(run, options = {}) {
      yield* events(request, idOf(run), options);
    },
  };
  // A conversation only resumes, gets and cancels.
  const agent = client as unknown as Agent<unknown>;
  return client as Client<Output>;
}

function idOf(run: RunRef): string {
  const id = typeof run === "string" ? run : run?.id;
  // In a URL these would lead to another route.
  if (typeof id === "string" && !["", ".", ".."].includes(id)) return id;
  throw new AskanceError("invalid_input", "A run is given by its id, or as the Run itself.");
}

function itemPath(ref: string): string {
  if (typeof ref === "string" && /^\w+$/.test(ref)) return `/inbox/${ref}`;
  throw new AskanceError("invalid_input", "An inbox item is given by its ref.");
}

function queryOf(fields: Record<string, unknown>): URLSearchParams {
  const texts = Object.entries(fields).map(([name, value]) => [name, String(value ?? "")]);
  return new URLSearchParams(texts.filter(([, value]) => value));
}

function posting(path: string, fields: object): Exchange {
  const code = "answers" in fields ? "invalid_answer" : "invalid_input";
  return { method: "POST", path, body: encode("the input", fields, code) };
}

/** A POST of these fields, or without any a GET. */
function about(run: RunRef, rest = "", fields?: object): Exchange {
  const runId = idOf(run);
  const path = pathOf(runId, rest);
  return { ...(fields ? posting(path, fields) : { path }), runId };
}

function unlessUnknown(error: unknown): undefined {
  if (!hasCode(error, "unknown_run")) throw error;
}
