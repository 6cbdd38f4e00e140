// The two halves of a run: the entries of its log, and the view of its head.
import type { JsonObject } from "../types/json.js";
import type { Message, Outcome } from "../types/model.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";

/** A run without what is in its log. */
export type View = Omit<Run<unknown>, "messages" | "settled">;

/** One of these keys, as `Record` in src/run/entry.rs writes it, or one of a later release. */
export interface LogRecord {
  readonly message?: Message;
  readonly child?: {
    readonly thread: string;
    readonly path: readonly string[];
    readonly message: Message;
  };
  readonly opened?: string;
  readonly settled?: InputRequest;
  readonly started?: object;
  readonly finished?: object;
  readonly late?: object;
  readonly compacted?: object;
  readonly model?: object;
  readonly status?: string;
  readonly rewound?: number;
  readonly updated?: string;
  readonly decided?: {
    readonly key: string;
    readonly outcome: Outcome;
    readonly late?: true;
    readonly call?: DecidedCall;
  };
}

export interface DecidedCall {
  readonly tool: string;
  readonly path?: readonly string[];
  readonly requests: readonly string[];
  readonly args?: JsonObject;
}

export interface LogEntry {
  readonly id: string;
  readonly at: number;
  readonly key?: string;
  /** The W3C `traceparent` of the drive that saved it. */
  readonly trace?: string;
  readonly tickets?: readonly string[];
  readonly parked?: readonly string[];
  readonly records: readonly LogRecord[];
}
