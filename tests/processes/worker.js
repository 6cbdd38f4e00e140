// A process that calls its agent as its parent says, and hangs at one moment if told to.
import { open } from "./agent.js";

const { path, hangsAt, ...settings } = JSON.parse(process.argv[2]);

function reach(moment) {
  if (moment !== hangsAt) return;
  process.send({ hangsAt });
  return new Promise(() => {});
}

const { agent } = open(path, { ...settings, reach });
await agent.list();
process.on("message", ([method, ...args]) =>
  agent[method](...args).then(
    (run) => process.send({ run }),
    (error) => process.send({ refusal: error.code ?? error.stack }),
  ),
);
process.on("disconnect", () => process.exit());
process.send("ready");
