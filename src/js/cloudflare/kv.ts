import { AskanceError, messageOf } from "../error.js";
import {
  changeDocument,
  parseDocument,
  type RunDocument,
  readDocument,
} from "../stores/document.js";
import { passOverUnreadable, storeFailure } from "../stores/failure.js";
import { type Keys, keysOf, type Listing, listingOf, rankIn, scan } from "../stores/listing.js";
import { type InTurn, turns } from "../stores/turns.js";
import type { Change, Page, Store } from "../types/store.js";
import { sleep } from "../util/waiting.js";
import { RecentWrites } from "./kv-writes.js";

/** A Cloudflare `KVNamespace`. Only the parts that `kvStore` uses are listed. */
export interface KvBinding {
  get(key: string): Promise<string | null>;
  put(key: string, value: string, options: { metadata: unknown }): Promise<void>;
  list(options: { prefix: string; cursor?: string }): Promise<{
    keys: { name: string; metadata?: unknown }[];
    list_complete: boolean;
    cursor?: string;
  }>;
}

const PREFIX = "askance:run:";
const WRITE_GAP_MS = 1_000;
const WRITE_ATTEMPTS = 5;
const VALUE_BYTES = 25 * 1024 * 1024;

/** A namespace, and what this isolate knows of it beyond a single request. */
interface Kv {
  readonly namespace: KvBinding;
  readonly recent: RecentWrites;
  readonly inTurn: InTurn;
}

const known = new WeakMap<KvBinding, Kv>();

/**
 * Creates a store that keeps each run as one value in Workers KV. KV has no atomic writes, so two
 * writers could run a tool twice. Pass `singleWriter: true` to confirm that there is only one
 * writer. Otherwise use `d1Store` or `createDurableHandler`.
 *
 * @example
 * const agent = createAgent({ model, tools, store: kvStore(env.KV, { singleWriter: true }) });
 * @throws {AskanceError} `invalid_config` if `namespace` is not a KV binding, or `singleWriter` is
 * not `true`.
 */
export function kvStore(namespace: KvBinding, options: { readonly singleWriter: true }): Store {
  if (typeof namespace?.get !== "function" || typeof namespace.put !== "function") {
    throw new AskanceError("invalid_config", "kvStore needs a KV binding, such as env.RUNS.");
  }
  if (options?.singleWriter !== true) {
    throw new AskanceError(
      "invalid_config",
      "kvStore needs { singleWriter: true }: KV cannot stop two writers from running a tool " +
        "twice. If there may be two, use d1Store or a Durable Object.",
    );
  }
  const kv = known.get(namespace) ?? { namespace, recent: new RecentWrites(), inTurn: turns() };
  known.set(namespace, kv);

  const fail = (cause: unknown) => Promise.reject(storeFailure("KV", cause));
  return {
    load: async (id, { from } = {}) =>
      readDocument(await read(kv, await keyOf(id)).catch(fail), from),
    save: (change) => kv.inTurn(change.id, () => save(kv, change)).catch(fail),
    list: async (query) => list(kv, listingOf(query)).catch(fail),
    maxPollMs: 10_000,
  };
}

/** Keys and metadata are short, while ids and owners are any text. */
async function digest(name: string): Promise<string> {
  const hash = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(JSON.stringify(name)),
  );
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const keyOf = async (id: string) => PREFIX + (await digest(id));

const digestOfOwner = (owner: string | undefined) => (owner === undefined ? owner : digest(owner));

/** The later of what KV gives and what was written from here. */
async function read({ namespace, recent }: Kv, key: string): Promise<RunDocument | undefined> {
  const what = `The KV value ${key}`;
  const text = await namespace.get(key);
  const stored = text === null ? undefined : parseDocument(text, what);
  const written = recent.get(key);
  if (!written || (stored && stored.revision >= written.revision)) return stored;
  if (written.text === undefined) throw new Error("it still gives an old revision; try again soon");
  return parseDocument(written.text, what);
}

async function save(kv: Kv, change: Change): Promise<boolean> {
  const key = await keyOf(change.id);
  const text = changeDocument(await read(kv, key), change);
  if (text === undefined) return false;
  if (text.length * 3 > VALUE_BYTES && new TextEncoder().encode(text).length > VALUE_BYTES) {
    throw new AskanceError("limit_exceeded", "The run is over KV's limit of 25 MiB for a value.");
  }
  const { owner, name, ...others } = keysOf(change.summary);
  const keys = { ...others, owner: await digestOfOwner(owner), name: name && (await digest(name)) };
  await put(kv, key, text, keys);
  kv.recent.add(key, { at: Date.now(), revision: change.revision, keys, text });
  return true;
}

/** A save is acknowledged only once written, so it waits for its second and is never merged. */
async function put({ namespace, recent }: Kv, key: string, text: string, metadata: Keys) {
  let notBefore = (recent.get(key)?.at ?? -Infinity) + WRITE_GAP_MS;
  for (let attempt = 1; ; attempt++) {
    while (Date.now() < notBefore) await sleep(notBefore - Date.now());
    try {
      return await namespace.put(key, text, { metadata });
    } catch (error) {
      // An isolate before this one may have written just now.
      if (attempt === WRITE_ATTEMPTS || !/\b429\b/.test(messageOf(error))) throw error;
      notBefore = Date.now() + WRITE_GAP_MS * attempt;
    }
  }
}

/** Goes through every key's metadata, and reads only the values that the page may need. */
async function list(kv: Kv, listing: Listing): Promise<Page> {
  const digested = {
    ...listing,
    owner: await digestOfOwner(listing.owner),
    names: listing.names && (await Promise.all(listing.names.map((name) => name && digest(name)))),
  };
  const candidates = [...(await allKeys(kv))]
    .flatMap(([key, keys]) => {
      // Metadata from before there were names does not tell whether a request is pending.
      const rank = rankIn(digested, keys.name === undefined ? { ...keys, pending: 1 } : keys);
      return rank === undefined ? [] : [{ key, rank }];
    })
    .sort((a, b) => a.rank - b.rank);

  const summaries: Change["summary"][] = [];
  let lastRank: number | undefined;
  for (const { key, rank } of candidates) {
    // Ties go by id, which only the value tells, so a rank is read whole.
    if (rank !== lastRank && summaries.length > listing.limit && scan(listing, summaries).cursor)
      break;
    lastRank = rank;
    const run = await read(kv, key).catch(passOverUnreadable);
    if (run) summaries.push(run.summary);
  }
  return scan(listing, summaries);
}

async function allKeys({ namespace, recent }: Kv): Promise<Map<string, Keys>> {
  const all = new Map<string, Keys>();
  let cursor: string | undefined;
  do {
    const page = await namespace.list({ prefix: PREFIX, ...(cursor && { cursor }) });
    for (const { name, metadata } of page.keys) all.set(name, (metadata ?? {}) as Keys);
    cursor = page.list_complete ? undefined : page.cursor;
  } while (cursor);
  for (const [key, { keys }] of recent.all()) all.set(key, keys);
  return all;
}
