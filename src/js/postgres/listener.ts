// Keeps one LISTEN open, from the first time that anyone needs it.
import { messageOf } from "../error.js";

const RETRY_MS = 1000;

/**
 * The `listen` option of `postgresStore`: a function that runs `LISTEN` on its own connection, and
 * passes each notification's payload to `onPayload`. The store calls it on first use, and again one
 * second after it throws or calls `onError`.
 *
 * @example
 * import postgres from "postgres";
 *
 * const sql = postgres();
 * postgresStore((text, params) => sql.unsafe(text, params), {
 *   listen: ({ channel, onPayload }) => sql.listen(channel, onPayload),
 * });
 */
export type PostgresListen = (subscription: {
  /** Safe to write into `LISTEN` as it is. */
  readonly channel: string;
  readonly onPayload: (payload: string | undefined) => void;
  /** Call it when the connection is lost, unless the driver reconnects by itself. */
  readonly onError: (error: unknown) => void;
}) => unknown;

interface Receiver {
  readonly channel: string;
  receive(payload: string): void;
  /** While this is false, a lost connection is not opened again. */
  isWaiting(): boolean;
}

/** Returns a function that starts listening, unless that is already under way. */
export function listener(listen: PostgresListen, receiver: Receiver): () => Promise<void> {
  let isUnderWay = false;
  /** An outage is reported once, however many tries it takes. */
  let hasReported = false;

  function retry(error: unknown): void {
    if (!hasReported) {
      console.error(`Askance cannot listen to Postgres, and polls meanwhile: ${messageOf(error)}`);
    }
    hasReported = true;
    setTimeout(() => {
      isUnderWay = false;
      if (receiver.isWaiting()) start();
    }, RETRY_MS);
  }

  async function start(): Promise<void> {
    if (isUnderWay) return;
    isUnderWay = true;
    let isLost = false;
    const onPayload = (payload: unknown) => {
      if (!isLost && typeof payload === "string") receiver.receive(payload);
    };
    const onError = (error: unknown) => {
      if (!isLost) retry(error);
      isLost = true;
    };
    try {
      await listen({ channel: receiver.channel, onPayload, onError });
      if (!isLost) hasReported = false;
    } catch (error) {
      onError(error);
    }
  }

  return start;
}
