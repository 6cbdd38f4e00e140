import type { Agent } from "./agent.js";

/** Without the methods that show or change more than an owner may. */
export type OwnersAgent = Omit<
  Agent<unknown>,
  "call" | "snapshot" | "restore" | "inbox" | "decisions" | "prune" | "asTool"
> & {
  /** Reads a run, and gives a test of whether an `idempotencyKey` has been used on it. */
  usedKeys(id: string): Promise<(key: string) => boolean>;
};
