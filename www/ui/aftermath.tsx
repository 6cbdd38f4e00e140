import type { InputRequest, Run } from "askance";
import { messageOptions } from "../agent.js";
import { report } from "../state/notice.js";
import { useRewinds } from "../state/rewinds.js";
import { linkTo } from "../state/route.js";
import { refreshRuns } from "../state/runs.js";
import { isAnswerable, resultFor, textOf, turnsOf } from "../state/turns.js";
import { Markdown } from "./markdown.js";
import { Failure, Working } from "./progress.js";
import { Result } from "./result.js";
import { useSession } from "./session.js";

interface Props {
  readonly run: Run;
  readonly request: InputRequest;
  /** Only a conversation's last place in the inbox tells how the conversation stands. */
  readonly isLast: boolean;
  /** Has the conversation asked something new since? */
  readonly hasFollowUp: boolean;
}

/** What came of an answer that was given in the inbox. */
export function Aftermath({ run, request, isLast, hasFollowUp }: Props) {
  const { agent, settings } = useSession();
  const turns = turnsOf(run, useRewinds(agent, run.id));
  const result = resultFor(request, turns);
  const last = turns.at(-1);
  const isOver = run.status === "completed";
  const reply = isOver && last?.role === "assistant" && textOf(last.content);

  function askAgain() {
    const options = messageOptions(settings, `retry ${request.id}`);
    agent.send(run.id, "Please try that again.", options).finally(refreshRuns).catch(report);
  }

  return (
    <div class="aftermath">
      {result && <Result result={result} />}
      {isLast && reply && <Markdown text={reply} />}
      {isLast && run.status === "running" && <Working run={run} />}
      {isLast && run.status === "failed" && <Failure run={run} />}
      {result?.outcome === "error" && isOver && isLast && (
        <button type="button" onClick={askAgain}>
          Ask to try again
        </button>
      )}
      {hasFollowUp && run.pending.some(isAnswerable) && (
        <a class="onward" href={linkTo(run.id)}>
          This conversation has another question for you
        </a>
      )}
      {isLast && isOver && (
        <a class="onward" href={linkTo(run.id)}>
          Reply in the conversation
        </a>
      )}
    </div>
  );
}
