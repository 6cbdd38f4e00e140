// Tests whose timers are mocked, so that a back-off or a timeout takes no time.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { inWorld } from "./engine.js";

const TICK_MS = 50;

export const never = () => new Promise(() => {});

/** As `inWorld`, but a timer fires only while `within` or `pass` is awaited. */
export function inMockTime(name, body) {
  inWorld(name, async (w) => {
    // Loading the wasm takes real time.
    await w.agent().list();
    mock.timers.enable({ apis: ["setTimeout"] });
    try {
      await body(w);
    } finally {
      mock.timers.reset();
    }
  });
}

export async function pass(ms, isOver = () => false) {
  await turn();
  for (let passed = 0; passed < ms && !isOver(); passed += TICK_MS) {
    mock.timers.tick(TICK_MS);
    await turn();
  }
}

/** What `pending` gives. It must settle before `ms` of the timers' time have passed. */
export async function within(ms, pending) {
  let isSettled = false;
  Promise.allSettled([pending]).then(() => {
    isSettled = true;
  });
  await pass(ms, () => isSettled);
  assert.ok(isSettled, `still waiting after ${ms} ms`);
  return pending;
}

/** The same, allowing for every retry of a store. */
export const eventually = (pending) => within(300_000, pending);
