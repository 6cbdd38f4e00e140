// The comparison, as Markdown.
import { rounded, table, whole } from "../lib/figures.js";
import { APPROVALS, SIZES } from "./measure.js";

/** @import { Results } from "./measure.js" */

/** Askance comes first. @param {Results} results */
export function markdown(results) {
  /** @param {string} label @param {(result: Results[number]) => number | undefined} valueFor */
  const row = (label, valueFor, show = rounded) => [
    label,
    ...results.map((result) => show(Number(valueFor(result)))),
  ];
  const twice = `Tool runs when ${APPROVALS} approvals each come twice`;
  const rows = [
    ...SIZES.flatMap((size, at) => [
      row(`Statements, ${whole(size)} messages`, ({ traffic }) => traffic[at]?.statements),
      row(`kB sent, ${whole(size)} messages`, ({ traffic }) => Number(traffic[at]?.sent) / 1000),
      row(
        `kB received, ${whole(size)} messages`,
        ({ traffic }) => Number(traffic[at]?.received) / 1000,
      ),
    ]),
    row(`${twice}, at once`, ({ executions }) => executions.together),
    row(`${twice}, in turn`, ({ executions }) => executions.inTurn),
    ...SIZES.map((size, at) => row(`Milliseconds, ${whole(size)} messages`, ({ ms }) => ms[at])),
    row("Runs a second, one process", ({ runsPerSecond }) => runsPerSecond[0]),
    row("Runs a second, two processes", ({ runsPerSecond }) => runsPerSecond[1]),
  ];

  const bars = SIZES.map((size, at) => {
    const [ours, ...others] = results.map(({ ms }) => Number(ms[at]));
    const ratio = Number(ours) / Math.min(...others);
    const verdict = ratio <= 1 / 3 ? "met" : "MISSED";
    return `- At ${whole(size)} messages Askance takes ${rounded(ratio)} of the fastest other's time. The bar is a third: ${verdict}.`;
  });
  const head = ["A pause and resume", ...results.map(({ name }) => name)];
  return `${table(head, rows)}\n\n${bars.join("\n")}`;
}
