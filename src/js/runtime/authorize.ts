// Puts answers to the host's `authorize`. A sub-agent's own must agree too.
import type { Attempt } from "../types/agent.js";
import type { Run } from "../types/run.js";
import { freeze } from "../util/plain.js";
import { agentsAlong, type ResolvedAgent } from "./agent.js";
import { type JsonText, parse } from "./json-text.js";

/** Counts the answers before the first that is refused. `cause` is what `authorize` threw. */
export async function authorize(
  root: ResolvedAgent,
  run: Run<unknown>,
  attempts: JsonText<Omit<Attempt, "run">[]>,
): Promise<{ authorized: number; cause?: unknown }> {
  let authorized = 0;
  try {
    for (const { request, answer } of freeze(parse(attempts))) {
      for (const { config } of agentsAlong(root, request.path)) {
        if (config.authorize && (await config.authorize({ run, request, answer })) !== true)
          return { authorized };
      }
      authorized++;
    }
    return { authorized };
  } catch (cause) {
    return { authorized, cause };
  }
}
