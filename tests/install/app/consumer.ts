// Never run: it must compile, and the line that is marked as an error must not.
import { approve, createAgent, type Run, tool } from "askance";
import { scriptedModel } from "askance/testing";

const deploy = tool({
  name: "deploy",
  input: { type: "object" },
  requiresConfirmation: true,
  execute: (args: { version: string }) => args.version,
});
const agent = createAgent({ model: scriptedModel(["Done."]), tools: [deploy] });
const run: Run = await agent.run("Deploy.");
await agent.resume(
  run,
  run.pending.map((request) => approve(request)),
);

// @ts-expect-error: no such status
export const isAsleep = run.status === "asleep";
