// Assertions that need no test runner.

import { messageOf } from "../../error.js";
import { canonicalJson } from "../../util/plain.js";

const EXCERPT = 80;

export function expectSame(what: string, actual: unknown, expected: unknown): void {
  const [got, wanted] = [canonicalJson(actual), canonicalJson(expected)];
  if (got === wanted) return;
  let at = 0;
  while (got[at] === wanted[at]) at++;
  const start = Math.max(0, at - EXCERPT);
  const near = (text: string) => (start > 0 ? "…" : "") + text.slice(start, at + EXCERPT);
  throw new Error(`${what}: expected ${near(wanted)}, but got ${near(got)}`);
}

export async function expectCode(what: string, call: () => unknown, code: string): Promise<void> {
  try {
    await call();
  } catch (error) {
    if ((error as { code?: unknown } | null)?.code === code) return;
    throw new Error(`${what}: expected the code ${code}, but got: ${messageOf(error)}`);
  }
  throw new Error(`${what}: expected the code ${code}, but nothing was thrown`);
}
