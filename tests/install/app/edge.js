import { pauseAndResume } from "./cycle.js";

export default { fetch: async () => Response.json(await pauseAndResume()) };
