// A shopping list over many messages. The model reads a summary in place of the older ones, and
// each of its replies is a typed value.
import { createAgent } from "askance";
import { z } from "zod";
import { ask } from "./person.js";

/** Stands for a model, which knows only what it is sent: the last list, and what came after. */
function listIn(messages) {
  let items = [];
  for (const { content } of messages) {
    const [list] = /^\{"items":.*/m.exec(content) ?? [];
    if (list) items = JSON.parse(list).items;
    else items.push(content.replace(/^Add /, ""));
  }
  return items;
}

const agent = createAgent({
  model: ({ messages }) => ({
    text: JSON.stringify({ items: listIn(messages) }),
    usage: { input: 10 * messages.length, output: 10 },
  }),
  output: z.object({ items: z.array(z.string()) }),
  compact: { atTokens: 40, summarize: (messages) => JSON.stringify({ items: listIn(messages) }) },
  onEvent: (event) => event.type === "compacted" && console.log(`Summary: ${event.summary}`),
});

const next = () => ask("Add what? [nothing ends it]");

let run;
for (let item = await next(); item; item = await next()) {
  run = await (run ? agent.send(run, `Add ${item}`) : agent.run(`Add ${item}`));
  console.log(`${run.output.items.join(", ")} (${run.messages.length} messages kept)`);
}
