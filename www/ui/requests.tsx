import type { AskanceError, InputRequest } from "askance";
import type { AnswerEvent, FormError } from "askance/form";
import { h } from "preact";
import { useState } from "preact/hooks";
import { report } from "../state/notice.js";
import { refreshRuns } from "../state/runs.js";
import { useSession } from "./session.js";

/** `<askance-form>`, wired to the agent. */
export function Requests({
  runId,
  requests,
}: {
  runId: string;
  requests: readonly InputRequest[];
}) {
  const { agent, settings } = useSession();
  const [error, setError] = useState<FormError>();

  // A request that someone else settled leaves the inbox, and would take the error with it.
  const refused = (error: AskanceError) =>
    (error.code === "already_settled" ? report : setError)(error);

  function onanswer({ detail }: AnswerEvent) {
    setError(undefined);
    const answers = detail.map((answer) => ({ ...answer, answeredBy: settings.name || "you" }));
    agent.resume(runId, answers, { onSaved: refreshRuns }).finally(refreshRuns).catch(refused);
  }

  return h("askance-form", { requests, error, onanswer });
}
