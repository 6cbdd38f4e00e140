import type { Awaitable } from "../../types/json.js";

export type SqlValue = string | number | null;

/** A driver can be set to give every integer as a bigint. */
export type Integer = number | bigint;

export interface Statement {
  readonly text: string;
  readonly values: readonly SqlValue[];
}

export type Access = "read" | "write";

/** All that a database must do: run statements as one transaction, and give each one's rows. */
export type Batch = (
  statements: readonly Statement[],
  access: Access,
) => Awaitable<readonly (readonly unknown[])[]>;

/** Binds each value as a parameter, and splices each statement in. */
export function sql(
  pieces: TemplateStringsArray,
  ...holes: readonly (SqlValue | Statement)[]
): Statement {
  let text = pieces[0] ?? "";
  const values: SqlValue[] = [];
  holes.forEach((hole, index) => {
    const part = typeof hole === "object" && hole ? hole : { text: "?", values: [hole] };
    text += part.text + pieces[index + 1];
    values.push(...part.values);
  });
  return { text, values };
}

/** For our own names only. */
export const verbatim = (text: string): Statement => ({ text, values: [] });
