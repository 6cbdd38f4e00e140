// The JavaScript half of tests/browser.rs: the package's own source, over the test's own wasm.
import {
  askUser,
  askUserQuestion,
  createAgent,
  indexedDbStore,
  needsInput,
  openaiChat,
  respond,
  tool,
  UnknownOutcome,
} from "../../src/js/index.ts";
import { scriptedModel } from "../../src/js/testing/index.ts";

const RUN = "run";
/** By database. */
const executions = new Map();

/** Nothing but the database's name passes from one of these to the next. */
function agentOver(name, model = scriptedModel(["", "Done."])) {
  const counted = (options, result) =>
    tool({
      ...options,
      execute(args, ctx) {
        executions.set(name, (executions.get(name) ?? 0) + 1);
        return result(args, ctx);
      },
    });
  const input = { type: "object", properties: { address: { type: "string" } } };
  const tools = [
    counted({ name: "pay", requiresConfirmation: true }, () => "Paid."),
    counted({ name: "ship", input, userInputFields: ["address"] }, ({ address }) => address),
    counted({ name: "book" }, (_, { resumed }) =>
      resumed ? `Seat ${resumed.input}` : needsInput({ message: "Which seat?" }),
    ),
    counted({ name: "wire" }, () => Promise.reject(new UnknownOutcome())),
    counted({ name: "refund", requiresReview: { approvers: { people: ["ann"] } } }, () => "Back."),
    tool({ name: "locate" }),
    askUser(),
    askUserQuestion(),
  ];
  return createAgent({ name: "desk", owner: "bob", model, tools, store: indexedDbStore({ name }) });
}

const told = (name, run) => JSON.stringify({ ...run, executions: executions.get(name) ?? 0 });

export async function pause(name, tool, args) {
  const model = scriptedModel([{ toolCalls: [{ name: tool, arguments: args }] }]);
  return told(name, await agentOver(name, model).run("Go.", { id: RUN }));
}

export const resume = async (name, requestId, input) =>
  told(
    name,
    await agentOver(name).resume(RUN, respond(requestId, JSON.parse(input), { answeredBy: "ann" })),
  );

export const move = async (from, to) =>
  told(to, await agentOver(to).restore(await agentOver(from).snapshot(RUN)));

/** The test runner is the only server here, so `fetch` is scripted. Its request and stream are real. */
export async function askProvider(name, chunks) {
  const [real, deltas] = [globalThis.fetch, []];
  let sent;
  globalThis.fetch = async (request) => {
    sent = await request.json();
    const pull = (stream) => (chunks.length > 0 ? stream.enqueue(chunks.shift()) : stream.close());
    return new Response(new ReadableStream({ pull }).pipeThrough(new TextEncoderStream()));
  };
  try {
    const agent = agentOver(name, openaiChat({ model: "any", baseUrl: location.origin }));
    const onEvent = ({ type, text }) => type === "text_delta" && deltas.push(text);
    await agent.run("Hello?", { id: RUN, onEvent });
  } finally {
    globalThis.fetch = real;
  }
  return JSON.stringify({ sent, deltas, stored: (await agentOver(name).get(RUN)).text });
}

export const hasDatabase = async (name) =>
  (await indexedDB.databases()).some((found) => found.name === name);
