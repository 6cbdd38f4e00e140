// POST /v1/chat: reads what the AI SDK's `useChat` posts.
import type { Part } from "../../../types/model.js";
import type { Answer, InputRequest } from "../../../types/request.js";
import type { RouteContext } from "../../route-context.js";
import type { Frontend } from "../frontend.js";
import { relay } from "../relay.js";
import type { UserMessage } from "../rewind.js";
import {
  contentFrom,
  idIn,
  mediaPart,
  noteFrom,
  objectsIn,
  type Posted,
  textPart,
  unsupported,
} from "../turn.js";
import { ChatChunks, type ChatInput } from "./chunks.js";
import { requestIdOf, seenBy, type ToolPart, toolPartsOf } from "./parts.js";

export const chat: Frontend = {
  threadOf: (body) => idIn(body, "id"),

  async serve(context) {
    const messages = objectsIn(context.body, "messages");
    const last = messages.at(-1);
    const message = last?.role === "user" ? messageFrom(last, context.body as Posted) : undefined;
    const replies = messages.filter(({ role }) => role === "assistant");
    const reply = replies.at(-1);
    const parts = replies.flatMap(toolPartsOf);
    const stored = await context.agent.get(context.runId);

    // Old answers stay in the history for good, so only those to pending requests count.
    const answers = (stored?.pending ?? []).flatMap((request) => {
      const shown = parts.filter((part) => requestIdOf(part) === request.id);
      return shown.flatMap((part) => answerFrom(part, request) ?? []).slice(-1);
    });
    const turn = { message, answers, seen: seenBy(replies) };

    // The client adds our chunks to the message that it names, or else to its last.
    const { messageId } = context.body as Posted;
    const continued = replies.find(({ id }) => id === messageId) ?? (message ? undefined : reply);
    const latest = message ? undefined : reply;
    const takenIds = continued ? undefined : messages.map(({ id }) => id);
    return relayChunks(context, { turn, continued, latest, parts, stored, takenIds });
  },
};

/** GET /v1/chat/{id}/stream: the reply that is being made, from its start. */
export async function resumeStream(context: RouteContext): Promise<Response> {
  const stored = await context.agent.get(context.runId);
  if (stored?.status !== "running") return new Response(null, { status: 204 });
  const seen = stored.messages.findLastIndex(({ role }) => role === "user") + 1;
  const turn = { message: undefined, answers: [], seen };
  const nothingShown = { continued: undefined, latest: undefined, parts: [], takenIds: [] };
  return relayChunks(context, { turn, stored, ...nothingShown });
}

const relayChunks = (context: RouteContext, input: ChatInput) =>
  relay(context, {
    stored: input.stored,
    turn: input.turn,
    createEncoder: (send) => new ChatChunks(send, input),
    headers: { "x-vercel-ai-ui-message-stream": "v1" },
    finalFrame: "[DONE]",
  });

/** From `addToolApprovalResponse`, or from `addToolOutput`. */
function answerFrom(part: ToolPart, { id, kind }: InputRequest): Answer | undefined {
  const { state, approval, output = null, errorText } = part;
  const isTool = kind === "external_tool";
  switch (state) {
    case "approval-responded":
      return { id, input: { approved: approval?.approved }, ...noteFrom(approval?.reason) };
    case "output-available":
      return { id, input: isTool ? { result: output } : output };
    case "output-error":
      if (isTool) return { id, input: { error: errorText || "The tool failed." } };
      return { id, dismiss: true, ...noteFrom(errorText) };
    default:
      return undefined;
  }
}

function messageFrom(message: Posted, { trigger, messageId }: Posted): UserMessage {
  // Data parts are the page's own; the AI SDK keeps them from the model too.
  const parts = objectsIn(message, "parts").filter(
    ({ type, text }) => !(typeof type === "string" && type.startsWith("data-")) && text !== "",
  );
  const id = idIn(message, "id", "A message");
  const content = contentFrom(parts.map(partFrom));
  if (trigger === "regenerate-message") return { id, content, intent: "regenerate" };
  return { id, content, intent: messageId === id ? "edit" : undefined };
}

function partFrom({ type, text, mediaType, url, filename }: Posted): Part {
  if (type === "text") return textPart(text);
  if (type !== "file" || typeof url !== "string") return unsupported(type);
  const opening = /^data:[^,]*;base64,/.exec(url)?.[0];
  return mediaPart(opening ? { data: url.slice(opening.length) } : { url }, mediaType, filename);
}
