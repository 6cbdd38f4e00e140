import "askance/form";
import { pauseAndResume } from "./cycle.js";

window.inPage = pauseAndResume;

window.inWorker = () =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL("./web-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message ?? "The worker did not load."));
  });
