/** Receives the server's own failures, which a client is not told about. */
export type Report = (error: unknown) => void;

export function reporter(onError: ((error: unknown) => unknown) | undefined): Report {
  const log = (error: unknown) => console.error("Askance failed:", error);
  return onError ? (error) => void Promise.resolve(error).then(onError).catch(log) : log;
}
