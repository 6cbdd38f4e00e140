import type { Agent, RunSummary } from "askance";
import { titleOf } from "./runs.js";

export async function exportRun(snapshot: Agent["snapshot"], run: RunSummary): Promise<void> {
  const file = new Blob([await snapshot(run.id)], { type: "application/json" });
  const words = titleOf(run)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["conversation"];
  const link = document.createElement("a");
  link.download = `${words.slice(0, 6).join("-")}.json`;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Returns the run's id. */
export async function importRun(restore: Agent["restore"], file: File): Promise<string> {
  try {
    return (await restore(await file.text())).id;
  } catch (cause) {
    throw new Error(`Could not import ${file.name}: ${(cause as Error).message}`, { cause });
  }
}
