// The agent that every process in these tests has, on a SQLite file that they share.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createAgent, tool } from "askance";
import { sqliteStore } from "askance/sqlite";
import { drivers } from "../support/sqlite.js";

/** The runtime's own driver, where it has one. */
const driver = drivers.findLast(({ skip }) => !skip);

/** The tool's effect is a line in a file, which no rollback or kill takes back. */
const effectsPath = (path) => `${path}.effects`;

export const effectsOf = (path) =>
  existsSync(effectsPath(path))
    ? readFileSync(effectsPath(path), "utf8").trim().split("\n").map(JSON.parse)
    : [];

/** `reach` is awaited at each moment at which a process may be killed. */
export function open(path, { reach = () => {}, idempotent, requiresReview, ...settings } = {}) {
  const db = driver.open(path);
  db.exec("PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  const store = sqliteStore(db);
  const isResult = ({ append }) =>
    append.some(({ records }) => records.some((one) => one.finished));
  const agent = createAgent({
    ...settings,
    async model({ messages }) {
      if (messages.length === 1) {
        await reach("the first model call");
        return { toolCalls: [{ id: "call", name: "pay" }] };
      }
      await reach("the last model call");
      return { text: messages.at(-1).content };
    },
    tools: [
      tool({
        name: "pay",
        requiresConfirmation: !requiresReview,
        requiresReview,
        idempotent,
        async execute(_, { runId, idempotencyKey, approval }) {
          await reach("the tool, before its effect");
          const effect = { runId, idempotencyKey, by: approval.answeredBy, votes: approval.votes };
          appendFileSync(effectsPath(path), `${JSON.stringify(effect)}\n`);
          await reach("the tool, after its effect");
          return "Paid.";
        },
      }),
    ],
    store: {
      ...store,
      async save(change) {
        if (isResult(change)) await reach("the result's save, before it lands");
        const isSaved = await store.save(change);
        if (isResult(change)) await reach("the result's save, after it lands");
        return isSaved;
      },
    },
  });
  return { agent, close: () => db.close() };
}
