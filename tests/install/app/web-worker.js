import { pauseAndResume } from "./cycle.js";

pauseAndResume().then(postMessage, (error) => postMessage(String(error)));
