// Reads every member of a run, its requests and its events.
import type * as A from "askance";
import { a, fits, reads } from "./fits.js";

type Status = "running" | "awaiting_input" | "completed" | "failed" | "cancelled";
fits<A.RunStatus>(a<Status>());

const run = a<A.Run<number>>();
reads<{
  id: string;
  revision: number;
  status: Status;
  owner?: string;
  createdAt: number;
  updatedAt: number;
  wakeAt?: number;
  metadata?: A.JsonObject;
  pauseReason?: A.InputRequest["kind"];
  pending: readonly A.InputRequest[];
}>()(a<A.RunSummary>());
fits<A.RunSummary>(run);
reads<{
  text?: string;
  output?: number;
  stopped?: true;
  truncated?: true;
  cancelReason?: string;
  error?: { code: A.ErrorCode; message: string };
  settled: readonly A.InputRequest[];
  messages: readonly A.Message[];
  queued?: readonly A.Content[];
  usage: { input: number; output: number };
}>()(run);
const times = { revision: 1, createdAt: 1, updatedAt: 1 };
const history = { settled: [], messages: [], usage: a<A.Usage>() };
fits<A.Run>({ id: "", status: "running", pending: [], ...times, ...history });
reads<{ run: A.Run | undefined; draft: A.Draft | undefined; error?: Error }>()(a<A.RunView>());
reads<{ text: string; reasoning: string }>()(a<A.Draft>());
fits<A.Json>([null, true, 1, "", { member: undefined }]);

type Settled = "answered" | "dismissed" | "expired" | "superseded" | "cancelled";
fits<A.RequestStatus>(a<"pending" | Settled>());
reads<{
  id: string;
  status: "pending" | Settled;
  message: string;
  schema?: A.JsonSchema;
  tool: string;
  callId: string;
  args: A.JsonObject;
  details?: A.Json;
  path?: readonly string[];
  issues?: readonly { path: string; message: string }[];
  requestedAt: number;
  expiresAt?: number;
  note?: string;
  answeredAt?: number;
  answeredBy?: string;
}>()(a<A.InputRequest>());
reads<{ request: string; path: string; message: string }>()(a<A.Issue>());

declare function ofKind<Kind extends A.InputRequest["kind"]>(
  kind: Kind,
): Extract<A.InputRequest, { kind: Kind }>;
reads<{ input?: A.Decision }>()(ofKind("confirmation") satisfies A.ConfirmationRequest);
reads<{ input?: A.JsonObject; fields: readonly A.Field[] }>()(
  ofKind("user_input") satisfies A.UserInputRequest,
);
reads<{ input?: Record<string, A.Choice>; questions: readonly A.Question[] }>()(
  ofKind("question") satisfies A.QuestionRequest,
);
reads<{ input?: A.Json }>()(ofKind("provide_input") satisfies A.ProvideInputRequest);
reads<{ input?: A.Json; declinable?: boolean }>()(
  ofKind("tool_input") satisfies A.ToolInputRequest,
);
reads<{ input?: { result: A.Json } | { error: string } }>()(
  ofKind("external_tool") satisfies A.ExternalToolRequest,
);
fits<A.UnknownOutcomeRequest["input"]>({
  action: a<"retry" | "succeeded" | "failed">(),
  result: 1,
});
fits<A.UnknownOutcomeRequest>(ofKind("unknown_outcome"));
reads<{ approved: boolean; args?: A.JsonObject; remember?: boolean; stop?: boolean }>()(
  a<A.Decision>(),
);
reads<{ values: readonly string[]; freeText?: string }>()(a<A.Choice>());
reads<{
  name: string;
  type?: "str" | "int" | "float" | "bool" | "list" | "dict";
  description?: string;
  required: boolean;
  secret?: boolean;
}>()(a<A.Field>());
reads<{
  key: string;
  question: string;
  header?: string;
  multiSelect: boolean;
  required: boolean;
  allowFreeText: boolean;
  placeholder?: string;
  options: readonly A.QuestionOption[];
}>()(a<A.Question>());
reads<{ label: string; value: string; description?: string; preview?: string }>()(
  a<A.QuestionOption>(),
);

type Call = { callId: string; tool: string };
const event = a<A.RunEvent>();
reads<{ runId: string; path?: readonly string[]; id?: string | undefined }>()(event);
reads<{ id: string; at: number }>()(a<A.SavedEvent>());
if (event.type === "message") fits<A.Message>(event.message);
if (event.type === "tool_started") fits<Call>(event);
if (event.type === "tool_finished") fits<Call & { outcome: A.Outcome }>(event);
if (event.type === "late_result") fits<Call & { outcome: A.Outcome; content: A.Content }>(event);
if (event.type === "request_opened") fits<A.InputRequest>(event.request);
if (event.type === "request_settled") fits<A.InputRequest>(event.request);
if (event.type === "compacted") fits<string>(event.summary);
if (event.type === "status") fits<Status>(event.status);
if (event.type === "text_delta" || event.type === "reasoning_delta") fits<string>(event.text);
if (event.type === "draft_dropped") fits<A.Delta>(event);
