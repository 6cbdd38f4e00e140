import { AskanceError } from "./error.js";
import type { Answer, Signature } from "./types/request.js";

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

/** Keeps an answer equal to its own JSON. */
const defined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

/** The signature among an answer's options, and the rest of them. */
function split<T extends Signature>(options: T | undefined) {
  const { note, privateNote, answeredBy, roles, ...rest } = checked(options);
  return { signature: { note, privateNote, answeredBy, roles }, rest };
}

/** Answers any request with an `input` that fits its schema. */
export function respond(request: RequestRef, input: unknown, signature: Signature = {}): Answer {
  return defined({ id: idOf(request), input, ...split(signature).signature });
}

/** Lets a gated call run. `args` needs the tool's `allowEdit`, `remember` its `allowRemember`. */
export function approve(
  request: RequestRef,
  options: Signature & {
    readonly args?: object | undefined;
    readonly remember?: boolean | undefined;
  } = {},
): Answer {
  // What is not known here goes along, so that a misspelt `args` is refused and not dropped.
  const { signature, rest } = split(options);
  return respond(request, defined({ approved: true, ...rest }), signature);
}

/** Refuses a gated call. The model is told, with the note; with `stop`, the run ends instead. */
export function reject(
  request: RequestRef,
  options: Signature & { readonly stop?: boolean | undefined } = {},
): Answer {
  const { signature, rest } = split(options);
  return respond(request, defined({ ...rest, approved: false }), signature);
}

/** Declines to answer, or withdraws a review. The model is told so. */
export function dismiss(request: RequestRef, signature: Signature = {}): Answer {
  return defined({ id: idOf(request), dismiss: true as const, ...split(signature).signature });
}
