// What an error of the SDK's says about a call: that it failed, that it never began, or nothing.
import { UnknownOutcome } from "askance";
import { messageOf } from "../error.js";
import { isObject } from "../util/plain.js";
import type { Elicitation } from "./protocol.js";

const URL_ELICITATION_REQUIRED = -32042;
/** These refuse a request as it arrives. Any other, such as a proxy's 408 or 503, may follow work. */
const REFUSALS = [400, 401, 402, 403, 404, 405, 406, 407, 410, 411, 413, 414, 415, 421, 429, 431];
/** A lost session is a 404, though many servers say 400. A new client may have a new token, too. */
const STALE = [400, 401, 404, 410];
const UNREACHED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
/** Version 2 marks whatever goes wrong while it gets a token. */
const FROM_AUTHORIZING = Symbol.for("mcp.authSeamEscape");

/** The members that tell errors apart, in either version of the SDK. */
interface Thrown {
  readonly name?: string;
  readonly code?: number | string;
  readonly status?: number;
  /** Only an OAuth error has it. */
  readonly toResponseObject?: unknown;
  readonly data?: { readonly elicitations?: unknown };
  readonly cause?: Thrown;
}

/** What might get a call through that the server has not begun. */
interface Remedies {
  readonly reconnect?: boolean;
  readonly signIn?: boolean;
  /** Addresses that a person must visit first. */
  readonly visits?: readonly Elicitation[];
}

/** The server did not begin the call, so it is safe to send it again. */
export class NotBegun extends Error {
  readonly remedies: Remedies;

  constructor(message: string, remedies: Remedies = {}, options?: ErrorOptions) {
    super(message, options);
    this.remedies = remedies;
  }
}

/** The error for `execute` to throw. Whatever is not recognised is an unknown outcome. */
export function sorted(cause: unknown): unknown {
  const error: Thrown = Object(cause);
  const words = messageOf(cause);
  const turnedAway = (remedies: Remedies) =>
    new NotBegun(`Not run: the server turned the call away. ${words}`, remedies, { cause });

  if (isRpcError(cause)) {
    const visits = visitsOf(error);
    if (visits.length > 0) return turnedAway({ visits });
    return isUnanswered(error, words) ? new UnknownOutcome(words, { cause }) : cause;
  }
  const status = statusOf(error, words);
  if (status && REFUSALS.includes(status)) {
    return turnedAway({ reconnect: STALE.includes(status), signIn: status === 401 });
  }
  if (needsSignIn(cause)) return turnedAway({ signIn: true });
  // A token could not be renewed, or lacks a scope.
  if (
    error.toResponseObject ||
    FROM_AUTHORIZING in error ||
    isNamed(error, "InsufficientScopeError")
  ) {
    return turnedAway({});
  }
  if (words === "Not connected" || UNREACHED.includes(String(error.cause?.code ?? error.code))) {
    const message = `Not sent: the server cannot be reached. ${words}`;
    return new NotBegun(message, { reconnect: true }, { cause });
  }
  return new UnknownOutcome(words, { cause });
}

export const isRpcError = (error: unknown): boolean =>
  isNamed(Object(error), "McpError", "ProtocolError");

export const needsSignIn = (error: unknown): boolean => isNamed(Object(error), "UnauthorizedError");

/** Some of the SDK's errors have no name but that of their class. */
const isNamed = (error: Thrown, ...names: string[]) =>
  names.some((name) => name === error.name || name === error.constructor?.name);

/** Version 1's own two errors, which a gateway may pass on. Servers use the same codes for theirs. */
const isUnanswered = ({ code }: Thrown, words: string) =>
  (code === -32000 && /connection closed/i.test(words)) ||
  (code === -32001 && /timed? ?out/i.test(words));

function visitsOf({ code, data }: Thrown): Elicitation[] {
  const listed = code === URL_ELICITATION_REQUIRED && data?.elicitations;
  return (Array.isArray(listed) ? listed : [])
    .filter((each) => isObject(each) && typeof each.url === "string")
    .map(({ message, url }) => ({ mode: "url", message, url }));
}

/** Version 2 has `status` and version 1 has `code`. Their older SSE transports have only words. */
function statusOf({ status, code }: Thrown, words: string): number | undefined {
  const told = /^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(words)?.[1];
  return status ?? (typeof code === "number" ? code : Number(told) || undefined);
}
