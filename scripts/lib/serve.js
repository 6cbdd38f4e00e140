// A static file server on loopback, for the page and for the browser tests.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve, sep } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".map": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves `folder`, and `pages` (contents by path) in front of it. If `port` is taken, takes the
 * next that is free.
 * @param {string} folder
 * @param {{ port?: number, pages?: Record<string, string> }} [options]
 */
export async function serve(folder, { port = 0, pages = {} } = {}) {
  const base = resolve(folder);
  const server = createServer(async (request, response) => {
    try {
      const asked = decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname);
      const path = asked.endsWith("/") ? `${asked}index.html` : asked;
      const file = join(base, path);
      if (!file.startsWith(base + sep)) throw new Error("outside the folder");
      const body = pages[asked] ?? pages[path] ?? (await readFile(file));
      const type = TYPES[extname(path)] ?? "application/octet-stream";
      response.writeHead(200, { "content-type": type, "cache-control": "no-cache" }).end(body);
    } catch {
      response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
    }
  });

  for (let next = port; !server.listening; next++) {
    await once(server.listen(next, "127.0.0.1"), "listening").catch((error) => {
      if (error.code !== "EADDRINUSE") throw error;
    });
  }
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
