// The versions of the host's code that a schedule deploys, as plain data, and what each allows.

export const LEASE_MS = 1200;

/** Whether a call with this `n` must be approved. The middle two are predicates. */
export const GATES = {
  never: () => false,
  odd: (n) => n % 2 === 1,
  positive: (n) => n > 0,
  always: () => true,
};

/** The model's `n` is from 0 to 5, and an edit's from 10 to 20. */
export const NARROW = { minimum: 2, maximum: 15 };

const SOON = { afterMs: LEASE_MS / 2, then: "continue" };

/** Each tool's settings in the first version. */
const FIRST = {
  free: {},
  idempotent: { idempotent: true },
  gated: { gate: "always", allowEdit: true, allowRemember: true },
  judged: { gate: "odd", allowEdit: true },
  hurried: { gate: "always", expiry: SOON },
  timed: { timeoutMs: LEASE_MS / 2 },
  pausing: {},
  secret: {},
  external: {},
  ask_user: {},
};

/** The tools whose calls are most often made by one version and started by another. */
const WAITING = ["gated", "gated", "gated", "judged", "idempotent", "pausing"];

const TIGHTER = { never: "odd", odd: "positive", positive: "always", always: "always" };

/** What a version may do to a tool. The page's tool and the built-in one can only go missing. */
const CHANGES = [
  () => ({ gate: "always" }),
  ({ gate }) => ({ gate: TIGHTER[gate] }),
  () => ({ allowEdit: false }),
  () => ({ allowRemember: false }),
  () => ({ idempotent: false }),
  () => ({ schema: "wide" }),
  () => ({ schema: "narrow" }),
  () => ({ expiry: SOON }),
  () => ({ timeoutMs: LEASE_MS }),
];

/** Any may follow any other, so each tightening is also met as a loosening. */
export function versionsOf(random, isRollout) {
  const names = [1, 2, 3].map(() => random.pick(isRollout ? WAITING : Object.keys(FIRST)));
  const settings = (name) => [name, { gate: "never", schema: "plain", ...FIRST[name] }];
  const first = { ...agentSettings(random), tools: Object.fromEntries(names.map(settings)) };
  if (isRollout && random.chance(0.4)) first.order = "strict";
  return [first, changed(first, random), changed(first, random)];
}

function agentSettings(random) {
  return {
    order: random.pick(["eager", "eager", "strict"]),
    expiry: random.chance(0.2)
      ? { afterMs: LEASE_MS * 2, then: random.pick(["continue", "cancel"]) }
      : undefined,
  };
}

function changed(version, random) {
  const tools = {};
  for (const [name, settings] of random.some(Object.entries(version.tools), 0.85)) {
    const changes = ["external", "ask_user"].includes(name) ? [] : random.some(CHANGES, 0.3);
    tools[name] = Object.assign({}, settings, ...changes.map((change) => change(settings)));
  }
  return { ...(random.chance(0.4) ? agentSettings(random) : version), tools };
}

/** Nothing, if the version lacks the tool. Every version has the sub-agent. */
export const settingsOf = (version, tool) =>
  tool === "delegate" ? { gate: "never", ...version.delegate } : version.tools[tool];

export const fits = ({ schema }, { n }) =>
  schema !== "narrow" || (n >= NARROW.minimum && n <= NARROW.maximum);

export const lacksTool = (version, first) =>
  Object.keys(first.tools).some((name) => !version.tools[name]);

/** Whether it takes every call that the first version does. */
export const isHarmless = (version, first) =>
  Object.entries(first.tools).every(([name, { allowEdit }]) => {
    const settings = version.tools[name];
    return settings && settings.schema !== "narrow" && (settings.allowEdit || !allowEdit);
  });
