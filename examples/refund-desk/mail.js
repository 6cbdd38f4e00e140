// Writes each approver a mail with a signed link. The mails go to a table, which the page shows.
import { signLink } from "askance/http";
import { STAFF } from "./people.js";

const SUBJECTS = { opened: "Please decide", reminder: "Reminder" };

export function openMailbox(db, { links, now }) {
  db.exec(`CREATE TABLE IF NOT EXISTS mail (
    notice TEXT, recipient TEXT, run TEXT, at INTEGER, subject TEXT, text TEXT, link TEXT,
    PRIMARY KEY (notice, recipient))`);
  // A notice may be repeated, and the key drops the repeat.
  const send = db.prepare("INSERT OR IGNORE INTO mail VALUES (?, ?, ?, ?, ?, ?, ?)");

  async function notify(request, run, notice) {
    const subject = SUBJECTS[notice.reason];
    if (!subject || !request.approvers) return;
    for (const { actor, roles } of STAFF) {
      const isAsked = roles.some((role) => request.approvers.roles.includes(role));
      if (!isAsked || request.votes.some(({ by }) => by === actor)) continue;
      const link = await signLink(links, { run, request, actor, roles });
      send.run(notice.id, actor, run.id, now(), subject, request.message, link);
    }
  }

  return {
    notify,
    latest: () => db.prepare("SELECT * FROM mail ORDER BY rowid DESC LIMIT 50").all(),
    erase: (runId) => db.prepare("DELETE FROM mail WHERE run = ?").run(runId),
  };
}
