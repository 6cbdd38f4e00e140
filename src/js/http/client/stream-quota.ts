// Over HTTP/1.1 a browser has six connections to a server, for all of its tabs. If streams took them
// all, no answer could be posted. So only the newest few followers stream, and the others poll.
//
// Each follower announces itself to the rest, and counts those that are newer than itself. Nobody
// leads, so a tab that crashes blocks no other.
import { AskanceError } from "../../error.js";
import { newId } from "../../util/ids.js";
import { sleep, unlessAborted } from "../../util/waiting.js";

const MOST_STREAMS = 4;
const POLL_MS = 2000;

/** Without `at`, the follower has left. */
interface Claim {
  readonly id: string;
  readonly at?: number;
  readonly isHidden?: boolean;
}

/** One follower's share of the browser's connections. Outside a page it may always stream. */
export class StreamQuota {
  readonly #id = newId();
  readonly #newer = new Set<string>();
  readonly #left = new AbortController();
  #channel: BroadcastChannel | undefined;
  #origin = "";
  #claimedAt = 0;
  #period = new AbortController();
  #mayStream = true;

  /** It leaves when `signal` aborts. */
  constructor(url: string, signal: AbortSignal | undefined) {
    const untilLeft = { signal: this.#left.signal };
    signal?.addEventListener("abort", () => this.leave(), untilLeft);
    if (!globalThis.document || !globalThis.BroadcastChannel) return;
    this.#origin = new URL(url, document.baseURI).origin;
    this.#channel = new BroadcastChannel(`askance streams ${this.#origin}`);
    this.#channel.onmessage = ({ data }) => this.#hear(data);
    // The tab that the person looks at is the newest.
    document.addEventListener(
      "visibilitychange",
      () => document.hidden || this.#claim(),
      untilLeft,
    );
    window.addEventListener("pagehide", () => this.#post({ id: this.#id }), untilLeft);
    this.#claim();
  }

  get mayStream(): boolean {
    return this.#mayStream;
  }

  /** Aborts when `mayStream` changes, or on leaving. */
  get signal(): AbortSignal {
    return this.#period.signal;
  }

  async untilNextPoll(): Promise<void> {
    if (!this.#mayStream) await unlessAborted(sleep(POLL_MS), this.signal);
  }

  leave(): void {
    this.#post({ id: this.#id });
    this.#channel?.close();
    this.#channel = undefined;
    this.#left.abort();
    this.#period.abort();
  }

  #claim(): void {
    this.#claimedAt = Date.now();
    this.#newer.clear();
    this.#post({ id: this.#id, at: this.#claimedAt, isHidden: document.hidden });
    this.#update();
  }

  #hear({ id, at = 0, isHidden }: Claim): void {
    const isNewer = at > this.#claimedAt || (at === this.#claimedAt && id > this.#id);
    if (isNewer) this.#newer.add(id);
    else this.#newer.delete(id);
    if (isNewer && isHidden && !document.hidden) this.#claim();
    else this.#update();
  }

  #post(claim: Claim): void {
    this.#channel?.postMessage(claim);
  }

  #update(): void {
    const mayStream = this.#newer.size < MOST_STREAMS || isMultiplexed(this.#origin);
    if (mayStream === this.#mayStream) return;
    const ended = this.#period;
    [this.#mayStream, this.#period] = [mayStream, new AbortController()];
    ended.abort(new AskanceError("network", "The connection was given to another follower."));
  }
}

/** Whether the page has reached this origin over HTTP/2 or HTTP/3, which have streams to spare. */
const isMultiplexed = (origin: string): boolean =>
  performance
    .getEntries()
    .some(
      (entry) =>
        entry.name.startsWith(`${origin}/`) && /^h[23]/.test(Reflect.get(entry, "nextHopProtocol")),
    );
