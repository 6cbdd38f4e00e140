// The shop behind Durable Objects, or on D1 or KV if that is bound. The routes under /test/ and the
// faults are what a Worker's own code could do.
import { createAgent } from "askance";
import { createDurableHandler, d1Store, kvStore } from "askance/cloudflare";
import { createHandler } from "askance/http";
import { authenticate, shop } from "../http/shop.js";

const teller = (env) => async (what, fact) => {
  const body = JSON.stringify({ what, ...fact });
  const response = await env.WORLD.fetch("http://localhost/", { method: "POST", body });
  await response.text();
};

function config(env) {
  const tell = teller(env);
  const notify = ({ status }, run) => tell(status, { runId: run.id });
  return shop(tell, { ...env.OPTIONS, ...(env.NOTIFIES && { notify }) });
}

function onError(error) {
  if (!error.message.includes("The inbox is down")) console.error(error);
}

// An interval that is never cleared keeps an object awake, and billed, for ever.
const intervals = new Set();
const { setInterval: set, clearInterval: clear } = globalThis;
globalThis.setInterval = (...args) => [...intervals.add(set(...args))].at(-1);
globalThis.clearInterval = (id) => intervals.delete(id) && clear(id);

const durable = createDurableHandler(config, { authenticate, onError });
const storeOf = (env) => (env.DB ? d1Store(env.DB) : kvStore(env.KV, { singleWriter: true }));
const plain = createHandler((env) => ({ ...config(env), store: storeOf(env) }), { authenticate });

export class RunObject extends durable.RunObject {
  constructor(state, env) {
    super(state, env);
    Object.assign(this, { storage: state.storage, env });
  }

  async fetch(request) {
    const rpc = request.headers.get("askance-errand");
    if (!rpc) {
      return Response.json({
        alarm: await this.storage.getAlarm(),
        tables: this.storage.sql.exec("SELECT name FROM sqlite_master").toArray().length,
      });
    }
    if (this.env.INBOX_IS_DOWN && decodeURIComponent(rpc).includes('"task":"file"')) {
      throw new Error("The inbox is down.");
    }
    return super.fetch(request);
  }

  async alarm() {
    await super.alarm();
    if (!this.env.TELLS_ALARMS) return;
    const next = await this.storage.getAlarm();
    await teller(this.env)("alarm", { wait: next && next - Date.now() });
  }
}

async function forTests(task, { owner, id, snapshot }, env) {
  if (task === "intervals") return Response.json(intervals.size);
  if (task === "inspect") {
    return env.RUNS.get(env.RUNS.idFromName(JSON.stringify([owner, id]))).fetch(
      "http://localhost/",
    );
  }
  const agent = env.DB && createAgent({ owner, store: d1Store(env.DB) });
  if (task === "snapshot") {
    return Response.json(await (agent?.snapshot(id) ?? durable.snapshot(env, owner, id)));
  }
  return Response.json(await (agent?.restore(snapshot) ?? durable.restore(env, owner, snapshot)));
}

export default {
  async fetch(request, env, ctx) {
    const [, task] = /\/test\/(\w+)$/.exec(request.url) ?? [];
    if (!task) return env.RUNS ? durable.fetch(request, env) : plain(request, env, ctx);
    return forTests(task, await request.json(), env).catch(({ code }) => Response.json({ code }));
  },
  scheduled: (_, env) => plain.sweep(env),
};
