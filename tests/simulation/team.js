// The people and the rules of a schedule with reviews, as plain data.
import { GATES, LEASE_MS, settingsOf } from "./versions.js";

/** Each person's roles. One is named like a role, and one has a role that is named like a person. */
export const ROLES = {
  customer: [],
  ann: ["lead"],
  bob: ["lead"],
  cy: ["lead"],
  dan: ["lead"],
  fay: ["finance"],
  flo: ["finance"],
  eve: ["clerk", "bob"],
  lead: [],
};

/** Those who write to the run. Two of them would otherwise be approvers. */
export const CHATTERS = ["customer", "customer", "cy", "cy", "ann"];

/** No agent or tool has this one. */
export const REVIEW_EXPIRY_MS = LEASE_MS * 3;

const LEADS = { roles: ["lead"] };
const FINANCE = { roles: ["finance"] };

export const RULES = {
  one: { approvers: LEADS, quorum: 1 },
  two: { approvers: LEADS, quorum: 2 },
  finance: { approvers: FINANCE, quorum: 1 },
  named: { approvers: { people: ["ann", "bob", "cy"] }, quorum: 2 },
  self: { approvers: LEADS, quorum: 2, allowSelf: true },
  hurried: {
    approvers: LEADS,
    quorum: 1,
    expiry: { afterMs: REVIEW_EXPIRY_MS, then: "continue" },
  },
  escalating: {
    approvers: LEADS,
    quorum: 2,
    reminders: [{ afterMs: LEASE_MS / 8 }, { afterMs: LEASE_MS, approvers: FINANCE }],
  },
};

/** Whether a call with this `n` is reviewed. All but the first are the host's functions. */
export const REVIEWS = { fixed: GATES.always, odd: GATES.odd, positive: GATES.positive };

/** Whether a call with this `n` is denied. */
export const POLICIES = { open: () => false, frozen: (n) => n % 4 === 3 };

/** The name of the rule that a version has for a call, if any. */
export function ruleFor(version, tool, { n }) {
  const review = settingsOf(version, tool)?.review;
  return review && REVIEWS[review.when](n) ? review.rule : undefined;
}

export function fixedRuleFor(version, tool) {
  const review = settingsOf(version, tool)?.review;
  return review?.when === "fixed" ? review.rule : undefined;
}

export function isEligible(person, rule, requesters, ageMs) {
  const due = (rule.reminders ?? []).filter(({ afterMs }) => afterMs <= ageMs);
  const isAmong = ({ approvers: { people = [], roles = [] } = {} }) =>
    people.includes(person) || roles.some((role) => ROLES[person]?.includes(role));
  return [rule, ...due].some(isAmong) && (rule.allowSelf || !requesters.has(person));
}

/** The same versions with reviews and policies, which a deploy may add, change or remove. */
export function withReviews(versions, random) {
  const anyReview = (whens = ["fixed", "fixed", "odd", "positive"]) => ({
    rule: random.pick([...Object.keys(RULES), "one", "escalating"]),
    when: random.pick(whens),
  });
  const anyPolicy = () => random.pick([undefined, undefined, "open", "frozen"]);
  const later = (first, other) =>
    random.chance(0.6) ? first : random.pick([other, other, undefined]);

  const names = Object.keys(versions[0].tools).filter((name) => !/secret|ask_user/.test(name));
  const reviewed = names.filter((_, at) => at === 0 || random.chance(0.5));
  const reviews = Object.fromEntries(reviewed.map((name) => [name, anyReview()]));
  const [policy, ofDelegate] = [
    anyPolicy(),
    random.chance(0.15) ? anyReview(["fixed"]) : undefined,
  ];

  return versions.map((version, at) => {
    const tools = Object.entries(version.tools).map(([name, settings]) => {
      const mayChange = at > 0 && names.includes(name);
      const review = mayChange ? later(reviews[name], anyReview()) : reviews[name];
      return [name, { ...settings, review }];
    });
    return {
      ...version,
      tools: Object.fromEntries(tools),
      delegate: { review: ofDelegate },
      policy: at > 0 ? later(policy, anyPolicy()) : policy,
    };
  });
}
