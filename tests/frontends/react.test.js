// The hooks, with an agent and with the HTTP client. tests/browser/react.test.js draws a page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, memoryStore, tool } from "askance";
import { connect } from "askance/client";
import { createHandler } from "askance/http";
import { useInbox, useRun } from "askance/react";
import { scriptedModel } from "askance/testing";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { deferred, until } from "../support/engine.js";
import { render } from "../support/react.js";
import { calls } from "./clients.js";

const LEAD = { actor: "lead-1", roles: ["lead"] };

function setUp(options) {
  const model = scriptedModel([calls("act"), "Done."]);
  const config = {
    name: "desk",
    model,
    tools: [tool({ name: "act", ...options })],
    store: memoryStore(),
  };
  const handler = createHandler(config, { authenticate: () => ({ owner: "a", ...LEAD }) });
  const fetch = (url, init) => handler(new Request(url, init));
  return {
    agent: createAgent({ ...config, owner: "a" }),
    client: connect("http://127.0.0.1", { fetch }),
  };
}

/** `hook.value` is what the last render got. */
function mount(t, use, props) {
  const hook = { show: (next) => root.render(createElement(Page, next)) };
  function Page(given) {
    hook.value = use(given);
    return null;
  }
  const root = render(t, createElement(Page, props));
  return hook;
}

for (const name of ["agent", "client"]) {
  test(`useRun follows a run and its progress through the ${name}, and a change of id`, async (t) => {
    const finish = deferred();
    const execute = (_, { progress }) => {
      progress({ percent: 50 });
      return finish.promise;
    };
    const sources = setUp({ requiresConfirmation: true, execute });
    const run = await sources.agent.run("Go.");
    const hook = mount(t, ({ id }) => useRun(sources[name], id), { id: run.id });
    await until(() => hook.value?.run.status === "awaiting_input");
    const resuming = sources.agent.resume(run, approve(run.pending[0]));
    const [report] = await until(() => hook.value.progress);
    assert.deepEqual([report.tool, report.progress], ["act", { percent: 50 }]);
    finish.resolve("ok");
    await resuming;
    await until(() => hook.value.run.text === "Done.");
    assert.equal(hook.value.progress, undefined);
    hook.show({ id: undefined });
    await until(() => hook.value === undefined);
  });

  test(`useInbox polls through the ${name}, and keeps its items when a read fails`, async (t) => {
    const sources = setUp({
      requiresReview: { approvers: { roles: ["lead"] } },
      execute: () => "ok",
    });
    let failure;
    const source = {
      inbox: (query) => (failure ? Promise.reject(failure) : sources[name].inbox(query)),
    };
    const hook = mount(t, () => useInbox(source, { actor: "lead-1", roles: ["lead"], pollMs: 10 }));
    await until(() => hook.value?.items?.length === 0);
    await sources.agent.run("Go.", { actor: "clerk" });
    const { ref } = await until(() => hook.value.items[0]);
    failure = new Error("Offline.");
    await until(() => hook.value.error === failure);
    assert.deepEqual([hook.value.items.length, hook.value.hasMore], [1, false]);
    failure = undefined;
    await sources.client.answerInbox(ref, { input: { approved: true } });
    await hook.value.refresh();
    await until(() => hook.value.items.length === 0 && !hook.value.error);
  });
}

test("on the server, the hooks read nothing", () => {
  const source = { watch: assert.fail, inbox: assert.fail };
  const Page = () => `${useRun(source, "id")} ${useInbox(source).items}`;
  assert.equal(renderToString(createElement(Page)), "undefined undefined");
});
