import { invalidConfig } from "../util/options.js";

// Symmetric signatures, as Standard Webhooks 1.0.0 has them.

export type Key = Uint8Array<ArrayBuffer>;

const SECRET = /^whsec_((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?)$/;

export function keyOf(secret: unknown): Key {
  const [, base64 = ""] = (typeof secret === "string" && SECRET.exec(secret)) || [];
  const key = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  if (key.length >= 24 && key.length <= 64) return key;
  throw invalidConfig('a webhook\'s secret must be "whsec_" and then 24 to 64 bytes in Base64');
}

/** The headers of one attempt, with a signature for each key. */
export async function signedHeaders(keys: readonly Key[], id: string, body: string) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const content = new TextEncoder().encode(`${id}.${timestamp}.${body}`);
  const signatures = await Promise.all(keys.map((key) => sign(key, content)));
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  };
}

async function sign(bytes: Key, content: BufferSource): Promise<string> {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes, hmac, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign(hmac, key, content));
  return `v1,${btoa(String.fromCharCode(...signature))}`;
}
