// A simulated process: its own clock, its own agent and its own faulty way to the shared store.
import { AskanceError } from "askance";
import { agentOf, LEASE_MS } from "./agents.js";

/** Within a lease, past one, and past the two after which a lease counts as wrong. */
const SKEWS = [0.3, -0.3, 1.5, -1.5, 60, -60].map((leases) => leases * LEASE_MS);

export class Process {
  isDead = false;
  stalledUntil = 0;
  /** Whether it may hold a result that it could not save. */
  hasSeenStoreFail = false;
  /** How many of its agent's methods were called, and how many have not returned. */
  calls = 0;
  openCalls = 0;
  #world;
  #skew;
  #cutOffUntil = 0;
  #listeners = new Set();
  #locks = new Set();
  #agent;

  constructor(world, name) {
    this.#world = world;
    this.name = name;
    this.#skew = world.strikes("skew") ? world.random.pick(SKEWS) : 0;
  }

  get agent() {
    this.#agent ??= agentOf(this.#world, this, this.#store());
    return this.#agent;
  }

  now() {
    return this.#world.scheduler.now + (this.#world.isFaulty ? this.#skew : 0);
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
      save: (change) => this.#ask("save", () => this.#world.save(change, this)),
      ...(plan.hasPeers && { peers: this.#peers() }),
    };
  }

  /** The request and its reply travel apart, so a process can die with a save on its way. */
  async #ask(verb, request) {
    const world = this.#world;
    const { scheduler, random } = world;
    if (world.isOver) throw new AskanceError("invalid_config", "The schedule is over.");
    if (world.strikes("outage")) {
      this.#cutOffUntil = scheduler.now + random.between(LEASE_MS / 2, LEASE_MS * 3);
    }
    const isCutOff = world.isFaulty && scheduler.now < this.#cutOffUntil;
    const fates = verb === "save" ? ["lost", "unacknowledged", "late"] : ["lost"];
    const fault = (isCutOff || world.strikes("store")) && random.pick(fates);
    if (fault) world.trace?.(`${this.name}'s ${verb} is ${fault}`);

    let reply;
    if (fault === "late") {
      scheduler.add(undefined, request, random.pick([10, 50, LEASE_MS, LEASE_MS * 3]));
    } else if (fault !== "lost") {
      reply = await scheduler.wait(undefined).then(request);
    }
    await this.wait();
    if (!fault) return reply;
    this.hasSeenStoreFail = true;
    throw new Error("The connection broke.");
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
