// The JavaScript half of tests/browser.rs: the package's own source, over the test's own wasm.
import { approve, createAgent, indexedDbStore, tool } from "../../src/js/index.ts";
import { scriptedModel } from "../../src/js/testing/index.ts";

export { useEngine } from "./browser-loader.js";

/** Nothing but the database's name passes from one of these to the next. */
function agentOver(name, execute) {
  return createAgent({
    model: scriptedModel([{ toolCalls: [{ name: "pay", arguments: { amount: 5 } }] }, "Paid."]),
    tools: [
      tool({ name: "pay", requiresConfirmation: true, execute: ({ amount }) => execute(amount) }),
    ],
    store: indexedDbStore({ name }),
  });
}

export const pause = (name, execute) => agentOver(name, execute).run("Pay.");

export const resume = (name, execute, runId, requestId) =>
  agentOver(name, execute).resume(runId, approve(requestId));

export async function move(from, to, runId) {
  return agentOver(to).restore(await agentOver(from).snapshot(runId));
}

export const hasDatabase = async (name) =>
  (await indexedDB.databases()).some((found) => found.name === name);
