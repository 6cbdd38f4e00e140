// Goes through the runs that are due. No one run holds up the others, however bad or slow it is.
import type { RunSummary } from "./types/run.js";
import { Mailbox } from "./util/mailbox.js";
import { settlesWithin } from "./util/waiting.js";

const AT_ONCE = 10;
/** A run that takes longer goes on, but no longer counts among those at once. */
const SLOW_MS = 1000;
/** For each run of the limit, how many may be looked at that turn out to need nothing. */
const LOOKS_PER_RUN = 10;

export interface Sweep {
  readonly limit: number;
  /** A page of the runs that are due. */
  list(
    cursor: string | undefined,
  ): Promise<{ readonly runs: readonly RunSummary[]; readonly cursor?: string | undefined }>;
  /** Tells whether the run changed. */
  sweepOne(run: RunSummary): Promise<boolean>;
}

export class Sweeper {
  /** Runs that were swept in vain, or still are. They stay first among the due, so they wait. */
  readonly #fruitless = new Set<string>();

  /** Returns the ids of the runs that changed. A failure is thrown when the others are done. */
  async sweep({ limit, list, sweepOne }: Sweep): Promise<string[]> {
    const swept = new Set<string>();
    const failures: unknown[] = [];
    const freed = new Mailbox<true>();
    const working = new Set<Promise<void>>();
    let [places, looks, busy] = [limit, limit * LOOKS_PER_RUN, 0];

    const take = async (run: RunSummary) => {
      const [{ id }, changing] = [run, sweepOne(run)];
      swept.add(id);
      // To the end of the line.
      this.#fruitless.delete(id);
      this.#fruitless.add(id);
      const outcome = changing.catch((error) => void failures.push(error));
      settlesWithin(changing, SLOW_MS).then(() => {
        busy--;
        freed.putOnce(true);
      });
      const hasChanged = await outcome;
      if (hasChanged) return void this.#fruitless.delete(id);
      swept.delete(id);
      // A failure may have cost work, so it cannot be free for ever.
      if (hasChanged === false || failures.length <= limit) places++;
    };

    try {
      for await (const run of this.#inTurn(list)) {
        [places, looks, busy] = [places - 1, looks - 1, busy + 1];
        const work = take(run).finally(() => {
          working.delete(work);
          freed.putOnce(true);
        });
        working.add(work);
        while (busy >= AT_ONCE || (places < 1 && working.size > 0)) await freed.take();
        if (places < 1 || looks < 1) break;
      }
    } finally {
      await Promise.all(working);
    }
    if (failures.length > 0) throw failures[0];
    return [...swept];
  }

  async *#inTurn(list: Sweep["list"]): AsyncGenerator<RunSummary> {
    const [seen, waiting] = [new Set<string>(), new Map<string, RunSummary>()];
    let cursor: string | undefined;
    do {
      const page = await list(cursor);
      for (const run of page.runs) {
        if (seen.has(run.id)) continue;
        seen.add(run.id);
        if (this.#fruitless.has(run.id)) waiting.set(run.id, run);
        else yield run;
      }
      cursor = page.cursor;
    } while (cursor);

    for (const id of [...this.#fruitless]) {
      const run = waiting.get(id);
      if (run) yield run;
      else if (!seen.has(id)) this.#fruitless.delete(id);
    }
  }
}
