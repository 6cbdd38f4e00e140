// An agent as a run's owner may have it: blind to what is the approvers', and unable to erase it.
// The handlers serve owners through this alone. Which members are hidden is the wasm's to say.
import type { Agent, DriveOptions, RunHandle } from "../types/agent.js";
import type { OwnersAgent } from "../types/owners-agent.js";
import type { InputRequest } from "../types/request.js";
import type { Run, RunEvent, RunSummary } from "../types/run.js";
import type { Wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";

/** What has not changed stays the same object, which is how a watcher tells. */
const masked = new WeakMap<object, object>();

function once<T extends object>(original: T, mask: () => T): T {
  if (!masked.has(original)) masked.set(original, Object.freeze(mask()));
  return masked.get(original) as T;
}

/** `engine` is asked for only once a method has given something, and so has loaded it. */
export function ownerView(
  agent: Agent<unknown>,
  own: Pick<OwnersAgent, "delete" | "usedKeys">,
  engine: () => Wasm,
): OwnersAgent {
  const request = (whole: InputRequest) =>
    once(whole, () => {
      const shown = guarded(() => engine().membersForOwner(Object.keys(whole)));
      const members = Object.entries(whole).filter(([name]) => shown.includes(name));
      return Object.fromEntries(members) as unknown as InputRequest;
    });
  const summary = <T extends RunSummary>(whole: T): T => ({
    ...whole,
    pending: whole.pending.map(request),
  });
  const run = (whole: Run<unknown>) =>
    once(whole, () => ({ ...summary(whole), settled: whole.settled.map(request) }));
  const events = (whole: RunEvent): RunEvent[] => {
    if (whole.type === "request_updated") return [];
    return ["request" in whole ? { ...whole, request: request(whole.request) } : whole];
  };
  const options = <T extends DriveOptions | undefined>(given: T) => {
    const { onEvent, onSaved, onInputRequired } = given ?? {};
    return {
      ...given,
      onEvent: onEvent && ((event: RunEvent) => events(event).map((shown) => onEvent(shown))[0]),
      onSaved: onSaved && ((saved: Run<unknown>) => onSaved(run(saved))),
      onInputRequired: onInputRequired && ((open: InputRequest) => onInputRequired(request(open))),
    };
  };
  const handle = (whole: RunHandle<unknown>): RunHandle<unknown> => ({
    id: whole.id,
    result: () => whole.result().then(run),
    resume: (answers) => whole.resume(answers).then(run),
    cancel: (given) => whole.cancel(given).then(run),
  });

  return {
    ...own,
    run: (input, given) => agent.run(input, options(given)).then(run),
    start: (input, given) => agent.start(input, options(given)).then(handle),
    answer: (id, answers) => agent.answer(id, answers).then(run),
    resume: (id, answers, given) => agent.resume(id, answers, options(given)).then(run),
    send: (id, message, given) => agent.send(id, message, options(given)).then(run),
    rewind: (id, given) => agent.rewind(id, options(given)).then(run),
    stop: (id) => agent.stop(id).then(run),
    cancel: (id, given) => agent.cancel(id, given).then(run),
    get: (id) => agent.get(id).then((found) => found && run(found)),
    list: (query) => agent.list(query).then((page) => ({ ...page, runs: page.runs.map(summary) })),
    sweep: agent.sweep,
    watch: (id, listener) =>
      agent.watch(id, (view) => listener({ ...view, run: view.run && run(view.run) })),
    async *events(id, given) {
      for await (const event of agent.events(id, given)) yield* events(event);
    },
  };
}
