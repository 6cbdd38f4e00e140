// Keeps one run in its object, with the alarm, the owner's inbox and the index in step with it.
//
// The alarm is set before each save, and is put off only when both have acknowledged that save.
// So wherever a crash comes, an alarm follows it, and finds all that is left to do in storage.
import { ownersAgent, type Setup } from "../../http/agents.js";
import { newerFormat } from "../../stores/failure.js";
import type { Change, Store } from "../../types/store.js";
import { settlesWithin } from "../../util/waiting.js";
import { durableObjectStore } from "../durable-store.js";
import { call, INDEX, type ObjectState, outcomeOf, type Send } from "./rpc.js";

type Summary = Change["summary"];

/** Stored under `SYNC_STATE_KEY`, from the run's first save on. */
interface SyncState {
  readonly version: 1;
  readonly owner: string;
  readonly runId: string;
  /** The last revision that the inbox acknowledged. */
  readonly filed: number;
  /** The same for the index. An object that is older than the index has none. */
  readonly indexed?: number;
  /** Alarms in a row that left work due, and the revision and time at which the last one did. */
  readonly stall?: { readonly count: number; readonly revision: number; readonly at: number };
}

/** The two copies of a run's summary, by their members of `SyncState`. */
type Copy = "filed" | "indexed";

const SYNC_STATE_KEY = "askance";

/** How long after a save the alarm makes sure that both copies have it. */
const FILING_MS = 2000;
/** All runs share the index, so none waits longer for it. */
const INDEX_WAIT_MS = 500;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 3_600_000;

export interface Dependencies {
  readonly storage: ObjectState["storage"];
  readonly setup: Setup;
  readonly send: Send;
}

export class RunCoordinator {
  /** With this object as the store. */
  readonly setup: Setup;
  readonly #deps: Dependencies;
  readonly #store: Store;
  #syncState: SyncState;
  /** Of the last save. */
  #summary: Summary | undefined;
  /** Saves whose alarm is set, and whose summary is not known yet. */
  #saving = 0;
  /** What this instance set the alarm to. */
  #alarmAt: number | undefined;
  readonly #copying = { filed: Promise.resolve(), indexed: Promise.resolve() };

  /** Reads what is stored. `run` says whose the object is, if nothing does yet. */
  static async open(
    deps: Dependencies,
    run?: Pick<SyncState, "owner" | "runId">,
  ): Promise<RunCoordinator> {
    const stored = (await deps.storage.get(SYNC_STATE_KEY)) as SyncState | undefined;
    if (stored && stored.version > 1) throw newerFormat("This Durable Object");
    const { owner = "", runId = "" } = run ?? {};
    const coordinator = new RunCoordinator(deps, stored ?? { version: 1, owner, runId, filed: 0 });
    if (stored) coordinator.#summary = await summaryIn(coordinator.#store, stored.runId);
    return coordinator;
  }

  private constructor(deps: Dependencies, syncState: SyncState) {
    this.#deps = deps;
    this.#syncState = syncState;
    this.#store = durableObjectStore(deps.storage);
    const store: Store = {
      // A load makes the tables, and asking for an unknown run must store nothing.
      load: async (id, options) => this.#summary && this.#store.load(id, options),
      save: (change) => this.#save(change),
      list: async (query) => (this.#summary ? this.#store.list(query) : { runs: [] }),
    };
    this.setup = { ...deps.setup, config: { ...deps.setup.config, store } };
  }

  /** Brings both copies and the alarm up to date. If that fails, the alarm that is set does it. */
  async settle(): Promise<void> {
    await Promise.all([
      this.#update("filed"),
      settlesWithin(this.#update("indexed"), INDEX_WAIT_MS),
    ]);
  }

  /** Does what is due. Failures are retried here, since the platform gives up after six. */
  async alarm(): Promise<void> {
    this.#alarmAt = undefined;
    const before = this.#summary;
    if (before && this.#wakeOf(before) <= Date.now()) {
      const agent = ownersAgent(this.setup, { owner: this.#syncState.owner });
      await agent.sweep().catch(this.setup.report);
    }
    await this.settle();

    const { stall } = this.#syncState;
    const after = this.#summary;
    if (!after) return;
    const isUnfiled = this.#acknowledged() < (before?.revision ?? 0);
    if (isUnfiled || this.#wakeOf(after) <= Date.now()) {
      const count = stall && stall.revision === before?.revision ? stall.count + 1 : 0;
      await this.#note({
        ...this.#syncState,
        stall: { count, revision: after.revision, at: Date.now() },
      });
    }
    await this.#arm(after);
  }

  async #save(change: Change): Promise<boolean> {
    const { summary } = change;
    this.#saving++;
    try {
      if (!this.#summary) await this.#note(this.#syncState);
      const soon = Math.min(this.#wakeOf(summary), Date.now() + FILING_MS);
      if (soon < (this.#alarmAt ?? Infinity)) await this.#setAlarm(soon);
      if (!(await this.#store.save(change))) return false;
      const before = this.#summary;
      this.#summary = summary;
      // The copies hear at once of what a person may be waiting to see.
      if (!before || gistOf(before) !== gistOf(summary)) {
        void this.#update("filed");
        if (summary.status !== "running" || summary.name) void this.#update("indexed");
      }
      return true;
    } finally {
      this.#saving--;
    }
  }

  #update(copy: Copy): Promise<void> {
    this.#copying[copy] = this.#copying[copy].then(() => this.#copy(copy)).catch(this.setup.report);
    return this.#copying[copy];
  }

  async #copy(copy: Copy): Promise<void> {
    const [summary, { owner }, { send }] = [this.#summary, this.#syncState, this.#deps];
    if (!summary || summary.revision <= (this.#syncState[copy] ?? 0)) return;
    if (copy === "indexed") await call(send, { task: "index", ...INDEX }, owner, summary);
    else await outcomeOf(await send({ task: "file", owner, runId: "" }, JSON.stringify(summary)));
    await this.#note({ ...this.#syncState, [copy]: summary.revision });
    await this.#arm(summary);
  }

  /** The last revision that both copies have. */
  #acknowledged(): number {
    const { filed, indexed = 0 } = this.#syncState;
    return Math.min(filed, indexed);
  }

  async #arm(summary: Summary): Promise<void> {
    const { stall } = this.#syncState;
    const filing = this.#acknowledged() < summary.revision ? Date.now() + FILING_MS : Infinity;
    let at = Math.min(this.#wakeOf(summary), filing);
    if (stall?.revision === summary.revision && at < Infinity) {
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** stall.count, LONGEST_BACKOFF_MS);
      // A deadline or reminder that is still ahead is not put off by what has stalled.
      const ahead = deadlinesOf(summary).map((time) => this.#onOurClock(time));
      at = Math.max(at, Math.min(stall.at + backoff, ...ahead.filter((time) => time > stall.at)));
    }
    // A later save needs its own alarm too.
    const isLatest = this.#saving === 0 && this.#summary?.revision === summary.revision;
    if (!isLatest) at = Math.min(at, this.#alarmAt ?? Date.now() + FILING_MS);
    await this.#setAlarm(at);
  }

  #setAlarm(at: number): Promise<void> {
    const { storage } = this.#deps;
    this.#alarmAt = at;
    return at === Infinity ? storage.deleteAlarm() : storage.setAlarm(Math.max(at, Date.now()));
  }

  #note(syncState: SyncState): Promise<void> {
    this.#syncState = syncState;
    return this.#deps.storage.put(SYNC_STATE_KEY, syncState);
  }

  #wakeOf(summary: Summary): number {
    const wakeAt = summary.status === "deleted" ? undefined : summary.wakeAt;
    return wakeAt === undefined ? Infinity : this.#onOurClock(wakeAt);
  }

  #onOurClock(time: number): number {
    const { now } = this.setup.config;
    return now ? time - now() + Date.now() : time;
  }
}

async function summaryIn(store: Store, id: string): Promise<Summary | undefined> {
  const [listed] = (await store.list({ limit: 1 })).runs;
  if (listed) return listed;
  const tombstone = await store.load(id);
  return tombstone && { id, revision: tombstone.revision, status: "deleted" };
}

const pendingOf = (summary: Summary) => (summary.status === "deleted" ? [] : summary.pending);

const deadlinesOf = (summary: Summary): number[] =>
  pendingOf(summary).flatMap(({ expiresAt, requestedAt, reminders = [] }) =>
    reminders.map(({ afterMs }) => requestedAt + afterMs).concat(expiresAt ?? []),
  );

const gistOf = (summary: Summary): string =>
  [summary.status, ...pendingOf(summary).map(({ id, votes }) => [id, votes?.length])].join();
