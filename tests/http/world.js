import { setTimeout as sleep } from "node:timers/promises";

/** Waits for a condition, however long a loaded machine takes. */
export async function until(check) {
  for (;;) {
    const value = await check();
    if (value) return value;
    await sleep(20);
  }
}

/** What the shop tells: it is recorded, and can be held up. */
export function world() {
  const [told, holds] = [[], new Map()];
  const of = (what, runId) => told.filter((fact) => fact.what === what && fact.runId === runId);
  return {
    told,
    of,
    heard: (what, runId) => until(() => of(what, runId)[0]),
    async tell(what, fact) {
      told.push({ what, ...fact });
      await holds.get(`${what} ${fact.runId}`);
    },
    /** Holds up whoever tells this of this run, until the returned function is called. */
    hold(what, runId) {
      let release;
      holds.set(`${what} ${runId}`, new Promise((resolve) => (release = resolve)));
      return () => {
        holds.delete(`${what} ${runId}`);
        release();
      };
    },
  };
}
