// What the page saw of a turn and the run does not keep: how it ended, and the model's reasoning.
import type { Run, RunView } from "askance";
import { storedCell } from "./cell.js";
import type { Rewind } from "./rewinds.js";

export interface Remark {
  readonly runId: string;
  /** The turn's place in `turnsOf`. */
  readonly turn: number;
  readonly kind: "stopped" | "truncated" | "reasoning";
  readonly text?: string;
  /** The run's `updatedAt` when it was seen. */
  readonly at?: number;
}

/** Web storage is small. The oldest reasoning goes first, and long reasoning keeps its end. */
const MAX_REASONINGS = 30;
const MAX_REASONING_LENGTH = 20_000;

export const remarks = storedCell("localStorage", "askance.remarks.1", { all: [] as Remark[] });

function add(remark: Remark): void {
  const { runId, turn, kind, at } = remark;
  const isSame = (old: Remark) => old.runId === runId && old.turn === turn && old.kind === kind;
  if (remarks.get().all.some((old) => isSame(old) && old.at === at)) return;
  const all = remarks.get().all.filter((old) => !isSame(old));
  const stale = all.filter((old) => old.kind === "reasoning").slice(0, 1 - MAX_REASONINGS);
  remarks.set({ all: [...all.filter((old) => !stale.includes(old)), remark] });
}

export function forgetRemarks(runId: string): void {
  remarks.set({ all: remarks.get().all.filter((remark) => remark.runId !== runId) });
}

/** Was it made on a turn that has since been dropped? `index` is that of the turn now in its place. */
export const isStale = (remark: Remark, index: number, rewinds: readonly Rewind[]): boolean =>
  rewinds.some(({ before, at }) => before <= index && at > (remark.at ?? 0));

const rolesOf = ({ messages }: Run) =>
  messages.flatMap(({ role }) => (role === "tool" ? [] : role));

/** Makes a listener for one run's views. */
export function remarkTaker(): (view: RunView) => void {
  let thought: { turn: number; text: string } | undefined;
  return ({ run, draft }) => {
    if (!run) return;
    const roles = rolesOf(run);
    const seen = { runId: run.id, at: run.updatedAt };
    if (thought && thought.turn < roles.length) {
      const { turn, text } = thought;
      const kept =
        text.length > MAX_REASONING_LENGTH ? `…${text.slice(-MAX_REASONING_LENGTH)}` : text;
      if (roles[turn] === "assistant") add({ ...seen, turn, kind: "reasoning", text: kept });
      thought = undefined;
    }
    if (draft?.reasoning) thought = { turn: roles.length, text: draft.reasoning };
    const kind = (run.stopped && "stopped") || (run.truncated && "truncated");
    if (kind) add({ ...seen, turn: roles.length - 1, kind });
  };
}
