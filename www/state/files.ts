import { type Agent, type AskanceError, createAgent, type RunSummary } from "askance";
import { titleOf } from "./runs.js";

export async function exportRun(snapshot: Agent["snapshot"], run: RunSummary): Promise<void> {
  const file = new Blob([await snapshot(run.id)], { type: "application/json" });
  const words = titleOf(run)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["conversation"];
  download(file, `${words.slice(0, 6).join("-")}.json`);
}

export function download(file: Blob, name: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Returns the run's id, or nothing if the conversation has gone on since the file was made. */
export async function importRun(
  restore: Agent["restore"],
  file: File,
): Promise<string | undefined> {
  try {
    return (await restore(await file.text())).id;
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

/** Imports under a new id. What was open may since have been answered, so it is closed first. */
export async function importCopy(restore: Agent["restore"], file: File): Promise<string> {
  // With no model and no tools, this agent can run nothing.
  const scratch = createAgent({});
  const { id, status } = await scratch.restore(await file.text());
  if (status !== "completed" && status !== "cancelled") await scratch.stop(id);
  const snapshot = JSON.parse(await scratch.snapshot(id));
  snapshot.head.id = `copy-${crypto.getRandomValues(new Uint32Array(3)).join("-")}`;
  return (await restore(JSON.stringify(snapshot))).id;
}
