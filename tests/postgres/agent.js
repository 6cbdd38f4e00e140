// The agent that every process in these tests has.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgent, tool } from "askance";
import { postgresStore } from "askance/postgres";

/** No lease runs out by itself, however slow the machine is. */
export const LEASE_MS = 3_600_000;

/** A payment is a line in a file, which no rollback, kill or crash takes back. */
export function newLedger(t) {
  const folder = mkdtempSync(join(tmpdir(), "askance-ledger-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "payments"), "");
  return join(folder, "payments");
}

/** The id of the run that made each payment. */
export const paymentsIn = (ledger) => readFileSync(ledger, "utf8").split("\n").slice(0, -1);

/** `reach` is awaited at each moment at which a process may be killed. */
export function cashier(pool, { ledger, reach = () => {}, idempotent, ...settings }) {
  const store = postgresStore(pool);
  const pay = tool({
    name: "pay",
    requiresConfirmation: true,
    idempotent,
    async execute(_, { runId }) {
      await reach("before the payment");
      appendFileSync(ledger, `${runId}\n`);
      await reach("after the payment");
      return "Paid.";
    },
  });
  async function model({ messages }) {
    if (messages.length === 1) return { toolCalls: [{ id: "call", name: "pay" }] };
    await reach("after the result is saved");
    return { text: messages.at(-1).content };
  }
  return createAgent({ store, model, tools: [pay], leaseMs: LEASE_MS, ...settings });
}
