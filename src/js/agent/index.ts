// An agent's methods. Each turns its arguments into a command; the session decides the rest.

import { AskanceError } from "../error.js";
import type { Config, PreparedAgent } from "../runtime/agent.js";
import { checkSnapshotSize, importHistory, importSnapshot } from "../runtime/imported-log.js";
import { parse } from "../runtime/json-text.js";
import { Log } from "../runtime/log.js";
import { memoryStore } from "../stores/memory.js";
import { Sweeper } from "../sweeper.js";
import { tool } from "../tool.js";
import type { Agent, AgentOptions, DriveOptions, StartOptions } from "../types/agent.js";
import type { Json } from "../types/json.js";
import type { Run } from "../types/run.js";
import type { Person } from "../types/team.js";
import { idFromKey, newId } from "../util/ids.js";
import { emit } from "../util/listeners.js";
import { copyOptions } from "../util/options.js";
import { hasLoneSurrogate, isObject } from "../util/plain.js";
import { AGENT, FOR_OWNER, INBOX_ITEM, OVER_INDEX, OWNER_VIEW } from "../util/symbols.js";
import { type Wasm, wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import { type CommandInput, idOf, serve, serveRun } from "./command.js";
import { askUntilDone, handleOf } from "./conversation.js";
import { decisions } from "./decisions.js";
import { events, watch } from "./follow.js";
import { namingConverter } from "./foreign-history.js";
import { inbox, inboxItem } from "./inbox.js";
import { list } from "./list.js";
import { overIndex, type RemoteRuns } from "./over-index.js";
import { ownerView } from "./owner-view.js";
import { prepare } from "./prepare.js";
import { prune } from "./prune.js";
import { checkOwner } from "./spec.js";
import { sweep } from "./sweep.js";

const TASK_SCHEMA = {
  type: "object",
  properties: {
    input: {
      type: "string",
      pattern: "\\S",
      description: "The task, with all that is needed to do it.",
    },
  },
  required: ["input"],
};

/**
 * Creates an agent, which runs a model and its tools, pauses when it needs a person, and saves each
 * run to a store so that any process can continue it.
 *
 * This function is synchronous and cheap. The first method that you call loads the wasm and checks
 * the options.
 *
 * @example
 * const agent = createAgent({ model, tools, store, instructions: "You handle refunds." });
 * const run = await agent.run("Refund order 1042.");
 * @throws {AskanceError} `invalid_config` if `options` is not a plain object. If an option is wrong
 * or unknown, the agent's methods reject with that code.
 */
export function createAgent<Output = Json>(options: AgentOptions<Output> = {}): Agent<Output> {
  const given = copyOptions("createAgent", options) as Config;
  const config = Array.isArray(given.tools) ? { ...given, tools: [...given.tools] } : given;
  const store = config.store ?? memoryStore();
  let prepared: PreparedAgent | undefined;
  const agentOf = (owner: string | undefined) =>
    methods(
      config,
      owner,
      () => prepared?.wasm as Wasm,
      async () => {
        const engine = await wasm();
        prepared ??= prepare(engine, config, store);
        checkOwner(owner);
        return { ...prepared, owner };
      },
    );
  return Object.defineProperty(agentOf(config.owner), FOR_OWNER, {
    value: agentOf,
  }) as Agent<Output>;
}

function methods(
  config: Config,
  owner: string | undefined,
  engine: () => Wasm,
  ready: () => Promise<PreparedAgent>,
): Agent<unknown> {
  const sweeper = new Sweeper();
  const change = async (run: unknown, command: CommandInput) =>
    serveRun(await ready(), idOf(run), command);

  async function drive(
    run: unknown,
    command: CommandInput,
    options: DriveOptions,
  ): Promise<Run<unknown>> {
    return askUntilDone(agent, await serveRun(await ready(), idOf(run), command, options), options);
  }

  async function read(run: unknown, verb: CommandInput["verb"]) {
    const id = idOf(run);
    const prepared = await ready();
    const log = new Log(prepared.store, id);
    return { log, ...(await serve(prepared, log, { verb })) };
  }

  const begin = async (input: unknown, options: StartOptions) =>
    create({ verb: "start", imported: importHistory(input) }, options).catch((error) => {
      throw namingConverter(error, input);
    });

  async function create(command: CommandInput, options: StartOptions): Promise<Run<unknown>> {
    const { idempotencyKey: key, metadata } = options;
    const id = options.id ?? (key === undefined ? newId() : await idFromKey(owner, key));
    return drive(id, { ...command, metadata }, options);
  }

  const snapshotLimit = async () => guarded((await ready()).wasm.snapshotLimit);

  const agent: Agent<unknown> = {
    run: async (input, options) => begin(input, options ?? {}),

    call: async (tool, args, options) => create({ verb: "call", tool, args }, options ?? {}),

    start: (input, options) =>
      new Promise((resolve, reject) => {
        const onSaved = (run: Run<unknown>) => {
          resolve(handleOf(agent, run.id, first, options ?? {}));
          return options?.onSaved?.(run);
        };
        const first = begin(input, { ...options, onSaved });
        first.catch(reject);
      }),

    answer: async (run, answers) => change(run, { verb: "answer", answers: listOf(answers) }),

    resume: async (run, answers, options) =>
      drive(
        run,
        {
          verb: "resume",
          answers: answers === undefined ? [] : listOf(answers),
          message: contentOf(options?.message ?? undefined),
        },
        options ?? {},
      ),

    async send(run, message, options) {
      const whenPaused = options?.whenPaused ?? "supersede";
      if (whenPaused !== "supersede" && whenPaused !== "queue") {
        throw new AskanceError("invalid_input", 'whenPaused must be "supersede" or "queue".');
      }
      return drive(
        run,
        { verb: whenPaused === "queue" ? "queue" : "send", message: contentOf(message) },
        options ?? {},
      );
    },

    rewind: async (run, options) =>
      drive(
        run,
        {
          verb: "rewind",
          before: options?.before,
          message: contentOf(options?.message ?? undefined),
        },
        options ?? {},
      ),

    stop: (run) => change(run, { verb: "stop" }),
    cancel: (run, options) => change(run, { verb: "cancel", reason: options?.reason }),

    async get(run) {
      const { log, run: view } = await read(run, "get");
      return view === undefined ? undefined : log.run(view);
    },

    async delete(run) {
      await read(run, "delete");
    },

    list: async (query) => list(await ready(), query ?? {}),
    inbox: async (query) => inbox(await ready(), query ?? {}),
    prune: async (options) => prune(await ready(), options ?? {}),

    async *decisions(query) {
      yield* decisions(await ready(), query ?? {});
    },

    sweep: async (options) => sweep(await ready(), sweeper, options ?? {}),

    watch(run, listener) {
      const [id, watching] = [idOf(run), new AbortController()];
      ready().then(
        (checked) => watch(checked, id, listener, watching.signal),
        (error) =>
          watching.signal.aborted || emit(listener, { run: undefined, draft: undefined, error }),
      );
      return () => watching.abort();
    },

    async *events(run, options) {
      yield* events(await ready(), idOf(run), options ?? {});
    },

    async snapshot(run) {
      const { log, snapshot } = await read(run, "snapshot");
      const text = JSON.stringify({ ...parse(snapshot ?? "{}"), log: log.stored });
      checkSnapshotSize(text, await snapshotLimit());
      return text;
    },

    async restore(text) {
      const imported = importSnapshot(text, await snapshotLimit());
      const { runId } = imported;
      // The session refuses a snapshot that has no such id.
      const id = typeof runId === "string" && !hasLoneSurrogate(runId) ? runId : "";
      return change(id, { verb: "restore", imported });
    },

    asTool: (options) =>
      tool({ ...copyOptions("asTool", options), input: TASK_SCHEMA, ...{ [AGENT]: config } }),
  };

  async function itemOf(runId: string, requestId: string, person: Person) {
    const run = await agent.get(runId);
    return run && inboxItem(await ready(), run, requestId, person);
  }
  const deleteAsOwner = async (run: unknown) => void (await read(run, "deleteAsOwner"));
  async function usedKeys(run: string) {
    const { log, run: view } = await read(run, "get");
    return (key: string) => view !== undefined && log.findKey(key) !== undefined;
  }
  return Object.defineProperties(agent, {
    [INBOX_ITEM]: { value: itemOf },
    [OVER_INDEX]: { value: (runs: RemoteRuns) => overIndex(ready, runs) },
    [OWNER_VIEW]: { value: () => ownerView(agent, { delete: deleteAsOwner, usedKeys }, engine) },
  });
}

const listOf = (answers: unknown): unknown[] => (Array.isArray(answers) ? answers : [answers]);

/** A user message may be given whole, or as its content. */
const contentOf = (message: unknown): unknown =>
  isObject(message) && message.role === "user" ? message.content : message;
