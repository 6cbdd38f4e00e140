// What the scripted model knows how to do: a scene for each kind of pause.
import type { Reply } from "askance";

/** One turn of the model. It is given the result of the first call of its last turn. */
type Turn = (result: string) => Reply;

export interface Scene {
  readonly prompt: string;
  /** The kind of pause that it shows, in plain words. */
  readonly shows: string;
  /** Picks the scene for a message that is not the prompt, word for word. */
  readonly cue: RegExp;
  readonly turns: readonly Turn[];
}

const call = (text: string, name: string, args: object = {}): Reply => ({
  text,
  toolCalls: [{ name, arguments: args }],
});

const pin = (title: string, text: string): Reply => call("", "pin_note", { title, text });

/** The words of a result, without the JSON around them. */
function wordsOf(result: string): string {
  if (!result.startsWith("{")) return result;
  try {
    const { answers, ...fields } = JSON.parse(result);
    const chosen: { labels?: string[]; freeText?: string }[] = answers ?? [];
    const picks = chosen.flatMap(({ labels = [], freeText = [] }) => labels.concat(freeText));
    const values = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
    return [...picks, ...values].join(", ");
  } catch {
    return result;
  }
}

export const scenes: readonly Scene[] = [
  {
    prompt: "Email the quarterly report",
    shows: "Approve, edit or reject",
    cue: /mail|report/i,
    turns: [
      () =>
        call("I have drafted it. Nothing goes out until you approve.", "send_email", {
          to: "team@example.com",
          subject: "The Q3 report is ready",
          body: "Hello all,\n\nThe Q3 report is in the shared folder. Please send your comments by Friday.",
        }),
      () => ({ text: "Done. The email is in the **Outbox**." }),
    ],
  },
  {
    prompt: "Clear out the old files",
    shows: "Several approvals at once",
    cue: /file|delete|clear|clean/i,
    turns: [
      () => call("Let me see what is there.", "list_files"),
      (listing) => {
        const old = listing.match(/old-[\w.]+/g) ?? [];
        return {
          text: old.length ? "These look old. You can decide on each alone." : "No file looks old.",
          toolCalls: old.map((name) => ({ name: "delete_file", arguments: { name } })),
        };
      },
      () => ({ text: "The old files are gone from **Files**." }),
    ],
  },
  {
    prompt: "Plan the team day",
    shows: "Multiple-choice questions",
    cue: /plan|team|question/i,
    turns: [
      () =>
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
      (answers) => pin("Team day", wordsOf(answers)),
      () => ({ text: "The plan is on the **Notice board**." }),
    ],
  },
  {
    prompt: "Book a meeting room",
    shows: "Fields that only you fill in",
    cue: /book|room|meeting/i,
    turns: [
      () => call("I need a few details from you.", "book_room", { purpose: "Project review" }),
      () => ({ text: "The room is booked, and it is in the **Calendar**." }),
    ],
  },
  {
    prompt: "Register a visitor",
    shows: "Fields that the model chooses",
    cue: /visit|guest|register/i,
    turns: [
      () =>
        call("Who is coming?", "get_user_input", {
          fields: [
            { field_name: "company", field_type: "str" },
            { field_name: "hours", field_type: "float", field_description: "How long they stay" },
            { field_name: "needs_parking", field_type: "bool" },
          ],
        }),
      (fields) => pin("Visitor", wordsOf(fields)),
      () => ({ text: "The front desk will see it on the **Notice board**." }),
    ],
  },
  {
    prompt: "Pin a note for everyone",
    shows: "An answer in your own words",
    cue: /pin|note/i,
    turns: [
      () => call("", "ask_user", { question: "What should the note say?" }),
      (text) => pin("For everyone", wordsOf(text)),
      () => ({ text: "It is on the **Notice board**." }),
    ],
  },
  {
    prompt: "Order printer paper",
    shows: "A tool that stops to ask",
    cue: /order|paper|suppl/i,
    turns: [
      () => call("Ordering it now.", "order_supplies", { item: "printer paper", quantity: 5 }),
      (result) => ({ text: result }),
    ],
  },
  {
    prompt: "Pay the print shop",
    shows: "A deadline, then an unknown outcome",
    cue: /pay|invoice/i,
    turns: [
      () =>
        call(
          "One invoice is open. This bank is slow: try a reload while it works.",
          "pay_invoice",
          {
            payee: "the print shop",
            euros: 240,
            reference: "invoice 1042",
          },
        ),
      () => ({ text: "Thank you for checking. The invoice is paid, as **Spending** shows." }),
    ],
  },
  {
    prompt: "See if the parcel has come",
    shows: "A result that you supply",
    cue: /parcel|post|deliver/i,
    turns: [
      () => call("I cannot walk to the front desk.", "check_post", { look_for: "A box of toner" }),
      (result) => pin("Front desk", wordsOf(result)),
      () => ({ text: "Thank you. I have put that on the **Notice board**." }),
    ],
  },
  {
    prompt: "Publish the calendar",
    shows: "A secret that the model never sees",
    cue: /publish|calendar|secret|token/i,
    turns: [
      () =>
        call("That takes an access token.", "publish_calendar", { calendar: "Office calendar" }),
      () => ({
        text: "The **Calendar** is published. I never saw the token, and it was not saved.",
      }),
    ],
  },
];
