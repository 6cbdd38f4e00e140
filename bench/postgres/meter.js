// A proxy on loopback that counts what passes between a client and PostgreSQL.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** The messages that run a statement: Query and Execute. */
const RUNS_STATEMENT = [..."QE"].map((type) => type.charCodeAt(0));

/** @param {string} serverUrl */
export async function startMeter(serverUrl) {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const totals = { statements: 0, sent: 0, received: 0 };

  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect(target);
    client.on("error", () => server.destroy()).pipe(server);
    server.on("error", () => client.destroy()).pipe(client);
    server.on("data", (bytes) => {
      totals.received += bytes.length;
    });

    // A message is a byte for its type, and its length. The first has no type, so it is given one.
    let unread = Buffer.of(0);
    client.on("data", (bytes) => {
      totals.sent += bytes.length;
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 5 && unread.length > unread.readInt32BE(1)) {
        if (RUNS_STATEMENT.includes(unread.readUInt8(0))) totals.statements++;
        unread = unread.subarray(1 + unread.readInt32BE(1));
      }
    });
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  url.port = String(/** @type {import("node:net").AddressInfo} */ (proxy.address()).port);

  return {
    url: url.href,
    /** The counts since the last call. */
    take() {
      const taken = { ...totals };
      Object.assign(totals, { statements: 0, sent: 0, received: 0 });
      return taken;
    },
  };
}
