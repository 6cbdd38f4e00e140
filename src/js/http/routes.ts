// Which request goes where. openapi.json describes the same table.

import type { Awaitable } from "../types/json.js";
import { idFromKey, newId } from "../util/ids.js";
import { resumeStream } from "./frontends/chat/index.js";
import { frontends } from "./frontends/index.js";
import * as inbox from "./inbox.js";
import type { RouteContext } from "./route-context.js";
import * as runs from "./runs.js";
import * as streams from "./streams.js";

interface Subject {
  readonly request: Request;
  readonly body: unknown;
  readonly owner: string;
  /** What stood for `{id}` in the path. */
  readonly id: string;
}

export interface RunRoute {
  readonly method: string;
  readonly path: string;
  /** The id of the run that a request is about. The list of runs has none. */
  runIdOf?(subject: Subject): Awaitable<string>;
  serve(context: RouteContext): Promise<Response>;
}

interface InboxRoute {
  readonly method: string;
  readonly path: string;
  serveApprover(context: inbox.InboxContext): Promise<Response>;
}

type Route = RunRoute | InboxRoute;

const ofRun = (method: string, rest: string, serve: RunRoute["serve"]): Route => ({
  method,
  path: `/v1/runs/{id}${rest}`,
  runIdOf: ({ id }) => id,
  serve,
});

function newRunId({ request, owner }: Subject): Awaitable<string> {
  const key = runs.idempotencyKeyOf(request);
  return key === undefined ? newId() : idFromKey(owner, key);
}

/** Apart from every id that an owner's idempotency key can give. */
const threadRunId = (owner: string, thread: string) =>
  idFromKey(undefined, JSON.stringify([owner, thread]));

const ofChat = (rest: string, serve: RunRoute["serve"]): Route => ({
  method: "GET",
  path: `/v1/chat/{id}${rest}`,
  runIdOf: ({ owner, id }) => threadRunId(owner, id),
  serve,
});

const ROUTES: readonly Route[] = [
  { method: "GET", path: "/v1/runs", serve: runs.list },
  { method: "POST", path: "/v1/runs", runIdOf: newRunId, serve: runs.start },
  ofRun("GET", "", runs.get),
  ofRun("DELETE", "", runs.remove),
  ofRun("POST", "/resume", runs.resume),
  ofRun("POST", "/answers", runs.answer),
  ofRun("POST", "/messages", runs.send),
  ofRun("POST", "/rewind", runs.rewind),
  ofRun("POST", "/stop", runs.stop),
  ofRun("POST", "/cancel", runs.cancel),
  ofRun("GET", "/events", streams.events),
  ofRun("GET", "/watch", streams.watch),
  { method: "GET", path: "/v1/inbox", serveApprover: inbox.list },
  { method: "GET", path: "/v1/inbox/{ref}", serveApprover: inbox.get },
  { method: "POST", path: "/v1/inbox/{ref}", serveApprover: inbox.answer },
  ofChat("", runs.get),
  ofChat("/stream", resumeStream),
  ...Object.entries(frontends).map(
    ([path, frontend]): Route => ({
      method: "POST",
      path,
      runIdOf: ({ owner, body }) => threadRunId(owner, frontend.threadOf(body)),
      serve: (context) => frontend.serve(context),
    }),
  ),
];

/** The routes that have this path, one for each method, and the id in it. */
export function routesAt(path: string): { routes: Route[]; id: string } {
  const [, area, id, rest] = /^\/v1\/(runs|chat|inbox)\/([^/]+)(.*)$/.exec(path) ?? [];
  const template = area ? `/v1/${area}/${area === "inbox" ? "{ref}" : "{id}"}${rest}` : path;
  return { routes: ROUTES.filter((route) => route.path === template), id: decoded(id ?? "") };
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
