import type { Agent } from "./agent.js";

/** Without the methods that show or change more than an owner may. */
export type OwnersAgent = Omit<
  Agent<unknown>,
  "call" | "snapshot" | "restore" | "inbox" | "decisions" | "prune" | "asTool"
>;
