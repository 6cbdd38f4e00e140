import { AskanceError } from "./error.js";
import type { Answer, Signature } from "./types/request.js";
import { omitUndefined } from "./util/plain.js";

/** A request or its id, and not the run that holds it. */
type RequestRef = string | { readonly id: string; readonly revision?: never };

function idOf(request: RequestRef): string {
  const id = typeof request === "string" ? request : request?.id;
  if (typeof id === "string") return id;
  throw new AskanceError("invalid_answer", "An answer needs a request, or its id. Is one pending?");
}

/** `approve(request, false)` must not approve. */
function checked<T extends object>(options: T | undefined): Partial<T> {
  if (options === undefined || typeof options === "object") return options ?? {};
  throw new AskanceError("invalid_answer", "An answer's options are an object, such as { note }.");
}

/** The signature among an answer's options, and the rest of them. */
function split<T extends Signature>(options: T | undefined) {
  const { note, privateNote, answeredBy, roles, ...rest } = checked(options);
  return { signature: { note, privateNote, answeredBy, roles }, rest };
}

/**
 * Builds an answer to a request of any kind. Pass the answer to `agent.resume` or `agent.answer`,
 * which check `input` against the request's `schema`.
 *
 * @example
 * await agent.resume(run.id, respond(request, { to: "team@example.com" }));
 * @throws {AskanceError} `invalid_answer` if `request` is neither a request nor an id.
 */
export function respond(request: RequestRef, input: unknown, signature: Signature = {}): Answer {
  return omitUndefined({ id: idOf(request), input, ...split(signature).signature });
}

/**
 * Builds an answer that approves a confirmation or a review. Nothing happens until you pass the
 * answer to `agent.resume` or `agent.answer`.
 *
 * @example
 * await agent.resume(run.id, approve(request, { answeredBy: "user-7" }));
 * @throws {AskanceError} `invalid_answer` if `request` is neither a request nor an id, or `options`
 * is not an object.
 */
export function approve(
  request: RequestRef,
  options: Signature & {
    /** Replaces all of the call's arguments. The tool must have `allowEdit`. */
    readonly args?: object | undefined;
    /** Also approves the tool's later calls in this run. The tool must have `allowRemember`. */
    readonly remember?: boolean | undefined;
  } = {},
): Answer {
  // What is not known here goes along, so that a misspelt `args` is refused and not dropped.
  const { signature, rest } = split(options);
  return respond(request, omitUndefined({ approved: true, ...rest }), signature);
}

/**
 * Builds an answer that rejects a confirmation or a review. The tool does not run, and the model
 * reads the rejection and your `note`. Pass the answer to `agent.resume` or `agent.answer`.
 *
 * @example
 * await agent.resume(run.id, reject(request, { note: "Offer a voucher instead." }));
 * @throws {AskanceError} `invalid_answer` if `request` is neither a request nor an id, or `options`
 * is not an object.
 */
export function reject(
  request: RequestRef,
  options: Signature & { readonly stop?: boolean | undefined } = {},
): Answer {
  const { signature, rest } = split(options);
  return respond(request, omitUndefined({ ...rest, approved: false }), signature);
}

/**
 * Builds an answer that closes a request without answering it. The model reads that the user chose
 * not to answer. A requester can also withdraw a review this way.
 *
 * @example
 * await agent.resume(run.id, dismiss(request));
 * @throws {AskanceError} `invalid_answer` if `request` is neither a request nor an id.
 */
export function dismiss(request: RequestRef, signature: Signature = {}): Answer {
  return omitUndefined({
    id: idOf(request),
    dismiss: true as const,
    ...split(signature).signature,
  });
}
