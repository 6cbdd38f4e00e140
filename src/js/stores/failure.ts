import { AskanceError, messageOf } from "../error.js";

/** Whatever a database threw, as an error with one of our codes. */
export function storeFailure(database: string, cause: unknown): AskanceError {
  if (cause instanceof AskanceError) return cause;
  return new AskanceError("store_failed", `${database} failed: ${messageOf(cause)}`, { cause });
}

export function newerFormat(what: string): AskanceError {
  return new AskanceError(
    "newer_format",
    `${what} was written by a newer release of askance. Upgrade to open it.`,
  );
}

/** One run that is damaged, or of a later release, must not keep anyone from the others. */
export function passOverUnreadable(error: unknown): undefined {
  const code = error instanceof AskanceError && error.code;
  if (code !== "invalid_snapshot" && code !== "newer_format") throw error;
}
