import type { Model, ModelRequest, Reply } from "askance";
import { textOf } from "../state/turns.js";
import { scenes } from "./scenes.js";

const WORD_MS = 30;

const HELP = `I am a **scripted** model, so I know only these requests:

${scenes.map(({ prompt }) => `- ${prompt}`).join("\n")}

To talk about anything else, choose a real model in **Settings**.`;

const SETBACKS: Readonly<Record<string, string>> = {
  rejected: "Understood. I have not done what you rejected.",
  dismissed: "No problem. I will leave it there.",
  expired: "The deadline passed, so I did not go ahead.",
  unknown: "I cannot tell whether that went through, so I will not try it again.",
};

/** It reads its place in the scene from the transcript, and so carries on after a reload. */
function reply({ messages }: ModelRequest): Reply {
  const start = messages.findLastIndex(({ role }) => role === "user");
  const asked = textOf(messages[start]?.content ?? "");
  const scene =
    scenes.find(({ prompt }) => prompt === asked) ?? scenes.find(({ cue }) => cue.test(asked));
  if (!scene) return { text: HELP };

  const since = messages.slice(start);
  const results = since
    .slice(since.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter((message) => message.role === "tool");
  const setback = results.find(({ outcome }) => outcome !== "ok");
  if (setback) return { text: SETBACKS[setback.outcome] ?? "That did not work, so I stopped." };

  const turn = scene.turns[since.filter(({ role }) => role === "assistant").length];
  return turn?.(textOf(results[0]?.content ?? "")) ?? { text: "That is all." };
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
