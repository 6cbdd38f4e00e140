// The answers in an AG-UI post: its `resume` entries, and the results of the page's own tools.

import type { Answer, InputRequest } from "../../../types/request.js";
import type { Run } from "../../../types/run.js";
import { isObject } from "../../../util/plain.js";
import { refuse } from "../../problem.js";
import { clientIdOf } from "../stream-projector.js";
import { idIn, noteFrom, type Posted } from "../turn.js";

export function answerFrom(entry: Posted, run: Run<unknown> | undefined): Answer {
  const { status, payload = null, metadata } = entry;
  const id = idIn(entry, "interruptId", "Each entry of resume");
  const answer = { id, ...noteFrom(isObject(metadata) && metadata.note) };
  if (status === "cancelled") return { ...answer, dismiss: true };
  if (status !== "resolved") {
    refuse('The status of a resume entry must be "resolved" or "cancelled".');
  }
  const request = run && [...run.pending, ...run.settled].find((each) => each.id === id);
  if (request?.kind !== "confirmation" || !isObject(payload)) return { ...answer, input: payload };

  const { reason, editedArgs, ...input } = payload;
  if (editedArgs !== undefined && "args" in input) refuse("Give editedArgs or args, not both.");
  const edit = editedArgs === undefined ? {} : { args: editedArgs };
  return { ...noteFrom(reason), ...answer, input: { ...input, ...edit } };
}

/** A confirmation's schema gains AG-UI's words. assistant-ui shows no approval for a closed one. */
export function responseSchemaOf({ kind, schema }: InputRequest): object | undefined {
  if (!isObject(schema)) return undefined;
  if (kind !== "confirmation") return schema;
  const { additionalProperties: _, properties, ...rest } = schema;
  const edit = "args" in Object(properties) && { editedArgs: { $ref: "#/properties/args" } };
  return { ...rest, properties: { ...Object(properties), reason: { type: "string" }, ...edit } };
}

/** The client's tool message for this call, as the answer to its `external_tool` request. */
export function resultFrom(
  messages: readonly Posted[],
  request: InputRequest,
  run: Run<unknown>,
): Answer | undefined {
  const callId = clientIdOf(run, request.callId);
  const message = messages.findLast((each) => each.role === "tool" && each.toolCallId === callId);
  if (!message) return undefined;
  const { error, content = null } = message;
  return { id: request.id, input: error ? { error } : { result: content } };
}
