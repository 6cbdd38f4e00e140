// Where an agent's `telemetry` hooks in. Each hook does its `work` once, and gives what that gives.
// All the rest is in src/js/otel, so that only those who trace download it.

import type { ModelCall, ModelRequest, Reply } from "../types/model.js";
import type { ToolContext } from "../types/tool.js";
import { TRACE_DRIVE } from "../util/symbols.js";
import type { Config, ToolCode } from "./agent.js";
import type { View } from "./entry.js";
import type { JsonText } from "./json-text.js";
import type { Log } from "./log.js";
import type { Verb } from "./protocol.js";

export interface DriveStep {
  /** The agent's. */
  readonly name: string | undefined;
  readonly verb: Verb;
  readonly log: Log;
}

export interface DriveEnd {
  readonly run: JsonText<View> | undefined;
  readonly hasSaved: boolean;
}

export interface ModelStep {
  readonly config: Config;
  readonly path: readonly string[] | undefined;
  readonly request: ModelRequest;
  readonly summarizes: boolean;
  readonly emit: ModelCall["emit"] | undefined;
  readonly controller: AbortController;
}

/** It may be given an `emit` to use in place of the step's. */
export type ModelWork = (emit?: ModelCall["emit"]) => Promise<Reply | string | undefined>;

export interface ToolStep {
  readonly tool: ToolCode;
  readonly path: readonly string[] | undefined;
  /** With its secrets. */
  readonly args: unknown;
  readonly ctx: ToolContext;
}

/** The hooks of one drive. */
export interface Tracing {
  /** It is saved with each of the drive's entries. */
  readonly traceparent: string | undefined;
  model(step: ModelStep, work: ModelWork): ReturnType<ModelWork>;
  tool(step: ToolStep, work: () => Promise<unknown>): Promise<unknown>;
}

export type TraceDrive = <End extends DriveEnd>(
  step: DriveStep,
  work: (tracing?: Tracing) => Promise<End>,
) => Promise<End>;

export const traceDriveOf = ({ telemetry }: Config): TraceDrive | undefined =>
  Object(telemetry)[TRACE_DRIVE];
