import type { InputRequest } from "../types/request.js";
import { prose, reveal } from "./display.js";
import { type Child, h, newId } from "./dom.js";

/** What a pending request and a settled one have in common: a status, a source and a message. */
export function frame(
  request: InputRequest,
  parts: string,
  status: string,
  time: Child,
  ...content: Child[]
): HTMLElement {
  const id = newId();
  // People need not know the names of the tools that only ask.
  const named = request.kind !== "question" && request.kind !== "provide_input";
  const source = [...(request.path ?? []), ...(named ? [request.tool] : [])].join(" › ");
  return h("div", { part: parts, role: "group", "aria-labelledby": id, tabindex: -1 }, [
    h("div", { class: "top" }, [
      h("span", { part: "status" }, reveal(status)),
      source && h("code", { part: "source" }, reveal(source)),
      time,
    ]),
    prose("message", request.message, id),
    content,
  ]);
}
