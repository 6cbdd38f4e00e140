// The span of a model call.
import type { ModelStep, ModelWork } from "../runtime/tracing.js";
import type { Reply } from "../types/model.js";
import { inputOf, outputOf } from "./content.js";
import { CLIENT, type SpanPlan, set, spanName } from "./spans.js";
import type { DriveState } from "./state.js";

type Result = Awaited<ReturnType<ModelWork>>;

export function traceModel(drive: DriveState, step: ModelStep, work: ModelWork): Promise<Result> {
  const { config, path, request, summarizes, emit, controller } = step;
  // `summarize` may use any model.
  const { provider, modelId } = Object(summarizes ? undefined : config.model);
  const model = textOf(modelId);
  const startedAt = performance.now();
  let firstChunkSeconds: number | undefined;

  const plan: SpanPlan<Result> = {
    name: spanName("chat", model),
    kind: CLIENT,
    signal: controller.signal,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": textOf(provider) ?? "unknown",
      "gen_ai.request.model": model,
      "gen_ai.conversation.id": drive.runId,
      "askance.path": path?.join("/"),
      "askance.compaction": summarizes || undefined,
    },
    onStart(span) {
      if (drive.content && span.isRecording()) set(span, inputOf(request));
    },
    onResult(span, result) {
      const reply: Reply = typeof result === "string" ? { text: result } : (result ?? {});
      const { usage } = reply;
      if (usage) {
        const { input = 0, output = 0 } = drive.usage ?? {};
        drive.usage = { input: input + (usage.input ?? 0), output: output + (usage.output ?? 0) };
      }
      const finish = finishReasonOf(reply);
      if (!model) span.updateName(spanName("chat", textOf(reply.model)));
      set(span, {
        "gen_ai.response.model": textOf(reply.model),
        "gen_ai.response.finish_reasons": [finish],
        "gen_ai.response.time_to_first_chunk": firstChunkSeconds,
        "gen_ai.usage.input_tokens": usage?.input,
        "gen_ai.usage.output_tokens": usage?.output,
        "gen_ai.usage.cache_read.input_tokens": usage?.cacheRead,
        "gen_ai.usage.cache_write.input_tokens": usage?.cacheWrite,
        "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
      });
      if (drive.content && span.isRecording()) set(span, outputOf(reply, finish));
    },
  };
  return drive.spans.within(plan, () =>
    work((delta) => {
      firstChunkSeconds ??= (performance.now() - startedAt) / 1000;
      emit?.(delta);
    }),
  );
}

/** In the conventions' words. */
function finishReasonOf({ finish, toolCalls }: Reply): string {
  if (finish === "refusal") return "content_filter";
  if (finish && finish !== "stop") return finish;
  return toolCalls?.length ? "tool_call" : "stop";
}

const textOf = (value: unknown) => (typeof value === "string" && value ? value : undefined);
