import { askUser, askUserQuestion, getUserInput, needsInput, tool, UnknownOutcome } from "askance";
import * as z from "zod";
import { office, put, take } from "./office.js";

// Otherwise Zod tries `eval`, which the page's Content Security Policy reports.
z.config({ jitless: true });

const BANK_DELAY_MS = 4000;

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
    starts: z.iso.datetime({ offset: true }),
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

export const tools = [
  sendEmail,
  listFiles,
  deleteFile,
  pinNote,
  bookRoom,
  orderSupplies,
  payInvoice,
  checkPost,
  publishCalendar,
  askUserQuestion(),
  getUserInput(),
  askUser(),
];
