// The pretend office that the tools act on. It is kept in this browser, and nothing leaves it.
import { storedCell } from "../state/cell.js";

export interface Item {
  readonly id: string;
  readonly title: string;
  readonly detail: string;
  readonly addedAt?: number;
}

export type Shelf = "outbox" | "calendar" | "notes" | "spending" | "files";

export type Office = Readonly<Record<Shelf, readonly Item[]>>;

const file = (title: string, detail: string): Item => ({ id: title, title, detail });

const FRESH: Office = {
  outbox: [],
  calendar: [],
  notes: [],
  spending: [],
  files: [
    file("q3-report.pdf", "1.2 MB"),
    file("old-draft.docx", "48 kB"),
    file("old-budget.xlsx", "112 kB"),
  ],
};

export const office = storedCell("localStorage", "askance.office.1", FRESH);

export const resetOffice = (): void => office.set(FRESH);

export function put(shelf: Shelf, title: string, detail: string): void {
  const item = { id: `${Math.random()}`, title, detail, addedAt: Date.now() };
  office.set({ ...office.get(), [shelf]: [item, ...office.get()[shelf]] });
}

export function take(shelf: Shelf, title: string): void {
  const items = office.get()[shelf];
  const rest = items.filter((item) => item.title !== title);
  if (rest.length === items.length) throw new Error(`There is no ${title} in ${shelf}.`);
  office.set({ ...office.get(), [shelf]: rest });
}
