import { wasm } from "../../src/js/wasm/index.ts";

export default { fetch: async () => new Response(typeof (await wasm())) };
