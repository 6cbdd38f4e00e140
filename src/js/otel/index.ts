// OpenTelemetry spans for an agent, by the GenAI semantic conventions.
import { AskanceError } from "../error.js";
import { copyOptions } from "../options.js";
import type { TraceDrive } from "../runtime/tracing.js";
import { TRACE_DRIVE } from "../tool.js";
import type { Telemetry } from "../types/agent.js";
import { traceDrive } from "./drive.js";
import { Spans } from "./spans.js";

/** What is needed of a `Tracer` of `@opentelemetry/api`. */
export interface OtelTracer {
  startActiveSpan(name: string, options: never, work: (span: never) => unknown): unknown;
}

export interface OtelOptions {
  /** Also records instructions, messages, arguments and results, without secrets. Default false. */
  readonly content?: boolean | undefined;
}

/**
 * Gives each drive, model call and tool call a span.
 *
 * @example createAgent({ model, telemetry: otel(trace.getTracer("shop")) })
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
