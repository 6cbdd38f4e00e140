import { useMemo, useSyncExternalStore } from "react";
import { AskanceError } from "../error.js";
import type { InboxItem, InboxPage, InboxQuery } from "../types/team.js";

export interface InboxOptions {
  /** The most items to show. Default: the size of one page of `inbox`. */
  readonly limit?: number | undefined;
  /** How long to wait between two reads. Default 5000. */
  readonly pollMs?: number | undefined;
}

export interface Inbox {
  /** Oldest first. `undefined` until they have been read. */
  readonly items: readonly InboxItem[] | undefined;
  /** More requests may be waiting than `items` shows. */
  readonly hasMore: boolean;
  /** Why the last read failed. `items` are then the last that were read. */
  readonly error: Error | undefined;
  /** Reads the inbox now. Call it after an answer. */
  refresh(): Promise<void>;
}

/**
 * The requests that wait for an approver, read again every few seconds. An agent needs their
 * `actor` and `roles`. With the HTTP client, the server knows who is asking.
 *
 * @example
 * const { items, refresh } = useInbox(client);
 */
export function useInbox(
  source: { inbox(query: InboxQuery): Promise<InboxPage> },
  options: InboxOptions & Partial<Pick<InboxQuery, "actor" | "roles">> = {},
): Inbox {
  const { pollMs = 5000, ...query } = options;
  if (!(pollMs >= 1 && pollMs < 2 ** 31)) {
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
