// The matcher behind JSON Schema's `pattern`.
const MOST_KEPT = 500;
const compiled = new Map<string, RegExp>();

/** `undefined` if the pattern is not one, or cannot be run on this text. */
export function matches(pattern: string, text: string): boolean | undefined {
  try {
    return (compiled.get(pattern) ?? compile(pattern)).test(text);
  } catch {
    return undefined;
  }
}

function compile(pattern: string): RegExp {
  let expression: RegExp;
  try {
    expression = new RegExp(pattern, "u");
  } catch {
    // Such as `\-`, which people write and Unicode mode refuses.
    expression = new RegExp(pattern);
  }
  if (compiled.size === MOST_KEPT) compiled.clear();
  compiled.set(pattern, expression);
  return expression;
}
