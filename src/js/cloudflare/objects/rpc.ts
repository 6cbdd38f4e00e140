// What a Worker asks of an object, and one object of another. Objects of two releases can meet
// during a deployment, so add to this but never change it.
import { AskanceError } from "../../error.js";
import type { Caller } from "../../http/route-context.js";
import { storeFailure } from "../../stores/failure.js";
import { encode, parseFrozen } from "../../util/plain.js";
import type { DurableSqlStorage } from "../durable-store.js";

/** The part of a `DurableObjectState` that is used. */
export interface ObjectState {
  readonly storage: DurableSqlStorage & {
    get(key: string): Promise<unknown>;
    put(key: string, value: unknown): Promise<void>;
    setAlarm(time: number): Promise<void>;
    deleteAlarm(): Promise<void>;
  };
}

interface Namespace {
  idFromName(name: string): unknown;
  get(id: unknown): { fetch(url: string, init: RequestInit): Promise<Response> };
}

/**
 * For the object of `owner`'s run `runId`, or with an empty `runId`, for `owner`'s inbox. With an
 * empty `owner` too, it is for the index of all owners' runs.
 */
export type ObjectRpc = Pick<Caller, "owner" | "runId"> &
  (
    | {
        readonly task: "serve";
        readonly method: string;
        readonly path: string;
        readonly actor: string;
        readonly roles?: readonly string[] | undefined;
      }
    | { readonly task: "file" | "snapshot" | "restore" | RunTask | IndexTask }
  );

/** The body of each of these is a list of its arguments, and the reply is its result. */
export type RunTask = "inboxItem" | "answerInbox" | "decisions" | "prune" | "delete";
export type IndexTask = "index" | "inbox" | "list" | "find";

export const INDEX = { owner: "", runId: "" } as const;

const HEADER = "askance-errand";

export type Send = (rpc: ObjectRpc, body: string, original?: Request) => Promise<Response>;

/** Names hold the owner, so one owner's request never so much as wakes another's object. */
export function sender(env: unknown, binding: string): Send {
  const namespace = (env as Record<string, Namespace | undefined> | undefined)?.[binding];
  if (typeof namespace?.idFromName !== "function") {
    throw new AskanceError("invalid_config", `env.${binding} is not a Durable Object binding.`);
  }
  return async (rpc, body, original) => {
    const headers = new Headers(original?.headers);
    for (const name of ["content-length", "expect", "upgrade"]) headers.delete(name);
    headers.set(HEADER, encodeURIComponent(JSON.stringify(rpc)));
    const id = namespace.idFromName(JSON.stringify([rpc.owner, rpc.runId]));
    const url = original?.url ?? "http://askance.invalid/";
    try {
      return await namespace.get(id).fetch(url, { method: "POST", headers, body });
    } catch (cause) {
      throw storeFailure("The Durable Object", cause);
    }
  };
}

export const rpcOf = (request: Request): ObjectRpc =>
  JSON.parse(decodeURIComponent(request.headers.get(HEADER) ?? ""));

/** The text of an object's reply, or the error that it stands for. */
export async function outcomeOf(response: Response): Promise<string> {
  if (response.ok) return response.text();
  const { code, detail, issues } = await response.json();
  throw new AskanceError(code, detail, { issues });
}

export async function call<Result>(
  send: Send,
  rpc: ObjectRpc,
  ...args: unknown[]
): Promise<Result> {
  const body = encode(`the arguments of ${rpc.task}`, args, "invalid_input");
  return parseFrozen<Result>(await outcomeOf(await send(rpc, body)));
}
