// https://docs.slack.dev/authentication/verifying-requests-from-slack

const TOLERANCE_MS = 5 * 60_000;
const HMAC = { name: "HMAC", hash: "SHA-256" };

/** Whether Slack signed this body within five minutes of now. */
export async function isFromSlack(secret: string, headers: Headers, body: string) {
  const timestamp = headers.get("x-slack-request-timestamp") ?? "";
  const [, hex] = /^v0=([\da-f]{64})$/.exec(headers.get("x-slack-signature") ?? "") ?? [];
  const isRecent = Math.abs(Date.now() - Number(timestamp) * 1000) <= TOLERANCE_MS;
  if (!hex || !isRecent) return false;

  const encoder = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), HMAC, false, ["verify"]);
  const signature = Uint8Array.from(hex.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
  // Unlike a comparison of strings, this takes the same time wherever the two differ.
  return crypto.subtle.verify(HMAC, key, signature, encoder.encode(`v0:${timestamp}:${body}`));
}
