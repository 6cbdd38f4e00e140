// POST /v1/ag-ui: reads an AG-UI 1.0 `RunAgentInput`.

import type { Part } from "../../../types/model.js";
import { isObject } from "../../../util/plain.js";
import type { Frontend } from "../frontend.js";
import { relay } from "../relay.js";
import type { UserMessage } from "../rewind.js";
import {
  contentFrom,
  idIn,
  mediaPart,
  objectsIn,
  type Posted,
  textPart,
  unsupported,
} from "../turn.js";
import { answerFrom, resultFrom } from "./answers.js";
import { AgUiEvents, indexIn } from "./events.js";
import { pageToolTest, toolMessageTest, withPostedTools } from "./page-tools.js";

type Intent = Pick<UserMessage, "intent" | "unanswered">;

const SPOKEN: unknown[] = ["user", "assistant", "tool"];
const MEDIA: unknown[] = ["image", "document", "audio", "video"];

export const agUi: Frontend = {
  threadOf: (body) => idIn(body, "threadId"),

  async serve(given) {
    const context = await withPostedTools(given);
    const { body, runId } = context;
    const ids = { threadId: idIn(body, "threadId"), runId: idIn(body, "runId") };
    const posted = objectsIn(body, "messages").filter(({ role }) => role !== "reasoning");
    const last = posted.findLast(({ role }) => SPOKEN.includes(role));
    const rewinds = Object((body as Posted).forwardedProps).rewind === true;
    const message =
      last?.role === "user" ? messageFrom(last, intentOf(rewinds, posted, runId)) : undefined;
    const stored = await context.agent.get(runId);

    const takesToolMessage = toolMessageTest(context);
    const answers = [
      ...objectsIn(body, "resume").map((entry) => answerFrom(entry, stored)),
      ...(stored?.pending ?? [])
        .filter(takesToolMessage)
        .flatMap((request) => (stored && resultFrom(posted, request, stored)) ?? []),
    ];

    // A stream that broke leaves part of a reply behind. It is taken back, and told again.
    const index = last?.role === "assistant" ? indexIn(last, runId) : undefined;
    const isTorn =
      index !== undefined && stored?.messages[index]?.content !== (last?.content ?? "");
    // So is what another client has rewound, whose ids will be used again.
    const isDropped = (each: Posted) =>
      (indexIn(each, runId) ?? -1) >= (stored?.messages.length ?? 0);
    const history = posted.filter((each) => !(isTorn && each === last) && !isDropped(each));
    const isStale = history.length < posted.length;
    const indices = history.flatMap((each) => indexIn(each, runId) ?? []);
    const seen = indices.length > 0 ? indices.reduce((a, b) => Math.max(a, b)) + 1 : undefined;

    const turn = { message, answers, seen };
    const isPageTool = pageToolTest(context);
    const createEncoder = (send: (event: object) => void) =>
      new AgUiEvents(send, {
        ids,
        turn,
        history,
        isStale,
        rewinds,
        isPageTool,
        takesToolMessage,
        hasClientTools: context.clientTools !== undefined,
      });
    return relay(context, { stored, turn, createEncoder });
  },
};

function intentOf(rewinds: boolean, posted: readonly Posted[], runId: string): Intent {
  if (!rewinds) return { intent: "unknown" };
  const since = posted.slice(
    posted.findLastIndex((each) => indexIn(each, runId) !== undefined) + 1,
  );
  return { intent: "replace", unanswered: since.filter(({ role }) => role === "user").length - 1 };
}

function messageFrom(message: Posted, intent: Intent): UserMessage {
  const content =
    typeof message.content === "string"
      ? message.content
      : contentFrom(objectsIn(message, "content").map(partFrom));
  return { id: idIn(message, "id", "A message"), content, ...intent };
}

function partFrom({ type, text, source, metadata }: Posted): Part {
  if (type === "text") return textPart(text);
  if (!MEDIA.includes(type) || !isObject(source)) return unsupported(type);
  const { value, mimeType } = source;
  if (source.type !== "url" && source.type !== "data") return unsupported(source.type);
  if (type === "image" && source.type === "url") return { type, url: value } as Part;
  if (type === "image") return { type, data: value, mediaType: mimeType } as Part;
  const name = isObject(metadata) && metadata.filename;
  return mediaPart(source.type === "url" ? { url: value } : { data: value }, mimeType, name);
}
