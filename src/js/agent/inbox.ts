// An approver's inbox, across runs. Who may answer what is the wasm's to say.
import { AskanceError, messageOf } from "../error.js";
import { nowOf, type PreparedAgent } from "../runtime/agent.js";
import { handleOf } from "../runtime/handles.js";
import { compare, FIRST, PAGE_SIZE, type Position, positionOf } from "../stores/listing.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";
import type { InboxItem, InboxPage, InboxQuery, Person } from "../types/team.js";
import { encode, freeze } from "../util/plain.js";
import { itemOf } from "../util/ref.js";
import { fromToken, toToken } from "../util/token.js";
import { guarded } from "../wasm/trap.js";
import { find } from "./find.js";
import { refuseOthers } from "./list.js";

/** Where a page ended: at a run and a time, of whose requests these have been shown. */
interface Cursor {
  readonly at: Position;
  readonly shown: readonly unknown[];
}

export async function inbox(agent: PreparedAgent, query: InboxQuery): Promise<InboxPage> {
  const { actor, roles, limit = PAGE_SIZE, cursor, ...more } = query;
  refuseOthers("inbox", "actor, roles, limit and cursor", more);
  if (!Number.isSafeInteger(limit) || limit < 1) refuse("limit must be a whole number from 1 up");
  const { keys, waitsFor } = approver(agent, { actor, roles });
  const items: InboxItem[] = [];
  let end = cursor ? readCursor(cursor) : { at: FIRST, shown: [] };

  const search = {
    keys,
    from: end.at,
    batch: Math.min(limit, 1000),
    among: { pending: true } as const,
  };
  for await (const found of find(agent, search)) {
    for (const request of found.run.pending) {
      const at = positionOf(found);
      const shown = compare(at, end.at) === 0 ? end.shown : [];
      if (request.requestedAt !== found.rank || shown.includes(request.id)) continue;
      if (!waitsFor(request)) continue;
      if (items.length === limit)
        return freeze({ items, cursor: toToken([...end.at, ...end.shown]) });
      items.push(itemOf(found.run, request));
      end = { at, shown: [...shown, request.id] };
    }
  }
  return freeze({ items });
}

/** A request of this run, pending or settled, if this person is one of its approvers. */
export function inboxItem(
  agent: PreparedAgent,
  run: Run<unknown>,
  requestId: string,
  { actor, roles }: Person,
): InboxItem | undefined {
  const request = [...run.pending, ...run.settled].find(({ id }) => id === requestId);
  const isTheirs = request && approver(agent, { actor, roles }).waitsFor(request) !== undefined;
  return isTheirs ? freeze(itemOf(run, request)) : undefined;
}

function approver({ wasm, spec, root }: PreparedAgent, person: Person) {
  const [who, now] = [encode("the approver", person, "invalid_input"), nowOf(root.config)];
  const waitsFor = (request: InputRequest) => {
    // The bulk of a request has no bearing on this.
    const outline = { ...request, args: null, schema: null, details: null, input: null };
    return guarded(() => wasm.waitsFor(JSON.stringify(outline), who, now));
  };
  try {
    return { keys: guarded(() => handleOf(wasm, spec).inboxKeys(who)), waitsFor };
  } catch (thrown) {
    if (thrown instanceof AskanceError) throw thrown;
    return refuse(`an approver is { actor, roles? }, but ${messageOf(thrown)}`);
  }
}

function readCursor(cursor: string): Cursor {
  const [rank, id, ...shown] = fromToken(cursor);
  if (Number.isSafeInteger(rank) && typeof id === "string")
    return { at: [Number(rank), id], shown };
  return refuse("cursor must come from an earlier page of the inbox");
}

function refuse(problem: string): never {
  throw new AskanceError("invalid_input", `Cannot read the inbox: ${problem}.`);
}
