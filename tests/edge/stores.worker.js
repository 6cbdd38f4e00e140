// Runs what stores.test.js asks for, inside workerd.
import { DurableObject } from "cloudflare:workers";
import { d1Store, durableObjectStore, kvStore } from "askance/cloudflare";
import { storeSuite } from "askance/testing";

/** A case of the suite, or one call of a method. */
async function perform(store, { name, method, args }) {
  try {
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
    return perform(durableObjectStore(this.ctx.storage), task);
  }
}

export default {
  async fetch(request, env) {
    const task = await request.json();
    const { kind, place } = task;
    if (kind === "durable") return Response.json(await env.RUNS.getByName(place).perform(task));
    const store = kind === "d1" ? d1Store(env[place]) : kvStore(env[place], { singleWriter: true });
    return Response.json(await perform(store, task));
  },
};
