// One call of an agent's method: the host's side of src/host/driver/bridge.rs.
// The driver calls these methods from within wasm, so none of them may throw.
import { AskanceError, messageOf } from "../error.js";
import type { DriveOptions } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { RunEvent, RunSummary } from "../types/run.js";
import { complete } from "../wasm/task.js";
import { type Bus, busOf, type News } from "./bus.js";
import type { Cargo } from "./cargo.js";
import { Drafts } from "./drafts.js";
import { type Effect, perform } from "./effects.js";
import { eventsOf, tell } from "./events.js";
import { newId } from "./ids.js";
import { judge } from "./judge.js";
import type { Log, LogEntry } from "./log.js";
import { Mailbox } from "./mailbox.js";
import { matches } from "./patterns.js";
import { parseFrozen } from "./plain.js";
import { type Config, castsAlong, type Setup, timeOf } from "./setup.js";

export const pollInterval = ({ pollMs = 1000, leaseMs = 30_000 }: Config): number =>
  Math.min(pollMs, leaseMs / 3);

export class Operation {
  /** Whether it changed the store. */
  hasSaved = false;
  readonly matches = matches;
  readonly newId = newId;

  readonly #setup: Setup;
  readonly #log: Log;
  readonly #options: DriveOptions;
  readonly #cargo: Cargo | undefined;
  readonly #bus: Bus;
  readonly #drafts: Drafts;
  readonly #inbox = new Mailbox<string>();
  readonly #controllers = new Map<string, AbortController>();
  /** Validations that could not be had at once, by ticket. */
  readonly #judgings = new Map<string, Promise<string>>();
  #leftovers: readonly string[] = [];
  #ticker: ReturnType<typeof setInterval> | undefined;
  #isOver = false;
  /** What the store or `authorize` last threw. */
  #cause: unknown;
  #finish!: (outcome: [result: string | undefined, isError: boolean]) => void;

  constructor(setup: Setup, log: Log, options: DriveOptions, cargo?: Cargo) {
    this.#setup = setup;
    this.#log = log;
    this.#options = options;
    this.#cargo = cargo;
    this.#bus = busOf(setup.store);
    this.#drafts = new Drafts(log.id, (delta, draft) => {
      this.#bus.wrote(delta, log.entries.length, draft);
      this.#emit(delta);
    });
  }

  /** Gives the driver's result: a view of the run, the opening of a snapshot, or nothing. */
  async run(command: string): Promise<string | undefined> {
    const { wasm, spec } = this.#setup;
    const { signal } = this.#options;
    const halt = () => this.#inbox.putOnce("tick");
    const unlisten = this.#bus.listen(this.#log.id, this.#hear);
    signal?.addEventListener("abort", halt);
    try {
      const [result, isError] = await new Promise<[string | undefined, boolean]>((finish, fail) => {
        this.#finish = finish;
        complete(wasm.operate(this, spec, command)).catch(fail);
      });
      if (isError) throw this.#errorFrom(result as string);
      return result;
    } finally {
      clearInterval(this.#ticker);
      this.#drafts.settle();
      unlisten();
      signal?.removeEventListener("abort", halt);
    }
  }

  readonly #hear = ({ saved }: News): void => {
    if (saved) this.#inbox.putOnce("tick");
  };

  now(): number {
    return timeOf(this.#setup.root.config);
  }

  round(number: string): string {
    return String(Number(number));
  }

  sleep(ms: number): Promise<void> {
    return new Promise((wake) => setTimeout(wake, ms));
  }

  load(): Promise<string | null> {
    return this.#log.load().catch((cause) => this.#blameStore(cause));
  }

  async save(head: string, entryJson: string | undefined, summaryJson: string): Promise<boolean> {
    const entry: LogEntry | undefined = entryJson && JSON.parse(entryJson);
    const summary: RunSummary = JSON.parse(summaryJson);
    // Only the save that makes the run, or restores it, carries the cargo.
    const cargo = this.hasSaved ? undefined : this.#cargo;
    const carries = cargo && (cargo.sharesLog ? !entry : this.#log.entries.length === 0);
    try {
      const own = entry ? [entry as never] : [];
      const append = carries ? cargo.entries(entry, this.#log.stored) : own;
      if (!(await this.#log.save(head, append, summary))) return false;
      this.#publish(entry ? this.#log.entries.length - 1 : -1, summary.pending);
      return true;
    } catch (cause) {
      return this.#blameStore(cause);
    }
  }

  announce(entryId: string, summary: string): void {
    const index = this.#log.entries.findLastIndex(({ id }) => id === entryId);
    this.#publish(index, JSON.parse(summary).pending);
  }

  logLength(): number {
    return this.#log.entries.length;
  }

  hasEntry(id: string, key: string | undefined): boolean {
    return (
      this.#log.entries.findLast((entry) => entry.id === id || (key && entry.key === key)) !==
      undefined
    );
  }

  settled(id: string): string | undefined {
    return JSON.stringify(this.#log.settled(id));
  }

  sharesLog(): boolean {
    return this.#cargo?.sharesLog?.(this.#log.stored) ?? false;
  }

  /** A sub-agent's own `authorize` must agree too. */
  async authorize(view: string, requestJson: string, answer: string): Promise<boolean> {
    const request = parseFrozen<InputRequest>(requestJson);
    const attempt = { run: this.#log.run(view), request, answer: parseFrozen<never>(answer) };
    try {
      for (const { config } of castsAlong(this.#setup.root, request.path)) {
        if (config.authorize && (await config.authorize(attempt)) !== true) return false;
      }
      return true;
    } catch (cause) {
      this.#cause = cause;
      return false;
    }
  }

  perform(effect: string): Promise<string> {
    return this.#perform(JSON.parse(effect), new AbortController());
  }

  validateAtOnce(effectJson: string): string | undefined {
    const effect: Effect = JSON.parse(effectJson);
    const judging = judge(effect, this.#setup.root);
    if (typeof judging === "string") return judging;
    this.#judgings.set(effect.job.ticket, judging);
    return undefined;
  }

  begin(effectJson: string, view: string | undefined): void {
    const effect: Effect = JSON.parse(effectJson);
    const { ticket } = effect.job;
    const controller = new AbortController();
    this.#controllers.set(ticket, controller);
    this.#perform(effect, controller, view).then((completion) => {
      this.#controllers.delete(ticket);
      this.#inbox.put(`${ticket} ${completion}`);
    });
  }

  abort(ticket: string): string {
    const written = this.#drafts.end(ticket);
    this.#controllers.get(ticket)?.abort(this.#options.signal?.reason);
    return written;
  }

  isHalted(): boolean {
    return this.#options.signal?.aborted === true;
  }

  async next(): Promise<string> {
    this.#drafts.settle();
    if (!this.#isOver) {
      const interval = pollInterval(this.#setup.root.config);
      this.#ticker ??= setInterval(() => this.#inbox.putOnce("tick"), interval);
    }
    const news = await this.#inbox.take();
    this.#drafts.end(news.slice(0, news.indexOf(" ")));
    return news;
  }

  completionOf(ticket: string): string | undefined {
    return this.#inbox.find((news) => news.startsWith(`${ticket} `))?.slice(ticket.length);
  }

  async isGone(token: string): Promise<boolean> {
    return (await this.#setup.store.peers?.isHeld?.(token)) === false;
  }

  leftovers(): string | undefined {
    this.#leftovers = this.#bus.leftovers.get(this.#log.id) ?? [];
    return this.#leftovers.length > 0 ? `[${this.#leftovers}]` : undefined;
  }

  clearLeftovers(): void {
    const newer = this.#bus.leftovers
      .get(this.#log.id)
      ?.filter((one) => !this.#leftovers.includes(one));
    if (newer?.length) this.#bus.leftovers.set(this.#log.id, newer);
    else this.#bus.leftovers.delete(this.#log.id);
  }

  leave(leftover: string): void {
    this.#bus.leftovers.set(this.#log.id, [
      ...(this.#bus.leftovers.get(this.#log.id) ?? []),
      leftover,
    ]);
  }

  async saved(view: string): Promise<void> {
    tell(this.#options.onSaved, this.#log.run(view));
  }

  finish(result: string | undefined, isError: boolean): void {
    this.#isOver = true;
    this.#finish([result, isError]);
  }

  #errorFrom(json: string): AskanceError {
    const { code, message, issues } = JSON.parse(json);
    const details = { issues, runId: this.#log.id, cause: this.#cause };
    if (code !== "store_failed")
      return new AskanceError(
        code,
        message,
        code === "forbidden" ? details : { ...details, cause: undefined },
      );
    if (this.#cause instanceof AskanceError)
      return new AskanceError(this.#cause.code, this.#cause.message, details);
    const reason =
      this.#cause === undefined
        ? "it refuses a save of the revision that it has"
        : messageOf(this.#cause);
    return new AskanceError(code, `${message}: ${reason}`, details);
  }

  #perform(effect: Effect, controller: AbortController, view?: string): Promise<string> {
    const { job, task } = effect;
    const { root } = this.#setup;
    if (task.validate) {
      const begun = this.#judgings.get(job.ticket);
      this.#judgings.delete(job.ticket);
      return Promise.resolve(begun ?? judge(effect, root));
    }
    const emit = task.model ? this.#drafts.begin(job.ticket, job.path) : undefined;
    const { context } = this.#options;
    return perform(effect, { root, log: this.#log, context, view, controller, emit });
  }

  /** Throws whether trying again could help. */
  #blameStore(cause: unknown): never {
    this.#cause = cause;
    throw !(cause instanceof AskanceError) || cause.code === "store_failed";
  }

  #publish(index: number, pending: readonly InputRequest[]): void {
    this.hasSaved = true;
    const endsDraft = index >= 0 && this.#drafts.settle(this.#log.entries[index]);
    this.#bus.saved(this.#log.id, this.#log.entries.length, endsDraft, this.#hear);
    if (this.#setup.root.config.onEvent || this.#options.onEvent) {
      for (const event of eventsOf(this.#log, index, pending)) this.#emit(event);
    }
  }

  #emit(event: RunEvent): void {
    tell(this.#setup.root.config.onEvent, event);
    tell(this.#options.onEvent, event);
  }
}
