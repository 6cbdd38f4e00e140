// The customer's side. The server shows it nothing of what is the approvers'.
import { connect } from "askance/client";
import { $, h, reporting } from "./dom.js";

const client = connect(location.origin, { headers: { "x-demo-user": "customer" } });
/** What is on the page, by message or request, so that a form outlives a change of the run. */
const nodes = new Map();
let runId;

export const say = reporting(async (text) => {
  if (runId) await client.send(runId, text);
  else follow((await client.start(text)).id);
});

function follow(id) {
  runId = id;
  const stop = client.watch(id, ({ run, error }) => {
    if (error) return;
    if (run) return show(run);
    // It was erased.
    stop();
    runId = undefined;
    nodes.clear();
    $("#chat").replaceChildren();
  });
}

function show({ messages, pending, settled }) {
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== "tool" && content) add(index, () => h("p", { className: role }, content));
    for (const call of messages[index].toolCalls ?? []) {
      const request = [...pending, ...settled].find(({ callId }) => callId === call.id);
      if (request) add(request.id, newForm).requests = [request];
    }
  }
  $("#chat").scrollTop = $("#chat").scrollHeight;
}

function add(key, make) {
  if (!nodes.has(key)) nodes.set(key, $("#chat").appendChild(make()));
  return nodes.get(key);
}

function newForm() {
  const form = h("askance-form");
  form.addEventListener("answer", ({ detail }) =>
    client.resume(runId, detail).catch((error) => Object.assign(form, { error })),
  );
  return form;
}

$("#composer").onsubmit = (event) => {
  event.preventDefault();
  say(event.target.text.value);
  event.target.reset();
};

const [latest] = (await client.list({ limit: 1 })).runs;
if (latest) follow(latest.id);
