// The promises of docs/guarantees.md, checked between what the store holds and what the host saw.
import { isDeepStrictEqual as same } from "node:util";
import { SECRET } from "./agents.js";
import { Ledger } from "./ledger.js";
import { argsOf } from "./permissions.js";
import { fits, settingsOf } from "./versions.js";

/** How often an idempotent call starts before a person is asked. */
const UNASKED_STARTS = 3;

export class Promises {
  /** Of the run that is stored now, if there is one. */
  ledger;
  /** A deleted run's id may be used again, so there can be several. */
  #ledgers = [];
  #revisions = new Map();
  #revision = 0;
  #given = [];
  #asked = new Map();
  #keys = new Map();
  #inHand = [];
  #accepted = new Map();
  #notices = new Set();
  #world;

  constructor(world) {
    this.#world = world;
  }

  landed({ revision, head, append, replace, summary }, process) {
    const { demand, count } = this.#world;
    demand(revision > this.#revision, "the revision did not rise");
    demand(
      !head.includes(SECRET) && !JSON.stringify(append).includes(SECRET),
      "a secret was saved",
    );
    demand(Boolean(replace) === (summary.status === "deleted"), "history was rewritten");
    this.#revision = revision;
    if (replace) {
      demand(append.length === 0 && !/start \d/.test(head), "a tombstone holds user data");
      this.ledger.deletions++;
      this.ledger = undefined;
      return;
    }
    const deleted = this.ledger ? undefined : this.#ledgers.at(-1);
    const isRestored = deleted !== undefined && same(append, deleted.log);
    if (isRestored) {
      count("restored");
    } else if (!this.ledger) {
      demand(append.length === 1, "a run came back as it was before its deletion");
      const { content } = append[0].records[0].message;
      if (deleted && holds(deleted, content)) count("start repeated after a delete");
      this.#ledgers.push(new Ledger(this.#world));
    }
    this.ledger = this.#ledgers.at(-1);
    this.ledger.read(isRestored ? [] : append, JSON.parse(head), summary, process);
    const { messages, settled } = this.ledger;
    this.#revisions.set(revision, { summary, messages: [...messages], settled: settled.size });
  }

  /** A run that a method gave back is the run as it was saved at that revision. */
  returned({ revision, status, pending, messages, settled }) {
    const saved = this.#revisions.get(revision);
    this.#world.demand(
      saved?.summary.status === status &&
        saved.settled === settled.length &&
        same(saved.summary.pending, pending) &&
        same(saved.messages, messages),
      `a method returned a run that is not the saved revision ${revision}`,
    );
  }

  told({ type, request, callId }) {
    const isSaved = {
      request_opened: () => this.#find("requests", request.id),
      request_settled: () => this.#find("settled", request.id),
      tool_started: () => this.#find("calls", callId)?.starts > 0,
      tool_finished: () => this.#find("calls", callId)?.outcome,
    }[type];
    this.#world.demand(!isSaved || isSaved(), `${type} was told before it was saved`);
  }

  modelCalled(reply, messages) {
    const calls = messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id));
    const results = messages.flatMap(({ toolCallId }) => toolCallId ?? []);
    this.#world.demand(same(calls, results), "the model was called while a call was open");
    this.#asked.set(reply, messages);
  }

  replyLogged(reply, transcript) {
    const isFresh = same(this.#asked.get(reply), transcript);
    this.#world.demand(isFresh, `${reply} answers another transcript than the one it joined`);
  }

  /** Returns a function to call when the tool has its result. */
  executed({ password, ...args }, { callId, idempotencyKey }, process) {
    const { demand, count } = this.#world;
    const call = this.#find("calls", callId);
    demand(call, `${callId} ran before it was saved`);
    if (!call) return () => {};
    const attempt = call.attempts.find((one) => one.process === process && !one.hasRun);
    demand(attempt, `${callId} ran in a process that saved no start for it`);
    if (attempt) attempt.hasRun = true;
    const { idempotent } = settingsOf(call.version, call.tool);
    const allowed = call.permits + (idempotent ? UNASKED_STARTS - 1 : 0);
    count(++call.executions === 1 ? "execution" : "further execution");
    demand(call.executions <= call.starts, `${callId} ran more often than its start was saved`);
    demand(call.executions <= allowed, `${callId} ran again, and nobody asked for that`);
    demand(!call.isNotRun, `${callId} ran after it was reported ${call.outcome}`);
    demand(same(args, argsOf(call)), `${callId} ran with other arguments`);
    demand(
      fits(settingsOf(process.version, call.tool), args),
      `${callId} ran with arguments that its schema refuses`,
    );
    demand((call.tool === "secret") === (password === SECRET), `${callId} lacks its secret`);
    call.key ??= idempotencyKey;
    demand(call.key === idempotencyKey, `${callId} changed its idempotencyKey`);
    demand((this.#keys.get(call.key) ?? call) === call, `${callId} shares its idempotencyKey`);
    this.#keys.set(call.key, call);
    return (result) => {
      call.results.push(result);
      this.#inHand.push({ call, result, process });
    };
  }

  resultLogged(call, content) {
    if (call?.outcome !== "ok" || ["external", "ask_user", "delegate"].includes(call.tool)) return;
    const isTrue = call.isVouchedFor || call.results.some((result) => content.includes(result));
    this.#world.demand(isTrue, `${call.id} is reported ok with a result that it never gave`);
  }

  answersGiven(answers) {
    this.#given.push(...answers);
    this.#world.reviews.answersGiven(answers);
  }

  answerLogged(request) {
    const isTheirs = (answer) => answer.answeredBy === request.answeredBy && says(request, answer);
    this.#world.demand(this.#given.some(isTheirs), "a request has an answer that nobody gave");
  }

  answersAccepted(answers) {
    for (const answer of answers) {
      if (this.#world.reviews.accepted(answer)) continue;
      const request = this.#find("settled", answer.id);
      this.#world.demand(request && says(request, answer), "an accepted answer is not saved");
    }
  }

  messageAccepted(text) {
    const ledger = this.#ledgers.findLast((ledger) => holds(ledger, text));
    this.#world.demand(ledger, `${text} was accepted, and is not saved`);
    this.#accepted.set(text, ledger);
  }

  notifying({ id, status }) {
    const saved = this.#find(status === "pending" ? "requests" : "settled", id);
    this.#world.demand(saved?.status === status, "a notice came before its save");
  }

  notified({ id, status }) {
    this.#notices.add(`${id} ${status}`);
  }

  /** What must hold once the faults have stopped and nothing is left to do. */
  atRest() {
    const { demand, plan } = this.#world;
    const { ledger } = this;
    if (!ledger) return;
    demand(ledger.status !== "running", "the run neither finished nor waits on a person");
    this.#world.reviews.atRest(ledger);
    for (const [text, home] of this.#accepted) {
      demand(home !== ledger || holds(ledger, text), `${text} was lost`);
    }
    for (const id of plan.notifies ? ledger.requests.keys() : []) {
      const status = ledger.settled.get(id)?.status ?? "pending";
      demand(
        this.#notices.has(`${id} ${status}`),
        `nobody was told of a request that is ${status}`,
      );
    }
  }

  /** A result is lost only with its process or its run. */
  resultsAreKept() {
    const { ledger } = this;
    // A parked call counts where the head refers to it, and only there.
    const saved = JSON.stringify([ledger?.head, ledger?.log.map(({ parked, ...entry }) => entry)]);
    for (const { call, result, process } of this.#inHand) {
      if (call.ledger !== ledger) continue;
      const copies = saved.split(result).length - 1;
      const mayBeLost = process.isDead || call.deletionsAtStart !== ledger.deletions;
      this.#world.demand(
        copies === 1 || (copies === 0 && mayBeLost),
        `${result} has ${copies} copies`,
      );
    }
  }

  #find(table, id) {
    return this.#ledgers.findLast((ledger) => ledger[table].has(id))?.[table].get(id);
  }
}

function says(request, { id, dismiss, input }) {
  if (request.id !== id) return false;
  if (dismiss) return request.status === "dismissed";
  if (input.password) return same(request.input, { password: "[secret]" });
  // `stop: false` says nothing.
  const plain = ({ stop, ...rest }) => (stop ? { stop, ...rest } : rest);
  return request.status === "answered" && same(plain(request.input), plain(input));
}

const holds = ({ messages, head }, text) =>
  messages.some(({ content }) => content === text) || head.queued?.includes(text);
