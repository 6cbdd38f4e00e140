// The effects that one session has in flight, by ticket.
import type { Run } from "../types/run.js";
import type { Drafts } from "./drafts.js";
import { type EffectContext, perform } from "./effects.js";
import type { Progress } from "./progress.js";
import type { Effect, Ending, Job } from "./protocol.js";
import { runValidator } from "./validate.js";

type Shared = Pick<EffectContext, "agent" | "log" | "context" | "tracing">;

export class Jobs {
  readonly #shared: Shared;
  readonly #drafts: Drafts;
  readonly #progress: Progress;
  readonly #controllers = new Map<string, AbortController>();
  /** Validations that could not be had at once. */
  readonly #validations = new Map<string, Promise<Ending>>();

  constructor(shared: Shared, drafts: Drafts, progress: Progress) {
    this.#shared = shared;
    this.#drafts = drafts;
    this.#progress = progress;
  }

  /** A validator that takes time gives nothing here, and `begin` then waits for this same call. */
  validateAtOnce(job: Job, value: unknown): Ending | undefined {
    const ending = runValidator(job, value, this.#shared.agent.root);
    if (!("then" in ending)) return ending;
    this.#validations.set(job.ticket, Promise.resolve(ending));
    return undefined;
  }

  begin(effect: Effect, run: Run<unknown> | undefined, onEnd: (ending: Ending) => void): void {
    const { ticket, path } = effect.job;
    const controller = new AbortController();
    const emit = "model" in effect.task ? this.#drafts.begin(ticket, path) : undefined;
    const progress = "execute" in effect.task ? this.#progress.begin(effect.job) : undefined;
    this.#controllers.set(ticket, controller);
    const ended =
      this.#validations.get(ticket) ??
      perform(effect, { ...this.#shared, run, controller, emit, progress });
    this.#validations.delete(ticket);
    ended.then((ending) => {
      this.#controllers.delete(ticket);
      this.#progress.flush(ticket);
      onEnd(ending);
    });
  }

  abort(ticket: string, reason: unknown): void {
    this.#drafts.end(ticket);
    this.#progress.end(ticket);
    this.#controllers.get(ticket)?.abort(reason);
  }

  abortAll(reason: unknown): void {
    for (const controller of this.#controllers.values()) controller.abort(reason);
  }
}
