// Makes an agent, and calls each of its methods with every option.
import * as A from "askance";
import { a, fits, reads } from "./fits.js";

type Output = { total: number };
type Run = Promise<A.Run<Output>>;
const [signal, context] = [a<AbortSignal>(), a<unknown>()];

const compact: A.Compaction = {
  atTokens: 1,
  async summarize(messages, call) {
    fits<readonly A.Message[]>(messages);
    reads<{ runId: string; signal: AbortSignal; context: unknown }>()(call);
    return "";
  },
};
const agent: A.Agent<Output> = A.createAgent({
  model: a<A.Model>(),
  tools: a<readonly A.Tool[]>(),
  instructions: "",
  store: a<A.Store>(),
  owner: "",
  limits: { steps: 1 },
  expiry: { afterMs: 1, then: a<"continue" | "cancel">() },
  order: a<"eager" | "strict">(),
  output: a<A.StandardSchema<Output>>(),
  compact,
  authorize(attempt: A.Attempt<Output>) {
    reads<{ run: A.Run<Output>; request: A.InputRequest; answer: A.Answer }>()(attempt);
    return a<boolean | Promise<boolean>>();
  },
  notify: (request, run) => fits<[A.InputRequest, A.Run<Output>]>([request, run]),
  onEvent: (event) => fits<A.RunEvent>(event),
  leaseMs: 1,
  pollMs: 1,
  now: Date.now,
});
fits<A.Agent<A.Json>>(A.createAgent());
fits<A.AgentConfig>({ output: { type: "object" } satisfies A.JsonSchema, model: undefined });

const drive = {
  context,
  signal,
  onEvent: (event) => fits<A.RunEvent>(event),
  onInputRequired: (request) => fits<A.InputRequest>(request),
  onSaved: (run) => fits<A.Run<unknown>>(run),
  idempotencyKey: "",
} satisfies A.DriveOptions;
const ref = a<string | { id: string } | A.Run>() satisfies A.RunRef;
const input = a<string | readonly A.Message[]>();
const answers = a<A.Answer | A.BareAnswer | readonly A.Answer[]>() satisfies A.Answers;
const start = { ...drive, id: "", metadata: a<object>() } satisfies A.StartOptions;
const resume = { ...drive, message: a<A.Content>() } satisfies A.ResumeOptions;
const send = { ...drive, whenPaused: a<"supersede" | "queue">() } satisfies A.SendOptions;

fits<Run[]>([agent.run(input), agent.run(input, start), agent.answer(ref, answers)]);
fits<Run[]>([agent.resume(ref), agent.resume(ref, answers, resume), agent.restore("")]);
fits<Run[]>([agent.send(ref, a<A.Content | A.Message>()), agent.send(ref, "", send)]);
fits<Run[]>([agent.stop(ref), agent.cancel(ref), agent.cancel(ref, { reason: "" })]);
fits<A.Run<Output> | undefined>(await agent.get(ref));
fits<Promise<void>>(agent.delete(ref));
fits<string>(await agent.snapshot(ref));
fits<A.Page[]>([await agent.list(), await agent.list(a<A.ListQuery>())]);
fits<A.ListQuery>({ status: a<A.RunStatus>(), limit: 1, cursor: "" });
fits<string[][]>([await agent.sweep(), await agent.sweep(a<A.SweepOptions>())]);
fits<A.SweepOptions>({ run: ref, limit: 1, context });
fits<AsyncIterable<A.RunEvent>[]>([agent.events(ref), agent.events(ref, a<A.EventOptions>())]);
fits<A.EventOptions>({ after: "", signal });
fits<() => void>(agent.watch(ref, (view) => fits<A.RunView<Output>>(view)));
fits<A.Tool>(agent.asTool({ name: "" }));
fits<A.SubAgentOptions>({
  name: "",
  description: "",
  requiresConfirmation: ({ input }) => input.length > 0,
  allowEdit: true,
  allowRemember: true,
  expiry: a<A.Expiry>(),
});

const handle: A.RunHandle<Output> = await agent.start(input, start);
fits<string>(handle.id);
fits<Run[]>([handle.result(), handle.resume(), handle.resume(context)]);
fits<Run[]>([handle.cancel(), handle.cancel({ reason: "" })]);

const request = a<string | A.InputRequest>();
const signature = { note: "", answeredBy: "" } satisfies A.Signature;
fits<A.Answer[]>([
  ...[A.approve(request), A.approve(request, { ...signature, args: {}, remember: true })],
  ...[A.reject(request), A.reject(request, { ...signature, stop: true })],
  ...[A.respond(request, context), A.respond(request, context, signature)],
  ...[A.dismiss(request), A.dismiss(request, signature)],
  { id: "", input: context },
  { id: "", dismiss: true },
]);
fits<A.BareAnswer>({ ...signature, input: context });

const details = { issues: a<A.Issue[]>(), runId: "", cause: context } satisfies A.ErrorDetails;
fits<Error[]>([new A.AskanceError("network", ""), new A.AskanceError("network", "", details)]);
if (context instanceof A.AskanceError) {
  reads<{ code: A.ErrorCode; issues: readonly A.Issue[]; runId: string | undefined }>()(context);
}
fits<A.ErrorCode[]>([
  ...(["invalid_config", "invalid_input", "invalid_answer", "invalid_snapshot"] as const),
  ...(["unknown_run", "unknown_request", "already_settled", "run_exists", "run_ended"] as const),
  ...(["run_busy", "forbidden", "tool_changed", "newer_format", "conflict", "network"] as const),
  ...(["limit_exceeded", "store_failed", "step_limit", "model_failed", "invalid_reply"] as const),
  ...(["authentication", "rate_limit", "context_overflow", "refusal"] as const),
]);
