// The forms that text takes in the tables.

/**
 * An id, owner, name or key as it is stored. Drivers cut text at a NUL, merge lone surrogates and act on a
 * leading byte order mark, which would make two owners one. JSON's escapes keep them apart, and
 * leave ordinary text alone.
 */
export const escaped = (name: string): string =>
  JSON.stringify(name)
    .slice(1, -1)
    .replace(/^\uFEFF/, "\\ufeff")
    .replace(/^\uFFFE/, "\\ufffe");

/** Begins each text in `askance_parts`, so that a cut never leaves a byte order mark in front. */
export const PART_MARK = "|";

/** In UTF-16 units, of up to 3 bytes each: a head and a summary fit one 2 MB row of Cloudflare's. */
const PART_LENGTH = 300_000;

/** At least one part, and none that ends inside a surrogate pair. */
export function split(text: string): [string, ...string[]] {
  if (text.length <= PART_LENGTH) return [text];
  const splitsPair = (text.codePointAt(PART_LENGTH - 1) ?? 0) > 0xffff;
  const end = splitsPair ? PART_LENGTH - 1 : PART_LENGTH;
  return [text.slice(0, end), ...split(text.slice(end))];
}

/** In UTF-16 units: what a row has room for beside the first parts of its head and summary. */
const FILINGS_LENGTH = 50_000;

/** A run's filings as JSON: one list that fits its row, or else lists that each fit a part. */
export function packFilings(filings: readonly (readonly [key: string, rank: number])[]) {
  const stored = filings.map(([key, rank]) => [escaped(key), rank]);
  const whole = JSON.stringify(stored);
  if (whole.length <= FILINGS_LENGTH) return { inRow: whole, inParts: [] };
  return { inRow: null, inParts: listsOf(stored) };
}

function listsOf(items: readonly unknown[]): string[] {
  const whole = JSON.stringify(items);
  if (whole.length <= PART_LENGTH || items.length === 1) return [whole];
  const half = items.length >> 1;
  return [...listsOf(items.slice(0, half)), ...listsOf(items.slice(half))];
}

/** Puts parts together again, keeping their order. */
export function joined<Part extends { text: string }, Key>(
  parts: readonly Part[],
  keyOf: (part: Part) => Key,
): Map<Key, string> {
  const texts = new Map<Key, string>();
  for (const part of parts) {
    const key = keyOf(part);
    texts.set(key, (texts.get(key) ?? "") + part.text.slice(PART_MARK.length));
  }
  return texts;
}
