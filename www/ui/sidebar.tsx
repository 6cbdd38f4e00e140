import type { RunSummary } from "askance";
import { Inbox, Settings, SquarePen } from "lucide-preact";
import { useRef } from "preact/hooks";
import { useCell } from "../state/cell.js";
import { HOME, INBOX, linkTo, route } from "../state/route.js";
import { titleOf } from "../state/runs.js";
import { Import } from "./import.js";
import { useSession } from "./session.js";

interface Props {
  readonly runs: readonly RunSummary[] | undefined;
  readonly waiting: number;
}

const BADGES: Partial<Record<RunSummary["status"], string>> = {
  awaiting_input: "Waiting",
  running: "Working",
  failed: "Failed",
};

export function Sidebar({ runs, waiting }: Props) {
  const { agent, openSettings } = useSession();
  const hash = useCell(route) || HOME;
  const panel = useRef<HTMLElement>(null);

  const close = () => panel.current?.togglePopover(false);
  const link = (href: string) =>
    ({ href, class: "row", "aria-current": href === hash && "page", onClick: close }) as const;

  return (
    <nav id="sidebar" ref={panel} popover="auto" aria-label="Conversations">
      <p class="brand">
        <img src="icon.svg" alt="" width="26" height="26" />
        Askance
      </p>
      <a {...link(HOME)}>
        <SquarePen />
        <span>New conversation</span>
      </a>
      <a {...link(INBOX)}>
        <Inbox />
        <span>Inbox</span>
        {waiting > 0 && <b class="count">{waiting}</b>}
      </a>

      <h2>Conversations</h2>
      <ul>
        {runs?.length === 0 && <li class="empty">None yet</li>}
        {runs?.map((run) => (
          <li key={run.id}>
            <a {...link(linkTo(run.id))}>
              <span dir="auto">{titleOf(run)}</span>
              {BADGES[run.status] && <small class={run.status}>{BADGES[run.status]}</small>}
            </a>
          </li>
        ))}
      </ul>

      {agent.restore && <Import restore={agent.restore} onDone={close} />}
      <button type="button" class="row" onClick={openSettings}>
        <Settings />
        <span>Settings</span>
      </button>
    </nav>
  );
}
