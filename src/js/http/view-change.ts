// What the watch route sends: the server makes each change, and the client applies it.
import { addedTo, joinDrafts } from "../draft-deltas.js";
import type { Draft, Run, RunView, ToolProgress } from "../types/run.js";

type View = RunView<unknown>;

/** How a view differs from the one before. Without `draft` or `more`, it has no draft. */
export interface ViewChange {
  /** Only if it changed. */
  readonly run?: Run<unknown> | undefined;
  /** In place of `run`, for a client that asked for patches. */
  readonly patch?: RunPatch | undefined;
  readonly draft?: Draft | undefined;
  /** To append to the draft. */
  readonly more?: Draft | undefined;
  /** Always whole. Without it, no call has a report. */
  readonly progress?: readonly ToolProgress[] | undefined;
}

interface RunPatch {
  /** The fields that have a new value, other than the two lists. */
  readonly set: Partial<Run<unknown>>;
  /** The fields that are gone. */
  readonly unset: readonly string[];
  readonly append: Pick<Run<unknown>, "messages" | "settled">;
}

export function changeBetween(before: View, now: View, isIncremental: boolean): ViewChange {
  const run = now.run === before.run ? undefined : now.run;
  const patch = isIncremental && before.run && run && patchBetween(before.run, run);
  const more = before.draft && now.draft && addedTo(before.draft, now.draft);
  return {
    ...(patch ? { patch } : { run }),
    ...(more ? { more } : { draft: now.draft }),
    progress: now.progress,
  };
}

export function applyChange(view: View | undefined, change: ViewChange): View {
  const { patch, more, progress } = change;
  const run = patch && view?.run ? applyPatch(view.run, patch) : (change.run ?? view?.run);
  const draft = more && view?.draft ? Object.freeze(joinDrafts(view.draft, more)) : change.draft;
  return Object.freeze({ run, draft, ...(progress && { progress }) });
}

/** Nothing if the history did more than grow, as when the run was rewound. */
function patchBetween(before: Run<unknown>, now: Run<unknown>): RunPatch | undefined {
  const { messages, settled, ...fields } = now;
  if (!startsWith(messages, before.messages) || !startsWith(settled, before.settled)) {
    return undefined;
  }
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(Reflect.get(before, name)),
  );
  return {
    set: Object.fromEntries(changed),
    unset: Object.keys(before).filter((name) => Reflect.get(now, name) === undefined),
    append: {
      messages: messages.slice(before.messages.length),
      settled: settled.slice(before.settled.length),
    },
  };
}

/** By identity: `agent.watch` gives the same objects again for as long as the log only grows. */
const startsWith = <T>(list: readonly T[], start: readonly T[]): boolean =>
  start.every((item, index) => item === list[index]);

function applyPatch(run: Run<unknown>, { set, unset, append }: RunPatch): Run<unknown> {
  const patched = {
    ...run,
    ...set,
    messages: appended(run.messages, append.messages),
    settled: appended(run.settled, append.settled),
  };
  for (const name of unset) Reflect.deleteProperty(patched, name);
  return Object.freeze(patched);
}

const appended = <T>(list: readonly T[], more: readonly T[]): readonly T[] =>
  more.length > 0 ? Object.freeze([...list, ...more]) : list;
