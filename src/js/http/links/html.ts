// Markup in which a value is always text.

export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Html | string | number | false | undefined | readonly Content[];

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.reduce((source, part, index) => source + written(values[index - 1]) + part));

function written(value: Content): string {
  if (value instanceof Html) return value.source;
  if (Array.isArray(value)) return value.map(written).join("");
  if (value === false || value === undefined) return "";
  return String(value).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Characters that hide text or reorder it. An approver must see what would really run. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

/** A string as itself and anything else as JSON, with what is invisible spelt out. */
export function shown(value: unknown): string {
  const text = typeof value === "string" && value ? value : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}
