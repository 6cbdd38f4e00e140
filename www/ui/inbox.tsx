import type { RunSummary } from "askance";
import { CheckCheck, ChevronRight } from "lucide-preact";
import { linkTo } from "../state/route.js";
import { titleOf } from "../state/runs.js";
import { TopBar } from "./parts.js";
import { Requests } from "./requests.js";

export function Inbox({ runs }: { runs: readonly RunSummary[] | undefined }) {
  const waiting = runs?.filter(({ pending }) => pending.length);
  return (
    <>
      <TopBar title="Inbox" />
      {waiting?.length === 0 ? (
        <div class="blank">
          <CheckCheck />
          <h2>Nothing is waiting for you</h2>
          <p>Approvals and questions from every conversation gather here.</p>
        </div>
      ) : (
        <div class="scroller">
          <div class="column inbox">
            {waiting?.map((run) => (
              <section key={run.id}>
                <h2>
                  <a href={linkTo(run.id)} dir="auto">
                    {titleOf(run)}
                    <ChevronRight />
                  </a>
                </h2>
                <Requests runId={run.id} requests={run.pending} />
              </section>
            ))}
          </div>
        </div>
      )}
    </>
  );
}
