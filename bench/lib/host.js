// The parent's end of child.js.
import { fork } from "node:child_process";

/** @import { Job, Sample } from "./child.js" */

const JOB_CAP_MS = 60_000;

export class Timeout extends Error {}

/** A process with one bundle to run jobs on. It inherits no tracing settings or keys. */
export class Host {
  closed = false;

  /** @param {string} [file] */
  constructor(file = "") {
    this.child = fork(new URL("./child.js", import.meta.url), [file], {
      env: { NODE_ENV: "production" },
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
  }

  /** @param {Job} job @param {number} [size] @returns {Promise<Sample>} */
  async call(job, size) {
    if (this.closed) throw new Timeout();
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    try {
      return await new Promise((resolve, reject) => {
        timer = setTimeout(() => {
          reject(new Timeout());
          this.close();
        }, JOB_CAP_MS);
        this.child.on("message", (/** @type {{ sample?: Sample, error?: string }} */ reply) =>
          reply.sample ? resolve(reply.sample) : reject(new Error(reply.error)),
        );
        this.child.on("exit", (code) => reject(new Error(`its process exited with ${code}`)));
        this.child.send({ job, size });
      });
    } finally {
      clearTimeout(timer);
      this.child.removeAllListeners("message").removeAllListeners("exit");
    }
  }

  close() {
    this.closed = true;
    this.child.kill("SIGKILL");
  }
}

/** @param {string} file */
export function coldStart(file) {
  const host = new Host(file);
  return host.call("cold").finally(() => host.close());
}
