// CopilotKit and assistant-ui behind one face. Each is given the page's tools, as `{ name, run }`.
import { HttpAgent } from "@ag-ui/client";
import { useAgUiRuntime } from "@assistant-ui/react-ag-ui";
import { CopilotKitCore, ɵInterruptState as InterruptState } from "@copilotkit/core";
import { createElement, useEffect } from "react";
import { z } from "zod";
import { until } from "../support/engine.js";
import { render } from "../support/react.js";

const parameters = z.object({ disk: z.string() });

function httpAgent(server) {
  const headers = { "x-user": "a" };
  return new HttpAgent({ url: "http://127.0.0.1/v1/ag-ui", headers, fetch: server.fetch });
}

export function copilotKit(_t, server, tools = []) {
  const agent = httpAgent(server);
  const core = new CopilotKitCore({
    agents__unsafe_dev_only: { default: agent },
    tools: tools.map(({ name, run }) => ({ name, parameters, handler: run })),
  });
  /** What `useInterrupt` does with the class that holds its logic. */
  function answer(payload) {
    const state = new InterruptState();
    state.setStandard(agent.pendingInterrupts);
    const { resume, toolResults } = state.resolve(payload, undefined, agent.messages);
    for (const each of toolResults)
      agent.addMessage({ id: crypto.randomUUID(), role: "tool", ...each });
    return core.runAgent({ agent, resume });
  }
  const said = (role) =>
    agent.messages.flatMap((each) => (each.role === role && each.content) || []);
  return {
    agent,
    answer,
    decide: answer,
    texts: () => said("assistant"),
    results: () => said("tool"),
    say(content) {
      agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
      return core.runAgent({ agent });
    },
  };
}

export async function assistantUi(t, server, tools = []) {
  const agent = httpAgent(server);
  let runtime;
  function Page() {
    const made = useAgUiRuntime({ agent });
    useEffect(() => {
      runtime = made;
    });
    return null;
  }
  render(t, createElement(Page));
  await until(() => runtime);
  const entries = tools.map(({ name, run }) => [name, { parameters, execute: run }]);
  runtime.registerModelContextProvider({
    getModelContext: () => ({ tools: Object.fromEntries(entries) }),
  });

  const state = () => runtime.thread.getState();
  const parts = (wanted) =>
    state()
      .messages.flatMap(({ role, content }) => (role === "assistant" ? content : []))
      .filter(({ type }) => type === wanted);
  /** Its methods do not wait for the response, nor for React. */
  async function posting(act) {
    const before = state().messages.at(-1);
    const { length } = server.exchanges;
    act();
    await until(() => server.exchanges.length > length);
    await server.exchanges.at(-1).text;
    await until(() => !agent.isRunning && !state().isRunning && state().messages.at(-1) !== before);
  }
  return {
    agent,
    posting,
    thread: runtime.thread,
    texts: () => parts("text").flatMap(({ text }) => text || []),
    results: () => parts("tool-call").flatMap(({ result }) => result ?? []),
    say: (text) => posting(() => runtime.thread.append(text)),
    /** With the buttons that it shows on a call. */
    decide(decision) {
      const { toolCallId } = parts("tool-call").findLast(({ approval }) => approval);
      const message = runtime.thread.getMessageByIndex(state().messages.length - 1);
      return posting(() =>
        message.getMessagePartByToolCallId(toolCallId).respondToToolApproval(decision),
      );
    },
    answer(payload) {
      const [{ id: interruptId }] = runtime.unstable_getPendingInterrupts();
      const entry = { interruptId, status: "resolved", payload };
      return posting(() => runtime.unstable_submitInterruptResponses([entry]));
    },
  };
}
