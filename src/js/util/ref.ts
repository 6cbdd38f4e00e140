// An inbox item's `ref`. It is no secret, and gives nobody any right.
import { fromToken, toToken } from "./token.js";

export interface RequestAddress {
  readonly owner: string | undefined;
  readonly runId: string;
  readonly requestId: string;
}

export const refOf = ({ owner, runId, requestId }: RequestAddress): string =>
  toToken([runId, requestId, owner ?? null]);

export function addressOf(ref: string): RequestAddress | undefined {
  const [runId, requestId, owner] = fromToken(ref);
  if (typeof runId !== "string" || typeof requestId !== "string") return undefined;
  return { runId, requestId, owner: typeof owner === "string" ? owner : undefined };
}
