// Today's build stores all that the release stored. It may store more, in fewer saves.
import assert from "node:assert/strict";
import { test } from "node:test";
import { RELEASED_CASES, readPin } from "./pins.js";
import { stage } from "./stage.js";

const RANDOM_ID = /^[0-9a-hjkmnp-tv-z]{20}$/;
/** The format's number, and the counts of saves. */
const FREE_COUNT = /^(\.(head|summary|run))?\.(askance|v|revision|entries)$/;
/** The release left the history that a run began with out of this estimate, which was wrong. */
const CORRECTED = ".head.thread.tokens";

/** Where `actual` lacks something of `released`, or differs from it. */
function losses(actual, released, path = "") {
  const unless = (holds) =>
    holds ? [] : [`${path}: ${JSON.stringify(released)} is now ${JSON.stringify(actual)}`];
  if (FREE_COUNT.test(path)) return unless(Number.isInteger(actual) && actual > 0);
  if (path === CORRECTED && released === 0) return unless(Number.isInteger(actual));
  if (typeof released === "string" && RANDOM_ID.test(released)) {
    return unless(typeof actual === "string" && actual !== "");
  }
  if (typeof released !== "object" || !released || !actual) return unless(actual === released);
  if (Array.isArray(released) && actual.length !== released.length) return unless(false);
  return Object.keys(released).flatMap((key) =>
    losses(actual[key], released[key], `${path}.${key}`),
  );
}

const KINDS = "message child opened settled started finished late compacted status".split(" ");

/** A log without the borders between its entries, and without records of later kinds. */
const flat = (log) => ({
  keys: log.flatMap(({ key }) => key ?? []),
  records: log.flatMap(({ records, key: _, v, ...entry }) =>
    records
      .filter((record) => KINDS.some((kind) => kind in record))
      .map((record) => ({ ...entry, isNumbered: Number.isInteger(v), record })),
  ),
});

const comparable = ({ head, log, ...rest }) => ({
  ...rest,
  head: typeof head === "string" ? JSON.parse(head) : head,
  log: flat(log),
});

for (const id of [...RELEASED_CASES, "deleted"]) {
  test(`${id} is stored with every member that the release gave it`, async () => {
    const { stored, snapshot } = await stage(id);
    const lost = (today, form) =>
      losses(comparable(today), comparable(readPin(`format-1/${form}/${id}.json`)));
    assert.deepEqual(lost(stored, "stored"), []);
    assert.deepEqual(lost(JSON.parse(snapshot), "snapshots"), []);
  });
}
