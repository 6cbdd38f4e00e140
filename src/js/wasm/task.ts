import type { Task } from "../../../build/askance.js";

/** Steps through the work that src/host/task.rs describes, and gives its result. */
export async function complete(task: Task): Promise<string | undefined> {
  let next: unknown = task.step(undefined, true);
  while (typeof next === "object") {
    let isFulfilled = true;
    try {
      next = await next;
    } catch (reason) {
      [next, isFulfilled] = [reason, false];
    }
    next = task.step(next, isFulfilled);
  }
  task.free();
  return next as string | undefined;
}
