// The span of a drive. It ends where the run pauses, and the drive that goes on links back to it.
import { parse } from "../runtime/json-text.js";
import type { DriveEnd, DriveStep, Tracing } from "../runtime/tracing.js";
import { traceModel } from "./model.js";
import { fail, INTERNAL, type Span, type SpanPlan, type Spans, set, spanName } from "./spans.js";
import type { DriveState } from "./state.js";
import { traceTool } from "./tool.js";
import { traceparentOf } from "./traceparent.js";
import { recordWaits } from "./waits.js";

export function traceDrive<End extends DriveEnd>(
  spans: Spans,
  content: boolean,
  { name, verb, log }: DriveStep,
  work: (tracing: Tracing) => Promise<End>,
): Promise<End> {
  const drive: DriveState = { spans, content, runId: log.id, hasSecrets: false };
  let traceparent: string | undefined;
  const plan: SpanPlan<End> = {
    name: spanName("invoke_agent", name),
    kind: INTERNAL,
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": name,
      "gen_ai.conversation.id": log.id,
      "askance.method": verb === "queue" ? "send" : verb,
    },
    onStart(span) {
      traceparent = traceparentOf(span.spanContext());
    },
    onResult: recordEnd,
    onEnd(span) {
      set(span, {
        "gen_ai.usage.input_tokens": drive.usage?.input,
        "gen_ai.usage.output_tokens": drive.usage?.output,
      });
      if (traceparent && span.isRecording()) recordWaits(span, log.entries, traceparent);
    },
  };
  return spans.within(plan, () =>
    work({
      traceparent,
      model: (step, call) => traceModel(drive, step, call),
      tool: (step, execute) => traceTool(drive, step, execute),
    }),
  );
}

/** A pause is no error, and neither is coming upon a run that had failed before. */
function recordEnd(span: Span, { run, hasSaved }: DriveEnd): void {
  if (run === undefined) return;
  const { status, pauseReason, error } = parse(run);
  set(span, { "askance.run.status": status, "askance.run.pause_reason": pauseReason });
  if (error && hasSaved) fail(span, error.code);
}
