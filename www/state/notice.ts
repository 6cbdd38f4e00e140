import { cell } from "./cell.js";

/** A failure that belongs to no one form. It stays until it is dismissed. */
export const notice = cell<string | undefined>(undefined);

export function report(error: unknown): void {
  notice.set(error instanceof Error ? error.message : String(error));
}
