import type { RunSummary } from "askance";
import { useState } from "preact/hooks";
import { linkTo } from "../state/route.js";
import { type RunList, titleOf } from "../state/runs.js";
import { isForApprovers } from "../state/turns.js";

interface Props extends RunList {
  /** The attributes of a link in the side panel. */
  link(href: string): object;
}

const BADGES: Partial<Record<RunSummary["status"], string>> = {
  awaiting_input: "Waiting",
  running: "Working",
  failed: "Failed",
};

const badgeOf = ({ status, pending }: RunSummary): string | undefined =>
  status === "awaiting_input" && pending.every(isForApprovers) ? "In review" : BADGES[status];

function dayOf(time: number): string {
  const [day, today] = [new Date(time), new Date()];
  if (day.toDateString() === today.toDateString()) return "Today";
  today.setDate(today.getDate() - 1);
  if (day.toDateString() === today.toDateString()) return "Yesterday";
  return day.toLocaleDateString([], { dateStyle: "medium" });
}

/** So that "cafe" finds "Café". */
const folded = (text: string): string =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The conversations, by their last activity. */
export function History({ runs, failure, link }: Props) {
  const [query, setQuery] = useState("");
  const words = folded(query).split(/\s+/);
  const found = (runs ?? [])
    .filter((run) => words.every((word) => folded(titleOf(run)).includes(word)))
    .sort((a, b) => b.updatedAt - a.updatedAt);
  const days = new Map<string, RunSummary[]>();
  for (const run of found) {
    const day = dayOf(run.updatedAt);
    days.set(day, [...(days.get(day) ?? []), run]);
  }
  return (
    <>
      <h2>Conversations</h2>
      {Boolean(runs?.length) && (
        <input
          type="search"
          aria-label="Search titles"
          placeholder="Search titles"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      <div class="history">
        {failure && <p class="empty">They cannot be read just now</p>}
        {runs && !found.length && (
          <p class="empty">{runs.length ? "No title matches" : "None yet"}</p>
        )}
        {[...days].map(([day, ofDay]) => (
          <div key={day}>
            <h3>{day}</h3>
            <ul>
              {ofDay.map((run) => (
                <li key={run.id}>
                  <a {...link(linkTo(run.id))}>
                    <span dir="auto">{titleOf(run)}</span>
                    {badgeOf(run) && <small class={run.status}>{badgeOf(run)}</small>}
                  </a>
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </>
  );
}
