// Each stored fixture: how it came about, and how it must go on in every later release.
import { AskanceError, approve, reject, respond } from "askance";

export const WRITTEN_AT = 1_800_000_000_000;
export const MINUTE = 60_000;

const PAY = ["pay", { amount: 12.5 }];
const ERASE = ["erase", { file: "notes.txt" }];
const ASK = ["ask_user", { question: "What is it for?" }];
const ECHO = ["echo", { value: "é 😀" }];

const BULKY = ["echo", { value: "x".repeat(9000) }];

const answering = (input) => (agent, run) => agent.resume(run, respond(run.pending[0], input));
const approving = answering({ approved: true });

/**
 * `turns` are the model's calls. `then` takes the run on from its first pause, and `at` names the
 * effect during which it was stored. `finish` must lead to `outcomes`, executing just `executed`.
 */
export const CASES = {
  confirmation: {
    turns: [[PAY, ECHO]],
    finish: approving,
    executed: [PAY],
    outcomes: ["ok", "ok"],
  },
  transformed: {
    turns: [[["schedule", { euros: 2, on: "2030-01-01" }]]],
    finish: approving,
    executed: [["schedule", { cents: 200, on: new Date("2030-01-01") }]],
  },
  "user-input": {
    turns: [[["ship", { item: "lamp" }]]],
    finish: answering({ address: "1 Main St" }),
    executed: [["ship", { item: "lamp", address: "1 Main St" }]],
  },
  "chosen-fields": {
    turns: [[["get_user_input", { fields: [{ field_name: "age", field_type: "int" }] }]]],
    finish: answering({ age: 40 }),
    says: "40",
  },
  question: {
    turns: [
      [
        [
          "ask_user_question",
          { questions: [{ question: "Size?", options: [{ label: "Small" }, { label: "Large" }] }] },
        ],
      ],
    ],
    finish: answering({ "Size?": { values: ["Large"] } }),
    says: "Large",
  },
  "provide-input": { turns: [[ASK]], finish: answering("Rent"), says: "Rent" },
  "tool-input": {
    turns: [[["book", {}]]],
    finish: answering("4A"),
    executed: [["book", {}]],
    says: "F7, seat 4A",
  },
  "external-tool": {
    turns: [[["locate", {}]]],
    finish: answering({ result: "Oslo" }),
    says: "Oslo",
  },
  "unknown-outcome": {
    turns: [[["wire", {}]]],
    finish: answering({ action: "failed" }),
    outcomes: ["error"],
  },
  secret: {
    turns: [[["login", { user: "root" }]]],
    finish: answering({ password: "open sesame" }),
    executed: [["login", { user: "root", password: "open sesame" }]],
  },
  "sub-agent": {
    turns: [[["clerk", { input: "confirmation" }]]],
    finish: approving,
    executed: [PAY],
  },
  // Both verdicts are stored as digests, which must go on matching.
  "remembered-and-rejected": {
    turns: [[PAY, ERASE], [ASK], [PAY, ERASE]],
    then: (agent, { id, pending }) =>
      agent.resume(id, [approve(pending[0], { remember: true }), reject(pending[1])]),
    finish: answering("Rent"),
    executed: [PAY],
    outcomes: ["ok", "rejected", "ok", "ok", "rejected"],
  },
  "queued-message": {
    turns: [[PAY]],
    then: (agent, run) => agent.send(run, "And a receipt.", { whenPaused: "queue" }),
    finish: approving,
    executed: [PAY],
    says: "And a receipt.",
  },
  "deadline-and-notice": {
    turns: [[PAY]],
    settings: {
      expiry: { afterMs: MINUTE, then: "continue" },
      notify: () => Promise.reject(new Error("The pager is down.")),
    },
    finish: (agent, run) => agent.sweep().then(() => agent.get(run)),
    outcomes: ["expired"],
  },
  compacted: {
    turns: [[ECHO], [PAY]],
    settings: { compact: { atTokens: 5, summarize: () => "It echoed." } },
    finish: approving,
    executed: [PAY],
    outcomes: ["ok", "ok"],
    says: "It echoed.",
  },
  "running-approved": {
    turns: [[PAY]],
    then: (agent, run) =>
      agent.answer(run, approve(run.pending[0], { args: { amount: 10 }, answeredBy: "owner" })),
    executed: [["pay", { amount: 10 }]],
  },
  "running-model": { turns: [[ECHO]], at: "model", executed: [ECHO] },
  "running-tool": {
    turns: [[PAY]],
    then: approving,
    at: "tool",
    finish: async (agent, run) =>
      answering({ action: "succeeded", result: "Paid" })(agent, await agent.resume(run)),
    says: "Paid",
  },
  completed: {
    turns: [[PAY]],
    then: approving,
    finish: (agent, run) => agent.send(run, "Thanks."),
    says: "Thanks.",
  },
  stopped: {
    turns: [[PAY]],
    then: (agent, run) => agent.stop(run),
    finish: (agent, run) => agent.send(run, "Never mind."),
    outcomes: ["cancelled"],
  },
  failed: { turns: [[ECHO]], settings: { limits: { steps: 1 } } },
  cancelled: {
    turns: [[PAY]],
    then: (agent, run) => agent.cancel(run, { reason: "Too dear." }),
    outcomes: ["cancelled"],
    ends: "cancelled",
  },
};

const voting = (answeredBy) => (agent, run) =>
  agent.resume(run, approve(run.pending[0], { answeredBy, roles: ["lead"], privateNote: "Seen." }));

/** Those that format 1 could not hold. */
export const CASES_SINCE_FORMAT_2 = {
  // The result waits behind the first call for a save, and so moves to the log.
  parked: {
    turns: [[PAY, BULKY, ERASE]],
    then: (agent, run) => agent.answer(run, reject(run.pending[1])),
    finish: approving,
    executed: [PAY],
    outcomes: ["ok", "ok", "rejected"],
    says: "x".repeat(9000),
  },
  // The large result did not fit. In the open turn, a call that was sent back waits behind another.
  clipped: {
    turns: [[BULKY], [PAY, ["gone", {}]]],
    window: 15_000,
    finish: approving,
    executed: [PAY],
    outcomes: ["ok", "ok", "error"],
    says: "bytes were clipped",
  },
  // It has left its turn, with one vote of two.
  reviewed: {
    turns: [[PAY]],
    settings: {
      name: "desk",
      review: { approvers: { roles: ["lead"] }, quorum: 2, reminders: [{ afterMs: MINUTE }] },
      notify: (_request, _run, { keep }) => keep({ card: 7 }),
    },
    async then(agent, run) {
      await approving(agent, run);
      await voting("ann")(agent, await agent.send(run, "Any news?"));
    },
    finish: voting("bob"),
    executed: [PAY],
    outcomes: ["pending", "ok"],
  },
};

/** Makes a case's calls, and then repeats all that it has read. */
export function model({ messages }, { runId }) {
  // A sub-agent's task is the name of another case.
  const { turns, window } =
    CASES[messages[0].content] ?? CASES[runId] ?? CASES_SINCE_FORMAT_2[runId];
  if (JSON.stringify(messages).length > window)
    throw new AskanceError("context_overflow", "Too long.");
  const own = messages.findLast(({ toolCalls }) => toolCalls?.[0].id.startsWith("call_"));
  const lastTurn = own?.toolCalls[0].id.split("_")[1];
  const isSummary = messages[0].content.includes("It echoed.");
  const turn = lastTurn === undefined ? Number(isSummary) : Number(lastTurn) + 1;
  const usage = { input: 10, output: 2 };
  if (!turns[turn]) return { text: messages.map(({ content }) => content).join("|"), usage };
  return {
    toolCalls: turns[turn].map(([name, args], index) => ({
      id: `call_${turn}_${index}`,
      name,
      arguments: args,
    })),
    providerData: { origin: "fixture", value: { signature: "c2ln" } },
    usage,
  };
}
