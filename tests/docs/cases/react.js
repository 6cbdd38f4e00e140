// The hooks, in components that react-dom renders.
import { createAgent, tool } from "askance";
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
      const { Reply } = await runFragment(code, t, { agent });
      await shows(t, Reply, await agent.run("Hi."), "Hello.");
    },
    async useInbox(code, t) {
      const requiresReview = { approvers: { roles: ["lead"] } };
      const tools = [tool({ name: "pay", requiresReview, execute() {} })];
      const agent = createAgent({ name: "desk", model: scriptedModel([calls("pay")]), tools });
      await agent.run("Pay.", { actor: "clerk" });
      const { Badge } = await runFragment(code, t, { agent });
      await shows(t, Badge, {}, "1 waiting");
    },
  },
};
