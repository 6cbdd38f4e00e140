import type { Spans } from "./spans.js";

/** What the spans of one drive share. */
export interface DriveState {
  readonly spans: Spans;
  /** Whether content is recorded. */
  readonly content: boolean;
  readonly runId: string;
  /** Of its model calls so far. */
  usage?: { readonly input: number; readonly output: number };
  /** Whether one of its tools has been given a secret. */
  hasSecrets: boolean;
}
