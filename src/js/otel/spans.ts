// Does work within a span. Whatever the tracer throws, the work is done once and ends as it would.

import { AskanceError } from "../error.js";
import { omitUndefined } from "../util/plain.js";

export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

export interface SpanContext {
  readonly traceId: string;
  readonly spanId: string;
  readonly traceFlags: number;
  readonly isRemote?: boolean;
}

/** What is used of a `Span` of `@opentelemetry/api`. */
export interface Span {
  spanContext(): SpanContext;
  isRecording(): boolean;
  updateName(name: string): unknown;
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number }): unknown;
  /** Since version 1.9. */
  addLink?(link: { context: SpanContext; attributes: Attributes }): unknown;
  end(): void;
}

interface Tracer {
  startActiveSpan(name: string, options: object, work: (span: Span) => unknown): unknown;
}

// The API's `SpanKind` and `SpanStatusCode`.
export const INTERNAL = 0;
export const CLIENT = 2;
const ERROR = 2;

export interface SpanPlan<T> {
  readonly name: string;
  readonly kind: number;
  /** A sampler sees these. */
  readonly attributes: Attributes;
  /** Its abort ends the span, since work that hangs would otherwise never be seen. */
  readonly signal?: AbortSignal;
  onStart?(span: Span): void;
  onResult(span: Span, result: T): void;
  /** Last, however the work ended. */
  onEnd?(span: Span): void;
}

export class Spans {
  readonly #tracer: Tracer;
  #hasReported = false;

  constructor(tracer: object) {
    this.#tracer = tracer as Tracer;
  }

  within<T>(plan: SpanPlan<T>, work: () => Promise<T>): Promise<T> {
    const { name, kind, attributes } = plan;
    let working: Promise<T> | undefined;
    this.#safely(() =>
      this.#tracer.startActiveSpan(
        name,
        { kind, attributes: omitUndefined(attributes) },
        (span) => {
          working ??= this.#observe(span, plan, work);
        },
      ),
    );
    working ??= work();
    return working;
  }

  async #observe<T>(span: Span, plan: SpanPlan<T>, work: () => Promise<T>): Promise<T> {
    let isOpen = true;
    const end = (describe: () => void) => {
      if (!isOpen) return;
      isOpen = false;
      plan.signal?.removeEventListener("abort", onAbort);
      this.#safely(describe);
      this.#safely(() => plan.onEnd?.(span));
      this.#safely(() => span.end());
    };
    const onAbort = () => end(() => fail(span, "aborted"));
    plan.signal?.addEventListener("abort", onAbort);
    this.#safely(() => plan.onStart?.(span));
    try {
      const result = await work();
      end(() => plan.onResult(span, result));
      return result;
    } catch (thrown) {
      end(() => fail(span, errorTypeOf(thrown)));
      throw thrown;
    }
  }

  #safely(act: () => unknown): void {
    try {
      act();
    } catch (error) {
      if (!this.#hasReported) console.error("Askance could not record a span:", error);
      this.#hasReported = true;
    }
  }
}

export function set(span: Span, attributes: Attributes): void {
  span.setAttributes(omitUndefined(attributes));
}

/** An error's message may quote a secret, so only its type is recorded. */
export function fail(span: Span, type: string): void {
  set(span, { "error.type": type });
  span.setStatus({ code: ERROR });
}

function errorTypeOf(thrown: unknown): string {
  if (thrown instanceof AskanceError) return thrown.code;
  return thrown instanceof Error ? thrown.name : "_OTHER";
}

/** Such as `chat gpt-6`, or only `chat`. */
export const spanName = (operation: string, subject: string | undefined): string =>
  subject ? `${operation} ${subject}` : operation;
