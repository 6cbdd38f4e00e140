// Plants a marker in all that is the approvers', and searches all that an owner or the model gets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent, memoryStore, needsInput, tool, UnknownOutcome } from "askance";
import { createHandler } from "askance/http";
import { until } from "./world.js";

const MARK = "HUSH";
const HOUR = 3_600_000;
const ROLE = `${MARK}-role`;
/** Their values are numbers, flags or what the owner knows, so their names stand for them. */
const UNMARKED = /"(quorum|allowSelf|requestedBy|earlier|votes|approvers|reminders|privateNote)"/;

const requiresReview = {
  approvers: { roles: [ROLE], people: [`${MARK}-person`] },
  quorum: 2,
  allowSelf: true,
  details: { risk: `${MARK}-details` },
  reminders: [{ afterMs: HOUR, approvers: { roles: [`${MARK}-escalation`] } }],
};

/** Asks for input, and then cannot tell how it went. */
function execute(_, { resumed }) {
  if (resumed) throw new UnknownOutcome();
  const schema = { enum: [`${MARK}-input`], description: `${MARK}-schema` };
  return needsInput({ message: "Which?", schema, state: `${MARK}-state` });
}

const text = (id, words) => ({
  id,
  role: "user",
  content: words,
  parts: [{ type: "text", text: words }],
});
const WAYS = {
  "/v1/runs": (say, id) =>
    id ? [`/v1/runs/${id}/messages`, { message: say }] : ["/v1/runs", { input: say }],
  "/v1/chat": (say) => ["/v1/chat", { id: "t", messages: [text(crypto.randomUUID(), say)] }],
  "/v1/ag-ui": (say) => [
    "/v1/ag-ui",
    { threadId: "t", runId: "r", messages: [text(crypto.randomUUID(), say)] },
  ],
};

for (const [way, saying] of Object.entries(WAYS)) {
  test(`nothing of the approvers' reaches an owner who talks through ${way}, or the model`, async () => {
    const got = [];
    let late = 0;
    function model(request) {
      got.push(["the model", JSON.stringify(request)]);
      const { role, content } = request.messages.at(-1);
      const name = role === "user" && /^call (\w+)$/.exec(content)?.[1];
      return name ? { toolCalls: [{ name }] } : { text: "Noted." };
    }
    const config = {
      name: "desk",
      model,
      store: memoryStore(),
      now: () => Date.now() + late,
      tools: [
        tool({ name: "pay", requiresReview, execute }),
        tool({ name: "post", requiresReview }),
        tool({ name: "mail", requiresConfirmation: true, execute: () => "sent" }),
      ],
    };
    const handler = createHandler(config, { authenticate: () => ({ owner: "ann" }) });
    const host = createAgent(config);
    let id;

    async function call(method, path, body) {
      const init = { method, body: JSON.stringify(body) };
      const response = await handler(new Request(`http://127.0.0.1${path}`, init));
      got.push([`${method} ${path}`, await response.text()]);
      return response.status;
    }
    const say = async (words) => assert.equal(await call("POST", ...saying(words, id)), 200);
    const atRest = () => until(async () => (await host.get(id)).status !== "running");

    /** Reads the run in every way, and tries what is refused. */
    async function pry() {
      await atRest();
      const { pending, settled } = await host.get(id);
      for (const path of ["", "?pending=true", `/${id}`]) await call("GET", `/v1/runs${path}`);
      await call("GET", "/v1/inbox");
      assert.equal(await call("DELETE", `/v1/runs/${id}`), 403);
      for (const request of [...pending, ...settled].filter(({ approvers }) => approvers)) {
        for (const route of ["resume", "answers"]) {
          const answers = [{ id: request.id, input: { approved: "?" } }];
          assert.equal(await call("POST", `/v1/runs/${id}/${route}`, { answers }), 403);
        }
      }
      await call("POST", `/v1/runs/${id}/resume`, { input: "?" });
      await call("POST", `/v1/runs/${id}/resume`);
      await call("POST", `/v1/runs/${id}/answers`, { answers: [] });
      if (way !== "/v1/runs") await call("POST", way, { id: "t", threadId: "t", runId: "r" });
    }

    async function vote(number, input, note) {
      const person = { actor: `${MARK}-lead-${number}`, roles: [ROLE] };
      const [{ ref }] = (await handler.inbox(person)).items;
      await handler.answerInbox(ref, person, { input, note, privateNote: `${MARK}-private` });
      await pry();
    }

    await say("call pay");
    [{ id }] = (await host.list()).runs;
    const streams = ["events", "watch", "watch?incremental=true"].map((path) =>
      call("GET", `/v1/runs/${id}/${path}`),
    );
    await pry();
    await vote(1, { approved: true }, `${MARK}-note that does not decide`);
    await say("Any news?");
    late = 2 * HOUR;
    await handler.sweep();
    await vote(2, { approved: false }, "The deciding note.");

    await say("call pay");
    await vote(1, { approved: true }, `${MARK}-note that does not decide`);
    await vote(2, { approved: true });
    await vote(1, `${MARK}-input`);
    await vote(1, { action: "retry" }, `${MARK}-note that does not decide`);
    await vote(2, { action: "failed" });

    await say("call post");
    await vote(1, { approved: true });
    await vote(2, { approved: true });
    await say("Any news?");
    await vote(1, { result: "posted" });

    await say("call mail");
    const [mail] = (await host.get(id)).pending;
    await host.resume(id, {
      id: mail.id,
      input: { approved: true },
      privateNote: `${MARK}-private`,
    });
    await say("call pay");
    await vote(1, { approved: true }, `${MARK}-note that does not decide`);
    await call("POST", `/v1/runs/${id}/stop`);
    await call("POST", `/v1/runs/${id}/cancel`);
    await call("GET", `/v1/runs/${id}/events`);
    const whole = await host.get(id);
    await handler.delete(whole);
    await Promise.all(streams);

    const planted = "role person details escalation input lead private note".split(" ");
    for (const name of planted) assert.match(JSON.stringify(whole), new RegExp(`${MARK}-${name}`));
    const kinds = new Set(whole.settled.map(({ kind }) => kind));
    assert.equal([...kinds].join(), "review,tool_input,unknown_outcome,external_tool,confirmation");

    const leaks = got.filter(([, body]) => body.includes(MARK) || UNMARKED.test(body));
    assert.deepEqual([...new Set(leaks.map(([source]) => source.replace(id, "{id}")))], []);
    for (const source of ["the model", `GET /v1/runs/${id}/watch`, `GET /v1/runs/${id}/events`]) {
      assert.ok(got.some(([from, body]) => from === source && body.includes("The deciding note.")));
    }
  });
}
