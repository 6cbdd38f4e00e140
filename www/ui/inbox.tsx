import type { Run } from "askance";
import { CheckCheck, ChevronRight } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Slot, useSlots } from "../state/inbox.js";
import { report } from "../state/notice.js";
import { INBOX, linkTo } from "../state/route.js";
import { type RunList, refreshRuns, titleOf } from "../state/runs.js";
import { useScrollMemory } from "../state/scroll.js";
import { Aftermath } from "./aftermath.js";
import { TopBar } from "./parts.js";
import { Requests } from "./requests.js";
import { useSession } from "./session.js";

export function Inbox({ runs, failure }: RunList) {
  const slots = useSlots(runs);
  const scroller = useRef<HTMLDivElement>(null);
  useScrollMemory(INBOX, scroller, { ready: Boolean(runs) });
  const isClear = !slots.some(({ waits, run }) => waits || run.status === "failed");
  return (
    <>
      <TopBar title="Inbox" />
      <div class="scroller" ref={scroller}>
        <div class="column inbox">
          {slots.map((slot, at) => (
            <div key={slot.key}>
              {slot.run.id !== slots[at - 1]?.run.id && (
                <h2>
                  <a href={linkTo(slot.run.id)} dir="auto">
                    {titleOf(slot.run)}
                    <ChevronRight />
                  </a>
                </h2>
              )}
              <Place
                slot={slot}
                later={slots.slice(at + 1).filter(({ run }) => run.id === slot.run.id)}
              />
            </div>
          ))}
          {failure && (
            <div class="blank">
              <h2>The inbox cannot be read</h2>
              <button type="button" onClick={refreshRuns}>
                Try again
              </button>
            </div>
          )}
          {runs && !failure && isClear && (
            <div class="blank">
              {!slots.length && <CheckCheck />}
              <h2>Nothing is waiting for you</h2>
              <p>Approvals and questions from every conversation gather here.</p>
            </div>
          )}
        </div>
      </div>
    </>
  );
}

/**
 * A request, and then its record in at least the same height, so that what is below does not move
 * up. `later` are the places after it that belong to the same conversation.
 */
function Place({ slot, later }: { slot: Slot; later: readonly Slot[] }) {
  const { run, request, waits } = slot;
  const { agent } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const [ending, setEnding] = useState<{ run: Run | undefined; height: number }>();

  useEffect(() => {
    if (waits) return setEnding(undefined);
    let isCurrent = true;
    agent.get(run.id).then((now) => {
      const height = box.current?.getBoundingClientRect().height ?? 0;
      if (isCurrent) setEnding((before) => ({ run: now, height: before?.height ?? height }));
    }, report);
    return () => {
      isCurrent = false;
    };
  }, [waits, request, run.revision]);

  const ended = waits ? undefined : ending;
  const shown = ended ? ended.run?.settled.find(({ id }) => id === request.id) : request;
  const requests = useMemo(() => shown && [shown], [shown]);
  const isFollowUp = (next: Slot) =>
    next.waits && next.request.requestedAt >= (shown?.answeredAt ?? Infinity);
  return (
    <div ref={box} class="place" style={{ minHeight: `${ended?.height ?? 0}px` }}>
      {requests ? (
        <Requests runId={run.id} requests={requests} />
      ) : (
        <p>This conversation is no longer here.</p>
      )}
      {ended?.run && (
        <Aftermath
          run={ended.run}
          request={request}
          isLast={!later.length}
          hasFollowUp={later.some(isFollowUp)}
        />
      )}
    </div>
  );
}
