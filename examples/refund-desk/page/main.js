// The parts of the page around the chat and the inbox: orders, mail, the record and the clock.
import "askance/form";
import { say } from "./chat.js";
import { $, h, reporting, showList, showTime } from "./dom.js";
import { refreshInboxes } from "./inbox.js";

const act = (name, body = {}) =>
  reporting(async () => {
    const headers = { "content-type": "application/json" };
    const init = { method: "POST", headers, body: JSON.stringify(body) };
    const response = await fetch(`/desk/${name}`, init);
    if (!response.ok) throw new Error(`The desk answered ${response.status}.`);
    const { erased } = await response.json();
    $("#erased").textContent = erased === undefined ? "" : `Runs erased: ${erased}`;
    await refresh();
  });

const lines = (title, detail) => h("div", {}, h("strong", {}, title), h("small", {}, detail));
const badge = (word) => h("span", { className: `badge ${word}` }, word);

function orderRow({ id, item, total, status }) {
  const button = (label, className, onclick) =>
    h("button", { type: "button", ariaLabel: `${label} ${id}`, className, onclick }, label);
  const controls = [
    button("Dispute", "quiet", act("dispute", { id })),
    button("Refund", "", () => say(`Please refund order ${id}.`)),
  ];
  const end = status === "paid" ? controls : [badge(status)];
  return h("li", {}, lines(item, `Order ${id} · ${total} EUR`), ...end);
}

const mailRow = ({ recipient, at, subject, text, link }) =>
  h(
    "li",
    {},
    lines(`${subject}: ${text}`, `To ${recipient} · ${showTime(at)}`),
    h("a", { href: link, target: "_blank", className: "quiet" }, "Open"),
  );

function recordRow({ at, args, outcome, requests }) {
  const votes = requests.flatMap((request) => request.votes ?? []);
  const who = votes.map(({ by, approved }) => `${by} ${approved ? "approved" : "rejected"}`);
  const detail = [...who, showTime(at)].join(" · ");
  const word = { ok: "refunded", dismissed: "withdrawn" }[outcome] ?? outcome;
  return h("li", {}, lines(`Order ${args.order}, ${args.amount} EUR`, detail), badge(word));
}

async function refresh() {
  const { now, staff, orders, mail, record } = await (await fetch("/desk/state")).json();
  $("#clock").textContent = showTime(now);
  showList($("#orders"), orders, orderRow);
  showList($("#mail"), mail, mailRow);
  showList($("#record"), record.reverse(), recordRow);
  await refreshInboxes(staff);
}

for (const button of document.querySelectorAll("[data-hours]")) {
  button.onclick = act("skip", { hours: Number(button.dataset.hours) });
}
$("#erase").onclick = act("erase");
$("#reset").onclick = act("reset");

for (;;) {
  await refresh().catch(() => {
    $("#clock").textContent = "The desk is not running";
  });
  await new Promise((wake) => setTimeout(wake, 500));
}
