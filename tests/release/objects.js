// Starts objects.worker.js in workerd.
import { connect } from "askance/client";
import { startWorker } from "../support/workerd.js";

/** Its agent's clock stands at `now`. The caller ends it with `close()`. */
export async function openObjects(now) {
  const worker = await startWorker("tests/release/objects.worker.js", {
    durableObjects: { RUNS: { className: "RunObject", useSQLite: true } },
    bindings: { NOW: now },
  });
  const url = (await worker.ready).origin;
  return {
    client: connect(url),
    /** What the object of this name holds, once it has been given any `contents`. */
    async raw(name, contents) {
      const body = JSON.stringify({ name, contents });
      return (await fetch(`${url}/raw`, { method: "POST", body })).json();
    },
    close: () => worker.dispose(),
  };
}
