import { provideWasm } from "askance/wasm";
import { createAgent } from "../../dist/web.js";
import module from "./askance.wasm";

provideWasm(module);
const agent = createAgent({ model: () => ({ text: "Hello." }) });

export default { fetch: async () => new Response((await agent.run("Hi.")).text) };
