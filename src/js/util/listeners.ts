/** Calls a listener. Its failure is reported, and is no failure of the run. */
export function emit<T>(listener: ((value: T) => unknown) | undefined, value: T): void {
  const report = (error: unknown) => console.error("An Askance listener failed:", error);
  try {
    const result = listener?.(value);
    if (result instanceof Promise) result.catch(report);
  } catch (error) {
    report(error);
  }
}
