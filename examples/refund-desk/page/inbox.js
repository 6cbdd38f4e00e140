// The approvers' side.
import { connect } from "askance/client";
import { $, h, showList } from "./dom.js";

const clientOf = (actor) => connect(location.origin, { headers: { "x-demo-user": actor } });

let chosen = "lead-1";
/** `{ actor, items }` for each of the staff. */
let inboxes = [];

export async function refreshInboxes(staff) {
  const read = async (actor) => ({ actor, items: (await clientOf(actor).inbox()).items });
  inboxes = await Promise.all(staff.map(read));
  show();
}

const itemsOfChosen = () => inboxes.find(({ actor }) => actor === chosen).items;

function show() {
  const tabs = inboxes.map(({ actor, items }) => [actor, items.length, actor === chosen]);
  showList($("#staff"), tabs, ([actor, count, isChosen]) =>
    h(
      "button",
      { type: "button", ariaPressed: isChosen, onclick: () => choose(actor) },
      actor,
      count > 0 && h("span", { className: "count" }, String(count)),
    ),
  );
  const requests = itemsOfChosen().map(({ request }) => request);
  $("#inbox").requests = requests;
  $("#inbox-empty").textContent = requests.length ? "" : `Nothing is waiting for ${chosen}.`;
}

function choose(actor) {
  chosen = actor;
  // One person's half-written note must not become another's.
  Object.assign($("#inbox"), { requests: [], error: undefined });
  show();
  $("#staff [aria-pressed=true]").focus();
}

$("#inbox").addEventListener("answer", async ({ target: form, detail: [answer] }) => {
  const { id, input, note, privateNote } = answer;
  const { ref } = itemsOfChosen().find(({ request }) => request.id === id);
  try {
    await clientOf(chosen).answerInbox(ref, { input, note, privateNote });
    await refreshInboxes(inboxes.map(({ actor }) => actor));
  } catch (error) {
    form.error = error;
  }
});
