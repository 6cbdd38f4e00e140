/** JSON as text that is safe in a URL. Of base64's symbols, this alphabet yields only the padding. */
export const toToken = (value: unknown): string =>
  btoa(encodeURIComponent(JSON.stringify(value)).replaceAll("~", "%7E")).replaceAll("=", "");

/** The list in a token, or an empty one if this is no token of a list. */
export function fromToken(token: string): unknown[] {
  try {
    const value = JSON.parse(decodeURIComponent(atob(token)));
    return Array.isArray(value) ? value : [];
  } catch {
    return [];
  }
}
