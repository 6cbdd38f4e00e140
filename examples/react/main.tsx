/** @jsxImportSource react */
import "askance/form";
import { createAgent, indexedDbStore, tool } from "askance";
import type { AnswerEvent } from "askance/form";
import { useRun } from "askance/react";
import { scriptedModel } from "askance/testing";
import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const deploy = tool({
  name: "deploy",
  requiresConfirmation: () => ({ message: "Deploy to production?" }),
  execute: () => "Version 2 is live.",
});

const agent = createAgent({
  model: scriptedModel(({ messages }) => {
    const last = messages.at(-1);
    if (last?.role !== "tool") return { toolCalls: [{ name: "deploy" }] };
    return { text: last.outcome === "ok" ? "Deployed." : "Nothing was deployed." };
  }),
  tools: [deploy],
  store: indexedDbStore(),
});

function Release({ id }: { id: string }) {
  const view = useRun(agent, id);
  const [error, setError] = useState<Error>();
  const [sending, setSending] = useState(false);
  const run = view?.run;
  const running = run?.status === "running";

  // If the tab that drove the run is gone, this carries it on. Otherwise it does nothing.
  useEffect(() => {
    if (running) agent.resume(id).catch(setError);
  }, [id, running]);

  // Until one answer is saved, no other can be sent.
  function onanswer({ detail }: AnswerEvent) {
    const onSaved = () => setSending(false);
    setSending(true);
    setError(undefined);
    agent.resume(id, detail, { onSaved }).catch(setError).finally(onSaved);
  }

  if (!view) return null;
  return (
    <>
      <h1>Release</h1>
      <askance-form
        requests={run ? [...run.settled, ...run.pending] : []}
        error={error ?? view.error}
        disabled={sending}
        onanswer={onanswer}
      />
      <p>{view.draft?.text ?? run?.text}</p>
      {run ? (
        <button type="button" onClick={() => agent.send(id, "Deploy again.").catch(setError)}>
          Deploy again
        </button>
      ) : (
        <button type="button" onClick={() => agent.run("Deploy.", { id }).catch(setError)}>
          Deploy
        </button>
      )}
    </>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Release id="release" />
  </StrictMode>,
);
