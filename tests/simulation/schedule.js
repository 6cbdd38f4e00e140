// Runs the built package through one seeded schedule: faults first, and then calm.
import { createAgent } from "askance";
import { ACTS, answerTo, give, RUN } from "./people.js";
import { World } from "./world.js";

/** Far more than any schedule needs, so that passing it means that something never ends. */
const STEPS = 20_000;
const ROUNDS = 50;

/** Throws if a promise is broken. `counts` gains what happened, and `trace` is told each step. */
export async function simulate(seed, { trace, counts = new Map() } = {}) {
  // Loading the wasm is the one thing that takes real time.
  if (counts.size === 0) await createAgent().get(RUN);
  const world = new World(seed, { trace, counts });
  const returnTimers = world.scheduler.takeTimers();
  try {
    world.trace?.(JSON.stringify(world.plan));
    await storm(world);
    await calm(world);
  } catch (cause) {
    const replay = `Replay it with: npm run simulate -- --seed ${seed}`;
    throw new Error(`Seed ${seed}: ${cause.message}\n${replay}`, { cause });
  } finally {
    await windUp(world);
    returnTimers();
  }
}

async function storm(world) {
  const { random, plan, promises } = world;
  for (let acts = random.between(3, 10); acts > 0; acts--) {
    const isGone = !promises.ledger && random.chance(0.8);
    ACTS[isGone ? "start" : random.weighted(plan.acts)](world);
    // From calls that begin together to calls that are far apart.
    await proceed(world, random.pick([2, 6, 12, 20, 40]));
    if (promises.ledger?.status === "cancelled") acts--;
  }
}

async function calm(world) {
  const { promises } = world;
  world.trace?.("The faults stop.");
  world.isFaulty = false;
  await sweepUp(world);

  // What a process could not save goes with its next call for the run.
  for (const process of world.living.filter(({ hasSeenStoreFail }) => hasSeenStoreFail)) {
    world.call("resumes", [], (agent) => agent.resume(RUN), { process });
  }
  await sweepUp(world);
  promises.resultsAreKept();

  for (let round = 0; ["awaiting_input", "failed"].includes(promises.ledger?.status); round++) {
    world.demand(round < ROUNDS, "answering every request does not end the run");
    const answers = promises.ledger.pending.map((request) => answerTo(request, world));
    give(world, answers, { drives: true });
    await sweepUp(world);
  }
  world.count(`end ${promises.ledger?.status ?? "deleted"}`);
}

/** Sweeping alone must bring the run to rest, with every notice delivered. */
async function sweepUp(world) {
  const { scheduler, database } = world;
  for (let round = 0; ; round++) {
    await proceed(world, STEPS);
    world.demand(!isActive(world), "a call never returns");
    const [due] = (await database.list({ dueBefore: Number.MAX_SAFE_INTEGER })).runs;
    if (!due) break;
    world.demand(round < ROUNDS, "sweeping does not bring the run to rest");
    scheduler.now = Math.max(scheduler.now, due.wakeAt);
    ACTS.sweep(world);
  }
  world.promises.atRest();
  await proceed(world, 0);
}

const isActive = ({ scheduler, living }) =>
  scheduler.isBusy || living.some(({ openCalls }) => openCalls > 0);

async function proceed(world, steps) {
  for (let step = 0; step < steps && !world.broken && isActive(world); step++) {
    if (!(await world.scheduler.step())) break;
  }
  if (world.broken) throw world.broken;
}

/** The dead share the wasm instance with the next schedule, so their calls must end too. */
async function windUp(world) {
  Object.assign(world, { isFaulty: false, isOver: true });
  for (const process of world.processes) process.isDead = false;
  for (let step = 0; step < STEPS && (await world.scheduler.step()); step++);
}
