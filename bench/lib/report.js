// The comparison, as Markdown.
import { rounded, table, whole } from "./figures.js";

/** @import { Results } from "./compare.js" */
/** @import { Summaries, Summary } from "./sample.js" */

/** @param {number} bytes */
const kB = (bytes) => (bytes / 1000).toFixed(1);

/** @param {Summary | null} summary */
function time(summary) {
  if (!summary) return "timed out";
  return rounded(summary.median) + (summary.samples < 3 ? ` (n=${summary.samples})` : "");
}

/** @param {Results} results */
function figures({ bundle, cold, kept, cycle, loop }) {
  const columns = [...Object.keys(bundle), "floor"];
  /** @template T @param {string} label @param {Record<string, T>} by @param {(value: T) => string} show */
  const row = (label, by, show) => [
    label,
    ...columns.map((name) => (by[name] === undefined ? "" : show(by[name]))),
  ];
  /** @param {Summary | null} summary */
  const stateBytes = (summary) => (summary?.stateBytes ? whole(summary.stateBytes) : "");
  return table(
    ["", ...Object.keys(bundle), "JSON alone"],
    [
      row("Working bundle", bundle, ({ target }) => target),
      row("Minified, with any wasm, kB", bundle, ({ bytes }) => kB(bytes)),
      row("of which Zod, kB", bundle, ({ zodBytes }) => kB(zodBytes)),
      row("Gzipped, kB", bundle, ({ gzipBytes }) => kB(gzipBytes)),
      row("Import to first pause, ms", cold, time),
      row("Pause and resume, one agent kept, ms", kept, time),
      ...Object.entries(cycle).map(([size, by]) =>
        row(`Pause and resume, ${size} messages, ms`, by, time),
      ),
      ...Object.entries(cycle).map(([size, by]) =>
        row(`Paused state, ${size} messages, bytes`, by, stateBytes),
      ),
      ...Object.entries(loop).map(([steps, by]) => row(`A step of ${steps}, ms`, by, time)),
    ],
  );
}

/** @param {Results} results */
function downloads({ download }) {
  const rows = Object.entries(download).map(([name, { bytes, gzipBytes }]) => [
    name,
    kB(bytes),
    kB(gzipBytes),
  ]);
  return rows.length > 0 ? table(["Download", "Minified, kB", "Gzipped, kB"], rows) : "";
}

/** A bar is shown only if what it compares was measured. @param {Results} results */
function bars({ cold, kept, cycle, loop, download }) {
  /** @param {Summary | null} [ours] @param {Summary | null} [other] */
  const ratio = (ours, other) => (ours && other ? ours.median / other.median : undefined);
  /** @param {Summaries} [by] */
  const toAiSdk = (by) => ratio(by?.askance, by?.["ai-sdk"]);

  /** @typedef {[label: string, value: number | undefined, bar: number]} Bar */
  /** @type {Bar[]} */
  const all = [
    ["Import to first pause ÷ the AI SDK's", toAiSdk(cold), 0.4],
    ["Pause and resume, one agent kept ÷ the AI SDK's", toAiSdk(kept), 1.2],
    ["Pause and resume, 0 messages ÷ the AI SDK's", toAiSdk(cycle[0]), 1.6],
    ["Pause and resume, 1000 messages ÷ the AI SDK's", toAiSdk(cycle[1000]), 1],
    ["A step of 1000 ÷ the AI SDK's", toAiSdk(loop[1000]), 0.3],
    ["A step of 1000 ÷ a step of 100", ratio(loop[1000]?.askance, loop[100]?.askance), 1.5],
    ...Object.entries(cycle).map(
      /** @returns {Bar} */ ([size, { askance, floor }]) => [
        `Paused state, ${size} messages, bytes`,
        askance?.stateBytes,
        1.05 * Number(floor?.stateBytes) + 2000,
      ],
    ),
    ["Gzipped download, bytes", download.askance?.gzipBytes, 225_000],
  ];
  /** @param {number} [value] */
  const show = (value) => (value === undefined ? "" : (value < 100 ? rounded : whole)(value));
  const rows = all.flatMap(([label, value, bar]) => {
    if (value === undefined) return [];
    return [[label, show(value), show(bar), value <= bar ? "yes" : "MISSED"]];
  });
  return rows.length > 0 ? table(["Askance", "Measured", "Bar", "Met"], rows) : "";
}

/** @param {Results} results */
export function markdown(results) {
  const notes = Object.values(results.bundle).flatMap(({ rejected }) => rejected);
  return [
    figures(results),
    notes.map((note) => `- ${note}`).join("\n"),
    downloads(results),
    bars(results),
    `Medians. ${results.machine}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
