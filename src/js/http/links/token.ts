// A link's token: who may answer which request until when, and an HMAC of that.
// Links wait in mailboxes across deploys, so this form may be added to but never changed.

import { AskanceError } from "../../error.js";
import type { InputRequest } from "../../types/request.js";
import type { RunSummary } from "../../types/run.js";
import type { Person } from "../../types/team.js";
import { checkOptions, invalidConfig, type OptionTypes } from "../../util/options.js";
import { refOf } from "../../util/ref.js";
import { fromToken, toToken } from "../../util/token.js";
import { checkedRoles } from "../handler-options.js";

/** The first argument of `signLink`: which handler serves the link. */
export interface LinkSigner {
  /** The same secret as the handler's `links.secret`. */
  readonly secret: string;
  /** The handler's public address, up to but not including `/v1`. */
  readonly baseUrl: string | URL;
}

/** The second argument of `signLink`: who may answer which request. */
export interface LinkSubject extends Person {
  /** The run that has the request. */
  readonly run: Pick<RunSummary, "id" | "owner" | "name">;
  /** A review, or another of the run's approvers' requests. */
  readonly request: InputRequest;
  /** How long the link works. Default: 72 hours. */
  readonly expiresInMs?: number | undefined;
}

/** What a genuine link says. */
export interface Grant {
  readonly name: string;
  readonly ref: string;
  readonly person: Person;
  readonly expiresAt: number;
}

type Claims = [
  name: string,
  owner: string | null,
  runId: string,
  requestId: string,
  actor: string,
  roles: readonly string[],
  expiresAt: number,
];

const SIGNER: OptionTypes<LinkSigner> = { secret: "string", baseUrl: "any" };
const SUBJECT: OptionTypes<LinkSubject> = {
  run: "any",
  request: "any",
  actor: "string",
  roles: "any",
  expiresInMs: "number",
};
const LIFETIME_MS = 72 * 3_600_000;
const SHORTEST_SECRET = 32;

/**
 * Returns the URL of a page where one approver can answer one request without signing in. Anyone
 * who has the URL can answer as that person, so send it privately. The handler needs the `links`
 * option.
 *
 * @example
 * const signer = { secret, baseUrl: "https://example.com/api" };
 * const url = await signLink(signer, { run, request, actor: "lead-1", roles: ["lead"] });
 * @throws {AskanceError} `invalid_config` if the secret is under 32 characters or `baseUrl` is not
 * an http(s) URL, or `invalid_input` if `request` is not an approvers' request.
 */
export async function signLink(signer: LinkSigner, subject: LinkSubject): Promise<string> {
  checkOptions("signLink's first argument", signer, SIGNER);
  checkOptions("signLink's second argument", subject, SUBJECT);
  const base = String(signer.baseUrl).replace(/(\/v1)?\/*$/, "");
  if (!/^https?:\/\/[^?#\s]+$/i.test(base)) {
    throw invalidConfig("signLink needs a baseUrl, such as https://example.com/api");
  }
  const claims = toToken(claimsOf(subject));
  const signature = await crypto.subtle.sign("HMAC", await keyOf(signer.secret), signed(claims));
  const hex = Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, "0"));
  return `${base}/v1/links/${claims}.${hex.join("")}`;
}

function claimsOf({ run, request, actor, roles, expiresInMs = LIFETIME_MS }: LinkSubject): Claims {
  const refuse = (needed: string) => new AskanceError("invalid_input", `signLink needs ${needed}.`);
  if (!request?.approvers) throw refuse("an approvers' request, such as a review");
  if (!run?.id || !run.name) throw refuse("the request's run, with its id, owner and name");
  if (!actor?.trim()) throw refuse("the actor who is to answer");
  if (!(expiresInMs > 0 && expiresInMs < Infinity)) throw refuse("an expiresInMs above 0");
  const held = checkedRoles(roles ?? [], "signLink's second argument");
  return [run.name, run.owner ?? null, run.id, request.id, actor, held, Date.now() + expiresInMs];
}

/** Nothing, unless the token was signed with this secret. It may have expired. */
export async function verify(secret: string, token: string): Promise<Grant | undefined> {
  const key = await keyOf(secret);
  const [, claims, hex] = /^(\w+)\.([\da-f]{64})$/.exec(token) ?? [];
  if (!claims || !hex) return undefined;
  const signature = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  if (!(await crypto.subtle.verify("HMAC", key, signature, signed(claims)))) return undefined;
  const [name, owner, runId, requestId, actor, roles, expiresAt] = fromToken(claims) as Claims;
  const ref = refOf({ owner: owner ?? undefined, runId, requestId });
  return { name, ref, person: { actor, roles }, expiresAt };
}

export function checkSecret(secret: unknown): void {
  if (typeof secret === "string" && secret.length >= SHORTEST_SECRET) return;
  throw invalidConfig(`the secret of links must be at least ${SHORTEST_SECRET} random characters`);
}

function keyOf(secret: string): Promise<CryptoKey> {
  checkSecret(secret);
  const [bytes, algorithm] = [new TextEncoder().encode(secret), { name: "HMAC", hash: "SHA-256" }];
  return crypto.subtle.importKey("raw", bytes, algorithm, false, ["sign", "verify"]);
}

/** The prefix keeps a signature that was made for another purpose from passing as a link's. */
const signed = (claims: string) => new TextEncoder().encode(`askance link 1 ${claims}`);
