import type { Answer, Signature } from "./types/request.js";

type RequestRef = string | { readonly id: string };

// A missing request gives an empty id, which the engine refuses by name.
const idOf = (request: RequestRef): string =>
  typeof request === "string" ? request : (request?.id ?? "");

/** Keeps an answer equal to its own JSON. */
const defined = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;

/** Answers any request with an `input` that fits its schema. */
export function respond(request: RequestRef, input: unknown, signature: Signature = {}): Answer {
  return defined({
    id: idOf(request),
    input,
    note: signature?.note,
    answeredBy: signature?.answeredBy,
  });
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
  const { note, answeredBy, ...decision } = options ?? {};
  return respond(request, defined({ approved: true, ...decision }), { note, answeredBy });
}

/** Refuses a gated call. The model is told, with the note; with `stop`, the run ends instead. */
export function reject(
  request: RequestRef,
  options: Signature & { readonly stop?: boolean | undefined } = {},
): Answer {
  const { note, answeredBy, ...decision } = options ?? {};
  return respond(request, defined({ ...decision, approved: false }), { note, answeredBy });
}

/** Declines to answer. The model is told so. */
export function dismiss(request: RequestRef, signature: Signature = {}): Answer {
  const { note, answeredBy } = signature ?? {};
  return defined({ id: idOf(request), dismiss: true as const, note, answeredBy });
}
