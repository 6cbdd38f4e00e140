// What a call may do, from the versions that it meets and what people said. It reads no head.
import { isDeepStrictEqual as same } from "node:util";
import { fixedRuleFor, RULES } from "./team.js";
import { fits, GATES, settingsOf } from "./versions.js";

export class Permissions {
  /** The calls whose approvals stand for later ones. */
  #givers = new Set();
  #world;

  constructor(world) {
    this.#world = world;
  }

  /** To be asked again is to have no approval. */
  opened(call, { kind }) {
    if (kind !== "confirmation") return;
    call.approvedArgs = undefined;
    this.#givers.delete(call);
  }

  settled(call, request, opened, version) {
    const { demand } = this.#world;
    const { status, input, requestedAt, expiresAt = Infinity } = request;
    const settings = settingsOf(version, call.tool);
    const expiry = this.#world.reviews.ballotOf(request)
      ? RULES[fixedRuleFor(version, call.tool)]?.expiry
      : settings && (settings.expiry ?? version.expiry);
    const { afterMs = Infinity } = expiry ?? {};
    const deadline = Math.min(opened.expiresAt ?? Infinity, requestedAt + afterMs);
    demand(expiresAt <= deadline, `a request of ${call.id} outlived the stricter deadline`);
    if (status !== "answered" || request.kind !== "confirmation") return;
    if (input.approved) call.approvedArgs = input.args ?? request.args;
    if (input.remember) this.#givers.add(call);
  }

  started(call, version) {
    const { demand, count } = this.#world;
    const [then, now] = [call.version, version].map((one) => settingsOf(one, call.tool));
    demand(now, `${call.id} was started by a version that lacks its tool`);
    if (!now) return;
    const both = (setting) => then[setting] && now[setting];
    const { n } = argsOf(call);
    // A predicate is code, which no run holds. Of an earlier one, only what all of them ask counts.
    const wasGated = GATES[then.gate === "positive" ? "odd" : then.gate](n);
    const isStanding = both("allowRemember") && [...this.#givers].some(isSameTool(call));
    // An approved call waits for no other.
    const place = call.reviews.length > 0 ? 0 : call.thread.open.indexOf(call);
    const ahead = call.thread.open.slice(0, place);
    const isRepeat = call.attempts.some(({ permit, hasRun }) => hasRun && permit === call.permits);

    if (wasGated || GATES[now.gate](n)) {
      demand(call.approvedArgs || isStanding, `${call.id} started without approval`);
      if (!call.approvedArgs) count("standing approval");
      if (!wasGated) count("gate added");
    }
    demand(!isEdited(call) || both("allowEdit"), `${call.id} started with a forbidden edit`);
    demand(!isRepeat || both("idempotent"), `${call.id} started again unasked`);
    demand(
      ![call.version.order, version.order].includes("strict") ||
        ahead.every(({ outcome }) => outcome),
      `${call.id} overtook an earlier call`,
    );
    if (then.schema !== now.schema) count("started under another schema");
  }

  finished(call, version) {
    const settings = settingsOf(version, call.tool);
    const isUntouched = call.starts === 0;
    call.isUnfit =
      !settings || !fits(settings, argsOf(call)) || (isEdited(call) && !settings.allowEdit);
    this.#world.demand(
      !(isUntouched && call.outcome === "error") || call.isUnfit,
      `${call.id} was refused, though it fits its tool`,
    );
    if (isUntouched) this.#givers.delete(call);
  }

  /** A call that had started is closed as `unknown`, so only the words tell why. */
  explained(call, content) {
    if (!content.includes("the tool has changed")) return;
    this.#world.count("closed by a deploy");
    this.#world.demand(call.isUnfit, `a harmless change closed ${call.id}`);
  }
}

export const argsOf = (call) => call.approvedArgs ?? call.args;

const isEdited = (call) => !same(argsOf(call), call.args);

const isSameTool = (call) => (other) => other.tool === call.tool && same(other.path, call.path);
