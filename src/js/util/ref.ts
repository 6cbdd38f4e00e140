// An inbox item and its `ref`, which is no secret and gives nobody any right.
import { AskanceError } from "../error.js";
import type { InputRequest } from "../types/request.js";
import type { RunSummary } from "../types/run.js";
import type { InboxItem } from "../types/team.js";
import { fromToken, toToken } from "./token.js";

export interface RequestAddress {
  readonly owner: string | undefined;
  readonly runId: string;
  readonly requestId: string;
}

export const refOf = ({ owner, runId, requestId }: RequestAddress): string =>
  toToken([runId, requestId, owner ?? null]);

export const itemOf = ({ id: runId, owner }: RunSummary, request: InputRequest): InboxItem => ({
  ref: refOf({ owner, runId, requestId: request.id }),
  runId,
  ...(owner !== undefined && { owner }),
  request,
});

export function addressOf(ref: string): RequestAddress | undefined {
  if (typeof ref !== "string") {
    throw new AskanceError("invalid_input", "An inbox item is given by its ref.");
  }
  const [runId, requestId, owner] = fromToken(ref);
  if (typeof runId !== "string" || typeof requestId !== "string") return undefined;
  return { runId, requestId, owner: typeof owner === "string" ? owner : undefined };
}
