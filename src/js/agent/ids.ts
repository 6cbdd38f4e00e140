const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
/** Of five random bits each. */
const LENGTH = 20;

// Filled on first use: workerd allows no randomness while a module loads.
const pool = new Uint8Array(LENGTH * 64);
let used = pool.length;

export function newId(): string {
  if (used === pool.length) {
    crypto.getRandomValues(pool);
    used = 0;
  }
  used += LENGTH;
  return spell(pool.subarray(used - LENGTH, used));
}

/** The same id for the same owner and key, and for no others. */
export async function idFromKey(owner: string | undefined, key: string): Promise<string> {
  const subject = new TextEncoder().encode(JSON.stringify([owner, key]));
  return spell(new Uint8Array(await crypto.subtle.digest("SHA-256", subject)));
}

function spell(bytes: Uint8Array): string {
  let id = "";
  for (const byte of bytes) id += ALPHABET[byte % ALPHABET.length];
  return id;
}
