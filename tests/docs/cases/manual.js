// The pages about the agent itself.
import assert from "node:assert/strict";
import {
  askUser,
  createAgent,
  memoryStore,
  needsInput,
  respond,
  tool,
  UnknownOutcome,
} from "askance";
import { scriptedModel } from "askance/testing";
import { calls, deferred, GATED, has, refused, results } from "../../support/engine.js";
import { runFragment, runProgram } from "../run.js";

const deploy = tool({ name: "deploy", ...GATED, execute: () => "Deployed." });

/** A model that makes this call, and then repeats its result. */
const calling = (name, args) =>
  scriptedModel([calls([name, args]), ({ messages }) => messages.at(-1).content]);

const deploying = (more) => ({ model: calling("deploy"), tools: [deploy], ...more });

/** The case of a block that runs `agent` to its end, on a model that makes this call. */
const ending = (call, text) => async (code, t) => {
  const { agent, run } = await runFragment(code, t, {
    model: calling(...call),
    prompt: () => "May",
  });
  has(await agent.get(run), { status: "completed", text });
};

const ASKING = ["ask_user", { question: "When?" }];

export default {
  "README.md": {
    async scriptedModel(code, t) {
      assert.ok(code.split("\n").length <= 10);
      assert.match(await runProgram(code, t), /The site is live/);
    },
  },

  "docs/api.md": {
    async sendEmail(code, t) {
      const [args, seen] = [{ to: "ann@example.com", body: "The report." }, []];
      await runFragment(code, t, {
        model: calling("send_email", args),
        store: memoryStore(),
        showAndWaitForYes: (_, shown) => seen.push(["shown", shown]),
        mail: (sent) => seen.push(["sent", sent]),
      });
      assert.deepEqual(seen, [
        ["shown", args],
        ["sent", args],
      ]);
    },
    async "handle.result"(code, t) {
      const agent = createAgent({ model: calling(...ASKING), tools: [askUser()] });
      has((await runFragment(code, t, { agent, prompt: () => "May" })).run, { text: "May" });
    },
    async "function model"(code, t) {
      const { model } = await runFragment(code, t);
      const events = [];
      const run = await createAgent({ model }).run("Hi.", { onEvent: (one) => events.push(one) });
      has(run, { text: "Hello", usage: { input: 12, output: 1 } });
      has(
        events.find(({ type }) => type === "text_delta"),
        { text: "Hello" },
      );
    },
    async "agent.events"(code, t) {
      const agent = createAgent(deploying());
      await runFragment(code, t, { agent, id: (await agent.start("Deploy.")).id });
    },
  },

  "docs/pauses.md": {
    allowEdit: ending(["refund", { amount: 250 }], /edited.*200.*Refunded 200 EUR/s),
    userInputFields: ending(
      ["invite", { topic: "the review" }],
      "Invited ann@example.com to the review.",
    ),
    askUserQuestion: ending(
      [
        "ask_user_question",
        { questions: [{ question: "Where to?", options: [{ label: "Staging" }] }] },
      ],
      /Staging/,
    ),
    "askUser()": ending(ASKING, "May"),
    '"locate"': ending(["locate"], '{"city":"Bergen"}'),
    secretFields: ending(["sign_in", { user: "ann" }], "Signed in ann with [secret]."),

    async needsInput(code, t) {
      const { book } = await runFragment(code, t, {
        holdSeats: () => ({ hold: "H17", seats: ["4A", "9C"] }),
        confirmSeat: (hold, seat) => `${hold} ${seat}`,
      });
      const agent = createAgent({ model: calling("book"), tools: [book] });
      has(await agent.run("Book.", { onInputRequired: () => "9C" }), { text: "H17 9C" });
    },
    async UnknownOutcome(code, t) {
      const chargeCard = () => Promise.reject(new DOMException("Too slow.", "TimeoutError"));
      const { charge } = await runFragment(code, t, { chargeCard });
      const run = await createAgent({ model: calling("charge"), tools: [charge] }).run("Pay.");
      has(run.pending[0], {
        kind: "unknown_outcome",
        details: { reason: "The bank did not answer." },
      });
    },
    async expiry(code, t) {
      let [time, sweep] = [Date.now()];
      t.mock.method(Date, "now", () => time);
      const setInterval = (work) => {
        sweep = work;
      };
      const { agent } = await runFragment(code, t, deploying({ setInterval }));
      const run = await agent.run("Deploy.");
      time += 24 * 3_600_000;
      await sweep();
      has(results(await agent.get(run))[0], { outcome: "expired" });
    },
    async authorize(code, t) {
      let payments = 0;
      function execute() {
        if (++payments === 1) throw new UnknownOutcome("The bank did not reply.");
        return "Paid.";
      }
      const input = { type: "object", properties: { to: { type: "string" } } };
      const asks = (_, { resumed }) => (resumed ? "Sent." : needsInput({ message: "Code?" }));

      /** Pauses on this tool, and gives a way to answer as someone. */
      async function pausedOn(paused, kind, args) {
        const model = calling(paused.name, args);
        const given = { model, tools: [paused], managers: new Set(["ann"]) };
        const { agent } = await runFragment(code, t, given);
        const run = await agent.run("Go.");
        has(run, { pauseReason: kind });
        return (answeredBy, answer) =>
          agent.resume(run, { id: run.pending[0].id, answeredBy, ...answer });
      }

      for (const [kind, options, answer] of [
        ["confirmation", { ...GATED, execute: () => "Paid." }, { approved: true }],
        ["unknown_outcome", { execute }, { action: "retry" }],
        ["external_tool", {}, { result: "Paid." }],
        ["user_input", { input, userInputFields: ["to"], execute: () => "Paid." }, { to: "bob" }],
        ["tool_input", { execute: asks }, "1234"],
      ]) {
        const as = await pausedOn(tool({ name: "pay", ...options }), kind);
        const paidBefore = payments;
        await refused(as("bob", { input: answer }), "forbidden");
        await refused(as(undefined, { input: answer }), "forbidden");
        await refused(as("bob", { dismiss: true }), "forbidden");
        assert.equal(payments, paidBefore);
        has(await as("ann", { input: answer }), { status: "completed" });
      }
      assert.equal(payments, 2);

      const as = await pausedOn(askUser(), "provide_input", { question: "Which order?" });
      has(await as("bob", { input: "1042" }), { status: "completed" });
    },
    async notify(code, t) {
      const cards = new Map();
      const postCard = (id, message) => cards.set(id, message);
      const closeCard = (id) => cards.delete(id);
      const { agent } = await runFragment(code, t, deploying({ postCard, closeCard }));
      const run = await agent.run("Deploy.");
      assert.deepEqual([...cards.values()], ["Allow deploy to run?"]);
      await agent.resume(run, respond(run.pending[0], { approved: false }));
      assert.equal(cards.size, 0);
    },
    async asTool(code, t) {
      const model = calling("operator", { input: "Deploy." });
      const given = { model, operatorModel: calling("deploy"), deploy };
      const { agent, run } = await runFragment(code, t, given);
      has(await agent.get(run), { text: "Deployed." });
    },
  },

  "docs/conversations.md": {
    async "agent.send"(code, t) {
      const agent = createAgent({ model: scriptedModel(["Do come.", "Come."]) });
      has((await runFragment(code, t, { agent })).next, { text: "Come." });
    },
    async stopButton(code, t) {
      const [writing, click] = [deferred(), deferred()];
      function model(_, { emit, signal }) {
        emit("Once upon a time");
        writing.resolve();
        return new Promise((_, reject) => signal.addEventListener("abort", reject));
      }
      const stopButton = {
        set onclick(listener) {
          click.resolve(writing.promise.then(listener));
        },
      };
      await runFragment(code, t, { agent: createAgent({ model }), stopButton });
      has(await click.promise, { stopped: true });
    },
    async summarize(code, t) {
      const replies = [
        { text: "One.", usage: { input: 100_000, output: 1 } },
        { text: "In short.", usage: { input: 7, output: 2 } },
        "Two.",
      ];
      const model = scriptedModel(() => replies.shift());
      const { agent } = await runFragment(code, t, { model });
      has(await agent.send(await agent.run("Go."), "More."), {
        text: "Two.",
        summaryUsage: { input: 7, output: 2 },
      });
      const [summary, ...rest] = model.requests[2].messages;
      assert.match(summary.content, /In short\.$/);
      assert.deepEqual(rest, [{ role: "user", content: "More." }]);
    },
    "run.output": (code, t) => runFragment(code, t, { model: scriptedModel(['{"total":42}']) }),
  },

  "docs/schemas.md": {
    async "#/properties/age"(message) {
      const input = { properties: { age: { minimum: "18" } } };
      const agent = createAgent({ tools: [tool({ name: "enrol", input })] });
      assert.ok((await refused(agent.list(), "invalid_config")).message.endsWith(message));
    },
  },
};
