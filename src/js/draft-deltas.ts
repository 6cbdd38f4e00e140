// Lets a watcher find what was added to a draft without reading the whole of its text.
import type { Draft } from "./types/run.js";

// Each subpath of the package is bundled alone, so this goes by a shared key.
const DELTAS = Symbol.for("askance.draft.deltas");

/** A draft is the first `count` of `all`, which the later drafts of its reply share and add to. */
interface Deltas {
  readonly all: Draft[];
  readonly count: number;
}

const deltasOf = (draft: Draft | undefined): Deltas | undefined =>
  draft && Reflect.get(draft, DELTAS);

export const joinDrafts = (first: Draft, second: Draft): Draft => ({
  text: first.text + second.text,
  reasoning: first.reasoning + second.reasoning,
});

const EMPTY: Draft = { text: "", reasoning: "" };

/** The next draft of a reply. `latest` must be the last one that this gave for the reply. */
export function extendDraft(latest: Draft | undefined, delta: Draft): Draft {
  const all = deltasOf(latest)?.all ?? [];
  const value: Deltas = { all, count: all.push(delta) };
  // Not enumerable, so that a draft still compares, copies and prints as its two fields.
  return Object.defineProperty(joinDrafts(latest ?? EMPTY, delta), DELTAS, { value });
}

/** What `later` adds to `earlier`, or nothing if it does not begin with it. */
export function addedTo(earlier: Draft, later: Draft): Draft | undefined {
  const [from, to] = [deltasOf(earlier), deltasOf(later)];
  if (from && from.all === to?.all) {
    return to.all.slice(from.count, to.count).reduce(joinDrafts, EMPTY);
  }
  // It is another reply's draft, or a copy from another tab.
  const { text, reasoning } = later;
  if (!text.startsWith(earlier.text) || !reasoning.startsWith(earlier.reasoning)) return undefined;
  return {
    text: text.slice(earlier.text.length),
    reasoning: reasoning.slice(earlier.reasoning.length),
  };
}
