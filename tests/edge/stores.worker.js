// Runs what stores.test.js asks for, inside workerd.
import { DurableObject } from "cloudflare:workers";
import { d1Store, durableObjectStore, kvStore } from "askance/cloudflare";
import { storeSuite } from "askance/testing";
import { workDesk } from "../stores/desk.js";

/** A case of the suite, one call of a method, or a day at the desk. */
async function perform(store, { name, method, args, desk }) {
  try {
    if (desk) return { value: await workDesk(store) };
    if (method) return { value: await store[method](...args) };
    await storeSuite(() => store)
      .find((each) => each.name === name)
      .run();
    return { value: "passed" };
  } catch (error) {
    return { error: `${error.code}: ${error.message}` };
  }
}

export class Runs extends DurableObject {
  async perform(task) {
    if (task.wipe) await this.ctx.storage.deleteAll();
    for (const [text, ...values] of task.sql ?? []) this.ctx.storage.sql.exec(text, ...values);
    return perform(durableObjectStore(this.ctx.storage), task);
  }
}

/** With `meters`, it also tells what each round trip cost. */
async function performOnD1(db, task) {
  if (task.sql)
    await db.batch(task.sql.map(([text, ...values]) => db.prepare(text).bind(...values)));
  if (!task.meters) return perform(d1Store(db), task);
  const trips = [];
  metered.set(db, metered.get(db) ?? { prepare: (text) => db.prepare(text) });
  metered.get(db).batch = async (statements) => {
    const results = await db.batch(statements);
    const sum = (field) => results.reduce((rows, { meta }) => rows + meta[field], 0);
    trips.push({ queries: results.length, read: sum("rows_read"), written: sum("rows_written") });
    return results;
  };
  return { ...(await perform(d1Store(metered.get(db)), task)), trips };
}

/** One for each database, as a binding is, so that the store checks the version only once. */
const metered = new Map();

export default {
  async fetch(request, env) {
    const task = await request.json();
    const { kind, place } = task;
    if (kind === "durable") return Response.json(await env.RUNS.getByName(place).perform(task));
    if (kind === "d1") return Response.json(await performOnD1(env[place], task));
    return Response.json(await perform(kvStore(env[place], { singleWriter: true }), task));
  },
};
