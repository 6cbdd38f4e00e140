// A script in a model's place. To use a real one, give server.js a provider, such as `anthropic`.
import { scriptedModel } from "askance/testing";

export const standIn = (shop) =>
  scriptedModel(({ messages }) => {
    const last = messages.at(-1);
    if (last.role === "tool") return explain(last);
    const [id] = /\d{4}/.exec(last.content) ?? [];
    if (id) {
      const amount = shop.order(id)?.total ?? 0;
      return { toolCalls: [{ name: "refund", arguments: { order: id, amount } }] };
    }
    return isWaiting(messages)
      ? WAITING
      : "Which order would you like refunded? Tell me its number.";
  });

const WAITING = "Your refund is with our team. I will write as soon as they have decided.";

function explain({ outcome, content }) {
  if (outcome === "ok") return content;
  if (outcome === "pending") return WAITING;
  if (outcome === "dismissed") return "I have withdrawn that request.";
  if (outcome === "rejected") return "I am sorry: our team has turned this refund down.";
  return `I could not refund that. ${content.replace("Not run: ", "")}`;
}

/** A call under review gets the result `pending`, and later another that has `resultOf`. */
const isWaiting = (messages) =>
  messages.some(
    ({ outcome, toolCallId, content }) =>
      outcome === "pending" &&
      !content.startsWith("Not run") &&
      !messages.some(({ resultOf }) => resultOf === toolCallId),
  );
