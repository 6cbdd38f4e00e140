// Edit and regenerate: which stored message a client's last one stands for. The run does not keep a
// client's ids, but each message was saved under a key made of its id and its content.

import type { RewindOptions } from "../../types/agent.js";
import type { Content } from "../../types/model.js";
import type { Run } from "../../types/run.js";
import { idFromKey } from "../../util/ids.js";
import type { RouteContext } from "../route-context.js";

export interface UserMessage {
  readonly id: string;
  readonly content: Content;
  /**
   * What the client says that it did. `useChat` also says "edit" when it tries a message again.
   * AG-UI has no word for either, so any of its messages may be an edit. With "replace", the
   * message takes the place of the one that follows the client's history, whatever its id.
   */
  readonly intent?: "unknown" | "edit" | "regenerate" | "replace" | undefined;
  /** With "replace": how many user messages stand between the client's last reply and this one. */
  readonly unanswered?: number;
}

export const keyOf = (id: string, content: Content): Promise<string> =>
  idFromKey("message", JSON.stringify({ id, content }));

export const isSame = (a: Content, b: Content): boolean => JSON.stringify(a) === JSON.stringify(b);

/** How to rewind for this message, `"resume"` if the run has it already, or nothing if it is new. */
export async function rewindFor(
  { agent }: RouteContext,
  run: Run<unknown>,
  message: UserMessage,
  seen: number | undefined,
): Promise<RewindOptions | "resume" | undefined> {
  const { id, content, intent } = message;
  // A new message with nothing after what its client has seen is the usual case.
  const said = userMessagesFrom(run, seen ?? 0);
  if (!intent || said.length === 0) return undefined;
  const isUsed = await agent.usedKeys(run.id);
  const original = await originalOf(run.id, said, message, isUsed);
  if (!original) return undefined;

  if (isSame(original.content, content)) {
    const isLatest = !run.messages.slice(original.index + 1).some(({ role }) => role === "user");
    // To try a failed turn again keeps what its tools have done.
    const isUnfinished = isLatest && (run.status === "running" || run.status === "failed");
    if (isUnfinished || intent === "edit" || intent === "unknown") return "resume";
  }
  const key = await keyOf(id, content);
  // Without a word from the client, words that it has sent before are a late copy of that post.
  const isAgain = intent !== "unknown" && isUsed(key);
  const idempotencyKey = isAgain ? await idFromKey(key, String(run.revision)) : key;
  return { before: original.index, message: content, idempotencyKey };
}

const userMessagesFrom = ({ messages }: Run<unknown>, start: number) =>
  messages.flatMap(({ role, content }, index) =>
    role === "user" && index >= start ? { index, content } : [],
  );

async function originalOf(
  runId: string,
  said: ReturnType<typeof userMessagesFrom>,
  { id, content, intent, unanswered = 0 }: UserMessage,
  isUsed: (key: string) => boolean,
) {
  // `toUIMessages` gives these ids.
  const restored = said.find(({ index }) => id === `${runId}-user-${index}`);
  if (restored) return restored;
  if (intent === "unknown" && said.some((each) => isSame(each.content, content))) return undefined;

  for (const each of said) if (isUsed(await keyOf(id, each.content))) return each;
  return intent === "replace" ? said[unanswered] : undefined;
}
