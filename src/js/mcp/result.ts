// What the model is told of an MCP result. The tool has run, so no shape of result is refused.
import { toolContent } from "askance";
import type { Part } from "../types/model.js";
import { canonicalJson, isObject } from "../util/plain.js";
import type { Block, CallResult } from "./protocol.js";

/** The images that every provider takes. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** What `execute` returns for this result, after a `notice` if there is one. Throws for an error. */
export function resultOf(result: CallResult, notice?: string): unknown {
  const { content, structuredContent: data, isError } = result;
  const blocks = [content ?? []].flat().map(blockOf);
  const parts = blocks.map(partOf).filter((part) => part.type !== "text" || part.text !== "");
  if (data != null && !blocks.some((block) => holds(block.text, data))) {
    parts.push(text(JSON.stringify(data)));
  }
  if (notice) parts.unshift(text(notice));

  const texts = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (isError) throw new Error(texts.join("\n") || "The tool failed, and did not say why.");
  return texts.length === parts.length ? texts.join("\n") : toolContent(parts);
}

function blockOf(given: unknown): Block {
  if (isObject(given) && typeof given.type === "string") return given as unknown as Block;
  return { type: "text", text: typeof given === "string" ? given : JSON.stringify(given) };
}

function partOf(block: Block): Part {
  const { text: words, blob, data = blob, mimeType = "", uri } = block.resource ?? block;
  if (typeof words === "string") return text(uri ? `${uri}\n${words}` : words);
  if (typeof data === "string") return binaryPart(block.type, data, String(mimeType), uri);
  // A link, or a kind of block that is newer than this code.
  return text(JSON.stringify(block));
}

/** Every image, sound and binary resource comes through here. */
function binaryPart(kind: string, data: string, mimeType: string, uri: string | undefined): Part {
  const mediaType = mimeType.toLowerCase().replace("image/jpg", "image/jpeg");
  if (data && IMAGE_TYPES.includes(mediaType)) return { type: "image", data, mediaType };
  if (data && kind === "resource") {
    const name = String(uri ?? "")
      .split(/[?#]/)[0]
      ?.split("/")
      .at(-1);
    const file = {
      type: "file",
      mediaType: mediaType || "application/octet-stream",
      data,
    } as const;
    return name ? { ...file, name } : file;
  }
  return text(`[Not shown: ${[kind, mimeType, uri].filter(Boolean).join(", ")}]`);
}

/** Whether a text repeats the structured content, as it is meant to. Often it only sums it up. */
function holds(words: unknown, data: unknown): boolean {
  if (typeof words !== "string") return false;
  // Servers wrap a value that is no object as `{ result }`, and give it bare in the text.
  const isWrapped = isObject(data) && Object.keys(data).join() === "result";
  const forms = isWrapped ? [data, data.result] : [data];
  if (forms.includes(words)) return true;
  if (typeof data === "object" && words.includes(JSON.stringify(data))) return true;
  try {
    return forms.map(canonicalJson).includes(canonicalJson(JSON.parse(words)));
  } catch {
    return false;
  }
}

const text = (words: string): Part => ({ type: "text", text: words });
