import {
  askUser,
  askUserQuestion,
  getUserInput,
  needsInput,
  type Policy,
  tool,
  UnknownOutcome,
} from "askance";
import * as z from "zod";
import { office, put, take } from "./office.js";

// Otherwise Zod tries `eval`, which the page's Content Security Policy reports.
z.config({ jitless: true });

const BANK_DELAY_MS = 4000;

const INVOICES = [{ payee: "the print shop", euros: 240, reference: "invoice 1042" }];

/** A claim above the first needs two approvers, and one above the second is not allowed at all. */
const LARGE_CLAIM = 500;
const LARGEST_CLAIM = 5000;

/** The people whom the page lets you act as. */
export const APPROVERS = [
  { actor: "Team lead", roles: ["manager"] },
  { actor: "Finance lead", roles: ["manager"] },
];

const isPaid = (reference: string): boolean =>
  office.get().spending.some(({ detail }) => detail.endsWith(` for ${reference}`));

const euros = (amount: number): string =>
  amount.toLocaleString("en", { style: "currency", currency: "EUR" });

const sendEmail = tool({
  name: "send_email",
  description: "Send an email.",
  input: z.object({ to: z.email(), subject: z.string().min(1).max(120), body: z.string().min(1) }),
  requiresConfirmation: () => ({ message: "Send this email?" }),
  allowEdit: true,
  execute({ to, subject }) {
    put("outbox", subject, `To ${to}`);
    return `Sent to ${to}.`;
  },
});

const listFiles = tool({
  name: "list_files",
  description: "List the office's files.",
  idempotent: true,
  execute: () => office.get().files.map(({ title }) => title),
});

const deleteFile = tool({
  name: "delete_file",
  description: "Delete a file for good.",
  input: z.object({ name: z.string() }),
  requiresConfirmation: ({ name }) => ({ message: `Delete ${name} for good?` }),
  allowRemember: true,
  execute({ name }) {
    take("files", name);
    return `Deleted ${name}.`;
  },
});

const pinNote = tool({
  name: "pin_note",
  description: "Pin a note to the notice board.",
  input: z.object({ title: z.string(), text: z.string() }),
  execute({ title, text }) {
    put("notes", title, text);
    return "Pinned.";
  },
});

const bookRoom = tool({
  name: "book_room",
  description: "Book a meeting room. The person gives the time and the other details.",
  input: z.object({
    purpose: z.string(),
    starts: z.iso
      .datetime({ offset: true })
      .refine((time) => Date.parse(time) > Date.now(), "must be in the future"),
    people: z.int().min(1).max(12).describe("The largest room seats 12."),
    room: z.enum(["Library", "Studio", "Garden room"]).default("Library"),
    coffee: z.boolean().default(true).meta({ title: "Serve coffee" }),
  }),
  userInputFields: ["starts", "people", "room", "coffee"],
  execute({ purpose, starts, people, room }) {
    const when = new Date(starts).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    put("calendar", purpose, `${room}, ${when}`);
    return `Booked the ${room} for ${people} on ${when}.`;
  },
});

const orderSupplies = tool({
  name: "order_supplies",
  description: "Order office supplies.",
  input: z.object({ item: z.string(), quantity: z.int().min(1) }),
  execute({ item, quantity }, { resumed }) {
    if (!resumed) {
      const delivery = { enum: ["Next week, free", "Tomorrow, €9"] };
      return needsInput({
        message: `The shop has to order in the ${item}. When do you need it?`,
        schema: { type: "object", properties: { delivery }, required: ["delivery"] },
        declinable: true,
      });
    }
    if (!resumed.input) return "No delivery was chosen, so nothing was ordered.";
    const { delivery } = resumed.input as { delivery: string };
    put("spending", `${quantity} × ${item}`, delivery);
    return `Ordered ${quantity} × ${item}.`;
  },
});

const claimExpense = tool({
  name: "claim_expense",
  description: "Pay the person back for an expense. Their managers decide, which may take a while.",
  input: z.object({ purpose: z.string(), euros: z.number().positive() }),
  requiresReview: (args) => ({
    approvers: { roles: ["manager"] },
    quorum: args.euros > LARGE_CLAIM ? 2 : 1,
    message: `Pay back ${euros(args.euros)}?`,
  }),
  execute(args) {
    put("spending", args.purpose, `${euros(args.euros)} paid back`);
    return `Paid back ${euros(args.euros)}.`;
  },
});

const listOpenInvoices = tool({
  name: "list_open_invoices",
  description: "List the invoices that have not been paid.",
  idempotent: true,
  execute: () => INVOICES.filter(({ reference }) => !isPaid(reference)),
});

const payInvoice = tool({
  name: "pay_invoice",
  description: "Pay an invoice from the office's account.",
  input: z.object({ payee: z.string(), euros: z.number().positive(), reference: z.string() }),
  requiresConfirmation: (args) => ({ message: `Pay ${euros(args.euros)} to ${args.payee}?` }),
  expiry: { afterMs: 15 * 60_000, then: "continue" },
  // This bank takes the money and never replies, so that the outcome is always in doubt.
  async execute(args) {
    put("spending", args.payee, `${euros(args.euros)} for ${args.reference}`);
    await new Promise((resolve) => setTimeout(resolve, BANK_DELAY_MS));
    throw new UnknownOutcome("The bank did not reply in time.");
  },
});

const checkPost = tool({
  name: "check_post",
  description: "Have a person look for a delivery at the front desk.",
  input: z.object({ look_for: z.string() }),
});

const publishCalendar = tool({
  name: "publish_calendar",
  description: "Publish the office calendar. The person gives the access token.",
  input: z.object({
    calendar: z.string(),
    token: z.string().min(4).meta({ title: "Access token", description: "Make one up." }),
  }),
  secretFields: ["token"],
  execute({ calendar }) {
    put("calendar", calendar, "Published");
    return `Published ${calendar}.`;
  },
});

/** It is asked again after the wait, by when another conversation may have paid the invoice. */
export const policy: Policy = ({ tool, args }) => {
  if (tool === "pay_invoice" && isPaid(args.reference)) return { deny: "It is already paid." };
  if (tool === "claim_expense" && args.euros > LARGEST_CLAIM) {
    return { deny: `A claim may be for ${euros(LARGEST_CLAIM)} at most.` };
  }
  return undefined;
};

export const tools = [
  sendEmail,
  listFiles,
  deleteFile,
  pinNote,
  bookRoom,
  orderSupplies,
  claimExpense,
  listOpenInvoices,
  payInvoice,
  checkPost,
  publishCalendar,
  askUserQuestion(),
  getUserInput(),
  askUser(),
];
