/** What `pending` gives, or `undefined` as soon as the signal aborts. */
export function unlessAborted<T>(
  pending: T,
  signal: AbortSignal | undefined,
): Promise<Awaited<T> | undefined> {
  if (!signal) return Promise.resolve(pending);
  let giveUp: () => void;
  return new Promise<Awaited<T> | undefined>((resolve, reject) => {
    giveUp = () => resolve(undefined);
    signal.addEventListener("abort", giveUp);
    Promise.resolve(pending).then(resolve, reject);
    if (signal.aborted) giveUp();
  }).finally(() => signal.removeEventListener("abort", giveUp));
}

/** Whether `pending` settles within `ms`. */
export function settlesWithin(pending: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), ms);
    const settle = () => {
      clearTimeout(timer);
      resolve(true);
    };
    pending.then(settle, settle);
  });
}

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
