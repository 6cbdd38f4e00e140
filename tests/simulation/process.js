// A simulated process: its own clock and version, and its own faulty way to the shared store.
import { AskanceError } from "askance";
import { agentOf } from "./agents.js";
import { Drive } from "./drives.js";
import { LEASE_MS } from "./versions.js";

/** Within a lease, past one, and past the two after which a lease counts as wrong. */
export const SKEWS = [0.3, -0.3, 1.5, -1.5, 60, -60].map((leases) => leases * LEASE_MS);
/** Within a lease, past one, past the minute that a drive waits for its store, and for good. */
const HANGS = [LEASE_MS / 2, LEASE_MS * 3, LEASE_MS * 3, 70_000, Infinity];

export class Process {
  isDead = false;
  /** A deploy has replaced it. It finishes what it has begun, and gets no new calls. */
  isRetired = false;
  stalledUntil = 0;
  /** Whether it may hold a result that it could not save. */
  hasSeenStoreFail = false;
  /** How many of its agent's methods were called, and how many have not returned. */
  calls = 0;
  openCalls = 0;
  drives = new Set();
  #world;
  #skew;
  #cutOffUntil = 0;
  #listeners = new Set();
  #locks = new Set();
  #agent;

  constructor(world, name, version, skew) {
    this.#world = world;
    this.name = name;
    this.version = version;
    this.#skew = skew;
  }

  get agent() {
    this.#agent ??= agentOf(this.#world, this, this.#store());
    return this.#agent;
  }

  now() {
    return this.#world.scheduler.now + (this.#world.phase === "calm" ? 0 : this.#skew);
  }

  wait(delay) {
    return this.#world.scheduler.wait(this, delay);
  }

  /** Asked at each of its awaits: whether it dies or stalls there. */
  isStruck() {
    const world = this.#world;
    if (world.strikes("death")) {
      world.trace?.(`${this.name} dies`);
      this.isDead = true;
    } else if (world.strikes("stall")) {
      const ms = world.random.between(LEASE_MS / 2, LEASE_MS * 4);
      world.trace?.(`${this.name} stalls for ${ms} ms`);
      this.stalledUntil = world.scheduler.now + ms;
    } else {
      return false;
    }
    return true;
  }

  #store() {
    const { database, plan } = this.#world;
    return {
      load: (id, options) => this.#ask("load", () => database.load(id, options)),
      list: (query) => this.#ask("list", () => database.list(query)),
      save: (change) => this.#ask("save", (drive) => this.#world.save(change, drive)),
      ...(plan.hasPeers && { peers: this.#peers() }),
    };
  }

  /** The request and its reply travel apart, so a process can die with a save on its way. */
  async #ask(verb, serve) {
    const world = this.#world;
    const { scheduler, random } = world;
    const drive = Drive.current;
    const request = () => serve(drive);
    if (world.isOver) throw new AskanceError("invalid_config", "The schedule is over.");
    if (world.strikes("outage")) {
      this.#cutOffUntil = scheduler.now + random.between(LEASE_MS / 2, LEASE_MS * 3);
    }
    const isCutOff = world.phase === "storm" && scheduler.now < this.#cutOffUntil;
    const fates = verb === "save" ? ["lost", "unacknowledged", "late"] : ["lost"];
    const fault = (isCutOff || world.strikes("store")) && random.pick(fates);
    if (fault) world.trace?.(`${this.name}'s ${verb} is ${fault}`);

    const hangs = world.strikes("hang") && random.pick(["request", "reply"]);
    if (hangs === "request") await this.#hang(verb, drive);
    let reply;
    if (fault === "late") {
      scheduler.add(undefined, request, random.pick([10, 50, LEASE_MS, LEASE_MS * 3]));
    } else if (fault !== "lost") {
      reply = await scheduler.wait(undefined).then(request);
    }
    if (hangs === "reply") await this.#hang(`reply to a ${verb}`, drive);
    await this.wait();
    if (!fault) return reply;
    this.hasSeenStoreFail = true;
    throw new Error("The connection broke.");
  }

  #hang(what, drive) {
    const { scheduler, random, trace, count } = this.#world;
    const ms = random.pick(HANGS);
    trace?.(`${this.name}'s ${what} hangs for ${ms} ms`);
    this.hasSeenStoreFail = drive.hasHung = true;
    if (ms < Infinity) return scheduler.wait(undefined, ms);
    count(`${what} hung for good`);
    drive.isHungForGood = true;
    return scheduler.hang(undefined);
  }

  /** As between tabs: messages, and locks that end with their holder. */
  #peers() {
    const { processes, scheduler } = this.#world;
    return {
      post: (message) => {
        for (const other of processes.filter((other) => other !== this)) {
          for (const listener of other.#listeners) scheduler.add(other, () => listener(message));
        }
      },
      listen: (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
      },
      hold: async (name) => {
        this.#locks.add(name);
        return () => this.#locks.delete(name);
      },
      isHeld: async (name) => {
        const isHeld = processes.some((other) => !other.isDead && other.#locks.has(name));
        await this.wait();
        return isHeld;
      },
    };
  }
}
