import { type Agent, type AskanceError, createAgent, type Run, type RunSummary } from "askance";
import { NAMES } from "../agent.js";
import { inform } from "./notice.js";
import { titleOf } from "./runs.js";
import { isForApprovers } from "./turns.js";

export async function exportRun(snapshot: Agent["snapshot"], run: Run): Promise<void> {
  const file = new Blob([await snapshot(run.id)], { type: "application/json" });
  const words = titleOf(run)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["conversation"];
  download(file, `${words.slice(0, 6).join("-")}.json`);
  if ([...run.pending, ...run.settled].some(isForApprovers)) {
    inform("The file holds the whole record, including the approvers' votes and private notes.");
  }
}

export function download(file: Blob, name: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Returns the run, or nothing if the conversation has gone on since the file was made. */
export async function importRun(restore: Agent["restore"], file: File): Promise<Run | undefined> {
  try {
    return await restore(await file.text());
  } catch (cause) {
    const { code, message } = cause as AskanceError;
    if (code === "conflict") return undefined;
    // The engine's words may quote the file, which may not be text.
    const reason =
      code === "invalid_snapshot"
        ? "It is not an exported conversation, or it is damaged."
        : message;
    throw new Error(`Could not import ${file.name}: ${reason}`, { cause });
  }
}

/** In a copy's metadata: the span of messages that were added when its open calls were closed. */
export interface Copy {
  readonly from: number;
  readonly to: number;
}

export const copyOf = ({ metadata }: RunSummary) => metadata?.copy as Copy | undefined;

/** Imports under a new id. What was open may since have been answered, so it is closed first. */
export async function importCopy(restore: Agent["restore"], file: File): Promise<Run> {
  // With no model and no tools, this agent can run nothing.
  const scratch = createAgent(NAMES);
  const original = await scratch.restore(await file.text());
  const { id, status, metadata, messages } = original;
  let closed = status === "completed" || status === "cancelled" ? original : await scratch.stop(id);
  // A stop leaves a reviewed call open, where it could be approved and run a second time.
  const wasReviewed = [...closed.settled, ...closed.pending].some(({ kind }) => kind === "review");
  if (wasReviewed && closed.status !== "completed" && closed.status !== "cancelled") {
    closed = await scratch.cancel(id, { reason: "A copy cannot carry on a review." });
  }
  const snapshot = JSON.parse(await scratch.snapshot(id));
  const copy: Copy = { from: messages.length, to: closed.messages.length };
  snapshot.head.metadata = { ...metadata, title: `Copy of ${titleOf(original)}`, copy };
  snapshot.head.id = `copy-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
  return restore(JSON.stringify(snapshot));
}
