const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
/** Of five random bits each. */
const LENGTH = 20;

const IDS_IN_A_BATCH = 128;

// Filled on first use: workerd allows no randomness while a module loads.
let pool = "";

export function newId(): string {
  pool ||= spell(crypto.getRandomValues(new Uint8Array(LENGTH * IDS_IN_A_BATCH)));
  const id = pool.slice(0, LENGTH);
  pool = pool.slice(LENGTH);
  return id;
}

/** The same id for the same owner and key, and for no others. */
export async function idFromKey(owner: string | undefined, key: string): Promise<string> {
  const subject = new TextEncoder().encode(JSON.stringify([owner, key]));
  return spell(new Uint8Array(await crypto.subtle.digest("SHA-256", subject)));
}

const spell = (bytes: Uint8Array): string =>
  new TextDecoder().decode(bytes.map((byte) => ALPHABET.charCodeAt(byte % ALPHABET.length)));
