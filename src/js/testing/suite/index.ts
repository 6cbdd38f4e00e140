import type { Awaitable } from "../../types/json.js";
import type { Store } from "../../types/store.js";
import { filters } from "./filters.js";
import { finding } from "./finding.js";
import { listing } from "./listing.js";
import { saving } from "./saving.js";

export interface StoreCase {
  readonly name: string;
  /** Rejects, saying what was wrong, if the store fails the case. */
  run(): Promise<void>;
}

/**
 * What every store must do, for any test runner in any runtime. `makeStore` is called for each
 * case, and gives an empty store.
 *
 * ```js
 * for (const { name, run } of storeSuite(myStore)) test(name, run);
 * ```
 */
export function storeSuite(makeStore: () => Awaitable<Store>): StoreCase[] {
  return Object.entries({ ...saving, ...listing, ...filters, ...finding }).map(([name, check]) => ({
    name,
    run: async () => check(await makeStore()),
  }));
}
