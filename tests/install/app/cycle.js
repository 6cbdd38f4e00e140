// What every host runs: a pause, then a resume by another agent from the snapshot alone.
import { approve, createAgent, tool } from "askance";

export async function pauseAndResume() {
  const deployed = [];
  const config = {
    model: ({ messages }) =>
      messages.at(-1).role === "tool"
        ? { text: messages.at(-1).content }
        : { toolCalls: [{ name: "deploy", arguments: { version: "1.2.3" } }] },
    tools: [
      tool({
        name: "deploy",
        input: { type: "object", properties: { version: { type: "string" } } },
        requiresConfirmation: true,
        execute({ version }) {
          deployed.push(version);
          return `Deployed ${version}.`;
        },
      }),
    ],
  };

  const first = createAgent(config);
  const paused = await first.run("Deploy.");
  const atPause = { status: paused.status, deployed: [...deployed] };

  const second = createAgent(config);
  const restored = await second.restore(await first.snapshot(paused));
  const { status, text } = await second.resume(restored, approve(restored.pending[0]));
  return { atPause, atEnd: { status, text, deployed } };
}
