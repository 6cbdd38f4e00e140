// Tells one server from another, so that a call goes only to the one that it was made for.
import type { SdkClient } from "./protocol.js";

/** Staging and production have one name, so it takes the address, or a program's arguments, too. */
export function identityOf(client: SdkClient): string {
  const { _url: url, _serverParams: program } = client.transport ?? {};
  return JSON.stringify([client.getServerVersion?.()?.name, url ?? program?.args]);
}

/** The start of a text's SHA-256, in hex. Paused runs hold these, so it must never change. */
export async function markOf(text: string, bytes: number): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const start = new Uint8Array(digest, 0, bytes);
  return Array.from(start, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
