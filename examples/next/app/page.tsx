"use client";

import "askance/form";
import { connect } from "askance/client";
import { useRun } from "askance/react";
import { useEffect, useState } from "react";

const agent = connect("/api/agent");

export default function Refunds() {
  const [id, setId] = useState<string>();
  const view = useRun(agent, id);
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(true);
  const run = view?.run;

  // The conversation is on the server, so a reload comes back to it.
  useEffect(() => {
    agent
      .list({ limit: 1 })
      .then(({ runs }) => setId(runs[0]?.id), setError)
      .finally(() => setBusy(false));
  }, []);

  /** With `onSaved`, the server answers 202 once the change is saved. `watch` shows the rest. */
  function post(change: (options: { onSaved(run: { id: string }): void }) => Promise<unknown>) {
    setBusy(true);
    setError(undefined);
    change({
      onSaved(saved) {
        setId(saved.id);
        setBusy(false);
      },
    }).catch((failure) => {
      setError(failure);
      setBusy(false);
    });
  }

  function send(form: FormData) {
    const text = String(form.get("message"));
    post((options) => (id ? agent.send(id, text, options) : agent.run(text, options)));
  }

  const problem = error ?? view?.error ?? run?.error;
  return (
    <main>
      <h1>Refunds</h1>
      {run?.messages.map(({ role, content }, at) =>
        role !== "tool" && typeof content === "string" && content ? (
          <p key={at}>
            <b>{role === "user" ? "You" : "Agent"}:</b> {content}
          </p>
        ) : null,
      )}
      {view?.draft && <p>{view.draft.text}</p>}
      {run ? (
        <askance-form
          requests={run.pending}
          error={problem}
          disabled={busy}
          onanswer={({ detail }) => post((options) => agent.resume(run, detail, options))}
        />
      ) : (
        problem && <p role="alert">{problem.message}</p>
      )}
      <form action={send} style={{ marginTop: "1rem" }}>
        <input name="message" aria-label="Message" placeholder="Refund order 1042" required />
        <button type="submit" disabled={busy}>
          Send
        </button>
      </form>
    </main>
  );
}
