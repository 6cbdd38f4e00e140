import { CalendarDays, Folder, Pin, Send, Wallet } from "lucide-preact";
import { office, resetOffice } from "../demo/office.js";
import { useCell } from "../state/cell.js";

const SHELVES = [
  { shelf: "outbox", icon: Send, title: "Outbox", empty: "Nothing sent" },
  { shelf: "calendar", icon: CalendarDays, title: "Calendar", empty: "Nothing booked" },
  { shelf: "notes", icon: Pin, title: "Notice board", empty: "Nothing pinned" },
  { shelf: "spending", icon: Wallet, title: "Spending", empty: "Nothing spent" },
  { shelf: "files", icon: Folder, title: "Files", empty: "No files" },
] as const;

/** For this long, an item is marked as new. */
const NEW_MS = 3000;

export function OfficePanel() {
  const shelves = useCell(office);
  return (
    <aside id="office" popover="auto" aria-label="Demo office">
      <h2>Demo office</h2>
      <p>The tools act on this. Nothing is really sent or paid.</p>
      {SHELVES.map(({ shelf, icon: Icon, title, empty }) => (
        <section key={shelf} aria-label={title}>
          <h3>
            <Icon />
            {title}
          </h3>
          {shelves[shelf].length ? (
            <ul>
              {shelves[shelf].map(({ id, title, detail, addedAt = 0 }) => (
                <li key={id} class={Date.now() - addedAt < NEW_MS ? "new" : undefined} dir="auto">
                  {title}
                  <small>{detail}</small>
                </li>
              ))}
            </ul>
          ) : (
            <p>{empty}</p>
          )}
        </section>
      ))}
      <p class="reset">
        <button type="button" class="link" onClick={resetOffice}>
          Reset the office
        </button>
      </p>
    </aside>
  );
}
