// One run's history as the store saw it, read by docs/format.md. It checks each save that lands.
import { Permissions } from "./permissions.js";

const NOT_RUN = [
  "rejected",
  "dismissed",
  "expired",
  "superseded",
  "cancelled",
  "denied",
  "pending",
];

export class Ledger {
  log = [];
  status;
  pending = [];
  /** How often it was deleted. A result that comes meanwhile has nowhere to go. */
  deletions = 0;
  /** By id, as they were opened. */
  requests = new Map();
  settled = new Map();
  calls = new Map();
  /** The root's, under "", and each sub-agent's. */
  threads = new Map();
  replies = 0;
  requesters = new Set();
  wasInterrupted = false;
  /** The output tokens of the model calls on record. */
  paid = 0;
  #permissions;
  /** Whose save is being read. */
  #process;
  #isCancelling;
  #lastFinished;
  #world;

  constructor(world) {
    this.#world = world;
    this.#permissions = new Permissions(world);
    if (world.plan.owner) this.requesters.add(world.plan.owner);
  }

  get messages() {
    return this.threads.get("").messages;
  }

  read(entries, head, summary, process) {
    const { demand, reviews } = this.#world;
    this.#process = process;
    this.#isCancelling = summary.status === "cancelled";
    this.wasInterrupted ||= head.error?.code === "interrupted";
    reviews.saving(
      this,
      entries.flatMap(({ records }) => records),
      head,
      summary,
    );
    const wasStopping = this.head?.stopped && head.stopped;
    for (const entry of entries) {
      demand(!this.log.some(({ id }) => id === entry.id), "an entry was saved twice");
      this.log.push(entry);
      for (const record of entry.records) {
        const [[kind, body]] = Object.entries(record);
        this.#world.count(kind === "settled" ? `${body.kind} ${body.status}` : kind);
        const isLate = kind === "late" || body.late;
        demand(this.status !== "cancelled" || isLate, `${kind} after the cancel`);
        const isUnreviewed = kind === "started" && this.calls.get(body.callId).reviews.length === 0;
        demand(!wasStopping || !isUnreviewed, "a tool started after the stop");
        this[`on_${kind}`](body, entry, summary);
      }
    }
    this.head = { ...head, thread: this.#unparked(head.thread) };
    this.summary = summary;
    this.pending = summary.pending;
    this.#checkHead(head, summary);
    reviews.saved(summary);
  }

  /** A number among a thread's calls stands for the text at that place among all that are parked. */
  #unparked(thread) {
    const { demand, count } = this.#world;
    const unpark = (slot) => {
      const isParked = typeof slot === "number";
      if (isParked) count("parked call");
      const call = isParked
        ? JSON.parse(this.log.flatMap(({ parked = [] }) => parked)[slot])
        : slot;
      const child = call.stage.delegated;
      return child ? { ...call, stage: { delegated: this.#unparked(child) } } : call;
    };
    const [calls, outstanding] = [thread.calls, thread.outstanding].map((slots = []) =>
      slots.map(unpark),
    );
    const { open } = this.threads.get(thread.id ?? "");
    const hasLeft = (id) => outstanding.some((call) => call.id === id);
    const isAsLogged = ({ id, stage }, at) =>
      id === open[at].id && stage.done?.outcome === (hasLeft(id) ? "pending" : open[at].outcome);
    demand(
      calls.length === open.length && calls.every(isAsLogged),
      "the head's calls are not those that the log leaves open",
    );
    return { ...thread, calls, outstanding };
  }

  #checkHead(head, { status, pending, wakeAt }) {
    const { demand } = this.#world;
    const open = [...this.requests.keys()].filter((id) => !this.settled.has(id));
    const isEnded = status === "completed" || status === "cancelled";
    demand(head.entries === this.log.length, "the head miscounts the log");
    demand(head.usage.output === this.replies, "the usage is not that of the saved replies");
    demand(head.usage.output === this.paid, "the usage is not that of the calls on record");
    demand(status === this.status, `the run is ${status}, and its log says ${this.status}`);
    demand(
      open.length === pending.length && pending.every(({ id }) => open.includes(id)),
      "the pending requests are not those that opened and did not settle",
    );
    demand(status !== "awaiting_input" || pending.length > 0, "it awaits input to no request");
    demand(status === "running" || !head.lease, `a run that is ${status} is leased`);
    demand(status !== "running" || wakeAt !== undefined, "no sweep would find the running run");
    demand(!pending.some(({ expiresAt }) => expiresAt && !(wakeAt <= expiresAt)), "wakeAt is late");
    demand(!isEnded || pending.length === 0, `a run that is ${status} has a pending request`);
    demand(
      !isEnded || [...this.threads.values()].every(({ open }) => open.length === 0),
      `a run that is ${status} has a call with no result`,
    );
    for (const { id, isDetached, reviews, isDecided } of isEnded ? this.calls.values() : []) {
      demand(!isDetached, `a run that is ${status} has not told the end of ${id}`);
      demand(reviews.length === 0 || isDecided, `${id} was reviewed, and is not on the record`);
    }
  }

  on_status(status) {
    this.status = status;
  }

  on_model({ usage, durationMs }) {
    this.#world.demand(durationMs >= 0, "a model call has no duration");
    this.paid += usage.output;
  }

  on_child({ thread, path, message }) {
    this.on_message(message, undefined, undefined, thread, path);
  }

  on_message(message, _entry, _summary, id = "", path = []) {
    const { demand, promises } = this.#world;
    if (!this.threads.has(id)) this.threads.set(id, { messages: [], open: [] });
    const thread = this.threads.get(id);
    const { role, content } = message;
    if (role === "tool") return this.#readResult(message, thread);
    demand(thread.open.length === 0, `"${content}" came before the results of the last turn`);
    // The model always says something, so this is the engine's call, which tells another's end.
    if (content === "") {
      thread.open.push(...message.toolCalls.map(({ id, name }) => ({ id, tool: name })));
      thread.messages.push(message);
      return;
    }
    demand(!thread.messages.some((old) => old.content === content), `${content} is there twice`);
    if (role === "assistant" && !content.startsWith("Part of")) {
      this.replies++;
      promises.replyLogged(content, thread.messages);
    }
    for (const { id, name, arguments: text } of message.toolCalls ?? []) {
      const call = { id, tool: name, args: JSON.parse(text), thread, path, ledger: this };
      Object.assign(call, {
        version: this.#process.version,
        turn: message,
        attempts: [],
        reviews: [],
      });
      Object.assign(call, { starts: 0, executions: 0, permits: 1, results: [] });
      thread.open.push(call);
      this.calls.set(id, call);
    }
    thread.messages.push(message);
  }

  #readResult(message, thread) {
    const { demand, count, promises } = this.#world;
    const { toolCallId, resultOf, outcome, content } = message;
    const made = thread.open.shift();
    const call = this.calls.get(resultOf ?? toolCallId);
    thread.messages.push(message);
    demand(made?.id === toolCallId, `the result of ${toolCallId} is out of turn`);
    demand(made?.tool === call.tool, `the result of ${call.id} is told as another tool's`);
    demand(content.length > 0, `the result of ${call.id} is empty`);
    demand(!resultOf === !call.isDetached, `the end of ${call.id} is told twice`);
    call.isDetached = outcome === "pending" && content.includes("has no result yet");
    if (call.isDetached) {
      count(call.reviews.length > 0 ? "interim result" : "interim result of a sub-agent");
      demand(call.reviews.length > 0 || call.tool === "delegate", `${call.id} is with no approver`);
      demand(thread.messages === this.messages, "a sub-agent was given an interim result");
      return;
    }
    if (resultOf) count(`told ${outcome}`);
    demand(call.outcome === outcome, `${call.id} changed its outcome`);
    promises.resultLogged(call, content);
    this.#permissions.explained(call, content);
  }

  on_updated(id) {
    this.#world.demand(this.requests.has(id), "a request changed before it opened");
  }

  /** It follows the record of the call's end. */
  on_decided({ outcome, late }) {
    if (late) return;
    const call = this.#lastFinished;
    this.#world.demand(
      !call.isDecided && call.outcome === outcome,
      `the record of ${call.id} is untrue`,
    );
    call.isDecided = true;
  }

  on_opened(id, entry, summary) {
    this.#world.demand(!this.requests.has(id), "a request's id was used again");
    // One that opens and settles in one save is never pending.
    const request =
      summary.pending.find((request) => request.id === id) ??
      entry.records.find(({ settled }) => settled?.id === id).settled;
    this.requests.set(id, request);
    const call = this.calls.get(request.callId);
    this.#permissions.opened(call, request);
    this.#world.reviews.opened(call, request, this.#process);
  }

  on_settled(request, { at }) {
    const { demand, promises } = this.#world;
    const { id, kind, status, input, expiresAt = Infinity } = request;
    demand(this.requests.has(id) && !this.settled.has(id), "a request settled that was not open");
    demand((status === "expired") === at >= expiresAt, `a request is ${status} at the wrong time`);
    this.settled.set(id, request);
    if (status === "answered" || status === "dismissed") promises.answerLogged(request);

    const call = this.calls.get(request.callId);
    this.#world.reviews.settled(call, request, this.#isCancelling);
    this.#permissions.settled(call, request, this.requests.get(id), this.#process.version);
    if (status !== "answered") return;
    if (kind === "tool_input" || input.action === "retry") call.permits++;
    if (input.action && input.action !== "retry") call.isVouchedFor = true;
  }

  on_started({ callId }) {
    const call = this.calls.get(callId);
    this.#world.demand(!call.outcome, `${call.id} started after its result`);
    this.#permissions.started(call, this.#process.version);
    this.#world.reviews.started(call, this.#process);
    call.attempts.push({ process: this.#process, permit: call.permits, hasRun: false });
    call.starts++;
    call.deletionsAtStart ??= this.deletions;
  }

  on_finished({ callId, outcome }) {
    const { demand, count } = this.#world;
    const call = this.calls.get(callId);
    const isAsking = ({ id, callId: of }) => of === callId && !this.settled.has(id);
    count(`outcome ${outcome}`);
    demand(!call.outcome, `${callId} has two results`);
    demand(![...this.requests.values()].some(isAsking), `${callId} ended with its request open`);
    demand(outcome !== "unknown" || call.starts > 0, `${callId} is unknown, and never started`);
    call.outcome = outcome;
    this.#permissions.finished(call, this.#process.version);
    this.#world.reviews.finished(call, this.#isCancelling);
    this.#lastFinished = call;
    call.isNotRun = NOT_RUN.includes(outcome);
    demand(!call.isNotRun || call.executions === 0, `${callId} ran, and is reported ${outcome}`);
  }

  on_late({ callId }) {
    this.#world.demand(this.calls.get(callId)?.executions > 0, `${callId} has a result of no run`);
  }
}
