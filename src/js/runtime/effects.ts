// Performs the machine's effects with the host's code. See `Task` in src/run/effect.rs.
import type { InputNeeded } from "../tool.js";
import type { ModelCall, Reply } from "../types/model.js";
import type { Run } from "../types/run.js";
import type { ExecuteContext, ToolContext } from "../types/tool.js";
import { freeze, whatIsNotJson } from "../util/plain.js";
import { agentAt, type PreparedAgent, type ToolCode, toolOf } from "./agent.js";
import { askEnabled, briefingFor } from "./briefing.js";
import { askGate, askPolicies, askRule, askScope } from "./checks.js";
import { completed, failed, replied, returned } from "./endings.js";
import { iteratorOf, lastValueOf, markOf } from "./generators.js";
import { revived } from "./instances.js";
import type { Log } from "./log.js";
import { notify } from "./notify.js";
import { messagesOf } from "./prompt.js";
import type { Completion, Effect, Ending, Invocation, Job, Transcript } from "./protocol.js";
import { outputWithout, type Result, unwrapped, validate, validatorOf } from "./standard-schema.js";
import type { Tracing } from "./tracing.js";
import { runValidator } from "./validate.js";

/** What an effect may use. */
export interface EffectContext {
  readonly agent: PreparedAgent;
  readonly log: Log;
  readonly context: unknown;
  readonly tracing: Tracing | undefined;
  /** Of a notice: the run when it was begun. */
  readonly run: Run<unknown> | undefined;
  /** Its signal is costly to make, so it is only touched on demand. */
  readonly controller: AbortController;
  /** Of a model call. */
  readonly emit: ModelCall["emit"] | undefined;
  /** Of a tool that runs. */
  readonly progress: ExecuteContext["progress"] | undefined;
}

type ToolContextData = {
  -readonly [Key in Exclude<
    keyof ToolContext,
    "runId" | "context" | "signal"
  > as Key]?: ToolContext[Key];
};

/** It never rejects. */
export function perform(effect: Effect, cx: EffectContext): Promise<Ending> {
  return attempt(effect, cx).catch((thrown) => {
    const completion = effect.job.executes && markOf(thrown);
    return completion ? completed(completion) : failed(thrown);
  });
}

async function attempt({ job, task, notice }: Effect, cx: EffectContext): Promise<Ending> {
  if ("model" in task) return callModel(job, task.model, false, cx);
  if ("summarize" in task) return callModel(job, task.summarize, true, cx);
  if ("enabled" in task) return askEnabled(cx.agent.root, job, runInfo(task.enabled, cx));
  if ("validate" in task) return runValidator(job, task.validate.value, cx.agent.root);
  if ("notify" in task) {
    const request =
      cx.run?.pending.find(({ id }) => id === task.notify) ?? cx.log.settled(task.notify);
    return cx.run && request && notice
      ? notify(cx.agent, request, cx.run, notice)
      : completed("notified");
  }

  const tool = toolOf(agentAt(cx.agent.root, job.path).config, job.tool) as ToolCode;
  const [invocation] = Object.values(task) as [Invocation];
  const ctx = withContext(dataOf(invocation, job), cx) as ToolContext;
  const args = invocation.reparse ? await reparsed(tool, invocation, job, cx) : invocation.args;
  if ("execute" in task) {
    const work = () =>
      execute(tool, args, Object.assign(ctx, { progress: cx.progress }) as ExecuteContext);
    return endingOf(await (cx.tracing?.tool({ tool, path: job.path, args, ctx }, work) ?? work()));
  }
  if ("policy" in task) return askPolicies(cx.agent.root, job, invocation, args, ctx);
  if ("review" in task) return askRule(tool, args, ctx);
  return "scope" in task ? askScope(tool, args) : askGate(tool, args, ctx);
}

async function callModel(
  { path }: Job,
  transcript: Transcript,
  summarizes: boolean,
  cx: EffectContext,
): Promise<Ending> {
  const agent = agentAt(cx.agent.root, path);
  const { config } = agent;
  const messages = messagesOf(transcript, cx.log, cx.agent.wasm);
  const { briefing, hidden } = agent.varies
    ? await briefingFor(agent, runInfo(transcript, cx), summarizes, cx.controller.signal)
    : { briefing: agent.briefing, hidden: [] };
  const { tools } = briefing;
  const request = summarizes ? { tools, messages } : { ...briefing, messages };

  async function work(emit = cx.emit as ModelCall["emit"]) {
    if (!summarizes) return config.model?.(request, withContext({ emit }, cx));
    return (await config.compact?.summarize(messages, withContext({ tools }, cx))) ?? "";
  }
  const step = { config, path, request, summarizes, emit: cx.emit, controller: cx.controller };
  const reply = await (cx.tracing?.model(step, work) ?? work());
  if (summarizes && typeof reply === "string") return completed({ summary: reply });
  return replied(reply as Reply, hidden);
}

async function execute(tool: ToolCode, args: unknown, ctx: ExecuteContext): Promise<unknown> {
  const result = await tool.execute?.(args, ctx);
  const steps = iteratorOf(result);
  return steps ? lastValueOf(steps, ctx) : result;
}

function endingOf(result: unknown): Ending {
  const completion = markOf(result);
  if (!completion) return returned(result);
  const { needsInput } = completion as { needsInput?: InputNeeded };
  if (!needsInput?.schema) return completed(completion);
  const schema = jsonSchemaOf(needsInput.schema);
  return completed({ needsInput: { ...needsInput, schema } } as Completion);
}

/** The request is saved, and may be answered where there is no code. So only JSON Schema can go. */
function jsonSchemaOf(given: object): unknown {
  const converter = validatorOf(given)?.jsonSchema;
  // The copy leaves behind the validator that Zod hides on its JSON Schema.
  const schema = converter ? { ...converter.input({ target: "draft-2020-12" }) } : unwrapped(given);
  if (!whatIsNotJson(schema, true)) return schema;
  throw new Error(
    "The tool's needsInput takes a plain JSON Schema, or a schema that yields one, as Zod's do from 4.2.",
  );
}

function dataOf(
  { idempotencyKey, approval, resumed, metadata, owner }: Invocation,
  { callId }: Job,
) {
  const data: ToolContextData = { callId: callId as string, idempotencyKey };
  if (approval) data.approval = freeze(approval);
  if (resumed) data.resumed = freeze(resumed);
  if (metadata) data.metadata = freeze(metadata);
  if (owner) data.owner = owner;
  return data;
}

function runInfo({ owner, metadata }: Invocation | Transcript, { log, context }: EffectContext) {
  return Object.freeze({ runId: log.id, owner, metadata: freeze(metadata), context });
}

/** Adds what every piece of the host's code is given. */
function withContext<T extends object>(own: T, { log, context, controller }: EffectContext) {
  const given = own as T & Pick<ToolContext, "runId" | "context" | "signal">;
  return Object.defineProperty(Object.assign(given, { runId: log.id, context }), "signal", {
    get: () => controller.signal,
    enumerable: true,
    configurable: true,
  });
}

/** Runs the validator again, for what could not be saved. A predicate gets no secrets. */
async function reparsed(tool: ToolCode, { args, source }: Invocation, job: Job, cx: EffectContext) {
  const [input, secrets] = [(source ?? args) as object, tool.secretFields ?? []];
  const result: Result =
    job.executes || secrets.length === 0
      ? await validate(tool.input, input)
      : { value: await outputWithout(secrets, tool.input, input) };
  if (result.issues) {
    const reason = result.issues[0]?.message;
    throw new Error(`The arguments are no longer valid, so the tool was not called now. ${reason}`);
  }
  return source ? revived(cx.agent.wasm, args, result.value, secrets.length > 0) : result.value;
}
