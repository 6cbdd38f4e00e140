// /v1/links/{token}. Mail scanners fetch links and run their scripts, so a GET only shows a page,
// and that page has no script: nothing but a press of its buttons answers.

import type { InboxItem, Person } from "../../types/team.js";
import { checkOptions } from "../../util/options.js";
import type { Report } from "../../util/report.js";
import { type Config, namesOf } from "../agents.js";
import { parseBody, readText } from "../body.js";
import type { LinkOptions } from "../handler-options.js";
import type { HostMethods, InboxAnswer, Lifetime } from "../host-methods.js";
import { problem, problemFrom, refusal } from "../problem.js";
import { answerIn } from "./form.js";
import { type Problem, problemPage, requestPage } from "./page.js";
import { checkSecret, verify } from "./token.js";

interface Server<Env> {
  configFor(env: Env): Config;
  readonly host: HostMethods<Env>;
  readonly maxBodyBytes: number;
  readonly report: Report;
}

const METHODS = ["GET", "HEAD", "POST"];

const FORGED = "This link is not valid. It may have been cut short or changed.";
const EXPIRED = "This link has expired. Ask for a new one.";
const UNKNOWN = "This link's request no longer exists, or is not yours to answer.";

export function linkServer<Env>(options: LinkOptions<Env>, server: Server<Env>) {
  checkOptions("links", options, { secret: "any" });
  const { secret } = options;
  if (typeof secret !== "function") checkSecret(secret);
  const { configFor, host, maxBodyBytes, report } = server;

  /** What the link leads to, or why it leads nowhere. */
  async function follow(token: string, env: Env) {
    const config = configFor(env);
    const grant = await verify(typeof secret === "function" ? secret(env) : secret, token);
    if (!grant || !namesOf(config).includes(grant.name)) {
      return problem(403, { code: "forbidden", message: FORGED });
    }
    if (grant.expiresAt <= Date.now()) return problem(410, { code: "forbidden", message: EXPIRED });
    const { ref, person } = grant;
    const item = await host.inboxItem(ref, person, env);
    if (!item) return problem(404, { code: "unknown_run", message: UNKNOWN });
    const shown = asOf(item, (config.now ?? Date.now)());
    return { item: shown, person, spent: whySpent(shown, person) };
  }

  async function serve(request: Request, token: string, env: Env, ctx: Lifetime | undefined) {
    const isPost = request.method === "POST";
    const text = isPost ? await readText(request, maxBodyBytes) : "";
    // curl labels any body as a form, JSON too.
    const isForm = isPost && /urlencoded/i.test(request.headers.get("content-type") ?? "");
    const form = isForm && !/^\s*\{/.test(text) ? new URLSearchParams(text) : undefined;

    const link = await follow(token, env).catch((error) => problemFrom(error, report));
    // Not `instanceof Response`: @hono/node-server replaces that class, but not `Response.json`.
    if (!("item" in link)) return isPost && !form ? link : problemPage(await link.json());
    if (!isPost) return requestPage(link);

    const { item, person, spent } = link;
    async function answer(): Promise<Response> {
      if (spent) return problem(409, { code: "already_settled", message: spent });
      const given = form ? answerIn(form, item.request) : (parseBody(text) as InboxAnswer);
      return Response.json(await host.answerInbox(item.ref, person, given, env, ctx));
    }
    const response = await answer().catch((error) => problemFrom(error, report));
    if (!form) return response;
    // So that a reload shows the outcome, and posts nothing.
    if (response.ok) return new Response(null, { status: 303, headers: { location: token } });
    return requestPage({ ...link, form, problem: (await response.json()) as Problem });
  }

  return async (request: Request, token: string, env: Env, ctx: Lifetime | undefined) => {
    const allow = METHODS.join(", ");
    if (!METHODS.includes(request.method)) {
      return refusal(405, `A link takes only ${allow}.`, { allow });
    }
    const response = await serve(request, token, env, ctx);
    return request.method === "HEAD" ? new Response(null, response) : response;
  };
}

/** An overdue request is stored as pending until the next sweep, but takes no answer. */
function asOf(item: InboxItem, now: number): InboxItem {
  const { status, expiresAt = Infinity } = item.request;
  const isOverdue = status === "pending" && expiresAt <= now;
  return isOverdue ? { ...item, request: { ...item.request, status: "expired" } } : item;
}

function whySpent({ request }: InboxItem, { actor }: Person): string | undefined {
  const { kind, status, votes = [], answeredBy } = request;
  const vote = votes.find(({ by }) => by === actor);
  if (vote || answeredBy === actor) {
    const which =
      vote && kind === "review" ? `: you ${vote.approved ? "approved" : "rejected"}` : "";
    return `Your answer is recorded${which}. This link has been used.`;
  }
  if (status !== "pending") return "This request is closed, so this link can no longer be used.";
  return undefined;
}
