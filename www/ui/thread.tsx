import type { Draft, Run, ToolMessage } from "askance";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useCell } from "../state/cell.js";
import { explain } from "../state/explain.js";
import { copyOf } from "../state/files.js";
import { isStale, type Remark, remarks } from "../state/remarks.js";
import { ranBefore, useRewinds } from "../state/rewinds.js";
import { useScrollMemory } from "../state/scroll.js";
import { ASKING_TOOLS, type Turn, textOf, turnsOf } from "../state/turns.js";
import { Markdown } from "./markdown.js";
import { Failure, Working } from "./progress.js";
import { Requests } from "./requests.js";
import { Result } from "./result.js";
import { Regenerate, UserMessage, useEditRescue } from "./rewind.js";
import { useSession } from "./session.js";

interface Props {
  readonly run: Run;
  readonly draft: Draft | undefined;
  readonly unreadable: Error | undefined;
}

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
        ? box.querySelector<HTMLElement>(".turn:last-child")
        : null;
      box.scrollTop = waiting ? waiting.offsetTop - 16 : box.scrollHeight;
    }
    height.current = box.scrollHeight;
  }, [run, draft, lastWasUser]);
  return ref;
}

export function Thread({ run, draft, unreadable }: Props) {
  const { all } = useCell(remarks);
  const rewinds = useRewinds(useSession().agent, run.id);
  useEditRescue(run);
  const turns = useMemo(() => {
    const own = all.filter(({ runId }) => runId === run.id);
    return turnsOf(run, rewinds).map((turn, at) => (
      <TurnView
        key={at}
        run={run}
        turn={turn}
        remarks={own.filter((it) => it.turn === at && !isStale(it, turn.index, rewinds))}
        ran={ranBefore(turn.index, rewinds)}
      />
    ));
  }, [run, all, rewinds]);
  const scroller = useFollow(run, draft);
  useScrollMemory(run.id, scroller, { follows: true });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="scroller" ref={scroller} tabIndex={0} aria-label="Messages">
      <div class="column thread">
        {copyOf(run) && (
          <p class="ending">This is a copy of an older export. The original went on after it.</p>
        )}
        <div role="log">{turns}</div>
        {draft?.reasoning && <Reasoning text={draft.reasoning} open={!draft.text} />}
        {draft?.text && <Markdown text={draft.text} />}
        {run.status === "running" && <Working run={run} draft={draft} />}
        {run.status === "completed" && <Regenerate key={run.revision} run={run} />}
        {run.status === "cancelled" && <p class="ending">Cancelled. {run.cancelReason}</p>}
        {run.status === "failed" && <Failure run={run} />}
        {unreadable && <p class="failure">{explain(unreadable)}</p>}
      </div>
    </section>
  );
}

interface TurnProps {
  readonly run: Run;
  readonly turn: Turn;
  readonly remarks: readonly Remark[];
  readonly ran: readonly string[];
}

function TurnView({ run, turn, remarks, ran }: TurnProps) {
  const { role, content, calls, requests, results } = turn;
  const remark = (kind: Remark["kind"]) => remarks.find((one) => one.kind === kind);
  const reasoning = remark("reasoning")?.text;
  const ending =
    (remark("stopped") && "Stopped") ||
    (remark("truncated") && "The reply reached the model's length limit.") ||
    (role === "assistant" && !calls.length && !textOf(content).trim() && "The reply was empty.");
  const { from = 0, to = 0 } = copyOf(run) ?? {};
  const isClosedByCopy = (result: ToolMessage) =>
    result.outcome === "cancelled" && run.messages.slice(from, to).includes(result);
  return (
    <>
      {role === "user" ? (
        <UserMessage run={run} turn={turn} ran={ran} />
      ) : (
        <div class="turn">
          {reasoning && <Reasoning text={reasoning} />}
          {content && <Markdown text={textOf(content)} />}
          {requests.length > 0 && <Requests runId={run.id} requests={requests} />}
          {results
            .filter(({ name, outcome }) => outcome === "error" || !ASKING_TOOLS.has(name))
            // Below a card that still waits, another call's "done" would read as this one's.
            .filter(
              ({ name }) => !requests.some((one) => one.status === "pending" && one.tool === name),
            )
            .map((result) => (
              <Result
                key={result.toolCallId}
                result={result}
                closedByCopy={isClosedByCopy(result)}
              />
            ))}
        </div>
      )}
      {ending && <p class="ending">{ending}</p>}
    </>
  );
}

function Reasoning({ text, open }: { text: string; open?: boolean }) {
  return (
    <details class="result" open={open}>
      <summary>Reasoning</summary>
      <p class="reasoning" dir="auto">
        {text}
      </p>
    </details>
  );
}
