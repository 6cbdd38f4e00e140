// What the model is told of an MCP result.
import { toolContent } from "askance";
import type { Part } from "../types/model.js";
import type { Block, CallResult } from "./protocol.js";

/** Any other would make a provider refuse the whole conversation from then on. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** What `execute` returns for this result, after a `notice` if there is one. Throws for an error. */
export function resultOf(result: CallResult, notice?: string): unknown {
  const { content = [], structuredContent, isError } = result;
  const parts = content.map(partOf).filter((part) => part.type !== "text" || part.text !== "");
  // A server that sends text as well is meant to repeat its structured content there.
  if (structuredContent !== undefined && !content.some((block) => block.text)) {
    parts.push(text(JSON.stringify(structuredContent)));
  }
  if (notice) parts.unshift(text(notice));

  const texts = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (isError) throw new Error(texts.join("\n") || "The tool failed, and did not say why.");
  return texts.length === parts.length ? texts.join("\n") : toolContent(parts);
}

function partOf(block: Block): Part {
  if (block.type === "resource_link") return text(JSON.stringify(block));
  const { text: words, blob, data = blob, mimeType = "", uri } = block.resource ?? block;
  if (words !== undefined) return text(uri ? `${uri}\n${words}` : words);
  const mediaType = mimeType.toLowerCase().replace("image/jpg", "image/jpeg");
  if (data && IMAGE_TYPES.includes(mediaType)) return { type: "image", data, mediaType };
  return text(`[Not shown: ${[block.type, mimeType, uri].filter(Boolean).join(", ")}]`);
}

const text = (words: string): Part => ({ type: "text", text: words });
