import type { Message, Model, ModelRequest, Reply, ToolMessage } from "askance";
import { textOf, typedIn } from "../state/turns.js";
import { type Scene, scenes } from "./scenes.js";

const WORD_MS = 30;

const HELP = `I am a **scripted** model, so I know only these requests:

${scenes.map(({ prompt }) => `- ${prompt}`).join("\n")}

To talk about anything else, choose a real model in **Settings**.`;

const SCRIPTED = "I follow a script, so I may miss the details that you wrote.";

const WAITING = "That is still with the approvers. I will tell you when they have decided.";

const SETBACKS: Readonly<Record<string, string>> = {
  rejected: "I have not done what you rejected.",
  dismissed: "No problem. I will leave it there.",
  expired: "The deadline passed, so I did not go ahead.",
  unknown: "I cannot tell whether that went through, so I will not try it again.",
  denied: "The office's rules do not allow that.",
  pending: WAITING,
};

/** How the engine's note begins, after an edit or a regeneration dropped calls that had run. */
const REWOUND = "Note from the system:";

/** The scene whose cues the message has most of. */
function sceneFor(asked: string): Scene | undefined {
  const score = ({ cues }: Scene) => asked.match(cues)?.length ?? 0;
  return scenes.filter(score).sort((a, b) => score(b) - score(a))[0];
}

/** The last thing that was asked for. "Try again" stands for the one before it. */
function askedIn(messages: readonly Message[]): string {
  const asked = messages.flatMap(({ role, content }) => (role === "user" ? typedIn(content) : []));
  return (
    asked.findLast((text) => !text.startsWith(REWOUND) && !/\btry\b.*\bagain\b/i.test(text)) ?? ""
  );
}

function firstTurn(scene: Scene, asked: string): Reply {
  const turn = scene.start(asked);
  return asked === scene.prompt ? turn : { ...turn, text: `${SCRIPTED} ${turn.text}`.trim() };
}

/** It does not do again, unasked, what it did before the person went back. */
function begin(scene: Scene, asked: string, messages: readonly Message[]): Reply {
  const note = textOf(messages.at(-2)?.content ?? "");
  const tool = Object.keys(scene.after).at(-1);
  const ran = new RegExp(`^- ${tool} with .*, outcome "(ok|unknown)"$`, "m");
  if (!note.startsWith(REWOUND) || !ran.test(note)) return firstTurn(scene, asked);
  return {
    text: `I had already run \`${tool}\` before you went back, so I have not run it again. Ask once more if you want me to.`,
  };
}

/** Is a call with its approvers, and its result still to come? */
function isInReview(messages: readonly Message[]): boolean {
  const results = messages.filter((message) => message.role === "tool");
  return results.findLast((it) => it.outcome === "pending" || it.resultOf)?.outcome === "pending";
}

/** Tells of every call: those that were done, in their own words, and then those that were not. */
function account(results: readonly ToolMessage[], scene: Scene | undefined): string {
  const sentence = ({ outcome, content }: ToolMessage) =>
    outcome === "ok"
      ? textOf(content)
      : (scene?.setbacks?.[outcome] ?? SETBACKS[outcome] ?? "That did not work, so I stopped.");
  const doneFirst = results.toSorted((a, b) => +(b.outcome === "ok") - +(a.outcome === "ok"));
  return [...new Set(doneFirst.map(sentence))].join(" ");
}

/** It reads its place in the scene from the transcript, and so carries on after a reload. */
function reply({ messages }: ModelRequest): Reply {
  const asked = askedIn(messages);
  const results = messages
    .slice(messages.findLastIndex(({ role }) => role !== "tool") + 1)
    .filter((message) => message.role === "tool");
  const [first] = results;
  const wanted = sceneFor(asked);
  if (!first && wanted) return begin(wanted, asked, messages);
  if (!first) return { text: isInReview(messages) ? WAITING : HELP };

  // A reviewed call may end when the talk has long moved on.
  const scene = [wanted, ...scenes].find((one) => one?.after[first.name]);
  const next = results.every(({ outcome }) => outcome === "ok") && scene?.after[first.name];
  return next ? next(textOf(first.content)) : { text: account(results, scene) };
}

/** Streams at a reader's pace, so that there is something to watch and to stop. */
export const demoModel: Model = async (request, { emit, signal }) => {
  const next = reply(request);
  for (const word of next.text?.match(/\S+\s*/g) ?? []) {
    await new Promise((resolve) => setTimeout(resolve, WORD_MS));
    signal.throwIfAborted();
    emit(word);
  }
  return next;
};
