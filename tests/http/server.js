import { once } from "node:events";
import { serve } from "@hono/node-server";

/** A handler on a loopback port of Node's own server. */
export async function listen(fetch) {
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    dropConnections: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  };
}
