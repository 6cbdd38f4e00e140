// Following a run that others drive: as its latest value, or event by event.
import { AskanceError } from "../error.js";
import type { EventOptions } from "../types/agent.js";
import type { Run, RunEvent, RunView } from "../types/run.js";
import { busOf, type News } from "./bus.js";
import { checkOptions, operate } from "./command.js";
import { eventsOf, positionOf, tell } from "./events.js";
import { Log } from "./log.js";
import { Mailbox } from "./mailbox.js";
import { pollInterval } from "./operation.js";
import type { Setup } from "./setup.js";

const POLL: News = { saved: true };
const END: News = {};

/** Reads a run again and again, each time only what is new. */
class Follower {
  readonly log: Log;
  readonly news = new Mailbox<News>();
  run: Run<unknown> | undefined;
  readonly close: () => void;
  readonly #setup: Setup;
  #view: string | undefined;

  constructor(setup: Setup, id: string, signal: AbortSignal | undefined) {
    this.#setup = setup;
    this.log = new Log(setup.store, id);
    const unlisten = busOf(setup.store).listen(id, (news) => this.news.put(news));
    const timer = setInterval(() => this.news.putOnce(POLL), pollInterval(setup.root.config));
    this.close = () => {
      unlisten();
      clearInterval(timer);
      signal?.removeEventListener("abort", this.close);
      this.news.put(END);
    };
    signal?.addEventListener("abort", this.close);
    if (signal?.aborted) this.close();
  }

  async refresh(): Promise<void> {
    const { result } = await operate(this.#setup, this.log, { verb: "get" });
    if (result !== this.#view) this.run = result === undefined ? undefined : this.log.run(result);
    this.#view = result;
  }
}

export async function watch(
  setup: Setup,
  id: string,
  listener: (view: RunView<unknown>) => void,
  signal: AbortSignal,
): Promise<void> {
  const follower = new Follower(setup, id, signal);
  let shown: RunView<unknown> | undefined;
  let error: Error | undefined;
  for (let news = POLL; !signal.aborted; news = await follower.news.take()) {
    if (news.saved)
      error = await follower.refresh().then(
        () => undefined,
        (thrown) => error ?? thrown,
      );
    const { run } = follower;
    const draft = run?.status === "running" ? busOf(setup.store).draft(id) : undefined;
    // A draft that is gone has become a message: show the two changes as one.
    if (!news.saved && !draft && news.delta?.type !== "draft_dropped") {
      if (shown?.draft) follower.news.putOnce(POLL);
      continue;
    }
    if (
      signal.aborted ||
      (shown && shown.run === run && shown.draft === draft && shown.error === error)
    )
      continue;
    shown = Object.freeze(error ? { run, draft, error } : { run, draft });
    tell(listener, shown);
  }
}

export async function* events(
  setup: Setup,
  id: string,
  { after, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  checkOptions({ signal });
  const start = after === undefined || after === "" ? [0, -1] : positionOf(after);
  if (!start) throw new AskanceError("invalid_input", "after must be the id of an event.");
  let [index = 0, seen = -1] = start;
  const follower = new Follower(setup, id, signal);
  try {
    await follower.refresh();
    if (!follower.run)
      throw new AskanceError("unknown_run", `There is no run with the id "${id}".`);
    const first = follower.log.entries[0]?.id;
    for (
      let news: News = { entries: follower.log.entries.length };
      !signal?.aborted;
      news = await follower.news.take()
    ) {
      const { entries = Infinity, delta } = news;
      if ((news.saved || delta) && entries > follower.log.entries.length) await follower.refresh();
      else if (news.saved && entries === 0) await follower.refresh();
      const { run, log } = follower;
      if (!run || log.entries[0]?.id !== first) return;
      // No further than the news, so that deltas and saved events keep their order.
      for (; index < Math.min(entries, log.entries.length); index++, seen = -1) {
        yield* eventsOf(log, index, run.pending).slice(seen + 1);
      }
      if (delta && index === entries) yield delta;
      if (run.status === "cancelled" && index >= log.entries.length) return;
    }
  } finally {
    follower.close();
  }
}
