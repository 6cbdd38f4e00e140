import type { InputRequest, RunSummary } from "askance";
import { CheckCheck, ChevronRight } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Slot, useSlots } from "../state/inbox.js";
import { report } from "../state/notice.js";
import { linkTo } from "../state/route.js";
import { titleOf } from "../state/runs.js";
import { TopBar } from "./parts.js";
import { Requests } from "./requests.js";
import { useSession } from "./session.js";

export function Inbox({ runs }: { runs: readonly RunSummary[] | undefined }) {
  const slots = useSlots(runs);
  return (
    <>
      <TopBar title="Inbox" />
      <div class="scroller">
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
              <Place slot={slot} />
            </div>
          ))}
          {runs && !slots.some(({ waits }) => waits) && (
            <div class="blank">
              <CheckCheck />
              <h2>Nothing is waiting for you</h2>
              <p>Approvals and questions from every conversation gather here.</p>
            </div>
          )}
        </div>
      </div>
    </>
  );
}

/** A request, and then its record at the same height, so that nothing below it moves. */
function Place({ slot: { key, run, request, waits } }: { slot: Slot }) {
  const { agent } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const [ending, setEnding] = useState<{ record: InputRequest | undefined; height: number }>();

  useEffect(() => {
    if (waits) return setEnding(undefined);
    agent.get(run.id).then((now) => {
      const record = now?.settled.find(({ id }) => id === request.id);
      setEnding({ record, height: box.current?.getBoundingClientRect().height ?? 0 });
    }, report);
  }, [waits, request]);

  const ended = waits ? undefined : ending;
  const shown = ended ? ended.record : request;
  const requests = useMemo(() => shown && [shown], [shown]);
  return (
    <div ref={box} class="place" style={{ minHeight: `${ended?.height ?? 0}px` }}>
      {requests ? (
        <Requests runId={run.id} place={key} requests={requests} />
      ) : (
        <p>This conversation is no longer here.</p>
      )}
    </div>
  );
}
