import { Inbox, Settings, SquarePen } from "lucide-preact";
import { useContext, useRef } from "preact/hooks";
import { useCell } from "../state/cell.js";
import { HOME, INBOX, route } from "../state/route.js";
import type { RunList } from "../state/runs.js";
import { History } from "./history.js";
import { Import } from "./import.js";
import { useSession, WaitingContext } from "./session.js";

export function Sidebar({ runs, failure }: RunList) {
  const waiting = useContext(WaitingContext);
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

      <History runs={runs} failure={failure} link={link} />

      {agent.restore && <Import restore={agent.restore} runs={runs} onDone={close} />}
      <button type="button" class="row" onClick={openSettings}>
        <Settings />
        <span>Settings</span>
      </button>
    </nav>
  );
}
