import { useMemo, useSyncExternalStore } from "react";
import { AskanceError } from "../error.js";
import type { InboxItem, InboxPage, InboxQuery } from "../types/team.js";
import { LONGEST_TIMER_MS } from "../util/waiting.js";

/** The options of `useInbox`. */
export interface InboxOptions {
  /** The most items to return. Default 50. */
  readonly limit?: number | undefined;
  /** How long to wait between two reads of the inbox. Default 5,000. */
  readonly pollMs?: number | undefined;
}

/** What `useInbox` returns. */
export interface Inbox {
  /** The waiting requests, oldest first. `undefined` until the first read succeeds. */
  readonly items: readonly InboxItem[] | undefined;
  /** Whether more requests may be waiting than `items` holds. */
  readonly hasMore: boolean;
  /** Why the last read failed. `items` then keeps its previous value. */
  readonly error: Error | undefined;
  /** Reads the inbox now. Call it after an answer. */
  refresh(): Promise<void>;
}

/**
 * A React hook that returns the requests that wait for an approver, and polls for changes. If
 * `source` is an agent, pass the approver's `actor` and `roles`. If it is an HTTP client, the
 * server knows who is asking.
 *
 * @example
 * function Waiting() {
 *   const { items = [] } = useInbox(client);
 *   return items.map(({ ref, request }) => <p key={ref}>{request.message}</p>);
 * }
 * @throws {AskanceError} `invalid_input` if `pollMs` is out of range. A failed read is not thrown,
 * but returned as `error`.
 */
export function useInbox(
  source: { inbox(query: InboxQuery): Promise<InboxPage> },
  options: InboxOptions & Partial<Pick<InboxQuery, "actor" | "roles">> = {},
): Inbox {
  const { pollMs = 5000, ...query } = options;
  if (!(pollMs >= 1 && pollMs <= LONGEST_TIMER_MS)) {
    throw new AskanceError("invalid_input", "useInbox's pollMs must be from 1 to 2147483647.");
  }
  // As text, so that options written inline do not start it again at each render.
  const queryText = JSON.stringify(query);
  const { subscribe, read, unread } = useMemo(
    () => poller(() => source.inbox(JSON.parse(queryText)), pollMs),
    [source, queryText, pollMs],
  );
  return useSyncExternalStore(subscribe, read, () => unread);
}

function poller(load: () => Promise<InboxPage>, pollMs: number) {
  const unread: Inbox = { items: undefined, hasMore: false, error: undefined, refresh };
  let inbox = unread;
  let onChange: (() => void) | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let reads = 0;

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const read = ++reads;
    const change = await load().then(
      ({ items, cursor }) => ({ items, hasMore: cursor !== undefined, error: undefined }),
      (error: Error) => ({ error }),
    );
    // A slow read must not bring back an item that a later one saw answered.
    if (read !== reads || !onChange) return;
    timer = setTimeout(refresh, pollMs);
    inbox = { ...inbox, ...change };
    onChange();
  }

  function subscribe(listener: () => void) {
    onChange = listener;
    refresh();
    return () => {
      onChange = undefined;
      clearTimeout(timer);
    };
  }
  return { subscribe, read: () => inbox, unread };
}
