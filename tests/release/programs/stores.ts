// Writes a store, calls one, and opens each that is built in.
import * as A from "askance";
import * as C from "askance/cloudflare";
import { type SqliteDatabase, type SqliteStatement, sqliteStore } from "askance/sqlite";
import { type StoreCase, storeSuite } from "askance/testing";
import { a, fits, reads } from "./fits.js";

const peers: A.Peers = {
  post: (message) => fits<A.Json>(message),
  listen: (listener) => () => listener(a<A.Json>()),
  hold: async (name) => () => fits<string>(name),
  isHeld: async (name) => name === "",
};
const store: A.Store = {
  async load(id, options): Promise<A.StoredRun | undefined> {
    return id ? { revision: 1, head: "", log: a<A.Entry[]>().slice(options?.from) } : undefined;
  },
  async save(change: A.Change) {
    reads<{
      id: string;
      expected: number | null;
      revision: number;
      head: string;
      append: readonly A.JsonObject[];
      replace?: true;
      summary: A.RunSummary | { id: string; revision: number; status: "deleted" };
    }>()(change);
    return true;
  },
  async list(query: A.StoreQuery): Promise<A.Page> {
    fits<(string | undefined)[]>([query.owner, query.status, query.cursor]);
    fits<(number | undefined)[]>([query.dueBefore, query.limit]);
    return { runs: a<A.RunSummary[]>(), cursor: "" };
  },
  peers,
};
fits<A.Peers>({ post: peers.post, listen: peers.listen });
fits<A.Store>({ load: store.load, save: store.save, list: store.list });
const summary: A.Tombstone = { id: "", revision: 1, status: "deleted" };
fits<boolean>(
  await store.save({ id: "", expected: null, revision: 1, head: "", append: [], summary }),
);
reads<{ runs: readonly A.RunSummary[]; cursor?: string }>()(await store.list({}));
fits<{ revision: number; head: string; log: readonly A.Entry[] } | undefined>(await store.load(""));

const closures: A.StoreClosures = {
  load: (id) => (id ? a<Promise<string | null>>() : undefined),
  save: (id, json, { expected, revision }) =>
    fits<[string, string, number | null, number]>([id, json, expected, revision]),
  list: () => new Set<string>(),
};
const statement: SqliteStatement = {
  all: (...values) => values satisfies (string | number | null)[],
  run() {},
  reader: true,
};
const sqlite: SqliteDatabase = { exec() {}, prepare: () => statement };
const d1: C.D1Binding<number> = {
  prepare: (sql) => ({ bind: (...values) => sql.length + values.length }),
  batch: async (statements) => [{ results: statements }],
};
const kv: C.KvBinding = {
  get: async (key) => key || null,
  put: async (key, value, { metadata }) => fits<[string, string, unknown]>([key, value, metadata]),
  list: async ({ prefix, cursor = "" }) => ({
    keys: [{ name: prefix, metadata: 1 }],
    list_complete: true,
    cursor,
  }),
};
export const storage: C.DurableSqlStorage = {
  sql: { exec: (sql, ...values) => ({ toArray: () => [sql, values] }) },
  transactionSync: (work) => work(),
};
fits<A.Store[]>([
  ...[A.memoryStore(), A.indexedDbStore(), A.indexedDbStore({ name: "" }), sqliteStore(sqlite)],
  ...[A.closureStore(closures), A.closureStore({ load: closures.load, save: closures.save })],
  ...[C.d1Store(d1), C.kvStore(kv, { singleWriter: true }), C.durableObjectStore(storage)],
]);

fits<StoreCase[]>(storeSuite(() => a<A.Store | Promise<A.Store>>()));
reads<{ name: string; run(): Promise<void> }>()(a<StoreCase>());
