// How the benchmarks sum up and print what they measure.

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (Number(sorted[(sorted.length - 1) >> 1]) + Number(sorted[sorted.length >> 1])) / 2;
}

/** To three significant digits. @param {number} value */
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en");

/** Markdown, aligned so that it also reads in a terminal. @param {string[]} head @param {string[][]} rows */
export function table(head, rows) {
  const widths = head.map((title, at) =>
    Math.max(3, title.length, ...rows.map((row) => row[at]?.length ?? 0)),
  );
  const rule = widths.map((width, at) => (at ? ":" : "-").padStart(width, "-"));
  /** @param {string[]} cells */
  const line = (cells) =>
    widths.map((width, at) => (cells[at] ?? "")[at ? "padStart" : "padEnd"](width)).join(" | ");
  return [head, rule, ...rows].map((cells) => `| ${line(cells)} |`).join("\n");
}
