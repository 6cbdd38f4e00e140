// The one loop. It gives a session its events, and performs its actions with the host's closures.
// Every decision is the session's: src/session/io.rs says what each action and event means.
import { AskanceError, messageOf } from "../error.js";
import type { DriveOptions } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { RunEvent, ToolProgress } from "../types/run.js";
import type { Change } from "../types/store.js";
import { newId } from "../util/ids.js";
import { emit } from "../util/listeners.js";
import { Mailbox } from "../util/mailbox.js";
import { freeze } from "../util/plain.js";
import { guarded, onTrap } from "../wasm/trap.js";
import { type PreparedAgent, timeOf } from "./agent.js";
import { authorize } from "./authorize.js";
import { type Bus, busOf, type RunChange } from "./bus.js";
import { Drafts } from "./drafts.js";
import { eventsOf } from "./events.js";
import { handleOf } from "./handles.js";
import type { ImportedLog } from "./imported-log.js";
import { Jobs } from "./jobs.js";
import { type JsonText, parse } from "./json-text.js";
import type { DeferredEvent, Log } from "./log.js";
import { memoryOf, type ProcessMemory } from "./memory.js";
import { matches } from "./patterns.js";
import { Progress } from "./progress.js";
import type { Action, Command, Effect, Event } from "./protocol.js";
import type { Tracing } from "./tracing.js";

type ActionOf<Type extends Action["type"]> = Extract<Action, { type: Type }>;

export type SessionResult = ActionOf<"finish"> & {
  /** Whether it changed the store. */
  readonly hasSaved: boolean;
};

/** One call of an agent's method. The wasm calls the public methods, so none of them may throw. */
export class SessionHost {
  readonly log: Log;
  readonly matches = matches;
  readonly newId = newId;

  readonly #agent: PreparedAgent;
  readonly #options: DriveOptions;
  readonly #imported: ImportedLog | undefined;
  readonly #bus: Bus;
  readonly #memory: ProcessMemory;
  readonly #drafts: Drafts;
  readonly #progress = new Progress({
    toSession: (ticket, json) => this.#events.put({ progress: { ticket, json } }),
    publish: (ticket, progress) => this.#publishProgress(ticket, progress),
  });
  readonly #jobs: Jobs;
  readonly #events = new Mailbox<Event | (() => Event | undefined)>();
  readonly #timers = new Map<number, ReturnType<typeof setTimeout>>();
  #requests = 0;
  #hasSaved = false;
  /** What the store or `authorize` last threw. */
  #cause: unknown;
  #caller: { resolve(outcome: SessionResult): void; reject(error: unknown): void } | undefined;

  constructor(
    agent: PreparedAgent,
    log: Log,
    options: DriveOptions,
    imported?: ImportedLog,
    tracing?: Tracing,
  ) {
    this.log = log;
    this.#agent = agent;
    this.#options = options;
    this.#imported = imported;
    this.#bus = busOf(agent.store);
    this.#memory = memoryOf(agent.store);
    this.#drafts = new Drafts(log.id, (delta, draft) => {
      this.#bus.wrote(delta, log.length, draft);
      this.#emit(delta);
    });
    this.#jobs = new Jobs(
      { agent, log, context: options.context, tracing },
      this.#drafts,
      this.#progress,
    );
  }

  /** Gives the caller's result. The loop goes on after that while a tool is still running. */
  async serve(token: string, command: JsonText<Command>): Promise<SessionResult> {
    const { signal } = this.#options;
    const halt = () => this.#events.put("halted");
    const unlisten = this.#bus.listen(this.log.id, this.#onChange);
    signal?.addEventListener("abort", halt);
    this.#memory.drives.set(token, Date.now());
    try {
      return await new Promise((resolve, reject) => {
        this.#caller = { resolve, reject };
        this.#loop(token, command).catch(reject);
      });
    } finally {
      this.#memory.drives.delete(token);
      this.#drafts.endAll();
      this.#progress.endAll();
      unlisten();
      signal?.removeEventListener("abort", halt);
    }
  }

  async #loop(token: string, command: JsonText<Command>): Promise<void> {
    const handle = handleOf(this.#agent.wasm, this.#agent.spec);
    const session = guarded(() => handle.serve(this, command));
    let trap: unknown;
    const unlisten = onTrap((error) => {
      trap = error;
      this.#events.put("changed");
    });
    try {
      for (let event: Event | undefined; guarded(() => session.step(event)); ) {
        const next = await this.#events.take();
        if (trap) throw trap;
        event = typeof next === "function" ? next() : next;
        if (this.#memory.drives.has(token)) this.#memory.drives.set(token, Date.now());
      }
      guarded(() => session.free());
    } catch (error) {
      for (const timer of this.#timers.values()) clearTimeout(timer);
      this.#jobs.abortAll(error);
      throw error;
    } finally {
      unlisten();
    }
  }

  act(action: Action): void {
    switch (action.type) {
      case "load":
        this.#askStore(this.log.load(action.from, action.known));
        break;
      case "save":
        this.#askStore(this.log.save(this.#changeOf(action)));
        break;
      case "authorize":
        this.#ask(this.#authorize(action));
        break;
      case "checkDriver":
        this.#ask(this.#checkDriver(action.token));
        break;
      case "perform":
        this.#perform(action);
        break;
      case "abort":
        this.#jobs.abort(action.ticket, this.#options.signal?.reason);
        break;
      case "endDraft":
        this.#drafts.end(action.ticket);
        break;
      case "showProgress":
        this.#progress.show(action.ticket, action.progress);
        break;
      case "setTimer":
        this.#setTimer(action);
        break;
      case "clearTimer":
        clearTimeout(this.#timers.get(action.timer));
        this.#timers.delete(action.timer);
        break;
      case "announce":
        this.#announce(action.entry ?? -1, action.pending ? parse(action.pending) : []);
        break;
      case "accepted":
        emit(this.#options.onSaved, this.log.run(action.run));
        break;
      case "keep":
        this.#memory.keep(this.log.id, action.id, action.work, action.hasResults);
        break;
      case "forget":
        this.#memory.forget(this.log.id, action.id);
        break;
      case "finish":
        this.#caller?.resolve({ ...action, hasSaved: this.#hasSaved });
        break;
      case "fail":
        this.#caller?.reject(this.#errorFrom(action));
        break;
    }
  }

  now(): number {
    return timeOf(this.#agent.root.config);
  }

  round(number: string): string {
    return String(Number(number));
  }

  isHalted(): boolean {
    return this.#options.signal?.aborted === true;
  }

  draft(ticket: string): string {
    return this.#drafts.text(ticket);
  }

  kept(): string[] {
    return this.#memory.kept(this.log.id);
  }

  nextPieces(): string | undefined {
    try {
      return this.#imported?.batches.next().value;
    } catch {
      // It is too deep to be written. The session refuses this, as it does any text that is cut.
      return "";
    }
  }

  importedCall(number: number): string | undefined {
    const call = this.#imported?.parked[number];
    return typeof call === "string" ? call : undefined;
  }

  validateAtOnce(effect: JsonText<Effect & { task: { validate: { value: unknown } } }>) {
    const { job, task } = parse(effect);
    return this.#jobs.validateAtOnce(job, task.validate.value);
  }

  readonly #onChange = ({ saved }: RunChange): void => {
    if (!saved) return;
    // workerd cancels a request that another request wakes, unless it has a timer of its own.
    if (this.#timers.size > 0) this.#events.putOnce("changed");
    else this.#events.putQuietly("changed");
  };

  /** A request replaces the one before it. */
  #ask(pending: Promise<DeferredEvent>): void {
    const request = ++this.#requests;
    pending.then((reply) =>
      this.#events.put(() => (request === this.#requests ? reply() : undefined)),
    );
  }

  #askStore(pending: Promise<DeferredEvent>): void {
    const failure = (cause: unknown) => () => {
      this.#cause = cause;
      const mayPass = !(cause instanceof AskanceError) || cause.code === "store_failed";
      return { storeFailed: { reason: messageOf(cause), mayPass } };
    };
    this.#ask(pending.catch(failure));
  }

  #changeOf({ expected, head, entry, imported, ...action }: ActionOf<"save">): Change {
    const [own, summary] = [entry === undefined ? undefined : parse(entry), parse(action.summary)];
    const append =
      (imported && this.#imported?.entries(imported, own)) ?? (own ? [own as never] : []);
    const change = {
      id: this.log.id,
      expected: expected ?? null,
      revision: summary.revision,
      head,
      append,
      summary,
    };
    return summary.status === "deleted" ? { ...change, replace: true } : change;
  }

  async #authorize({ run, attempts }: ActionOf<"authorize">): Promise<DeferredEvent> {
    const { authorized, cause } = await authorize(this.#agent.root, this.log.run(run), attempts);
    if (cause !== undefined) this.#cause = cause;
    return () => ({ authorized });
  }

  async #checkDriver(token: string): Promise<DeferredEvent> {
    if (await this.#memory.isDriving(token)) return () => ({ liveness: "alive" });
    const isHeld = async () => this.#agent.store.peers?.isHeld?.(token);
    const liveness = (await isHeld().catch(() => {})) === false ? "gone" : "unknown";
    return () => ({ liveness });
  }

  #perform(action: ActionOf<"perform">): void {
    const run = action.run === undefined ? undefined : this.log.run(action.run);
    for (const effect of parse(action.effects)) {
      const { ticket } = effect.job;
      this.#jobs.begin(effect, run, (ending) =>
        this.#events.put(() => {
          this.#progress.end(ticket);
          return { done: { ticket, ending } };
        }),
      );
    }
  }

  #setTimer({ timer, ms }: ActionOf<"setTimer">): void {
    const fire = () => {
      this.#timers.delete(timer);
      this.#events.put({ timer });
    };
    this.#timers.set(timer, setTimeout(fire, ms));
  }

  #announce(index: number, pending: readonly InputRequest[]): void {
    this.#hasSaved = true;
    const endsDraft = this.#drafts.settle(this.log.entries[index]);
    this.#bus.saved(this.log.id, this.log.length, endsDraft, this.#onChange);
    if (this.#agent.root.config.onEvent || this.#options.onEvent) {
      for (const event of eventsOf(this.log, index, pending)) this.#emit(event);
    }
  }

  #publishProgress(ticket: string, progress: ToolProgress | undefined): void {
    const { id, length } = this.log;
    const event = progress && freeze({ type: "tool_progress" as const, runId: id, ...progress });
    this.#bus.progressed(id, ticket, length, event);
    if (event) this.#emit(event);
  }

  #emit(event: RunEvent): void {
    emit(this.#agent.root.config.onEvent, event);
    emit(this.#options.onEvent, event);
  }

  #errorFrom(action: ActionOf<"fail">): AskanceError {
    const error = parse(action.error);
    const hasCause = error.code === "store_failed" || error.code === "forbidden";
    const cause = hasCause ? this.#cause : undefined;
    // A store may say in its own words that it was written by a newer release, say.
    const { code, message } =
      error.code === "store_failed" && cause instanceof AskanceError ? cause : error;
    return new AskanceError(code, message, { issues: error.issues, runId: this.log.id, cause });
  }
}
