// Messages between processes, over NOTIFY. They only save time, so any of them may be lost.
import { sql } from "../stores/sql/statement.js";
import type { Json } from "../types/json.js";
import type { Peers } from "../types/store.js";
import { newId } from "../util/ids.js";
import { emit } from "../util/listeners.js";
import type { Query } from "./connection.js";
import { listener, type PostgresListen } from "./listener.js";
import { Assembler, payloadsOf } from "./payloads.js";

/** In characters. While the database is slow, messages beyond this are dropped. */
const MAX_BACKLOG = 1_000_000;

export function postgresPeers(query: Query, channel: string, listen: PostgresListen): Peers {
  const listeners = new Set<(message: Json) => void>();
  const assembler = new Assembler();
  /** Made on first use: workerd allows no randomness while a module loads. */
  let ownId: string | undefined;
  let backlog = "";
  let isSending = false;

  const startListening = listener(listen, {
    channel,
    isWaiting: () => listeners.size > 0,
    receive(payload) {
      for (const message of assembler.add(payload, ownId)) {
        for (const each of listeners) emit(each, message);
      }
    },
  });

  /** One statement at a time keeps the order, and takes at most one of the pool's connections. */
  async function send(): Promise<void> {
    ownId ??= newId();
    isSending = true;
    while (backlog) {
      const payloads = JSON.stringify(payloadsOf(ownId, `[${backlog}]`));
      backlog = "";
      await query(sql`SELECT count(pg_notify(${channel}, payload))
        FROM json_array_elements_text(${payloads}::text::json) AS payload`).catch(ignore);
    }
    isSending = false;
  }

  return {
    post(message) {
      const json = JSON.stringify(message);
      if (backlog.length + json.length > MAX_BACKLOG) return;
      backlog += backlog ? `,${json}` : json;
      if (!isSending) send();
    },
    listen(onMessage) {
      listeners.add(onMessage);
      startListening();
      return () => void listeners.delete(onMessage);
    },
  };
}

function ignore(): void {}
