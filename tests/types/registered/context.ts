// `Register` holds for a whole program, so this one is compiled alone.
import { trace } from "@opentelemetry/api";
import { askUser, createAgent, openaiChat, tool } from "askance";
import { otel } from "askance/otel";
import { z } from "zod";

declare module "askance" {
  interface Register {
    context: { plan: "free" | "pro" };
  }
}

/** `any` would pass for a plan too, so it is turned into something that does not. */
declare function isPlan<T>(plan: T & (0 extends 1 & T ? never : "free" | "pro")): boolean;

const agent = createAgent({
  name: "shop",
  telemetry: otel(trace.getTracer("shop"), { content: true }),
  model: (request, call) =>
    openaiChat({ model: isPlan(call.context.plan) ? "a" : "b" })(request, call),
  instructions: ({ context, owner }) => (isPlan(context.plan) ? owner : undefined),
  policy: ({ context }) => (isPlan(context.plan) ? undefined : { deny: "No." }),
  compact: { atTokens: 1, summarize: (_, { context }) => String(isPlan(context.plan)) },
  tools: [
    tool({
      name: "pay",
      input: z.object({ amount: z.number() }),
      enabled: ({ context }) => isPlan(context.plan),
      requiresConfirmation: (_, { context }) => isPlan(context.plan),
      execute: ({ amount }, { context, owner }) => [
        amount.toFixed(),
        isPlan(context.plan),
        owner?.length,
      ],
    }),
    askUser({ enabled: ({ context }) => isPlan(context.plan) }),
    createAgent({ model: openaiChat({ model: "a" }) }).asTool({
      name: "clerk",
      enabled: ({ context }) => isPlan(context.plan),
    }),
  ],
});

await agent.run("Go.", { context: { plan: "pro" } });
// @ts-expect-error: there is no such plan
await agent.run("Go.", { context: { plan: "gold" } });
// @ts-expect-error: a sweep's context is the same
await agent.sweep({ context: {} });
// @ts-expect-error: a tracer goes through otel
createAgent({ telemetry: trace.getTracer("shop") });
