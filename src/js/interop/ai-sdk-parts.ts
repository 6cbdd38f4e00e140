// The AI SDK's content parts and tool outputs.
import type { Outcome, Part } from "../types/model.js";
import { type Foreign, mediaOf, type ReadPart, textOf } from "./parts.js";

export const readPart: ReadPart = (part) => {
  const { type, mediaType = part.mimeType } = part;
  if (type === "text") return textOf(part.text);
  if (!/^(image|file|media)(-|$)/.test(type)) return undefined;
  const source = part.image ?? part.data ?? part.url;
  if (source?.type === "text") return textOf(source.text);
  const inner = source?.type === "data" ? source.data : source?.type === "url" && source.url;
  const fallback = type.startsWith("image") ? "image" : undefined;
  return mediaOf(inner || source, mediaType ?? fallback, part.filename);
};

export const denial = (reason: unknown): Part[] => [
  textOf(reason ? `The call was denied: ${reason}` : "The call was denied."),
];

/** Reads a `ToolResultOutput`. `readContent` reads the parts of one that has them. */
export function readOutput(
  output: Foreign | undefined,
  readContent: (parts: unknown) => Part[],
): [Outcome, Part[]] {
  switch (output?.type) {
    case "text":
    case "json":
      return ["ok", [textOf(output.value)]];
    case "error-text":
    case "error-json":
      return ["error", [textOf(output.value)]];
    case "execution-denied":
      return ["rejected", denial(output.reason)];
    case "content":
      return ["ok", readContent(output.value)];
    default:
      return ["ok", [textOf(output)]];
  }
}
