// The phases of a schedule: every fault, then only clocks that disagree, and then calm.
import { ACTS, answerTo, dismissalOf, give } from "./people.js";
import { SKEWS } from "./process.js";
import { LEASE_MS, lacksTool, settingsOf } from "./versions.js";

/** Far more than any schedule needs, so that passing it means that something never ends. */
export const STEPS = 20_000;
const ROUNDS = 50;
/** How many sweeps find a run without its tool, before the tool is back. */
const FRUITLESS_SWEEPS = 4;
/** A process takes a drive of its own for dead after a minute without a sign of life. */
const SILENCE_MS = 60_000;

export async function storm(world) {
  const { random, plan, promises } = world;
  for (let acts = random.between(3, plan.hasReviews ? 16 : 10); acts > 0; acts--) {
    if (promises.ledger && world.strikes("deploy")) world.deploy(random.pick(plan.versions));
    const isGone = !promises.ledger && random.chance(0.8);
    ACTS[isGone ? "start" : random.weighted(plan.acts)](world);
    // From calls that begin together to calls that are far apart.
    await proceed(world, random.pick([2, 6, 12, 20, 40]));
    if (promises.ledger?.status === "cancelled") acts--;
  }
}

/** Three processes with three clocks keep at a slow run, which must come to an end or a person. */
export async function drift(world) {
  const { random, plan, promises, scheduler } = world;
  world.enter("drift");
  await settle(world);
  const { ledger } = promises;
  if (!ledger) return;
  world.replaceAll(plan.versions[0]);
  const rivals = [0, random.pick(SKEWS), random.pick(SKEWS)].map((skew) => world.launch(skew));
  const resumes = plan.rivals === "resume";
  // Interruptions count in a row, so those of the storm count on until there is a reply.
  const spoilt = ledger.head.lease || ledger.head.interruptions ? ledger.replies : undefined;

  const before = ledger.summary.revision;
  const answers = ledger.pending.map((request) => answerTo(request, world));
  if (answers.length > 0) give(world, answers, { drives: false });
  else if (ledger.status === "completed") ACTS.send(world);
  await proceed(world, STEPS, () => ledger.summary.revision > before);

  // What is left of the storm can fail the run, and a vote then saves it without moving it.
  const isRunning = ledger.status === "running";
  for (let round = 0; ledger.status === "running"; round++) {
    world.demand(round < ROUNDS * 4, "the run gets nowhere while clocks disagree");
    if (!isActive(world)) scheduler.now = Math.max(scheduler.now, ledger.summary.wakeAt);
    for (const process of random.some(rivals, 0.6)) {
      ACTS[resumes && random.chance(0.7) ? "resume" : "sweep"](world, process);
    }
    const next = scheduler.now + random.between(LEASE_MS / 6, LEASE_MS / 2);
    scheduler.add(undefined, () => {}, next - scheduler.now);
    await proceed(world, STEPS, () => scheduler.now >= next || ledger.status !== "running");
  }
  if (ledger.summary.error?.code === "interrupted" && isRunning) {
    world.count("interrupted");
    world.demand(resumes || ledger.replies === spoilt, "sweeps alone made the run fail");
  }
  await settle(world);
}

export async function calm(world) {
  const { promises } = world;
  world.enter("calm");
  await sweepUp(world);

  // What a process could not save goes with its next call for the run.
  for (const process of world.living.filter(({ hasSeenStoreFail }) => hasSeenStoreFail)) {
    ACTS.resume(world, process);
  }
  await sweepUp(world);
  promises.resultsAreKept();

  for (let round = 0; ["awaiting_input", "failed"].includes(promises.ledger?.status); round++) {
    world.demand(round < ROUNDS, "answering every request does not end the run");
    // A call that no longer fits its tool can still be dismissed.
    const answer = world.wasOutdated ? dismissalOf : answerTo;
    const answers = promises.ledger.pending.map((request) => answer(request, world));
    world.wasOutdated = false;
    give(world, answers, { drives: true });
    await sweepUp(world);
  }
  world.count(`end ${promises.ledger?.status ?? "deleted"}`);
}

/** Sweeping alone must bring the run to rest, with every notice delivered. */
async function sweepUp(world) {
  const { scheduler, database, plan, promises } = world;
  await settle(world);
  const lacking = world.staff().find(({ version }) => lacksTool(version, plan.versions[0]));
  if (lacking) await sweepWithoutTool(world, lacking.version);
  for (let round = 0; ; round++) {
    const [due] = (await database.list({ dueBefore: Number.MAX_SAFE_INTEGER })).runs;
    if (!due) break;
    world.demand(round < ROUNDS, "sweeping does not bring the run to rest");
    const isSilent = world.serving.some(({ drives }) => drives.size > 0);
    scheduler.now = Math.max(scheduler.now + (isSilent ? SILENCE_MS : 0), due.wakeAt);
    ACTS.sweep(world);
    await settle(world);
  }
  promises.atRest();
  await proceed(world, 0);
}

/** A run that cannot move says why, and is swept less and less often. Then its tool comes back. */
async function sweepWithoutTool(world, version) {
  const { scheduler, plan, promises, demand } = world;
  const { ledger } = promises;
  world.replaceAll(version);

  let [fruitless, lastWait] = [0, -1];
  for (let round = 0; ledger?.status === "running" && fruitless < FRUITLESS_SWEEPS; round++) {
    demand(round < ROUNDS, "sweeping without a tool does not end");
    const { summary, head } = ledger;
    scheduler.now = Math.max(scheduler.now, summary.wakeAt);
    ACTS.sweep(world);
    await settle(world);
    if (ledger.head.entries > head.entries || head.outbox || ledger.status !== "running") {
      [fruitless, lastWait] = [0, -1];
      continue;
    }
    const open = [...ledger.calls.values()].filter(({ outcome }) => !outcome);
    const isMissed = open.some(({ tool }) => !settingsOf(version, tool));
    demand(isMissed, "a sweep did not move a run that has all its tools");
    demand(ledger.summary.error, "a run cannot move, and does not say why");
    // The wait before the first of these sweeps may be from a clock that was wrong.
    if (fruitless++ === 0) continue;
    const wait = summary.wakeAt - summary.updatedAt;
    demand(wait > lastWait, "sweeps of a run that cannot move do not back off");
    lastWait = wait;
    world.count("backed off");
  }
  world.replaceAll(plan.versions[0]);
}

/** Lets all that has begun come to its end. */
async function settle(world) {
  await proceed(world, STEPS);
  world.demand(!isActive(world), "a call never returns");
  await proceed(world, 0);
}

const isActive = ({ scheduler, living }) =>
  scheduler.isBusy ||
  living.some(({ drives }) => [...drives].some(({ mayNeverReturn }) => !mayNeverReturn));

async function proceed(world, steps, isDone = () => false) {
  for (let step = 0; step < steps && !world.broken && isActive(world) && !isDone(); step++) {
    if (!(await world.scheduler.step())) break;
  }
  if (world.broken) throw world.broken;
}
