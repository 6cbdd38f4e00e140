// The span of a tool's `execute`.

import type { ToolStep } from "../runtime/tracing.js";
import { COMPLETION } from "../util/symbols.js";
import { partsOf } from "./content.js";
import { INTERNAL, type SpanPlan, set, spanName } from "./spans.js";
import type { DriveState } from "./state.js";

export function traceTool(
  drive: DriveState,
  { tool, path, args, ctx }: ToolStep,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const takesSecrets = Boolean(tool.secretFields?.length);
  drive.hasSecrets ||= takesSecrets;

  const plan: SpanPlan<unknown> = {
    name: spanName("execute_tool", tool.name),
    kind: INTERNAL,
    signal: ctx.signal,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool.name,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.description": tool.description,
      "gen_ai.tool.call.id": ctx.callId,
      "gen_ai.conversation.id": drive.runId,
      "askance.path": path?.join("/"),
    },
    onStart(span) {
      // A validator may have copied a secret into any of the arguments.
      if (!drive.content || takesSecrets || !span.isRecording()) return;
      set(span, { "gen_ai.tool.call.arguments": json(args) });
    },
    onResult(span, result) {
      const { needsInput, result: parts } = Object(Object(result)[COMPLETION]);
      if (needsInput) return set(span, { "askance.tool.needs_input": true });
      // Secrets are taken out of a result only when it is saved. The next `chat` span has that one.
      if (!drive.content || drive.hasSecrets || !span.isRecording()) return;
      const shown = parts ? partsOf(parts) : result;
      set(span, { "gen_ai.tool.call.result": typeof shown === "string" ? shown : json(shown) });
    },
  };
  return drive.spans.within(plan, work);
}

/** A validator may give a BigInt. */
const json = (value: unknown): string =>
  JSON.stringify(value, (_, member) => (typeof member === "bigint" ? String(member) : member));
