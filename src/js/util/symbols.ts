// Private keys by which the package's bundles reach into each other's tools and agents.

/** On a tool that has no code of its own: the machine's name for what it does. */
export const ACTION = Symbol.for("askance.action");
/** On a sub-agent's tool: that agent's configuration. */
export const AGENT = Symbol.for("askance.agent");
/** On an agent: makes the same agent for another owner, without checking it again. */
export const FOR_OWNER = Symbol.for("askance.forOwner");
/** On an agent: gives it as a run's owner may have it. See src/js/agent/owner-view.ts. */
export const OWNER_VIEW = Symbol.for("askance.ownerView");
/** On an agent: `(runId, requestId, person)` gives the inbox item, if they are one of its approvers. */
export const INBOX_ITEM = Symbol.for("askance.inboxItem");
/** On an agent's `telemetry`: its hook. See src/js/runtime/tracing.ts. */
export const TRACE_DRIVE = Symbol.for("askance.traceDrive");
/** On an agent whose store only lists runs: see src/js/agent/over-index.ts. */
export const OVER_INDEX = Symbol.for("askance.overIndex");
/** On a value from a tool's code that is more than a plain result: how the call ended. */
export const COMPLETION = Symbol.for("askance.completion");
