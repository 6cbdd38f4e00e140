// What an assistant message that comes back from `useChat` says about the client's state.
import { objectsIn, type Posted } from "../turn.js";

/** Unchecked: any field may hold any JSON. */
export interface ToolPart {
  readonly toolCallId?: unknown;
  readonly state?: unknown;
  readonly output?: unknown;
  readonly errorText?: unknown;
  readonly providerExecuted?: unknown;
  readonly approval?: {
    readonly id?: unknown;
    readonly approved?: unknown;
    readonly reason?: unknown;
  };
  readonly toolMetadata?: { readonly request?: { readonly id?: unknown } };
}

const isToolPart = (part: Posted) => typeof part.toolCallId === "string";

export const toolPartsOf = (message: Posted | undefined): ToolPart[] =>
  objectsIn(message, "parts").filter(isToolPart);

export function lastStepOf(message: Posted | undefined): ToolPart[] {
  const parts = objectsIn(message, "parts");
  return parts
    .slice(parts.findLastIndex(({ type }) => type === "step-start") + 1)
    .filter(isToolPart);
}

/** An answer is tied to the request that was shown, never to a call, which may ask again. */
export const requestIdOf = ({ approval, toolMetadata }: ToolPart): unknown =>
  approval?.id ?? toolMetadata?.request?.id;

/** Whether a rejection can be this person's own. The SDK has a state for that, without a reason. */
export const mayBeDeclined = (part: ToolPart): boolean =>
  requestIdOf(part) !== undefined && Object(part.output ?? part.approval).approved !== true;

/** The furthest that any reply got, since the client may have added to an older one. */
export function seenBy(replies: readonly Posted[]): number | undefined {
  const marks = replies.flatMap((reply) => markOn(reply) ?? []);
  return marks.length > 0 ? marks.reduce((a, b) => Math.max(a, b)) : undefined;
}

function markOn(message: Posted): number | undefined {
  const seen = (message.metadata as { askance?: { seen?: number } } | undefined)?.askance?.seen;
  return Number.isInteger(seen) ? seen : undefined;
}

/** A stream that broke leaves part of a reply behind. */
export const isTorn = (message: Posted | undefined): boolean =>
  objectsIn(message, "parts").at(-1)?.state === "streaming";
