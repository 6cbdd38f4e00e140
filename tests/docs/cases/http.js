// The handler's context, inbox and links, called in this process.
import assert from "node:assert/strict";
import { connect, createHandler } from "askance/http";
import { asking, authenticate, desk, SECRET, YES } from "../../http/desk.js";
import { world } from "../../http/world.js";
import { runFragment } from "../run.js";

const baseUrl = "http://127.0.0.1";

const clientOf = (handler, token, env) =>
  connect(baseUrl, {
    headers: { authorization: `Bearer ${token}` },
    fetch: (url, init) => handler(new Request(url, init), env),
  });

export default {
  "docs/http.md": {
    async "env.accounts"(code, t) {
      const told = world();
      const { model, tools } = desk(told.tell);
      const plain = tools.map((tool) => ({ ...tool, requiresReview: false }));
      const given = { createHandler, authenticate, model, tools: plain };
      const { handler } = await runFragment(code, t, given);
      const env = { accounts: new Map([["ann", 7]]) };
      const run = await clientOf(handler, "ann", env).run('["refund", {}]');
      assert.deepEqual(told.of("execute", run.id)[0].context, { account: 7, token: "Bearer ann" });
    },
    async "client.inbox()"(code, t) {
      const told = world();
      const handler = createHandler(desk(told.tell), { authenticate });
      const run = await clientOf(handler, "ann").run(asking("lead"));
      await runFragment(code, t, { client: clientOf(handler, "lead-1") });
      await told.heard("execute", run.id);
    },
    async signLink(code, t) {
      const [told, mails] = [world(), []];
      const { model, tools } = desk(told.tell);
      const sendMail = (_, text) => mails.push(text);
      const given = { secret: SECRET, baseUrl, sendMail, authenticate, model, tools };
      const { handler } = await runFragment(code, t, given);
      const run = await clientOf(handler, "ann").run(asking("lead"));
      const link = mails[0].split("\n")[1];
      await handler(new Request(link, { method: "POST", body: JSON.stringify(YES) }));
      await told.heard("execute", run.id);
    },
  },
};
