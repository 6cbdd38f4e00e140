import { AskanceError } from "askance";
import { cell } from "./cell.js";
import { route } from "./route.js";

/** A failure that belongs to no one form. It stays until it is dismissed, or the view is left. */
export const notice = cell<string | undefined>(undefined);
route.subscribe(() => notice.set(undefined));

/** A browser does not tell a page why a request failed, and each has its own words for that. */
export const explain = (message: string): string =>
  /Failed to fetch|Load failed|NetworkError/.test(message)
    ? `${message.replace(/\.$/, "")}. Check the address, and that the endpoint allows requests from ${location.origin} (CORS).`
    : message;

export function report(error: unknown): void {
  // Work on a conversation ends like this when it is deleted, which its own view tells.
  if (error instanceof AskanceError && error.code === "unknown_run") return;
  notice.set(explain(error instanceof Error ? error.message : String(error)));
}
