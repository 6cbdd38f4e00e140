// `agent.rewind`: edit and regenerate.
import assert from "node:assert/strict";
import { approve, createAgent } from "askance";
import { calls, GATED, has, inWorld, object, refused, scenario, until } from "../support/engine.js";
import { CUSTOMER, desk, no, yes } from "../support/teams.js";

const texts = ({ messages }) => messages.map(({ content }) => content);
const lastAsked = (w) => texts(w.asked.at(-1));

/** Calls the tools that the user names, and echoes anything else. */
function chatting(w, options) {
  const script = ({ messages }) => {
    const { role, content } = messages.at(-1);
    if (role === "tool") return "Done.";
    return content.startsWith("!")
      ? calls(
          ...content
            .slice(1)
            .split(" ")
            .map((name) => [name, { to: "ann" }]),
        )
      : `Re: ${content}`;
  };
  const input = object({ to: { type: "string" } });
  return w.agent({
    script,
    tools: [w.tool("mail", { input }), w.tool("pay", { input, ...GATED })],
    ...options,
  });
}

async function say(agent, first, ...more) {
  let run = await agent.run(first);
  for (const message of more) run = await agent.send(run, message);
  return run;
}

scenario("an edit takes the place of a message and all after it", async (w) => {
  const agent = chatting(w);
  const run = await agent.rewind(await say(agent, "A", "B", "C"), { before: 2, message: "X" });
  assert.deepEqual(
    [texts(run), lastAsked(w)],
    [
      ["A", "Re: A", "X", "Re: X"],
      ["A", "Re: A", "X"],
    ],
  );
  assert.deepEqual(texts(await agent.send(run, "Y")).slice(2), ["X", "Re: X", "Y", "Re: Y"]);
  assert.match(await agent.snapshot(run), /Re: C/);
  has(
    w.events.find(({ type }) => type === "rewound"),
    { before: 2 },
  );
});

scenario("without a message the model answers the same one again", async (w) => {
  const agent = chatting(w);
  const run = await agent.rewind(await say(agent, "A", "B"), { before: 0 });
  assert.deepEqual([texts(run), w.asked.length], [["A", "Re: A"], 3]);
});

scenario(
  "open requests are superseded, and the model is told only of the calls that ran",
  async (w) => {
    const agent = chatting(w);
    const paused = await say(agent, "!mail", "!mail pay");
    let run = await agent.rewind(paused, { before: 4, message: "X" });
    assert.deepEqual([run.settled[0].status, texts(run).slice(4)], ["superseded", ["X", "Re: X"]]);
    await refused(agent.resume(run, approve(paused.pending[0])), "already_settled");
    const aside = lastAsked(w)[4];
    assert.match(aside, /effects remain:\n- mail with {"to":"ann"}, outcome "ok"$/);

    run = await agent.send(run, "Y");
    assert.equal(lastAsked(w)[4], aside);
    await agent.rewind(run, { before: 4, message: "Z" });
    assert.deepEqual(lastAsked(w).slice(4), [aside, "Z"]);
    await agent.rewind(run, { before: 0, message: "W" });
    assert.deepEqual([lastAsked(w).length, lastAsked(w)[0].match(/- mail/g).length], [2, 2]);
  },
);

scenario("a summary of what is dropped goes too", async (w) => {
  const compact = { atTokens: 1, summarize: (messages) => texts({ messages }).join() };
  const run = await say(chatting(w, { compact }), "AAAA", "BBBB", "CCCC");
  await chatting(w).rewind(run, { before: 2, message: "X" });
  assert.deepEqual(lastAsked(w), ["AAAA", "Re: AAAA", "X"]);
  await chatting(w, { compact }).rewind(run, { before: 2 });
  assert.match(lastAsked(w).join("|"), /AAAA,Re: AAAA\|X$/);
});

scenario("a reviewed call cannot be dropped, at any stage", async (w) => {
  const agent = desk(w);
  const refusedAt = async (run, before) => {
    await refused(agent.rewind(run, { before }), "forbidden", /approvers/);
    assert.deepEqual(await agent.get(run), run);
  };
  let run = await agent.run("Go.", CUSTOMER);
  await refusedAt(run, 0);
  run = await agent.send(run, "Any news?");
  await refusedAt(run, 0);
  run = await agent.rewind(run, { before: 3, message: "Well?" });
  has(run, { status: "awaiting_input", pauseReason: "review" });
  run = await agent.resume(run, yes(run, "lead-1"));
  for (const before of [0, 3]) await refusedAt(run, before);
  run = await agent.run("Go.", CUSTOMER);
  await refusedAt(await agent.resume(run, no(run, "lead-1")), 0);
});

inWorld("a repeat with its key rewinds once, and a watcher follows", async (w) => {
  const agent = chatting(w);
  const run = await say(agent, "A", "B");
  let seen;
  const stop = agent.watch(run, (view) => (seen = view.run));
  await until(() => seen);
  for (let again = 0; again < 2; again++)
    await agent.rewind(run, { before: 0, message: "X", idempotencyKey: "k" });
  await until(() => seen.text === "Re: X").finally(stop);
  assert.deepEqual([texts(seen), w.asked.length], [["X", "Re: X"], 3]);
});

inWorld("misuse is refused, and changes nothing", async (w) => {
  const agent = chatting(w);
  const run = await say(agent, "A");
  for (const options of [
    undefined,
    {},
    { before: 1 },
    { before: 2 },
    { before: -1 },
    { before: "0" },
    { before: 0, message: " " },
  ]) {
    await refused(agent.rewind(run, options), "invalid_input");
  }
  assert.deepEqual(await agent.get(run), run);
  await refused(
    agent.rewind(await agent.cancel(await say(agent, "!pay")), { before: 0 }),
    "run_ended",
  );
  const paused = await say(agent, "!pay");
  await refused(
    agent.rewind(await agent.answer(paused, approve(paused.pending[0])), { before: 0 }),
    "run_busy",
  );
});

inWorld("a snapshot that is rewound to anything but a user message is refused", async (w) => {
  const agent = chatting(w);
  const snapshot = await agent.snapshot(
    await agent.rewind(await say(agent, "A", "B"), { before: 2 }),
  );
  await refused(
    createAgent().restore(snapshot.replace('"rewound":2', '"rewound":1')),
    "invalid_snapshot",
    /rewound/,
  );
});
