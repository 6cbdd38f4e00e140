// What the page saw of a turn and the run does not keep: how it ended, and the model's reasoning.
import type { Run, RunView } from "askance";
import { storedCell } from "./cell.js";

export interface Remark {
  readonly runId: string;
  /** The turn's place in `turnsOf`. */
  readonly turn: number;
  readonly kind: "stopped" | "truncated" | "reasoning";
  readonly text?: string;
}

/** Web storage is small. The oldest reasoning goes first, and long reasoning keeps its end. */
const MAX_REASONINGS = 30;
const MAX_REASONING_LENGTH = 20_000;

export const remarks = storedCell("localStorage", "askance.remarks.1", { all: [] as Remark[] });

function add(remark: Remark): void {
  const { all } = remarks.get();
  const { runId, turn, kind } = remark;
  if (all.some((old) => old.runId === runId && old.turn === turn && old.kind === kind)) return;
  const stale = all.filter((old) => old.kind === "reasoning").slice(0, 1 - MAX_REASONINGS);
  remarks.set({ all: [...all.filter((old) => !stale.includes(old)), remark] });
}

export function forgetRemarks(runId: string): void {
  remarks.set({ all: remarks.get().all.filter((remark) => remark.runId !== runId) });
}

const rolesOf = ({ messages }: Run) =>
  messages.flatMap(({ role }) => (role === "tool" ? [] : role));

/** Makes a listener for one run's views. */
export function remarkTaker(): (view: RunView) => void {
  let thought: { turn: number; text: string } | undefined;
  return ({ run, draft }) => {
    if (!run) return;
    const roles = rolesOf(run);
    if (thought && thought.turn < roles.length) {
      const { turn, text } = thought;
      const kept =
        text.length > MAX_REASONING_LENGTH ? `…${text.slice(-MAX_REASONING_LENGTH)}` : text;
      if (roles[turn] === "assistant") add({ runId: run.id, turn, kind: "reasoning", text: kept });
      thought = undefined;
    }
    if (draft?.reasoning) thought = { turn: roles.length, text: draft.reasoning };
    const kind = (run.stopped && "stopped") || (run.truncated && "truncated");
    if (kind) add({ runId: run.id, turn: roles.length - 1, kind });
  };
}
