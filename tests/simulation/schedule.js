// Runs the built package through one seeded schedule.
import { createAgent } from "askance";
import { RUN } from "./people.js";
import { calm, drift, STEPS, storm } from "./phases.js";
import { World } from "./world.js";

/** Throws if a promise is broken. `counts` gains what happened, and `trace` is told each step. */
export async function simulate(seed, { trace, counts = new Map() } = {}) {
  // Loading the wasm is the one thing that takes real time.
  if (counts.size === 0) await createAgent().get(RUN);
  const world = new World(seed, { trace, counts });
  const returnTimers = world.scheduler.takeTimers();
  try {
    world.trace?.(JSON.stringify(world.plan));
    await storm(world);
    if (world.plan.rivals) await drift(world);
    await calm(world);
  } catch (cause) {
    const replay = `Replay it with: npm run simulate -- --seed ${seed}`;
    throw new Error(`Seed ${seed}: ${cause.message}\n${replay}`, { cause });
  } finally {
    await windUp(world);
    returnTimers();
  }
}

/** The dead share the wasm instance with the next schedule, so their calls must end too. */
async function windUp(world) {
  world.phase = "over";
  world.scheduler.endHangs();
  for (const process of world.processes) process.isDead = false;
  for (let step = 0; step < STEPS && (await world.scheduler.step()); step++);
}
