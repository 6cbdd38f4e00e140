// Text, images and files, from the many ways in which other libraries hold them.
import type { Content, Part } from "../types/model.js";

/** Another library's object, as somebody saved it. */
// biome-ignore lint/suspicious/noExplicitAny: it is checked where it is read
export type Foreign = Record<string, any>;

/** Gives `undefined` for what cannot be carried over, and `[]` for what it has dealt with itself. */
export type ReadPart = (part: Foreign) => Part | Part[] | undefined;

/** How the Base64 of each kind of image begins. */
const IMAGE_SIGNATURES = { iVBOR: "png", "/9j/": "jpeg", R0lGOD: "gif", UklGR: "webp" };

/** A string as it is, and anything else as JSON. */
export const textOf = (value: unknown): Part => ({
  type: "text",
  text: typeof value === "string" ? value : (JSON.stringify(value) ?? ""),
});

export const isBlank = (part: Part): boolean => part.type === "text" && !part.text.trim();

/** Plain text stays a string. */
export function contentOf(parts: readonly Part[]): Content {
  const [only] = parts;
  return only?.type === "text" && parts.length === 1 ? only.text : parts;
}

/** `source` is an address, a data URL, Base64 or bytes. A provider's file id gives nothing. */
export function mediaOf(source: unknown, mediaType?: string, name?: unknown): Part | undefined {
  const text = source instanceof URL ? source.href : (base64Of(source) ?? source);
  if (typeof text !== "string" || !text) return undefined;
  const [opening, ownType] = /^data:([^,;]*)[^,]*;base64,/.exec(text) ?? [];
  const isAddress = /^https?:/i.test(text);
  // Such as `blob:`, which only the page that made it could read.
  if (!opening && !isAddress && text.includes(":")) return undefined;
  const data = text.slice(opening?.length);
  const type = ownType || mediaType || "application/octet-stream";
  if (type.split("/")[0] !== "image") {
    const named = typeof name === "string" && name ? { name } : {};
    return { type: "file", mediaType: type, ...(isAddress ? { url: text } : { data }), ...named };
  }
  if (isAddress) return { type: "image", url: text };
  const exact = /^image\/\w/.test(type) ? type : imageTypeOf(data);
  return exact ? { type: "image", data, mediaType: exact } : undefined;
}

function imageTypeOf(base64: string): string | undefined {
  const found = Object.entries(IMAGE_SIGNATURES).find(([start]) => base64.startsWith(start));
  return found && `image/${found[1]}`;
}

function base64Of(source: unknown): string | undefined {
  // What `JSON.stringify` makes of a Node `Buffer`.
  const { type, data } = Object(source);
  const given = type === "Buffer" && Array.isArray(data) ? data : source;
  if (!(given instanceof Uint8Array || given instanceof ArrayBuffer || Array.isArray(given))) {
    return undefined;
  }
  const bytes = new Uint8Array(given as ArrayLike<number>);
  let binary = "";
  for (let start = 0; start < bytes.length; start += 8192) {
    binary += String.fromCharCode(...bytes.subarray(start, start + 8192));
  }
  return btoa(binary);
}
