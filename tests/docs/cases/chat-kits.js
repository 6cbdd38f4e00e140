// CopilotKit and assistant-ui, wired up as the docs show.
import assert from "node:assert/strict";
import { HttpAgent } from "@ag-ui/client";
import { useAui } from "@assistant-ui/store";
import { askUser } from "askance";
import { transformSync } from "esbuild";
import { createElement } from "react";
import { calls, contents, gated, inTurn, serve } from "../../frontends/clients.js";
import { until } from "../../support/engine.js";
import { render } from "../../support/react.js";
import { runFragment, swapped } from "../run.js";

/** A server that the page's own `fetch` reaches, signed in. */
function pageServer(t, script, tools) {
  const server = serve(script, tools);
  t.mock.method(globalThis, "fetch", (path, { body }) => server.post(path, JSON.parse(body)));
  return server;
}

export default {
  "docs/front-ends.md": {
    async CopilotKitCore(code, t) {
      const { ran, tool } = gated("deploy");
      pageServer(t, [calls("deploy"), "Live."], [tool]);
      const { agent } = await runFragment(code, t);
      assert.deepEqual([ran.length, agent.messages.at(-1).content], [1, "Live."]);
    },
    async AssistantRuntimeProvider(code, t) {
      const asking = { toolCalls: [{ name: "ask_user", arguments: { question: "Why?" } }] };
      const server = pageServer(t, [asking, "I see."], [askUser()]);
      // The provider, without the package of components around it.
      const jsx = swapped(code, '"@assistant-ui/react"', '"@assistant-ui/core/react"');
      const compiled = transformSync(jsx, { loader: "jsx", jsx: "automatic" }).code;
      const { agent, AgentProvider, useQuestion } = await runFragment(compiled, t);
      let page;
      function Form() {
        page = { aui: useAui(), ...useQuestion() };
        return null;
      }
      render(t, createElement(AgentProvider, null, createElement(Form)));
      await until(() => page);
      page.aui.thread().append("Go.");
      await until(() => page.question === "Why?" && !agent.isRunning);
      await page.answer("Because.");
      await until(() => agent.messages.at(-1).content === "I see.");
      assert.match(contents(await server.run(), "tool")[0], /Because\./);
    },
    async "agent.use("(code, t) {
      const server = pageServer(t, inTurn("One.", "Two.", "Three.", "Four."));
      const agent = new HttpAgent({ url: "/v1/ag-ui" });
      await runFragment(code, t, { agent });
      const question = { id: "first", role: "user", content: "Go." };
      for (const reply of ["One.", "Two."]) {
        agent.setMessages([question]);
        await agent.runAgent();
        assert.deepEqual(contents(await server.run(), "assistant"), [reply]);
      }
      const reloaded = new HttpAgent({ url: "/v1/ag-ui", threadId: agent.threadId });
      await runFragment(code, t, { agent: reloaded });
      for (const content of ["More.", "Again."]) {
        reloaded.addMessage({ id: content, role: "user", content });
        await reloaded.runAgent();
      }
      assert.deepEqual(contents(await server.run(), "user"), ["Go.", "More.", "Again."]);
    },
  },
};
