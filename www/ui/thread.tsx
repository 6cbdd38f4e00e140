import type { Draft, Run, ToolMessage } from "askance";
import { Check, CircleSlash } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { explain, report } from "../state/notice.js";
import { refreshRuns } from "../state/runs.js";
import { type Turn, textOf, turnsOf } from "../state/turns.js";
import { Parts } from "./content.js";
import { Markdown } from "./markdown.js";
import { Requests } from "./requests.js";
import { useSession } from "./session.js";

interface Props {
  readonly run: Run;
  readonly draft: Draft | undefined;
  readonly unreadable: Error | undefined;
}

/** Their records already say all that their results would. */
const ASKING_TOOLS = new Set(["ask_user", "ask_user_question", "get_user_input"]);

/** Keeps the end in view as the thread grows, unless the reader has scrolled away from it. */
function useFollow(run: Run, draft: Draft | undefined) {
  const ref = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  const lastWasUser = run.messages.at(-1)?.role === "user" && !draft;
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    const wasAtEnd = box.scrollTop + box.clientHeight > height.current - 80;
    if (wasAtEnd || lastWasUser) {
      // A form taller than the window is shown from its top, to be read before it is answered.
      const waiting = run.pending.length
        ? box.querySelector<HTMLElement>(".turn:last-of-type")
        : null;
      box.scrollTop = waiting ? waiting.offsetTop - 16 : box.scrollHeight;
    }
    height.current = box.scrollHeight;
  }, [run, draft, lastWasUser]);
  return ref;
}

export function Thread({ run, draft, unreadable }: Props) {
  const turns = useMemo(
    () => turnsOf(run).map((turn, at) => <TurnView key={at} turn={turn} at={at} runId={run.id} />),
    [run],
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scroller" ref={useFollow(run, draft)} tabIndex={0} aria-label="Messages">
      <div class="column thread">
        <div role="log">{turns}</div>
        {draft?.reasoning && !draft.text && <p class="reasoning">{draft.reasoning}</p>}
        {draft?.text && <Markdown text={draft.text} />}
        {run.status === "running" && <Working />}
        <Ending run={run} />
        {unreadable && <p class="failure">{unreadable.message}</p>}
      </div>
    </section>
  );
}

function TurnView({ turn, at, runId }: { turn: Turn; at: number; runId: string }) {
  const { role, content, requests, results } = turn;
  if (role === "user") {
    return (
      <p class="bubble" dir="auto">
        <Parts content={content} />
      </p>
    );
  }
  return (
    <div class="turn">
      {content && <Markdown text={textOf(content)} />}
      {requests.length > 0 && <Requests runId={runId} place={at} requests={requests} />}
      {results
        .filter(({ name, outcome }) => outcome === "error" || !ASKING_TOOLS.has(name))
        // Below a card that still waits, another call's "done" would read as this one's.
        .filter(
          ({ name }) => !requests.some((one) => one.status === "pending" && one.tool === name),
        )
        .map((result) => (
          <Result key={result.toolCallId} result={result} />
        ))}
    </div>
  );
}

function Result({ result: { name, outcome, content } }: { result: ToolMessage }) {
  const ending = { ok: "done", error: "failed", unknown: "outcome unknown" }[outcome as string];
  return (
    <details class="result">
      <summary>
        {outcome === "ok" ? <Check /> : <CircleSlash />}
        <code>{name}</code> {ending ?? "not run"}
      </summary>
      <p dir="auto">
        <Parts content={content} />
      </p>
    </details>
  );
}

function Working() {
  return (
    <p class="working" role="status" aria-label="Working">
      <i />
      <i />
      <i />
    </p>
  );
}

function Ending({ run }: { run: Run }) {
  const { agent, openSettings } = useSession();
  if (run.status === "cancelled") return <p class="ending">Cancelled. {run.cancelReason}</p>;
  if (run.stopped) return <p class="ending">Stopped</p>;
  if (run.truncated) return <p class="ending">The reply reached the model's length limit.</p>;
  if (run.status !== "failed") return null;
  return (
    <div class="failure">
      <p role="alert">{explain(run.error?.message ?? "")}</p>
      <button type="button" onClick={() => agent.resume(run.id).finally(refreshRuns).catch(report)}>
        Try again
      </button>
      <button type="button" onClick={openSettings}>
        Check settings
      </button>
    </div>
  );
}
