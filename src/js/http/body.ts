// From a request's bytes to the fields that a route takes.

import { AskanceError, messageOf } from "../error.js";
import { isObject } from "../util/plain.js";
import { refuse } from "./problem.js";

/** Reads no further than the limit, whatever `Content-Length` says. */
export async function readText(request: Request, maxBytes: number): Promise<string> {
  const tooLarge = () =>
    new AskanceError("limit_exceeded", `The body is larger than the limit of ${maxBytes} bytes.`);
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge();
  if (request.bodyUsed) {
    throw new AskanceError("invalid_config", "The body was already read. Read request.clone().");
  }
  if (!request.body) return "";

  const reader = request.body.getReader();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [text, bytes] = ["", 0];
  for (;;) {
    const { done, value } = await reader.read().catch(() => refuse("The body was cut short."));
    bytes += value?.byteLength ?? 0;
    if (bytes > maxBytes) {
      // Cancelling would make some servers drop the connection before the response is out.
      reader.releaseLock();
      throw tooLarge();
    }
    try {
      text += decoder.decode(value, { stream: !done });
    } catch {
      refuse("The body is not UTF-8.");
    }
    if (done) return text;
  }
}

/** No body at all is an empty object. */
export function parseBody(text: string): unknown {
  if (text.trim() === "") return {};
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    // The parser's own words quote the text, which may hold a secret.
    const place = / at position \d+(?=( \(line \d+ column \d+\))?$)/.exec(messageOf(error));
    refuse(`The body is not JSON${place?.[0] ?? ""}.`);
  }
  const at = /\d{16}/.test(text) ? placeOfRounded(text) : -1;
  if (at >= 0) refuse(`The number at position ${at} would be rounded. Send it as a string.`);
  return body;
}

/** Where valid JSON has its first integer that parsing changes, or -1. */
function placeOfRounded(json: string): number {
  let isInString = false;
  for (const { 0: token, index } of json.matchAll(/\\.|"|[\d.eE+-]{16,}/g)) {
    if (token === '"') isInString = !isInString;
    else if (!isInString && /^-?\d+$/.test(token) && String(Number(token)) !== token) return index;
  }
  return -1;
}

/** Refuses a field that is not named, so that none is silently dropped. */
export function fieldsOf<const Name extends string>(
  body: unknown,
  names: readonly Name[],
  what = "The body",
): { [name in Name]?: unknown } {
  if (!isObject(body)) refuse(`${what} must be a JSON object.`);
  const unknownName = Object.keys(body).find((key) => !names.includes(key as Name));
  if (unknownName !== undefined) {
    const known = names.length > 0 ? `only ${names.join(", ")}` : "no fields";
    refuse(`${what} has ${JSON.stringify(unknownName.slice(0, 64))}, but takes ${known}.`);
  }
  return body as { [name in Name]?: unknown };
}
