// One call of an agent's method: the host's side of src/host/driver/bridge.rs.
// The driver calls these methods from within wasm, so none of them may throw.
import { AskanceError, messageOf } from "../error.js";
import type { DriveOptions } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { RunEvent, RunSummary } from "../types/run.js";
import type { Change } from "../types/store.js";
import { type Bus, busOf, type News } from "./bus.js";
import type { Cargo } from "./cargo.js";
import { Drafts } from "./drafts.js";
import { type Effect, perform } from "./effects.js";
import { eventsOf, tell } from "./events.js";
import { newId } from "./ids.js";
import type { Log, LogEntry } from "./log.js";
import { callersContext, Mailbox } from "./mailbox.js";
import { matches } from "./patterns.js";
import { parseFrozen } from "./plain.js";
import { type Config, castsAlong, type Setup, timeOf } from "./setup.js";

export const pollInterval = ({ pollMs = 1000, leaseMs = 30_000 }: Config): number =>
  Math.min(pollMs, leaseMs / 3);

export class Operation {
  /** The driver's result: a view of the run, the opening of a snapshot, or nothing. */
  readonly result: Promise<string | undefined>;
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
  readonly #inContext = callersContext();
  readonly #inbox = new Mailbox<string>();
  readonly #controllers = new Map<string, AbortController>();
  readonly #cleanUps: (() => void)[] = [];
  #leftovers: readonly string[] = [];
  #isTicking = false;
  /** What the store or `authorize` last threw. */
  #cause: unknown;
  #settle!: { resolve(result: string | undefined): void; reject(error: Error): void };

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
    this.result = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    const halt = () => this.#inbox.putOnce("tick");
    options.signal?.addEventListener("abort", halt);
    this.#cleanUps.push(this.#bus.listen(log.id, this.#hear), () =>
      options.signal?.removeEventListener("abort", halt),
    );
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
    return this.#inContext(() => new Promise((wake) => setTimeout(wake, ms)));
  }

  load(): Promise<string | null> {
    return this.#withStore(() => this.#log.load());
  }

  save(head: string, entryJson: string | undefined, summaryJson: string): Promise<boolean> {
    return this.#withStore(async () => {
      const entry = entryJson === undefined ? undefined : parseFrozen<LogEntry>(entryJson);
      const summary = parseFrozen<Change["summary"]>(summaryJson);
      // Only the save that makes the run, or restores it, carries the cargo.
      const cargo = this.hasSaved ? undefined : this.#cargo;
      const isFirst = this.#log.entries.length === 0;
      const carries = cargo && (cargo.sharesLog ? !entry : isFirst);
      const append = carries
        ? cargo.entries(entry, this.#log.stored)
        : entry
          ? [entry as never]
          : [];
      if (!(await this.#log.save(head, append, summary))) return false;
      this.#publish(entry ? this.#log.entries.length - 1 : -1, (summary as RunSummary).pending);
      return true;
    });
  }

  announce(entryId: string, summary: string): void {
    const index = this.#log.entries.findLastIndex(({ id }) => id === entryId);
    this.#inContext(() => this.#publish(index, parseFrozen<RunSummary>(summary).pending));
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
  authorize(view: string, requestJson: string, answer: string): Promise<boolean> {
    const request = parseFrozen<InputRequest>(requestJson);
    const attempt = { run: this.#log.run(view), request, answer: parseFrozen<never>(answer) };
    return this.#inContext(async () => {
      try {
        for (const { config } of castsAlong(this.#setup.root, request.path)) {
          if (config.authorize && (await config.authorize(attempt)) !== true) return false;
        }
        return true;
      } catch (cause) {
        this.#cause = cause;
        return false;
      }
    });
  }

  perform(effect: string): Promise<string> {
    return this.#perform(JSON.parse(effect), new AbortController());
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
    const controller = this.#controllers.get(ticket);
    this.#inContext(() => controller?.abort(this.#options.signal?.reason));
    return this.#drafts.end(ticket);
  }

  isHalted(): boolean {
    return this.#options.signal?.aborted === true;
  }

  next(): Promise<string> {
    return this.#inContext(async () => {
      this.#drafts.settle();
      this.#startTicking();
      const news = await this.#inbox.take();
      this.#drafts.end(news.slice(0, news.indexOf(" ")));
      return news;
    });
  }

  isGone(token: string): Promise<boolean> {
    return this.#inContext(async () => (await this.#setup.store.peers?.isHeld?.(token)) === false);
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

  saved(view: string): Promise<void> {
    const run = this.#log.run(view);
    return this.#inContext(() => tell(this.#options.onSaved, run));
  }

  finish(result: string | undefined, isError: boolean): void {
    this.#isTicking = true;
    this.#inContext(() => {
      this.#drafts.settle();
      for (const cleanUp of this.#cleanUps) cleanUp();
      if (isError) this.#settle.reject(this.#errorFrom(result as string));
      else this.#settle.resolve(result);
    });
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
    const emit = effect.task.model
      ? this.#drafts.begin(effect.job.ticket, effect.job.path)
      : () => {};
    const scene = {
      root: this.#setup.root,
      log: this.#log,
      context: this.#options.context,
      view,
      controller,
      emit,
    };
    return this.#inContext(() => perform(effect, scene));
  }

  /** Rejects with whether trying again could help. */
  #withStore<T>(work: () => Promise<T>): Promise<T> {
    return this.#inContext(work).catch((cause) => {
      this.#cause = cause;
      return Promise.reject(!(cause instanceof AskanceError) || cause.code === "store_failed");
    });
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

  #startTicking(): void {
    if (this.#isTicking) return;
    this.#isTicking = true;
    const timer = setInterval(
      () => this.#inbox.putOnce("tick"),
      pollInterval(this.#setup.root.config),
    );
    this.#cleanUps.push(() => clearInterval(timer));
  }
}
