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

/** Answers any request with an `input` that fits its schema. */
export function respond(request: RequestRef, input: unknown, signature: Signature = {}): Answer {
  const { note, answeredBy } = checked(signature);
  return defined({ id: idOf(request), input, note, answeredBy });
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
  const { note, answeredBy, ...decision } = checked(options);
  return respond(request, defined({ approved: true, ...decision }), { note, answeredBy });
}

/** Refuses a gated call. The model is told, with the note; with `stop`, the run ends instead. */
export function reject(
  request: RequestRef,
  options: Signature & { readonly stop?: boolean | undefined } = {},
): Answer {
  const { note, answeredBy, ...decision } = checked(options);
  return respond(request, defined({ ...decision, approved: false }), { note, answeredBy });
}

/** Declines to answer. The model is told so. */
export function dismiss(request: RequestRef, signature: Signature = {}): Answer {
  const { note, answeredBy } = checked(signature);
  return defined({ id: idOf(request), dismiss: true as const, note, answeredBy });
}
