// What the scripted model knows how to do: a scene for each kind of pause.
import type { Outcome, Reply } from "askance";
import { picksOf, wordsOf } from "./words.js";

export interface Scene {
  readonly prompt: string;
  /** The kind of pause that it shows, in plain words. */
  readonly shows: string;
  /** Finds the words in a message that point to this scene. */
  readonly cues: RegExp;
  start(asked: string): Reply;
  /** The model's next turn, by the tool that has just succeeded. The last tool does the deed. */
  readonly after: Readonly<Record<string, (result: string) => Reply>>;
  /** What it says of a call that did not succeed, where the usual words would be wrong. */
  readonly setbacks?: Partial<Record<Outcome, string>>;
}

const call = (text: string, name: string, args: object = {}): Reply => ({
  text,
  toolCalls: [{ name, arguments: args }],
});

const pin = (title: string, text: string): Reply => call("", "pin_note", { title, text });

const say = (text: string) => (): Reply => ({ text });

const askAboutVisitor = (text: string): Reply =>
  call(text, "get_user_input", {
    fields: [
      { field_name: "company", field_type: "str" },
      { field_name: "hours", field_type: "float", field_description: "How long they stay" },
      { field_name: "needs_parking", field_type: "bool" },
    ],
  });

export const scenes: readonly Scene[] = [
  {
    prompt: "Email the quarterly report",
    shows: "Approve, edit or reject",
    cues: /\b(e?mail|report)/gi,
    start: () =>
      call("I have drafted it. Nothing goes out until you approve.", "send_email", {
        to: "team@example.com",
        subject: "The Q3 report is ready",
        body: "Hello all,\n\nThe Q3 report is in the shared folder. Please send your comments by Friday.",
      }),
    after: { send_email: say("Done. The email is in the **Outbox**.") },
  },
  {
    prompt: "Claim €900 for the conference",
    shows: "A review by two other people",
    cues: /\b(claim|expense|conference|reimburse)/gi,
    start: (asked) =>
      call("I will put in the claim. You cannot approve it yourself.", "claim_expense", {
        purpose: "Conference",
        euros: Number(/\d[\d,]*(\.\d+)?/.exec(asked)?.[0].replaceAll(",", "") ?? 900),
      }),
    after: { claim_expense: say("The claim is approved and paid, as **Spending** shows.") },
    setbacks: {
      rejected: "The approvers turned the claim down, so nothing was paid.",
      dismissed: "The claim is withdrawn.",
    },
  },
  {
    prompt: "Clear out the old files",
    shows: "Several approvals at once",
    cues: /\b(file|delete|clear|clean)/gi,
    start: () => call("Let me see what is there.", "list_files"),
    after: {
      list_files(listing) {
        const old = listing.match(/old-[\w.]+/g) ?? [];
        return {
          text: old.length
            ? "These look old. I ask about each, unless you have chosen to always allow it."
            : "No file looks old.",
          toolCalls: old.map((name) => ({ name: "delete_file", arguments: { name } })),
        };
      },
      delete_file: say("The old files are gone from **Files**."),
    },
  },
  {
    prompt: "Plan the team day",
    shows: "Multiple-choice questions",
    cues: /\b(plan|team day|outing|question)/gi,
    start: () =>
      call("Gladly. Two things first.", "ask_user_question", {
        questions: [
          {
            header: "Place",
            question: "Where should we go?",
            options: [
              {
                label: "The lake",
                description: "An hour away by train",
                preview: "10:00  Canoes\n13:00  Picnic",
              },
              {
                label: "The old town",
                description: "A short walk from the office",
                preview: "11:00  Guided tour\n13:00  Market lunch",
              },
            ],
          },
          {
            header: "Extras",
            question: "What else should I arrange?",
            multiSelect: true,
            required: false,
            options: [{ label: "Dinner" }, { label: "A quiz" }, { label: "Photos" }],
          },
        ],
      }),
    after: {
      ask_user_question: (answers) => pin("Team day", picksOf(answers)),
      pin_note: say("The plan is on the **Notice board**."),
    },
  },
  {
    prompt: "Book a meeting room",
    shows: "Fields that only you fill in",
    cues: /\b(book|room|meeting)/gi,
    start: () => call("I need a few details from you.", "book_room", { purpose: "Project review" }),
    after: { book_room: say("The room is booked, and it is in the **Calendar**.") },
  },
  {
    prompt: "Register a visitor",
    shows: "Fields that the model chooses",
    cues: /\b(visit|guest|register)/gi,
    start: () => askAboutVisitor("Who is coming?"),
    after: {
      // These fields have types and no limits, so it falls to the model to check them.
      get_user_input: (fields) =>
        JSON.parse(fields).hours > 0
          ? pin("Visitor", wordsOf(fields))
          : askAboutVisitor("A visit must last more than zero hours. Who is coming?"),
      pin_note: say("The front desk will see it on the **Notice board**."),
    },
  },
  {
    prompt: "Pin a note for everyone",
    shows: "An answer in your own words",
    cues: /\b(pin|note)/gi,
    start: () => call("", "ask_user", { question: "What should the note say?" }),
    after: {
      ask_user: (text) => pin("For everyone", text),
      pin_note: say("It is on the **Notice board**."),
    },
  },
  {
    prompt: "Order printer paper",
    shows: "A tool that stops to ask",
    cues: /\b(order|paper|suppl)/gi,
    start: () => call("Ordering it now.", "order_supplies", { item: "printer paper", quantity: 5 }),
    after: { order_supplies: (result) => ({ text: result }) },
  },
  {
    prompt: "Pay the print shop",
    shows: "A deadline, then an unknown outcome",
    cues: /\b(pay|invoice)/gi,
    start: () => call("", "list_open_invoices"),
    after: {
      list_open_invoices(listing) {
        const [invoice] = JSON.parse(listing);
        const text = "One invoice is open. This bank is slow: try a reload while it works.";
        return invoice
          ? call(text, "pay_invoice", invoice)
          : { text: "No invoice is open. The print shop has been paid, as **Spending** shows." };
      },
      pay_invoice: say("Thank you for checking. The invoice is paid, as **Spending** shows."),
    },
  },
  {
    prompt: "See if the parcel has come",
    shows: "A result that you supply",
    cues: /\b(parcel|post|deliver)/gi,
    start: () =>
      call("I cannot walk to the front desk.", "check_post", { look_for: "A box of toner" }),
    after: {
      check_post: (result) => pin("Front desk", wordsOf(result)),
      pin_note: say("Thank you. I have put that on the **Notice board**."),
    },
  },
  {
    prompt: "Publish the calendar",
    shows: "A secret that the model never sees",
    cues: /\b(publish|calendar|secret|token)/gi,
    start: () =>
      call("That takes an access token.", "publish_calendar", { calendar: "Office calendar" }),
    after: {
      publish_calendar: say(
        "The **Calendar** is published. I never saw the token, and it was not saved.",
      ),
    },
  },
];
