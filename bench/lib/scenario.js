// What the model says and what the tools do, shared by every adapter.

/**
 * @typedef {{ role: "user" | "assistant", content: string }} Turn
 * @typedef {{ text: string | undefined, toolRuns: number }} Ending
 * @typedef {{ id: string, name: string, args: string }} Call `args` is JSON text.
 *
 * @typedef {object} Adapter One library, doing the benchmark's jobs in its own way.
 * @property {(history: Turn[], prompt: string) => Promise<string>} start Gives the paused state.
 * @property {(state: string) => Promise<Ending & { state: string }>} resume Approves and finishes.
 * @property {(steps: number) => Promise<Ending>} loop
 * @property {() => Promise<Ending>} [serve] Pauses and resumes on one agent that is kept, as a server does.
 *
 * @typedef {object} World The model never reads the history, so that it costs the same at any step.
 * @property {number} toolRuns
 * @property {(afterTool: boolean) => { text?: string, calls?: Call[] }} reply
 * @property {(name: string, args: Record<string, unknown>) => string} run
 */

export const PROMPT = "Deploy 1.2.3 to prod.";
export const FINAL_TEXT = "Done.";

const DEPLOY_ARGS = { version: "1.2.3", env: "prod" };
const DEPLOY_CALL = { id: "call_deploy", name: "deploy", args: JSON.stringify(DEPLOY_ARGS) };

/** Asks for one `deploy`, which needs approval, and finishes once it has the result. */
export function approvalWorld() {
  /** @type {World} */
  const world = {
    toolRuns: 0,
    reply: (afterTool) => (afterTool ? { text: FINAL_TEXT } : { calls: [DEPLOY_CALL] }),
    run(name, args) {
      if (
        name !== "deploy" ||
        args.version !== DEPLOY_ARGS.version ||
        args.env !== DEPLOY_ARGS.env
      ) {
        throw new Error(`unexpected call: ${name}(${JSON.stringify(args)})`);
      }
      world.toolRuns++;
      return "deployed";
    },
  };
  return world;
}

/** Asks for `ping`, which needs no approval, once a step, then finishes. @param {number} steps */
export function loopWorld(steps) {
  let asked = 0;
  /** @type {World} */
  const world = {
    toolRuns: 0,
    reply: () =>
      asked++ < steps
        ? { calls: [{ id: `call_${asked}`, name: "ping", args: `{"i":${asked}}` }] }
        : { text: FINAL_TEXT },
    run() {
      world.toolRuns++;
      return "pong";
    },
  };
  return world;
}

/**
 * Alternating messages of 400 ASCII characters, each with quotes and a newline to escape.
 * @param {number} length
 * @returns {Turn[]}
 */
export function makeHistory(length) {
  const filler = 'The "release" is waiting for a review of the rollout plan and its checks. ';
  return Array.from({ length }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `Message ${index}:\n${filler.repeat(6)}`.slice(0, 400),
  }));
}
