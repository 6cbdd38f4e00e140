// Keeps one run in its object, with the alarm and the owner's inbox in step with it.
//
// The alarm is set before each save, and is put off only when the inbox has acknowledged that save.
// So wherever a crash comes, an alarm follows it, and finds all that is left to do in storage.
import { agentOf, type Config } from "../../http/agents.js";
import type { Report } from "../../http/problem.js";
import { newerFormat } from "../../stores/failure.js";
import type { Agent } from "../../types/agent.js";
import type { Change, Store } from "../../types/store.js";
import { durableObjectStore } from "../durable-store.js";
import { type ObjectState, outcomeOf, type Send } from "./rpc.js";

type Summary = Change["summary"];

/** Stored under `SYNC_STATE_KEY`, from the run's first save on. */
interface SyncState {
  readonly version: 1;
  readonly owner: string;
  readonly runId: string;
  /** The last revision that the inbox acknowledged. */
  readonly filed: number;
  /** Alarms in a row that left work due, and the revision and time at which the last one did. */
  readonly stall?: { readonly count: number; readonly revision: number; readonly at: number };
}

const SYNC_STATE_KEY = "askance";

/** How long after a save the alarm makes sure that the inbox has it. */
const FILING_MS = 2000;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 3_600_000;

export interface Surroundings {
  readonly storage: ObjectState["storage"];
  readonly config: Config;
  readonly send: Send;
  readonly report: Report;
}

export class RunCoordinator {
  readonly agent: Agent<unknown>;
  readonly #around: Surroundings;
  readonly #store: Store;
  #syncState: SyncState;
  /** Of the last save. */
  #summary: Summary | undefined;
  /** Saves whose alarm is set, and whose summary is not known yet. */
  #saving = 0;
  /** What this instance set the alarm to. */
  #alarmAt: number | undefined;
  #settled: Promise<void> = Promise.resolve();

  /** Reads what is stored. `run` says whose the object is, if nothing does yet. */
  static async open(
    around: Surroundings,
    run?: Pick<SyncState, "owner" | "runId">,
  ): Promise<RunCoordinator> {
    const stored = (await around.storage.get(SYNC_STATE_KEY)) as SyncState | undefined;
    if (stored && stored.version > 1) throw newerFormat("This Durable Object");
    const { owner = "", runId = "" } = run ?? {};
    const coordinator = new RunCoordinator(
      around,
      stored ?? { version: 1, owner, runId, filed: 0 },
    );
    if (stored) coordinator.#summary = await summaryIn(coordinator.#store, stored.runId);
    return coordinator;
  }

  private constructor(around: Surroundings, syncState: SyncState) {
    this.#around = around;
    this.#syncState = syncState;
    this.#store = durableObjectStore(around.storage);
    const store: Store = {
      // A load makes the tables, and asking for an unknown run must store nothing.
      load: async (id, options) => this.#summary && this.#store.load(id, options),
      save: (change) => this.#save(change),
      list: (query) => this.#store.list(query),
    };
    this.agent = agentOf(syncState.owner, { ...around.config, store });
  }

  /** Brings the inbox and the alarm up to date. If that fails, the alarm that is set does it. */
  settle(): Promise<void> {
    this.#settled = this.#settled.then(() => this.#settle()).catch(this.#around.report);
    return this.#settled;
  }

  /** Does what is due. Failures are retried here, since the platform gives up after six. */
  async alarm(): Promise<void> {
    this.#alarmAt = undefined;
    const before = this.#summary;
    await this.agent.sweep().catch(this.#around.report);
    await this.settle();

    const { stall, filed } = this.#syncState;
    const after = this.#summary;
    if (!after) return;
    const isUnfiled = filed < (before?.revision ?? 0);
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
      // The inbox hears at once of what a person may be waiting to see.
      if (!before || gistOf(before) !== gistOf(summary)) void this.settle();
      return true;
    } finally {
      this.#saving--;
    }
  }

  async #settle(): Promise<void> {
    const summary = this.#summary;
    if (!summary || summary.revision <= this.#syncState.filed) return;
    const rpc = { task: "file", owner: this.#syncState.owner, runId: "" } as const;
    await outcomeOf(await this.#around.send(rpc, JSON.stringify(summary)));
    await this.#note({ ...this.#syncState, filed: summary.revision });
    await this.#arm(summary);
  }

  async #arm(summary: Summary): Promise<void> {
    const { filed, stall } = this.#syncState;
    const filing = filed < summary.revision ? Date.now() + FILING_MS : Infinity;
    let at = Math.min(this.#wakeOf(summary), filing);
    if (stall?.revision === summary.revision && at < Infinity) {
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** stall.count, LONGEST_BACKOFF_MS);
      // A deadline that is still ahead is not put off by what has stalled.
      const ahead = deadlinesOf(summary).map((time) => this.#onOurClock(time));
      at = Math.max(at, Math.min(stall.at + backoff, ...ahead.filter((time) => time > stall.at)));
    }
    // A later save needs its own alarm too.
    const isLatest = this.#saving === 0 && this.#summary?.revision === summary.revision;
    if (!isLatest) at = Math.min(at, this.#alarmAt ?? Date.now() + FILING_MS);
    await this.#setAlarm(at);
  }

  #setAlarm(at: number): Promise<void> {
    const { storage } = this.#around;
    this.#alarmAt = at;
    return at === Infinity ? storage.deleteAlarm() : storage.setAlarm(Math.max(at, Date.now()));
  }

  #note(syncState: SyncState): Promise<void> {
    this.#syncState = syncState;
    return this.#around.storage.put(SYNC_STATE_KEY, syncState);
  }

  #wakeOf(summary: Summary): number {
    const wakeAt = summary.status === "deleted" ? undefined : summary.wakeAt;
    return wakeAt === undefined ? Infinity : this.#onOurClock(wakeAt);
  }

  #onOurClock(time: number): number {
    const { now } = this.#around.config;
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
  pendingOf(summary).flatMap(({ expiresAt }) => expiresAt ?? []);

const gistOf = (summary: Summary): string =>
  [summary.status, ...pendingOf(summary).map(({ id }) => id)].join();
