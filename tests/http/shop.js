// The agent behind every server under test. It runs in Node, in workerd and in Chromium.
import { askUser, tool } from "askance";

const ORDER = { type: "object", properties: { order: { type: "string" } }, required: ["order"] };

/** A token is `owner` or `owner/actor`, as a URL would hold it. */
export function authenticate(request) {
  const [, owner, actor] =
    /^Bearer ([^/]+)(?:\/(.+))?$/.exec(request.headers.get("authorization")) ?? [];
  return owner && { owner: decodeURIComponent(owner), actor };
}

/** The last user message lists the tools to call, in turn. `tell(what, fact)` reaches the test. */
export function shop(tell, more = {}) {
  const gated = (name, options) =>
    tool({
      name,
      description: "Refund an order.",
      input: ORDER,
      requiresConfirmation: true,
      async execute(args, { runId, context }) {
        await tell("execute", { runId, args, context });
        return `refunded ${args.order}`;
      },
      ...options,
    });
  const tools = [
    gated("refund"),
    gated("hurry", { expiry: { afterMs: 1000, then: "continue" } }),
    gated("unlock", { requiresConfirmation: false, secretFields: ["order"] }),
    askUser(),
  ];

  async function model({ messages }, { runId, emit }) {
    const start = messages.findLastIndex(({ role }) => role === "user");
    const results = messages.slice(start).filter(({ role }) => role === "tool");
    const said = messages[start].content;
    const name = said.split(" ", 10)[results.length];
    if (tools.some((tool) => tool.name === name)) {
      const args = name === "ask_user" ? { question: "Which?" } : { order: "7" };
      return { toolCalls: [{ name, arguments: args }] };
    }
    emit("Well, ");
    await tell("reply", { runId });
    const rest = `${results.map(({ outcome }) => outcome).join(" ") || "hello"}.`;
    emit(rest);
    return { text: `Well, ${rest}` };
  }
  return { model, tools, pollMs: 50, ...more };
}
