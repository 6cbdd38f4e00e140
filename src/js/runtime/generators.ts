// A tool that is a generator: its last value is its result, and the earlier ones are its progress.

import type { ExecuteContext } from "../types/tool.js";
import { isObject } from "../util/plain.js";
import { COMPLETION } from "../util/symbols.js";
import type { Completion } from "./protocol.js";

type AnyIterator = AsyncIterator<unknown, unknown> | Iterator<unknown, unknown>;

/** A generator that never waits would keep the lease from being renewed, and a stop from being heard. */
const STEPS_BETWEEN_BREAKS = 1000;

export const markOf = (value: unknown) =>
  (value as { [COMPLETION]?: Completion } | undefined)?.[COMPLETION];

/** Of a generator or another async iterable, whose work is not done until it is read. */
export function iteratorOf(value: unknown): AnyIterator | undefined {
  if (!isObject(value)) return undefined;
  if (typeof value.next === "function" && typeof value.throw === "function") {
    return value as unknown as AnyIterator;
  }
  // The last chunk of a stream would pass for all of it.
  if ("getReader" in value || "pipe" in value) return undefined;
  return (value as Partial<AsyncIterable<unknown>>)[Symbol.asyncIterator]?.();
}

/** What it returns, or else what it yielded last. After an abort it ends at its next `yield`. */
export async function lastValueOf(generator: AnyIterator, ctx: ExecuteContext): Promise<unknown> {
  let last: unknown;
  let step = await generator.next();
  for (let count = 1; !step.done; count++) {
    last = step.value;
    if (count % STEPS_BETWEEN_BREAKS === 0) await new Promise((resume) => setTimeout(resume));
    // What follows a question must not happen before its answer.
    if (ctx.signal.aborted || "needsInput" in Object(markOf(last))) {
      await generator.return?.();
      ctx.signal.throwIfAborted();
      return last;
    }
    step = await stepAfter(last, generator, ctx);
  }
  return step.value === undefined ? last : step.value;
}

/** Takes the next step, and reports `value` unless that step shows at once that it is the result. */
async function stepAfter(value: unknown, generator: AnyIterator, ctx: ExecuteContext) {
  let isDue = value !== undefined && !markOf(value);
  const report = () => {
    if (isDue) ctx.progress(value);
    isDue = false;
  };
  const timer = setTimeout(report);
  try {
    const step = await generator.next();
    if (step.done && step.value === undefined) isDue = false;
    return step;
  } finally {
    clearTimeout(timer);
    report();
  }
}
