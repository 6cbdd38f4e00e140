import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent, memoryStore } from "askance";
import { createDurableHandler } from "askance/cloudflare";
import { approve, connect, createHandler } from "askance/http";
import { authenticate, shop } from "./shop.js";
import { world } from "./world.js";

const quiet = () => shop(() => {});
const request = (path, { headers, ...init } = {}) =>
  new Request(`http://localhost${path}`, {
    duplex: "half",
    headers: { authorization: "Bearer ann", ...headers },
    ...init,
  });
const post = (body, headers, path = "/v1/runs") => request(path, { method: "POST", body, headers });
const HI = '{"input":"hi"}';

test("bad options are refused when the handler is made", () => {
  for (const [config, options, message] of [
    [{}, undefined, /authenticate is required/],
    [createAgent(), { authenticate }, /createAgent's options/],
    [{}, { authenticate, maxBodyBytes: "lots" }, /maxBodyBytes/],
    [{}, { authenticate, cors: true }, /origins/],
    [{}, { authenticate, cors: { origins: ["app.example"] } }, /not an origin/],
    [{}, { authenticate, cors: { origins: "*", credentials: true } }, /without credentials/],
  ]) {
    assert.throws(() => createHandler(config, options), { code: "invalid_config", message });
  }
});

test("an option that would be ignored is refused, with where it belongs", async () => {
  const authorize = () => false;
  class Gated {
    authorize() {
      return false;
    }
  }
  const cors = (more) => ({ cors: { origins: ["https://app.example"], ...more } });
  for (const create of [createHandler, createDurableHandler]) {
    for (const [config, options, message] of [
      [{}, { authorize }, /has "authorize".*go in the first/],
      [{}, { store: memoryStore() }, /has "store".*go in the first/],
      [{}, { maxBodySize: 5 }, /has "maxBodySize".*maxBodyBytes/],
      [{}, { maxBodyBytes: "1mb" }, /maxBodyBytes must be a number/],
      [{}, { basePath: ["api"] }, /basePath must be a string/],
      [{}, { onError: console }, /onError must be a function/],
      [{}, cors({ methods: ["GET"] }), /cors has "methods"/],
      [{}, cors({ credentials: "true" }), /credentials must be a boolean/],
      [{}, { cors: null }, /origins/],
      [cors(), {}, /cors goes in the handler's second argument/],
      [{ owner: "ann" }, {}, /no owner/],
      [new Gated(), {}, /plain object/],
    ]) {
      const make = () => create(config, { authenticate, ...options });
      assert.throws(make, { code: "invalid_config", message });
    }
  }
  for (const [attempt, message] of [
    [() => createHandler({}, { authenticate, binding: "RUNS" }), /has "binding"/],
    [() => createDurableHandler({}, { authenticate, binding: {} }), /binding must be a string/],
    [() => createHandler({}, { authenticate }).sweep({}, { run: "r" }), /has "run"/],
    [() => createHandler({}, { authenticate }).sweep({}, { limit: 0 }), /at least 1/],
    [() => connect("/", { token: "t" }), /has "token", but takes only headers/],
    [() => connect("/", { credentials: true }), /credentials must be a string/],
  ]) {
    await assert.rejects(async () => attempt(), { code: "invalid_config", message });
  }
});

test("an identity without an owner sees nothing", async () => {
  const store = memoryStore();
  await createAgent({ ...quiet(), store, owner: "ann" }).run("refund");
  for (const identity of [{}, true, "ann", { owner: "" }, { owner: null }, { owner: 7 }]) {
    const errors = [];
    const options = { authenticate: () => identity, onError: (error) => errors.push(error) };
    const response = await createHandler({ store }, options)(request("/v1/runs"));
    assert.equal(response.status, 500);
    assert.match(errors[0].message, /authenticate returns, owner must be a non-empty string/);
  }
});

test("the server's own failures go to onError, and not to the client", async () => {
  const fail = () => Promise.reject(new Error("password=hunter2"));
  const store = { load: fail, save: fail, list: fail };
  for (const [check, status, code] of [
    [fail, 500, "internal"],
    [authenticate, 503, "store_failed"],
  ]) {
    const errors = [];
    const options = { authenticate: check, onError: (error) => errors.push(error) };
    const response = await createHandler({ store }, options)(request("/v1/runs"));
    const text = await response.text();
    assert.deepEqual([response.status, JSON.parse(text).code], [status, code]);
    assert.doesNotMatch(text, /hunter2/);
    assert.match(errors[0].message, /hunter2/);
  }
});

test("authorize sees the authenticated actor, and its refusal is 403", async () => {
  const authorize = ({ answer }) => answer.answeredBy === "boss";
  const handler = createHandler({ ...quiet(), authorize }, { authenticate });
  const run = await (await handler(post('{"input":"refund"}'))).json();
  const body = JSON.stringify({ answers: approve(run.pending[0], { answeredBy: "boss" }) });
  const as = (token) =>
    handler(post(body, { authorization: `Bearer ${token}` }, `/v1/runs/${run.id}/resume`));
  assert.deepEqual([(await as("ann/clerk")).status, (await as("ann/boss")).status], [403, 200]);
});

test("a repeated key skips the message, and still judges answers that name a request", async () => {
  const handler = createHandler(quiet(), { authenticate });
  const run = await (await handler(post('{"input":"refund"}'))).json();
  const key = { "idempotency-key": "k" };
  const resume = async (body) =>
    (await handler(post(JSON.stringify(body), key, `/v1/runs/${run.id}/resume`))).json();
  await resume({ message: "One." });
  const repeated = await resume({ message: "Two." });
  assert.deepEqual([repeated.status, repeated.queued], ["awaiting_input", ["One."]]);

  const [{ id }] = run.pending;
  const answer = (approved) => resume({ answers: [{ id, input: { approved } }] });
  assert.equal((await answer(true)).settled[0].status, "answered");
  assert.equal((await answer(false)).code, "already_settled");
});

test("a body is capped while it is read", async () => {
  const handler = createHandler(quiet(), { authenticate, maxBodyBytes: 1000 });
  let sent = 0;
  const endless = new ReadableStream({
    pull(controller) {
      sent += 100;
      controller.enqueue(new Uint8Array(100).fill(32));
    },
  });
  assert.equal((await handler(post(endless, { "content-length": "10" }))).status, 413);
  assert.ok(sent <= 1300, `${sent} bytes were read`);
  assert.equal((await handler(post(HI.padEnd(1000)))).status, 200);
  assert.equal((await handler(post(HI.padEnd(1001)))).status, 413);
});

test("a body is read as people send it, and is never changed on the way", async () => {
  const handler = createHandler(quiet(), { authenticate });
  const asCurl = { "content-type": "application/x-www-form-urlencoded" };
  const digits = '{"input":"say \\"9007199254740993\\\\","metadata":{"n":9007199254740991}}';
  for (const body of [`\uFEFF${HI}\r\n`, digits]) {
    assert.equal((await handler(post(body, asCurl, "/v1/runs/"))).status, 200);
  }
  for (const [body, detail] of [
    [Buffer.from('{"input":"café"}', "latin1"), /not UTF-8/],
    [digits.replace("991", "993"), /number at position 52 would be rounded/],
  ]) {
    assert.match((await (await handler(post(body))).json()).detail, detail);
  }
});

test("a refused body is not quoted", async () => {
  const handler = createHandler(quiet(), { authenticate });
  const { id } = await (await handler(post('{"input":"refund"}'))).json();
  const secret = "4111111111111111111";
  for (const rest of ["", `/${id}/resume`, `/${id}/answers`, `/${id}/messages`]) {
    for (const body of [
      `pin${secret}`,
      `{"input":x${secret}}`,
      `{"input":"${secret}",}`,
      `{"input":${secret}}`,
      `"${secret}"`,
      `{"input":["${secret}"]}`,
      `{"answers":"${secret}"}`,
      `{"message":{"token":"${secret}"}}`,
      `{"message":["${secret}"]}`,
    ]) {
      const response = await handler(post(body, {}, `/v1/runs${rest}`));
      assert.ok([400, 422].includes(response.status), body);
      assert.doesNotMatch(await response.text(), /4111/);
    }
  }
  const { detail } = await (await handler(post('{"input":"hi",}'))).json();
  assert.equal(detail, "The body is not JSON at position 14.");
});

test("CORS is off unless configured, and then only for the origins named", async () => {
  const preflight = (origin) =>
    new Request("http://localhost/v1/runs", {
      method: "OPTIONS",
      headers: { origin, "access-control-request-method": "POST" },
    });
  const allowed = async (cors, request) =>
    (await createHandler({}, { authenticate, cors })(request)).headers.get(
      "access-control-allow-origin",
    );
  const [app, named] = ["https://app.example", { origins: ["https://App.example/"] }];
  assert.equal(await allowed(undefined, preflight(app)), null);
  assert.equal(await allowed(named, preflight(app)), app);
  assert.equal(await allowed(named, preflight(`${app}.test`)), null);
  assert.equal(await allowed(named, request("/nowhere", { headers: { origin: app } })), app);
  assert.equal(await allowed({ origins: "*" }, preflight(app)), "*");
});

test("a form on another origin's page cannot post", async () => {
  const handler = createHandler(quiet(), { authenticate });
  const status = async (origin, type) =>
    (await handler(post(HI, { origin, "content-type": type }))).status;
  assert.equal(await status("https://other.example", "text/plain;application/json"), 415);
  assert.equal(await status("null", "multipart/form-data"), 415);
  assert.equal(await status("http://localhost", "text/plain"), 200);
});

test("basePath moves the routes", async () => {
  const handler = createHandler({}, { authenticate, basePath: "api/" });
  assert.equal((await handler(request("/api/v1/runs"))).status, 200);
  assert.match((await (await handler(request("/v1/runs"))).json()).detail, /\/api\/v1\/runs/);
});

test("the default store outlives the agents that are kept", async () => {
  const handler = createHandler(quiet, { authenticate });
  const { id } = await (await handler(post(HI))).json();
  for (let n = 0; n < 150; n++) {
    await handler(request("/v1/runs", { headers: { authorization: `Bearer owner${n}` } }), {});
  }
  assert.equal((await handler(request(`/v1/runs/${id}`))).status, 200);
});

test("sweep continues each owner's runs as that owner", async () => {
  const told = world();
  const handler = createHandler(shop(told.tell), { authenticate });
  for (const owner of ["ann", "bob", "cy"]) {
    const as = { authorization: `Bearer ${owner}` };
    const run = await (await handler(post('{"input":"refund"}', as))).json();
    const body = JSON.stringify({ answers: [approve(run.pending[0])] });
    await handler(post(body, as, `/v1/runs/${run.id}/answers`));
  }
  assert.deepEqual(told.told, []);
  assert.equal((await handler.sweep(undefined, { limit: 2 })).length, 2);
  assert.equal((await handler.sweep()).length, 1);
  const owners = told.told.flatMap(({ context }) => context?.owner ?? []);
  assert.deepEqual(owners.sort(), ["ann", "bob", "cy"]);
});
