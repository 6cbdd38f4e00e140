import type { Awaitable } from "../../types/json.js";
import type { Store } from "../../types/store.js";
import { filters } from "./filters.js";
import { finding } from "./finding.js";
import { listing } from "./listing.js";
import { saving } from "./saving.js";

/** One test from `storeSuite`. */
export interface StoreCase {
  readonly name: string;
  /** Runs the test. If the store fails it, the promise rejects with what was wrong. */
  run(): Promise<void>;
}

/**
 * Returns the tests that every store must pass, for any test runner. `makeStore` is called once for
 * each test, and must return an empty store.
 *
 * @example
 * import { test } from "node:test";
 *
 * for (const { name, run } of storeSuite(() => memoryStore())) test(name, run);
 */
export function storeSuite(makeStore: () => Awaitable<Store>): StoreCase[] {
  return Object.entries({ ...saving, ...listing, ...filters, ...finding }).map(([name, check]) => ({
    name,
    run: async () => check(await makeStore()),
  }));
}
