// One schedule: a few processes, one store, and the faults that the seed chose for them.
import { memoryStore } from "askance";
import { Drive, Leases } from "./drives.js";
import { isExpected } from "./people.js";
import { Process, SKEWS } from "./process.js";
import { Promises } from "./promises.js";
import { seeded } from "./random.js";
import { Reviews } from "./reviews.js";
import { Scheduler } from "./scheduler.js";
import { withReviews } from "./team.js";
import { LEASE_MS, versionsOf } from "./versions.js";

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
  deploy: 0.4,
  hang: 0.03,
  "hung tool": 0.3,
  bulk: 0.6,
};

/** After this, by a clock that may have been set right meanwhile, the same words are new. */
const RETRY_WINDOW_MS = 30_000;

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
  // Few calls meet two versions, unless a schedule is given over to that.
  const isRollout = random.chance(0.3);
  return {
    versions: versionsOf(random, isRollout),
    callsInTurn: isRollout ? [2, 3, 4] : [1, 1, 2, 2, 3],
    depth: random.pick([0, 0, 0, 0, 0, 1, 1, 2]),
    notifies: random.chance(0.3),
    hasPeers: random.chance(0.2),
    processes: random.between(1, 3),
    rivals: random.pick([undefined, undefined, "sweep", "resume"]),
    faults: { ...some(FAULTS, 0.6), ...(isRollout && { deploy: 0.8 }) },
    acts: { answer: isRollout ? 12 : 6, resume: 2, wait: 1, ...some(RARE_ACTS, 0.5) },
  };
}

/** The same with a name, reviews and policies, and people who talk while others decide. */
function withTeam(plan, random) {
  return {
    ...plan,
    hasReviews: true,
    owner: random.pick([undefined, "customer", "cy"]),
    versions: withReviews(plan.versions, random),
    acts: { ...plan.acts, vote: 8, send: 4, stop: 1.5, wait: 1.5 },
  };
}

export class World {
  database = memoryStore();
  promises = new Promises(this);
  reviews = new Reviews(this);
  leases = new Leases(this);
  processes = [];
  snapshots = [];
  /** One of phases.js, or "over". */
  phase = "storm";
  /** Whether a call was refused since its tool has changed. */
  wasOutdated = false;
  /** The first promise that was broken. */
  broken;
  /** Of the next process. */
  #version;
  #serial = 0;
  #counts;

  constructor(seed, { trace, counts }) {
    // Odd seeds have reviews.
    const hasReviews = seed % 2 === 1;
    this.random = seeded(hasReviews ? -seed : seed / 2);
    this.scheduler = new Scheduler(this.random);
    this.plan = planOf(this.random);
    if (hasReviews) this.plan = withTeam(this.plan, this.random);
    [this.#version] = this.plan.versions;
    this.#counts = counts;
    const began = this.scheduler.now;
    this.trace =
      trace && ((line) => this.isOver || trace(`${this.scheduler.now - began}`.padEnd(7) + line));
  }

  get isOver() {
    return this.phase === "over";
  }

  enter(phase) {
    this.trace?.(`The ${phase} begins.`);
    this.phase = phase;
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
    const strikes = this.phase === "storm" && this.random.chance(this.plan.faults[fault] ?? 0);
    if (strikes) this.count(`fault ${fault}`);
    return strikes;
  }

  get living() {
    return this.processes.filter(({ isDead }) => !isDead);
  }

  get serving() {
    return this.living.filter(({ isRetired }) => !isRetired);
  }

  get hasNarrowed() {
    const tools = this.processes.flatMap(({ version }) => Object.values(version.tools));
    return tools.some(({ schema }) => schema === "narrow");
  }

  launch(skew = this.strikes("skew") ? this.random.pick(SKEWS) : 0) {
    const process = new Process(this, `P${this.processes.length + 1}`, this.#version, skew);
    const number = this.plan.versions.indexOf(this.#version);
    this.trace?.(`${process.name} comes up with version ${number}, its clock ${skew} ms off`);
    this.processes.push(process);
    return process;
  }

  /** Some of the old processes go on serving beside the new. */
  deploy(version) {
    this.#version = version;
    for (const process of this.random.some(this.serving, 0.6)) process.isRetired = true;
    this.launch();
  }

  replaceAll(version) {
    this.#version = version;
    for (const process of this.processes) process.isRetired = true;
  }

  async save(change, drive) {
    const { process } = drive;
    const isSaved = await this.database.save(change);
    this.count(isSaved ? "save" : "conflict");
    this.trace?.(`${process.name}'s save ${isSaved ? describe(change) : "meets a conflict"}`);
    try {
      if (isSaved) this.promises.landed(change, process);
      if (isSaved) this.leases.landed(JSON.parse(change.head), drive);
    } catch (error) {
      this.demand(false, `a save makes no sense: ${error.stack}`);
    }
    return isSaved;
  }

  /** Has a process call its agent. It may be refused with these codes, and no others. */
  call(what, refusals, use, { process = this.random.pick(this.staff()), repeatsOnlyAlone } = {}) {
    const { promises } = this;
    const [wasIdle, turn] = [process.openCalls === 0, ++process.calls];
    const mayRepeat = (failedAt) =>
      !repeatsOnlyAlone ||
      (wasIdle && process.calls === turn && process.now() - failedAt < RETRY_WINDOW_MS);
    const attempt = async () => {
      this.trace?.(`${process.name} ${what}`);
      try {
        const run = await new Drive(process).run(() => use(process.agent));
        this.trace?.(`${process.name} is back, ${run?.status ?? "done"}: ${what}`);
        if (run?.messages) promises.returned(run);
      } catch (error) {
        this.trace?.(`${process.name} gets ${error.code}: ${what}`);
        this.count(`error ${error.code}`);
        this.wasOutdated ||= error.code === "tool_changed";
        this.demand(
          isExpected(error, refusals, process.version, this.plan.versions),
          `${what}, and gets ${error.stack}`,
        );
        // Repeating a call after `store_failed` is promised to be safe.
        if (error.code === "store_failed" && !this.isOver && this.random.chance(0.7)) {
          const failedAt = process.now();
          await process.wait(this.random.between(0, LEASE_MS));
          if (mayRepeat(failedAt)) await attempt();
        }
      }
    };
    process.openCalls++;
    this.scheduler.add(process, () => attempt().finally(() => process.openCalls--));
  }

  /** Replaces the dead and the retired. Returns those that serve. */
  staff() {
    while (this.serving.length < this.plan.processes) this.launch();
    return this.serving;
  }
}

function describe({ revision, head, append, summary }) {
  const brief = (body) => {
    const { id, callId, kind, status, outcome, content } = body.thread ? body.message : body;
    return (
      [id, callId, kind, status, outcome, content]
        .filter(Boolean)
        .join(" ")
        .replace(/x{100,}/, "…") || body
    );
  };
  const records = append.flatMap(({ records }) => records.flatMap(Object.entries));
  const lease = JSON.parse(head).lease?.token.slice(0, 4) ?? "none";
  const told = records.map(([kind, body]) => `\n${" ".repeat(11)}${kind}: ${brief(body)}`);
  return `lands as revision ${revision}, ${summary.status}, lease ${lease}${told.join("")}`;
}
