// The rules of a review, from the versions that a call meets and what people did. It counts the votes
// itself, and believes nothing that a request says of its approvers, quorum or requesters.
import { isDeepStrictEqual as same } from "node:util";
import { argsOf } from "./permissions.js";
import {
  CHATTERS,
  fixedRuleFor,
  isEligible,
  POLICIES,
  REVIEW_EXPIRY_MS,
  RULES,
  ruleFor,
} from "./team.js";

const FOR_APPROVERS = ["review", "unknown_outcome", "tool_input", "external_tool"];

export class Reviews {
  /** By the id of each approvers' request: its call, its review and its votes. */
  #ballots = new Map();
  /** By a message's text. */
  #authors = new Map();
  #given = [];
  /** What a policy has let through, in order. */
  #allowed = [];
  #world;

  constructor(world) {
    this.#world = world;
  }

  authorOf(text) {
    if (!text || !this.#world.plan.hasReviews) return undefined;
    if (!this.#authors.has(text)) this.#authors.set(text, this.#world.random.pick(CHATTERS));
    return this.#authors.get(text);
  }

  ballotOf({ id }) {
    return this.#ballots.get(id);
  }

  /** Whether it must be taken from this person, whatever the clocks say. */
  isEntitled({ id, dismiss, answeredBy }) {
    const ballot = this.#ballots.get(id);
    if (!ballot) return true;
    const { rule, requesters } = ballot.review;
    if (dismiss && ballot.kind === "review") return requesters.has(answeredBy);
    return isEligible(answeredBy, rule, requesters, 0);
  }

  answersGiven(answers) {
    this.#given.push(...answers);
  }

  /** Whether the answer was a vote. */
  accepted(answer) {
    const ballot = this.#ballots.get(answer.id);
    const approved = ballot && voteIn(answer);
    if (approved === undefined) return false;
    const isSaved = ballot.votes.some((vote) => isVote(vote, answer));
    this.#world.demand(isSaved, `the vote of ${answer.answeredBy} was acknowledged, and is lost`);
    return true;
  }

  /** Before a save's records are read, since a step takes its input before it opens anything. */
  saving({ requesters, pending }, records, head, { updatedAt }) {
    const texts = records.flatMap(({ message }) => message?.content ?? []);
    const people = [...texts, ...(head.queued ?? [])].map((text) => this.#authors.get(text));
    for (const { settled } of records) {
      if (settled && !this.#ballots.has(settled.id)) people.push(settled.answeredBy);
    }
    for (const person of people.filter(Boolean)) requesters.add(person);
    // Once one clock has let someone in, they stay in.
    for (const { id, requestedAt } of pending) {
      const { review } = this.#ballots.get(id) ?? {};
      if (review) review.ageMs = Math.max(review.ageMs, updatedAt - requestedAt);
    }
  }

  saved({ pending, wakeAt }) {
    const { demand } = this.#world;
    for (const request of pending) {
      const ballot = this.#ballots.get(request.id);
      if (!ballot) continue;
      this.#readVotes(ballot, request);
      const isDecided = ballot.votes.some(({ approved }) => !approved) || hasQuorum(ballot);
      demand(!isDecided, `the votes on ${request.callId} have decided, and it still waits`);
      const next = ballot.review.rule.reminders?.find(
        ({ afterMs }) => afterMs > ballot.review.ageMs,
      );
      demand(!next || wakeAt <= request.requestedAt + next.afterMs, "no sweep would remind");
    }
  }

  opened(call, request, process) {
    const { demand } = this.#world;
    const { kind, callId } = request;
    if (kind === "review") this.#reviewOpened(call, request, process.version);
    if (kind === "external_tool") this.started(call, process);
    const review = FOR_APPROVERS.includes(kind) && reviewOf(call);
    demand(!review === !request.approvers, `the ${kind} of ${callId} went to the wrong people`);
    if (!review) return;
    const ballot = { kind, call, review, votes: [] };
    if (kind === "review") review.ballot = ballot;
    this.#ballots.set(request.id, ballot);
  }

  /** A rule's message is its name. */
  #reviewOpened(call, { message: name, args, requestedBy }, version) {
    const { demand, count } = this.#world;
    const { requesters } = call.ledger;
    const due = [fixedRuleFor(call.version, call.tool), ruleFor(version, call.tool, args)];
    demand(due.includes(name), `${call.id} is reviewed under a rule that is not its own`);
    demand(same(args, argsOf(call)), `the review of ${call.id} shows other arguments`);
    demand(same(new Set(requestedBy), requesters), `${call.id} names the wrong requesters`);
    const last = reviewOf(call);
    if (last) {
      count("review reopened");
      const isMet = last.name === name && last.isApproved;
      demand(!isMet, `the votes on ${call.id} were enough, and are asked for again`);
    }
    const isUnheard = (twin) =>
      !twin.outcome || twin.isDetached || (twin.turn === call.turn && same(twin.args, call.args));
    demand(
      last || call.starts > 0 || !twinsOf(call).some(isUnheard),
      `${call.id} has a review, though the model has yet to hear how the same call ended`,
    );
    if (call.path.length > 0) count("review in a sub-agent");
    call.reviews.push({ name, rule: RULES[name], args, requesters: new Set(requesters), ageMs: 0 });
  }

  settled(call, request, isCancelling) {
    const { demand, count } = this.#world;
    const { id, kind, status, answeredBy, input, requestedAt, expiresAt } = request;
    call.allowedFrom = this.#allowed.length;
    const ballot = this.#ballots.get(id);
    if (!ballot) return;
    const { review } = ballot;
    this.#readVotes(ballot, request);
    count(`approvers' ${kind} ${status}`);
    demand(
      !expiresAt || expiresAt === requestedAt + REVIEW_EXPIRY_MS,
      `the ${kind} of ${call.id} has another expiry than a rule's`,
    );
    // The result of an earlier start may still come.
    const isOvertaken = status === "superseded" && call.results.length > 0;
    if (["superseded", "cancelled"].includes(status)) {
      demand(
        isCancelling || isOvertaken,
        `the ${kind} of ${call.id} was ${status} without a cancel`,
      );
    } else if (kind === "review" && status === "dismissed") {
      demand(review.requesters.has(answeredBy), `${answeredBy} withdrew another's review`);
    } else if (status !== "expired") {
      this.#demandEligible(answeredBy, ballot);
    }
    if (input?.action === "retry") {
      demand(hasQuorum(ballot), `${call.id} is retried without a quorum`);
      if (review.rule.quorum > 1) count("retry by a quorum");
    }
    if (kind === "review") review.isApproved = input?.approved === true;
  }

  #readVotes(ballot, { id, votes = [] }) {
    const { demand, count } = this.#world;
    const { call, review } = ballot;
    const isKept = ballot.votes.every(({ ageMs, ...vote }, at) => same(vote, votes[at]));
    demand(isKept, `a vote on ${call.id} was saved, and is lost`);
    for (const vote of votes.slice(ballot.votes.length)) {
      const isGiven = this.#given.some((answer) => answer.id === id && isVote(vote, answer));
      demand(isGiven, `${call.id} has a vote that nobody gave`);
      this.#demandEligible(vote.by, ballot);
      if (!isEligible(vote.by, review.rule, review.requesters, 0)) count("vote after escalation");
      if (review.requesters.has(vote.by)) count("vote by allowSelf");
      if (ballot.votes.some(({ by }) => by === vote.by)) count("vote changed");
      ballot.votes.push({ ...vote, ageMs: review.ageMs });
    }
  }

  #demandEligible(person, { call, review: { rule, requesters, ageMs } }) {
    const who = requesters.has(person) && !rule.allowSelf ? "a requester" : "no approver";
    const mayAnswer = isEligible(person, rule, requesters, ageMs);
    this.#world.demand(mayAnswer, `${person}, who is ${who}, had a say on ${call.id}`);
  }

  started(call, process) {
    const { demand, count } = this.#world;
    const { version } = process;
    const args = argsOf(call);
    const approved = call.reviews.filter((review) => review.isApproved && same(review.args, args));
    const last = reviewOf(call);
    // A function is code, which no run holds, so of the call's own version only a fixed rule counts.
    const names = [
      last?.name,
      fixedRuleFor(call.version, call.tool),
      ruleFor(version, call.tool, args),
    ];
    demand(!last || last.isApproved, `${call.id} started though its review was not approved`);
    for (const name of names.filter(Boolean)) {
      const isMet = approved.some(({ ballot }) => hasQuorum(ballot, RULES[name]));
      demand(isMet, `${call.id} started without the quorum of the rule "${name}"`);
    }
    if (last) {
      count(call.starts > 0 ? "reviewed call started again" : "reviewed call started");
      if (last.rule.quorum > 1) count("started by a quorum");
      if (call.isDetached) count("started after its turn");
      if (names[2] !== last.name) count("started under another rule");
    }
    if (!version.policy) return;
    const isAsked = (one) =>
      one.process === process && one.tool === call.tool && same(one.args, args);
    demand(
      this.#allowed.slice(call.allowedFrom).some(isAsked),
      `${call.id} started, and the policy has not allowed it since it waited`,
    );
  }

  /** Returns what the policy says. */
  policyAsked({ tool, args }, process) {
    if (POLICIES[process.version.policy](args.n)) return { deny: "It is frozen." };
    this.#allowed.push({ process, tool, args });
  }

  policyThrew({ approval }) {
    const { call } = this.#ballots.get(approval?.requestId) ?? {};
    if (call) call.mayHaveFailed = true;
    if (call) this.#world.count("policy failed after a review");
  }

  finished(call, isCancelling) {
    const { demand } = this.#world;
    const { id, outcome } = call;
    const isClosed = ["superseded", "cancelled"].includes(outcome) && !isCancelling;
    demand(!isClosed || !reviewOf(call), `${id} was ${outcome} after its review had opened`);
    demand(
      outcome !== "pending" || twinsOf(call).length > 0,
      `${id} is reported pending, and no such call is under review`,
    );
  }

  notified({ id }, { reason }) {
    const ballot = this.#ballots.get(id);
    if (!ballot) return;
    this.#world.count(`notice ${reason}`);
    if (reason !== "reminder") return;
    const { rule, ageMs } = ballot.review;
    this.#world.demand(ageMs >= rule.reminders?.[0].afterMs, "a reminder came early");
    ballot.isReminded = true;
  }

  /** Sweeping alone takes an approved call to its end, or to its next request. */
  atRest(ledger) {
    const { demand, plan } = this.#world;
    for (const call of ledger.calls.values()) {
      if (!reviewOf(call)?.isApproved || call.outcome) continue;
      const isAsking = ledger.pending.some(({ callId }) => callId === call.id);
      const isDelegated = call.tool === "delegate" && call.starts > 0;
      const hasFailed = ledger.status === "failed" && (call.mayHaveFailed || ledger.wasInterrupted);
      demand(isAsking || isDelegated || hasFailed, `${call.id} was approved, and does not end`);
    }
    // In strict order, the calls behind a review keep their turn open.
    const mayWait =
      ledger.status !== "awaiting_input" ||
      plan.versions.some(({ order }) => order === "strict") ||
      ledger.pending.some(({ id }) => !this.#ballots.has(id));
    demand(mayWait || !ledger.head.queued, "a message waits for nobody but approvers");
    for (const { id } of plan.notifies ? ledger.pending : []) {
      const ballot = this.#ballots.get(id);
      demand(!ballot?.review.rule.reminders || ballot.isReminded, "nobody was reminded");
    }
  }
}

/** A call's latest review, unless its arguments have been edited since. */
export function reviewOf(call) {
  const review = call.reviews.at(-1);
  return review && same(review.args, argsOf(call)) ? review : undefined;
}

/** The other calls whose latest review is of the same tool and arguments. */
function twinsOf(call) {
  const what = [call.tool, call.path, argsOf(call)];
  return [...call.ledger.calls.values()].filter(
    (other) => other !== call && same([other.tool, other.path, other.reviews.at(-1)?.args], what),
  );
}

function hasQuorum({ votes, review }, rule = review.rule) {
  const counts = ({ by, approved, ageMs }) =>
    approved && isEligible(by, rule, review.requesters, ageMs);
  return new Set(votes.filter(counts).map(({ by }) => by)).size >= rule.quorum;
}

const voteIn = ({ input }) => (input?.action === "retry" ? true : input?.approved);

const isVote = ({ by, approved }, answer) =>
  by === answer.answeredBy && approved === voteIn(answer);
