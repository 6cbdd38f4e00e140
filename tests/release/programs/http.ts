// Serves runs, calls the server, and shows the form.
import type * as A from "askance";
import * as client from "askance/client";
import * as C from "askance/cloudflare";
import * as F from "askance/form";
import * as H from "askance/http";
import { a, fits, reads } from "./fits.js";
import { storage } from "./stores.js";

type Env = { KEY: string };
type Run = Promise<A.Run<number>>;
const [env, request] = [a<Env>(), a<Request>()];

const config: H.HandlerConfig<Env, number> = (env) => ({ instructions: env.KEY });
const options = {
  authenticate: async (request, env) =>
    request.url
      ? ({ owner: env.KEY, actor: "" } satisfies H.Identity)
      : a<undefined | null | false>(),
  cors: { origins: a<"*" | readonly string[]>(), credentials: true } satisfies H.CorsOptions,
  basePath: "",
  maxBodyBytes: 1,
  onError: (error: unknown) => error,
} satisfies H.HandlerOptions<Env>;
H.createHandler({ model: a<A.Model>() }, { authenticate: () => ({ owner: "" }) });
const handler: H.Handler<Env> = H.createHandler(config, options);
const lifetime: H.Lifetime = { waitUntil: (work) => fits<Promise<unknown>>(work) };
fits<Promise<Response>[]>([handler(request), handler(request, env, lifetime)]);
fits<Promise<string[]>[]>([handler.sweep(), handler.sweep(env, { limit: 1 })]);

const durable: C.DurableHandler<Env, number> = C.createDurableHandler(config, {
  ...options,
  binding: "",
} satisfies C.DurableHandlerOptions<Env>);
class RunObject extends durable.RunObject {}
const values = { get: async () => a<unknown>(), async put() {} };
const alarms = { async setAlarm() {}, async deleteAlarm() {} };
const object = new RunObject({ storage: { ...storage, ...values, ...alarms } }, env);
fits<Promise<Response>[]>([durable.fetch(request, env), object.fetch(request)]);
fits<Promise<void>>(object.alarm());
fits<Run>(durable.restore(env, "", (await durable.snapshot(env, "", "")) satisfies string));

fits<typeof client>(H);
fits<Pick<typeof A, "approve" | "dismiss" | "reject" | "respond" | "AskanceError">>(client);
const remote: client.Client<number> & H.Client<number> = client.connect<number>(a<string | URL>(), {
  headers: a<HeadersInit | (() => Promise<HeadersInit>)>(),
  credentials: "include",
  fetch: (url: string, init: RequestInit) => fetch(url, init),
} satisfies client.ConnectOptions & H.ConnectOptions);
const [ref, input] = [a<A.RunRef>(), a<string | readonly A.Message[]>()];
const drive = { signal: request.signal, idempotencyKey: "", onSaved() {}, onInputRequired() {} };
fits<Run[]>([
  ...[remote.run(input), remote.run(input, { ...drive, metadata: {} })],
  ...[remote.resume(ref), remote.resume(ref, a<A.Answers>(), { ...drive, message: "" })],
  ...[remote.send(ref, a<A.Content | A.Message>()), remote.send(ref, "", { whenPaused: "queue" })],
]);
fits<A.RunHandle<number>>(await remote.start(input, drive));
type Shared = "answer" | "stop" | "cancel" | "get" | "delete" | "list" | "watch" | "events";
fits<Pick<A.Agent<number>, Shared>>(remote);

const form: F.AskanceForm = document.createElement("askance-form");
fits<[HTMLElement, string[]]>([new F.AskanceForm(), F.AskanceForm.observedAttributes]);
fits<[readonly A.InputRequest[], F.FormError | undefined]>([form.requests, form.error]);
fits<[Partial<F.Labels>, boolean]>([form.labels, form.disabled]);
form.requests = a<readonly A.InputRequest[] | null | undefined>();
form.error = a<A.AskanceError | null | undefined>();
form.error = { message: "", code: "", issues: [] };
form.labels = a<{ approve: string } | null | undefined>();
form.disabled = true;
form.addEventListener("answer", (event) => fits<F.AnswerEvent & { detail: A.Answer[] }>(event));

type Words<Text> = Text extends `${infer Word} ${infer Rest}` ? Word | Words<Rest> : Text;
type Label = Words<
  | "approve reject submit skip decline edit discardEdits editing note remember deadline"
  | "waiting moved tooLate forbidden questionsTitle fieldsTitle externalTitle unknownTitle"
  | "answer other otherAnswer optional noAnswer yes no add remove timeZone example jsonHint"
  | "outcome result error succeeded failed retry retryHint needsApproval needsAnswer"
  | "approved edited remembered rejected declined answered dismissed expired superseded"
  | "cancelled unresolved signed details required notNumber notWhole mismatch inexact"
  | "ambiguous incomplete skippedTime notJson"
>;
reads<Record<Label, string>>()(F.defaultLabels);
