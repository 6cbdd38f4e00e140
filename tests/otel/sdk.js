// The official SDK, with its spans kept in memory.
import { context } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { otel } from "askance/otel";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

export function traced(options, providerOptions) {
  const exporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(exporter)];
  const tracer = new BasicTracerProvider({ spanProcessors, ...providerOptions }).getTracer("test");
  /** Those that have ended, in that order, and whose name begins so. */
  const spans = (start = "") =>
    exporter.getFinishedSpans().filter(({ name }) => name.startsWith(start));
  return { tracer, spans, telemetry: otel(tracer, options) };
}

export const idOf = (span) => span.spanContext().spanId;
