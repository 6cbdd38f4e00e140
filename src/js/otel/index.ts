// OpenTelemetry spans for an agent, by the GenAI semantic conventions.

import { AskanceError } from "../error.js";
import type { TraceDrive } from "../runtime/tracing.js";
import type { Telemetry } from "../types/agent.js";
import { copyOptions } from "../util/options.js";
import { TRACE_DRIVE } from "../util/symbols.js";
import { traceDrive } from "./drive.js";
import { Spans } from "./spans.js";

/** A `Tracer` from `@opentelemetry/api`. Only the part that `otel` uses is listed. */
export interface OtelTracer {
  startActiveSpan(name: string, options: never, work: (span: never) => unknown): unknown;
}

/** The options of `otel`. */
export interface OtelOptions {
  /**
   * Also records instructions, messages, arguments and results, but no secrets. Default `false`.
   */
  readonly content?: boolean | undefined;
}

/**
 * Creates the `telemetry` option of an agent. It records an OpenTelemetry span for each stretch of
 * work on a run, each model call and each tool call.
 *
 * @example
 * import { trace } from "@opentelemetry/api";
 *
 * const agent = createAgent({ model, tools, telemetry: otel(trace.getTracer("my-app")) });
 * @throws {AskanceError} `invalid_config` if `tracer` is not a tracer, or an option is wrong or
 * unknown.
 */
export function otel(tracer: OtelTracer, options: OtelOptions = {}): Telemetry {
  const { content = false, ...others } = copyOptions("otel", options);
  const [unknown] = Object.keys(others);
  if (typeof tracer?.startActiveSpan !== "function") {
    throw invalid('otel takes a tracer, such as trace.getTracer("my-app").');
  }
  if (unknown) throw invalid(`otel has no option "${unknown}".`);
  if (typeof content !== "boolean") throw invalid("otel's content must be true or false.");

  const spans = new Spans(tracer);
  const hook: TraceDrive = (step, work) => traceDrive(spans, content, step, work);
  return Object.freeze({ [TRACE_DRIVE]: hook }) as unknown as Telemetry;
}

const invalid = (reason: string) => new AskanceError("invalid_config", reason);
