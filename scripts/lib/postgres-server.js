// A PostgreSQL server for one test file or benchmark: on loopback, in a folder that goes with it.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres, NO_POSTGRES } from "../setup/postgres.js";
import { Failure, outputOf } from "./shell.js";

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (/** @type {string} */ flag) => Number(outputOf("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

/** @param {Record<string, string>} [settings] As in postgresql.conf. */
export async function startPostgres(settings = {}) {
  const bin = findPostgres();
  if (!bin) throw new Failure(`${NO_POSTGRES}.`);
  const folder = mkdtempSync(join(tmpdir(), "askance-postgres-"));
  const user = account();
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { cwd: folder, env: { LC_ALL: "C" }, ...user };

  const password = randomUUID();
  writeFileSync(join(folder, "password"), password, { mode: 0o600 });
  if (user) chownSync(join(folder, "password"), user.uid, user.gid);
  const access = ["--username=askance", "--pwfile=password", "--auth=password"];
  execFileSync(join(bin, "initdb"), ["data", "--encoding=UTF8", "--no-sync", ...access], options);

  const port = await freePort();
  const all = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "", ...settings };
  const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  /** @type {import("node:child_process").ChildProcess | undefined} */
  let child;

  /** @returns {Promise<void>} */
  const start = () =>
    new Promise((resolve, reject) => {
      let log = "";
      const stdio = /** @type {["ignore", "ignore", "pipe"]} */ (["ignore", "ignore", "pipe"]);
      child = spawn(join(bin, "postgres"), ["-D", "data", ...flags], { ...options, stdio });
      child.on("close", () => reject(new Failure(`PostgreSQL did not start:\n${log}`)));
      child.stderr?.on("data", (text) => {
        log = log.slice(-2000) + text;
        if (log.includes("ready to accept connections")) resolve();
      });
    });

  /** SIGINT is a clean stop. After SIGQUIT, as after a crash, the next start replays the WAL. */
  async function stop(/** @type {"SIGINT" | "SIGQUIT"} */ signal = "SIGINT") {
    if (child?.kill(signal)) await once(child, "close");
  }

  function abandon() {
    child?.kill("SIGQUIT");
    rmSync(folder, { recursive: true, maxRetries: 3 });
  }
  process.once("exit", abandon);
  await start();
  return {
    url: (database = "postgres") => `postgres://askance:${password}@127.0.0.1:${port}/${database}`,
    start,
    stop,
    async remove() {
      await stop("SIGQUIT");
      process.off("exit", abandon);
      abandon();
    },
  };
}
