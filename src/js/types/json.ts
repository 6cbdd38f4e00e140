/** Plain JSON data. */
export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

/** A plain object whose values are JSON. */
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

/** A JSON Schema, draft 2020-12 or draft-07. */
export type JsonSchema = { readonly [keyword: string]: unknown };

/** A value, or a promise of that value. */
export type Awaitable<T> = T | PromiseLike<T>;
