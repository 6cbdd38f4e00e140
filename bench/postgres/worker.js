// The parent's end of child.js.
import { fork } from "node:child_process";
import { once } from "node:events";
import { Failure } from "../../scripts/lib/shell.js";

/** @import { Jobs } from "./child.js" */

/** A process that does one job at a time. It inherits no tracing settings or keys. */
export class Worker {
  #child = fork(new URL("child.js", import.meta.url), {
    env: { NODE_ENV: "production", MASTRA_TELEMETRY_DISABLED: "1" },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  #exit = once(this.#child, "exit");

  /**
   * @template {keyof Jobs} Job
   * @param {Job} job
   * @param {Parameters<Jobs[Job]>} input
   * @returns {Promise<Awaited<ReturnType<Jobs[Job]>>>}
   */
  async call(job, ...[input]) {
    this.#child.send({ job, input });
    const [reply] = await Promise.race([once(this.#child, "message"), this.#exit]);
    if (typeof reply !== "object" || !reply) throw new Failure(`A process failed in "${job}".`);
    return reply.result;
  }

  async close() {
    this.#child.kill("SIGKILL");
    await this.#exit;
  }
}
