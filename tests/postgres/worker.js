// A process whose parent calls its agent, and which hangs at one moment if told to.
import pg from "pg";
import { cashier } from "./agent.js";

const { url, hangsAt, ...settings } = JSON.parse(process.argv[2]);
const pool = new pg.Pool({ connectionString: url, max: 4 }).on("error", () => {});

const reach = (moment) => moment === hangsAt && new Promise(() => process.send({ hangsAt }));
const agent = cashier(pool, { ...settings, reach });

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, method, args }) => {
  const refusal = (error) => ({ refusal: error.code ?? error.stack });
  process.send({ id, ...(await agent[method](...args).then((run) => ({ run }), refusal)) });
});
await agent.list();
process.send({ isReady: true });
