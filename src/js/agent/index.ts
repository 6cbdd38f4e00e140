// An agent's methods. Each turns its arguments into a command; the driver decides the rest.
import { AskanceError } from "../error.js";
import { copyOptions } from "../options.js";
import { memoryStore } from "../stores/memory.js";
import { AGENT, tool } from "../tool.js";
import type { Agent, AgentConfig, DriveOptions, StartOptions } from "../types/agent.js";
import type { Json } from "../types/json.js";
import type { Run } from "../types/run.js";
import { wasm } from "../wasm/index.js";
import * as cargo from "./cargo.js";
import { type Command, idOf, operate, operateOn } from "./command.js";
import { converse, handleOf } from "./conversation.js";
import { tell } from "./events.js";
import { events, watch } from "./follow.js";
import { idFromKey, newId } from "./ids.js";
import { list, sweep } from "./inbox.js";
import { Log } from "./log.js";
import { textOf } from "./log-text.js";
import { isObject } from "./plain.js";
import { type Config, type Setup, setUp } from "./setup.js";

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

/** Synchronous and cheap. The configuration is checked, and the wasm loaded, by the first method. */
export function createAgent<Output = Json>(options: AgentConfig<Output> = {}): Agent<Output> {
  const given = copyOptions("createAgent", options) as Config;
  const config = Array.isArray(given.tools) ? { ...given, tools: [...given.tools] } : given;
  const store = config.store ?? memoryStore();
  let setup: Setup | undefined;

  async function ready(): Promise<Setup> {
    const engine = setup?.wasm ?? (await wasm());
    setup ??= setUp(engine, config, store);
    return setup;
  }

  const change = async (run: unknown, command: Command) =>
    operateOn(await ready(), idOf(run), command);

  async function drive(
    run: unknown,
    command: Command,
    options: DriveOptions,
  ): Promise<Run<unknown>> {
    return converse(agent, await operateOn(await ready(), idOf(run), command, options), options);
  }

  async function read(run: unknown, verb: Command["verb"]) {
    const log = new Log(store, idOf(run));
    return { log, ...(await operate(await ready(), log, { verb })) };
  }

  async function begin(input: unknown, options: StartOptions): Promise<Run<unknown>> {
    const history = cargo.history(input);
    const { idempotencyKey: key, metadata } = options;
    const id = idOf(
      options.id ?? (key === undefined ? newId() : await idFromKey(config.owner, key)),
    );
    const start = async (brought: cargo.Cargo) =>
      operateOn(
        await ready(),
        id,
        { verb: "start", metadata: metadata ?? undefined },
        options,
        brought,
      );
    const run = await start(history).catch((error) =>
      // The outline left messages out, so the error may name the wrong one.
      error.code === "invalid_input" && error.message.startsWith("input[")
        ? start(cargo.history(input, true))
        : Promise.reject(error),
    );
    return converse(agent, run, options);
  }

  const agent: Agent<unknown> = {
    run: async (input, options) => begin(input, options ?? {}),

    start: (input, options) =>
      new Promise((resolve, reject) => {
        const onSaved = (run: Run<unknown>) => {
          resolve(handleOf(agent, run.id, first, options ?? {}));
          return options?.onSaved?.(run);
        };
        const first = begin(input, { ...options, onSaved });
        first.catch(reject);
      }),

    answer: async (run, answers) => change(run, { verb: "answer", body: listOf(answers) }),

    resume: async (run, answers, options) =>
      drive(
        run,
        {
          verb: "resume",
          body: answers === undefined ? [] : listOf(answers),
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

    stop: (run) => change(run, { verb: "stop" }),
    cancel: (run, options) => change(run, { verb: "cancel", reason: options?.reason }),

    async get(run) {
      const { log, result } = await read(run, "get");
      return result === undefined ? undefined : log.run(result);
    },

    async delete(run) {
      await read(run, "delete");
    },

    list: async (query) => list(await ready(), query ?? {}),
    sweep: async (options) => sweep(await ready(), options ?? {}),

    watch(run, listener) {
      const [id, watching] = [idOf(run), new AbortController()];
      ready().then(
        (checked) => watch(checked, id, listener, watching.signal),
        (error) =>
          watching.signal.aborted || tell(listener, { run: undefined, draft: undefined, error }),
      );
      return () => watching.abort();
    },

    async *events(run, options) {
      yield* events(await ready(), idOf(run), options ?? {});
    },

    async snapshot(run) {
      const { log, result } = await read(run, "snapshot");
      const text = `${result}${textOf(log.stored)}}`;
      cargo.checkSnapshotSize(text, (await ready()).wasm.snapshotLimit());
      return text;
    },

    async restore(text) {
      const checked = await ready();
      const snapshot = cargo.snapshot(text, checked.wasm.snapshotLimit());
      return operateOn(checked, snapshot.id, { verb: "restore" }, {}, snapshot);
    },

    asTool: (options) =>
      tool({ ...copyOptions("asTool", options), input: TASK_SCHEMA, ...{ [AGENT]: config } }),
  };
  return agent as Agent<Output>;
}

const listOf = (answers: unknown): unknown[] => (Array.isArray(answers) ? answers : [answers]);

/** A user message may be given whole, or as its content. */
const contentOf = (message: unknown): unknown =>
  isObject(message) && message.role === "user" ? message.content : message;
