// The release's SQL tables, filled with the runs that it stored.
import { readFileSync } from "node:fs";
import { pathOf, RELEASED_CASES, readPin } from "../release/pins.js";

export const RELEASED_RUNS = Object.fromEntries(
  [...RELEASED_CASES, "deleted"].map((id) => [id, readPin(`format-1/stored/${id}.json`)]),
);

export const idsOf = (runs) => runs.map(({ id }) => id).sort();

export const PENDING_IDS = RELEASED_CASES.filter(
  (id) => RELEASED_RUNS[id].summary.pending.length > 0,
).sort();

/** Statements, each as its text and then its values. */
export function releasedDatabase(runs = RELEASED_RUNS) {
  const dump = readFileSync(pathOf("stores/sqlite-1.sql"), "utf8").replace(/^--.*/, "");
  const statements = dump.split(";\n").flatMap((text) => (text.trim() ? [[text]] : []));
  return statements.concat(Object.values(runs).flatMap(rowsOf));
}

/** The release cut a summary into parts of this length. */
const PART_LENGTH = 300_000;

function rowsOf({ revision, head, log, summary }) {
  const { id, owner = null, status, createdAt, wakeAt = null } = summary;
  const keys =
    status === "deleted" ? [null, null, null, null] : [owner, status, -createdAt, wakeAt];
  const text = JSON.stringify(summary);
  const [start, rest] = [text.slice(0, PART_LENGTH), text.slice(PART_LENGTH)];
  const row = [id, revision, log.length, ...keys, start, head];
  const part = (slot, text) => [
    ["INSERT INTO askance_parts VALUES (?, ?, 0, ?)", id, slot, `|${text}`],
  ];
  return [
    ["INSERT INTO askance_runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row],
    ...(rest ? part(-2, rest) : []),
    ...(log.length > 0 ? part(log.length, JSON.stringify(log)) : []),
  ];
}
