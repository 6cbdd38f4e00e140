// Following a run that others drive: as its latest value, or event by event.
import { AskanceError } from "../error.js";
import type { PreparedAgent } from "../runtime/agent.js";
import { busOf, type RunChange } from "../runtime/bus.js";
import { eventsOf, positionOf } from "../runtime/events.js";
import type { EventOptions } from "../types/agent.js";
import type { RunEvent, RunView } from "../types/run.js";
import { emit } from "../util/listeners.js";
import { checkOptions } from "./command.js";
import { Follower, LOOK } from "./follower.js";

export async function watch(
  agent: PreparedAgent,
  id: string,
  listener: (view: RunView<unknown>) => void,
  signal: AbortSignal,
): Promise<void> {
  const follower = new Follower(agent, id, signal);
  let shown: RunView<unknown> | undefined;
  for (let change = LOOK; !signal.aborted; change = await follower.changes.take()) {
    if (change.saved) await follower.refresh();
    const { run, error } = follower.reader;
    const bus = run?.status === "running" ? busOf(agent.store) : undefined;
    const [draft, progress] = [bus?.draft(id), bus?.progress(id) ?? []];
    const hasProgressed = !haveSameItems(shown?.progress ?? [], progress);
    // A draft that is gone has become a message: show the two changes as one.
    if (!change.saved && !draft && change.delta?.type !== "draft_dropped") {
      if (shown?.draft) {
        follower.distrust();
        follower.changes.putOnce(LOOK);
      }
      if (shown?.draft || !hasProgressed) continue;
    }
    const isSame = shown && shown.run === run && shown.draft === draft && shown.error === error;
    if (signal.aborted || (isSame && !hasProgressed)) continue;
    shown = Object.freeze({
      run,
      draft,
      ...(progress.length > 0 && { progress: Object.freeze(progress) }),
      ...(error && { error }),
    });
    emit(listener, shown);
  }
}

const haveSameItems = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);

export async function* events(
  agent: PreparedAgent,
  id: string,
  { after, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  checkOptions({ signal });
  const start = after === undefined || after === "" ? [0, -1] : positionOf(after);
  if (!start) throw new AskanceError("invalid_input", "after must be the id of an event.");
  let [index = 0, seen = -1] = start;
  const follower = new Follower(agent, id, signal);
  const refresh = async () => {
    await follower.refresh();
    if (follower.reader.error && !signal?.aborted) throw follower.reader.error;
  };
  try {
    await refresh();
    if (!follower.reader.run && !signal?.aborted) {
      throw new AskanceError("unknown_run", `There is no run with the id "${id}".`);
    }
    const first = follower.reader.log.entryId(0);
    let change: RunChange = { entries: follower.reader.entries };
    for (; !signal?.aborted; change = await follower.changes.take()) {
      const { entries = Infinity, delta, saved } = change;
      if (delta && entries > follower.reader.entries) follower.distrust();
      if (saved || delta) await refresh();
      // A look has no place in the log, so it would overtake the deltas that wait behind it.
      if (entries === Infinity && follower.changes.some((next) => next.delta !== undefined)) {
        follower.changes.putOnce(LOOK);
        continue;
      }
      const { run, log, entries: read } = follower.reader;
      // No further than the change, so that deltas and saved events keep their order.
      const end = Math.min(entries, read);
      for (; run && log.entryId(0) === first && index < end; index++, seen = -1) {
        yield* eventsOf(log, index, run.pending, seen + 1);
      }
      if (!run || log.entryId(0) !== first) return;
      if (delta && index === entries) yield delta;
      if (run.status === "cancelled" && index >= read) return;
    }
  } finally {
    follower.close();
  }
}
