// Runs in Durable Objects. The route /raw reads or fills an object's storage without Askance.
import { askUser, tool } from "askance";
import { createDurableHandler } from "askance/cloudflare";

// The stored runs hold this schema's digest, so it must stay.
const input = { type: "object", properties: { order: { type: "string" } } };
const gated = (name, more) =>
  tool({ name, input, requiresConfirmation: true, execute: ({ order }) => order, ...more });
const tools = [
  gated("refund"),
  gated("hurry", { expiry: { afterMs: 3_600_000, then: "continue" } }),
  askUser(),
];

/** Calls the tool that the first message names, and then repeats what came of it. */
function model({ messages: [{ content: name }, , result] }) {
  if (result) return { text: result.outcome === "ok" ? result.content : result.outcome };
  const args = name === "ask_user" ? { question: "Which?" } : { order: "é 😀" };
  return { toolCalls: [{ name, arguments: args }] };
}

const durable = createDurableHandler((env) => ({ model, tools, now: () => env.NOW }), {
  authenticate: () => ({ owner: "ann" }),
});

async function dump(storage) {
  const all = (query) => storage.sql.exec(query).toArray();
  const schema = all(
    "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB '_*cf_*'",
  );
  const tables = schema.filter(({ type }) => type === "table");
  return {
    schema: schema.map(({ sql }) => sql),
    rows: Object.fromEntries(tables.map(({ name }) => [name, all(`SELECT * FROM ${name}`)])),
    values: Object.fromEntries(await storage.list()),
    alarm: await storage.getAlarm(),
  };
}

async function fill(storage, { schema, rows, values, alarm }) {
  for (const statement of schema) storage.sql.exec(statement);
  for (const [table, list] of Object.entries(rows)) {
    for (const row of list.map(Object.values)) {
      storage.sql.exec(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`, ...row);
    }
  }
  await storage.put(values);
  // An alarm goes by the real clock. Its time has come.
  if (alarm) await storage.setAlarm(Date.now());
}

export class RunObject extends durable.RunObject {
  constructor(state, env) {
    super(state, env);
    this.storage = state.storage;
  }

  async fetch(request) {
    if (!request.url.endsWith("/raw")) return super.fetch(request);
    const { contents } = await request.json();
    if (contents) await fill(this.storage, contents);
    return Response.json(await dump(this.storage));
  }
}

export default {
  async fetch(request, env) {
    if (!request.url.endsWith("/raw")) return durable.fetch(request, env);
    const { name } = await request.clone().json();
    return env.RUNS.get(env.RUNS.idFromName(name)).fetch(request);
  },
};
