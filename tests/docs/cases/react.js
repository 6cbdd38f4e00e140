// The hooks, in components that react-dom renders.
import { createAgent, tool } from "askance";
import { useInbox, useRun } from "askance/react";
import { scriptedModel } from "askance/testing";
import { createElement } from "react";
import { calls, until } from "../../support/engine.js";
import { render } from "../../support/react.js";
import { runFragment } from "../run.js";

function shows(t, Component, props, text) {
  let shown;
  function Page() {
    shown = Component(props);
    return null;
  }
  render(t, createElement(Page));
  return until(() => shown === text);
}

export default {
  "docs/react.md": {
    async useRun(code, t) {
      const agent = createAgent({ model: scriptedModel(["Hello."]) });
      const { Reply } = await runFragment(code, t, { agent, useRun });
      await shows(t, Reply, await agent.run("Hi."), "Hello.");
    },
    async useInbox(code, t) {
      const tools = [tool({ name: "pay", requiresReview: { roles: ["lead"] }, execute() {} })];
      const agent = createAgent({ name: "desk", model: scriptedModel([calls("pay")]), tools });
      await agent.run("Pay.", { actor: "clerk" });
      const { Badge } = await runFragment(code, t, { agent, useInbox });
      await shows(t, Badge, {}, "1 waiting");
    },
  },
};
