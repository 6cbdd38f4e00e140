// The refund desk behind Durable Objects. /host/ calls what the Worker's own code could.
import { createDurableHandler } from "askance/cloudflare";
import { callHost, desk, options } from "../http/desk.js";

const teller = (env) => async (what, fact) => {
  const body = JSON.stringify({ what, ...fact });
  await (await env.WORLD.fetch("http://localhost/", { method: "POST", body })).text();
};

function onError(error) {
  if (!error.message.includes("The index is down")) console.error(error);
}

const handler = createDurableHandler((env) => desk(teller(env)), { ...options, onError });

export class RunObject extends handler.RunObject {
  constructor(state, env) {
    super(state, env);
    this.env = env;
  }

  async fetch(request) {
    const { owner } = JSON.parse(decodeURIComponent(request.headers.get("askance-errand")));
    if (this.env.INDEX_IS_DOWN && owner === "") throw new Error("The index is down.");
    return super.fetch(request);
  }
}

export default {
  async fetch(request, env) {
    const [, method] = /\/host\/(\w+)$/.exec(request.url) ?? [];
    if (!method) return handler.fetch(request, env);
    const args = await request.json();
    const calling =
      method === "restore" ? handler.restore(env, ...args) : callHost(handler, env, method, args);
    return calling.then(
      (result) => Response.json({ result }),
      ({ code, message }) => Response.json({ error: { code, message } }),
    );
  },
};
