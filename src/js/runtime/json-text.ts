declare const holds: unique symbol;

/** The JSON of a `T`. */
export type JsonText<T> = string & { readonly [holds]?: T };

export const parse = <T>(text: JsonText<T>): T => JSON.parse(text);
