// node tests/format/write-fixtures.js: stores each case that has no fixture of format 2.
// A released fixture must never change, so one that exists is not written again.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { memoryStore } from "askance";
import { agentWith } from "./agent.js";
import { CASES, CASES_SINCE_FORMAT_2, model, WRITTEN_AT } from "./cases.js";

function write(path, text) {
  const url = new URL(`../fixtures/format-2/${path}`, import.meta.url);
  mkdirSync(new URL(".", url), { recursive: true });
  if (!existsSync(url)) writeFileSync(url, `${text}\n`);
}

async function make(id, { then, at, settings }) {
  const memory = memoryStore();
  let summary;
  const store = {
    ...memory,
    save(change) {
      summary = change.summary;
      return memory.save(change);
    },
  };
  async function keep() {
    const run = await agent.get(id);
    if (run) write(`snapshots/${id}.json`, await agent.snapshot(id));
    write(`stored/${id}.json`, JSON.stringify({ ...(await store.load(id)), summary, run }));
  }
  const agent = agentWith({
    ...settings,
    store,
    owner: "team",
    now: () => WRITTEN_AT,
    model: async (request, call) => {
      if (at === "model") await keep();
      return model(request, call);
    },
    during: at === "tool" ? keep : undefined,
  });
  const run = await agent.run(id, { id, metadata: { case: id }, idempotencyKey: "first" });
  await then?.(agent, run);
  await keep();
}

for (const [id, recipe] of Object.entries({ ...CASES, ...CASES_SINCE_FORMAT_2 }))
  await make(id, recipe);

CASES.deleted = CASES.confirmation;
await make("deleted", {
  async then(agent, run) {
    write("snapshots/deleted.json", await agent.snapshot(run));
    await agent.delete(run);
  },
});
