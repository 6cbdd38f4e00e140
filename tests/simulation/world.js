// One schedule: a few processes, one store, and the faults that the seed chose for them.
import { memoryStore } from "askance";
import { LEASE_MS, TOOL_NAMES } from "./agents.js";
import { isExpected } from "./people.js";
import { Process } from "./process.js";
import { Promises } from "./promises.js";
import { seeded } from "./random.js";
import { Scheduler } from "./scheduler.js";

/** The chance of each fault, at each moment when it could happen. */
const FAULTS = {
  death: 0.015,
  stall: 0.025,
  store: 0.12,
  outage: 0.02,
  skew: 0.5,
  slow: 0.3,
  throw: 0.12,
  halt: 0.25,
};

/** How often each act is chosen, where the schedule has it at all. */
const RARE_ACTS = {
  send: 2,
  stop: 1,
  cancel: 0.5,
  sweep: 2,
  restore: 1.5,
  delete: 0.3,
  start: 0.3,
};

/** Each schedule has only some of the features, so that those few meet often. */
function planOf(random) {
  const some = (table, chance) => Object.fromEntries(random.some(Object.entries(table), chance));
  return {
    tools: [...new Set([1, 2, 3].map(() => random.pick(TOOL_NAMES)))],
    depth: random.pick([0, 0, 0, 0, 0, 1, 1, 2]),
    order: random.pick(["eager", "eager", "strict"]),
    expiry: random.chance(0.2)
      ? { afterMs: LEASE_MS * 2, then: random.pick(["continue", "cancel"]) }
      : undefined,
    notifies: random.chance(0.3),
    hasPeers: random.chance(0.2),
    processes: random.between(1, 3),
    faults: some(FAULTS, 0.6),
    acts: { answer: 6, resume: 2, wait: 1, ...some(RARE_ACTS, 0.5) },
  };
}

export class World {
  database = memoryStore();
  promises = new Promises(this);
  processes = [];
  snapshots = [];
  isFaulty = true;
  isOver = false;
  /** The first promise that was broken. */
  broken;
  #serial = 0;
  #counts;

  constructor(seed, { trace, counts }) {
    this.random = seeded(seed);
    this.scheduler = new Scheduler(this.random);
    this.plan = planOf(this.random);
    this.#counts = counts;
    const began = this.scheduler.now;
    this.trace =
      trace && ((line) => this.isOver || trace(`${this.scheduler.now - began}`.padEnd(7) + line));
  }

  /** It does not throw, since the engine would take that for a failure of the host's code. */
  demand = (holds, otherwise) => {
    if (!holds && !this.isOver) this.broken ??= new Error(otherwise);
  };

  /** Tallies what the schedules got to, so that a simulation that tests nothing is noticed. */
  count = (what) => {
    if (!this.isOver) this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  };

  unique(kind) {
    return `${kind} ${++this.#serial}.`;
  }

  strikes(fault) {
    const strikes = this.isFaulty && this.random.chance(this.plan.faults[fault] ?? 0);
    if (strikes) this.count(`fault ${fault}`);
    return strikes;
  }

  get living() {
    return this.processes.filter(({ isDead }) => !isDead);
  }

  async save(change, process) {
    const isSaved = await this.database.save(change);
    this.count(isSaved ? "save" : "conflict");
    this.trace?.(`${process.name}'s save ${isSaved ? describe(change) : "meets a conflict"}`);
    try {
      if (isSaved) this.promises.landed(change);
    } catch (error) {
      this.demand(false, `a save makes no sense: ${error.stack}`);
    }
    return isSaved;
  }

  /** Has a process call its agent. It may be refused with these codes, and no others. */
  call(what, refusals, use, { process = this.#anyProcess(), repeatsOnlyAlone } = {}) {
    const { promises } = this;
    const [wasIdle, turn] = [process.openCalls === 0, ++process.calls];
    const mayRepeat = () => !repeatsOnlyAlone || (wasIdle && process.calls === turn);
    const attempt = async () => {
      this.trace?.(`${process.name} ${what}`);
      try {
        const run = await use(process.agent);
        this.trace?.(`${process.name} is back, ${run?.status ?? "done"}: ${what}`);
        if (run?.messages) promises.returned(run);
      } catch (error) {
        this.trace?.(`${process.name} gets ${error.code}: ${what}`);
        this.count(`error ${error.code}`);
        this.demand(isExpected(error, refusals), `${what}, and gets ${error.stack}`);
        // Repeating a call after `store_failed` is promised to be safe.
        if (error.code === "store_failed" && !this.isOver && this.random.chance(0.7)) {
          await process.wait(this.random.between(0, LEASE_MS));
          if (mayRepeat()) await attempt();
        }
      }
    };
    process.openCalls++;
    this.scheduler.add(process, () => attempt().finally(() => process.openCalls--));
  }

  #anyProcess() {
    while (this.living.length < this.plan.processes) {
      this.processes.push(new Process(this, `P${this.processes.length + 1}`));
    }
    return this.random.pick(this.living);
  }
}

function describe({ revision, head, append, summary }) {
  const brief = (body) => {
    const { id, callId, status, outcome, content } = body.thread ? body.message : body;
    return [id, callId, status, outcome, content].filter(Boolean).join(" ") || body;
  };
  const records = append.flatMap(({ records }) => records.flatMap(Object.entries));
  const lease = JSON.parse(head).lease?.token.slice(0, 4) ?? "none";
  const told = records.map(([kind, body]) => `\n${" ".repeat(11)}${kind}: ${brief(body)}`);
  return `lands as revision ${revision}, ${summary.status}, lease ${lease}${told.join("")}`;
}
