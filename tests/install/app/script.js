import { pauseAndResume } from "./cycle.js";

console.log(JSON.stringify(await pauseAndResume()));
