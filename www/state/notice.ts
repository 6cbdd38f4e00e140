import { AskanceError } from "askance";
import { cell } from "./cell.js";
import { explain } from "./explain.js";
import { route } from "./route.js";

export interface Notice {
  readonly text: string;
  readonly isFailure: boolean;
}

/** News that belongs to no one form. It stays until it is dismissed, or the view is left. */
export const notice = cell<Notice | undefined>(undefined);

export const clearNotice = (): void => notice.set(undefined);
route.subscribe(clearNotice);

export const inform = (text: string): void => notice.set({ text, isFailure: false });

export function report(error: unknown): void {
  // Work on a conversation ends like this when it is deleted, which its own view tells.
  if (error instanceof AskanceError && error.code === "unknown_run") return;
  notice.set({ text: explain(error), isFailure: true });
}
