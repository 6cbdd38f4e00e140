// A server on a port, whose sessions, tokens and address change while a run waits.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import * as client2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { inputRequired } from "@modelcontextprotocol/server";
import { approve, createAgent, dismiss, reject, respond } from "askance";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { fromRelease, skip } from "../release/released.js";
import {
  agentOn,
  INFO,
  listed,
  MID_CALL,
  olderServer,
  PAIRINGS,
  resultsOf,
  says,
} from "./servers.js";

const SDKS = { "client 1": { Client, StreamableHTTPClientTransport }, "client 2": client2 };
const ACT = [{ name: "act" }];
const RAN = ["ok", "Ran."];
const list = () => ({ tools: [listed("act")] });

/** `site.before(request, response)` may answer in the server's place, and then returns true. */
async function serve(t) {
  const site = { calls: 0, sessions: new Map() };
  const call = () => ++site.calls && says("Ran.");
  async function newSession() {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => site.sessions.set(id, transport),
    });
    await olderServer({ list, call }).connect(transport);
    return transport;
  }
  const server = createServer(async (request, response) => {
    // No socket is kept, so that a server that has stopped is seen to refuse a new one.
    response.shouldKeepAlive = false;
    if (site.before?.(request, response)) return;
    if (request.method === "GET") return response.writeHead(405).end();
    const id = request.headers["mcp-session-id"];
    const transport = id ? site.sessions.get(id) : await newSession();
    if (!transport) return response.writeHead(404).end("Session not found");
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = new URL(`http://127.0.0.1:${server.address().port}/mcp`);
  site.stop = () => server.close().closeAllConnections();
  t.after(site.stop);
  return site;
}

const answering = (status) => (_, response) => response.writeHead(status).end();

/** Pauses on each call's approval, and gives a function that approves them all. */
async function waiting(source, script = ACT, options = {}) {
  const agent = await agentOn(source, script, options);
  const { id, pending } = await agent.run("Go.");
  const answers = pending.map((request) => approve(request));
  return Object.assign(() => agent.resume(id, answers), { agent });
}

for (const [version, sdk] of Object.entries(SDKS)) {
  describe(version, () => {
    function connector(t, site, options) {
      async function connect() {
        const client = new sdk.Client(INFO);
        t.after(() => client.close());
        await client.connect(new sdk.StreamableHTTPClientTransport(site.url, options));
        connect.clients.push(client);
        return client;
      }
      return Object.assign(connect, { clients: [] });
    }

    test("a client that has not connected is refused, and not taken for an empty server", async (t) => {
      const refusal = { code: "invalid_config", message: /not connected/ };
      const client = new sdk.Client(INFO);
      await assert.rejects(mcpTools(client), refusal);
      t.after(() => client.close());
      const transport = new sdk.StreamableHTTPClientTransport((await serve(t)).url);
      const connecting = client.connect(transport);
      await assert.rejects(mcpTools(client), refusal);
      await connecting;
    });

    test("a session that is resumed by its id has its tools, and takes a waiting call", async (t) => {
      const site = await serve(t);
      const first = await connector(t, site)();
      const before = await agentOn(first, ACT, { serverId: "site" });
      const paused = await before.run("Go.");
      const resume = connector(t, site, { sessionId: first.transport.sessionId });
      const after = await agentOn(resume, ACT, { serverId: "site" });
      await after.restore(await before.snapshot(paused));
      assert.deepEqual(resultsOf(await after.resume(paused, approve(paused.pending[0]))), [RAN]);
      assert.equal(site.sessions.size, 1);
    });

    test("a refusal at the door is an error, and any other status is unknown", async (t) => {
      const site = await serve(t);
      const agent = await agentOn(await connector(t, site)(), ACT);
      for (const status of [400, 401, 403, 404, 413, 429]) {
        site.before = answering(status);
        const [[outcome, content]] = resultsOf(await agent.run("Go."));
        assert.equal(outcome, "error");
        assert.match(content, /^Not run: the server turned the call away/);
      }
      for (const status of [408, 500, 502, 503, 504]) {
        site.before = answering(status);
        assert.equal((await agent.run("Go.")).pauseReason, "unknown_outcome");
      }
    });

    test("a server that has stopped was sent nothing", async (t) => {
      for (const isRenewable of [false, true]) {
        const site = await serve(t);
        const connect = connector(t, site);
        const approveAll = await waiting(isRenewable ? connect : await connect());
        site.stop();
        const [[outcome, content]] = resultsOf(await approveAll());
        assert.equal(outcome, "error");
        assert.match(content, /^Not sent/);
      }
    });

    test("calls that find their session gone share one new client, and run once each", async (t) => {
      const site = await serve(t);
      const connect = connector(t, site);
      const approveAll = await waiting(connect, [...ACT, ...ACT, ...ACT]);
      site.sessions.clear();
      assert.deepEqual(resultsOf(await approveAll()), [RAN, RAN, RAN]);
      assert.equal(site.calls, 3);
      assert.deepEqual(
        connect.clients.map(({ transport }) => Boolean(transport)),
        [false, true],
      );
    });

    test("a closed client is replaced, and a failure to connect is not for good", async (t) => {
      const site = await serve(t);
      const connect = connector(t, site);
      const agent = await agentOn(connect, ACT);
      await connect.clients[0].close();
      site.before = answering(503);
      assert.match(resultsOf(await agent.run("Go."))[0][1], /^Not sent: no connection/);
      site.before = undefined;
      assert.deepEqual(resultsOf(await agent.run("Go.")), [RAN]);
    });

    test("a call that may have arrived is never sent again", async (t) => {
      const site = await serve(t);
      const connect = connector(t, site);
      const approveAll = await waiting(connect);
      site.before = (request) => request.method === "POST" && request.socket.destroy();
      assert.equal((await approveAll()).pauseReason, "unknown_outcome");
      assert.equal(connect.clients.length, 1);
    });

    test("a new connection that leads elsewhere is not used", async (t) => {
      const [site, other] = [await serve(t), await serve(t)];
      const connect = connector(t, site);
      const approveAll = await waiting(connect);
      site.sessions.clear();
      site.url = other.url;
      assert.match(resultsOf(await approveAll())[0][1], /^Not sent: .* another server/);
      assert.equal(site.calls + other.calls, 0);
    });

    test("nor is a client that the host has connected elsewhere", async (t) => {
      const [site, other] = [await serve(t), await serve(t)];
      const client = await connector(t, site)();
      const approveAll = await waiting(client);
      await client.close();
      await client.connect(new sdk.StreamableHTTPClientTransport(other.url));
      assert.match(resultsOf(await approveAll())[0][1], /^Not sent: .* another server/);
      assert.equal(other.calls, 0);
    });

    test("the same name at another address is another server, unless serverId says not", async (t) => {
      const [site, other] = [await serve(t), await serve(t)];
      async function moved(options) {
        const first = await agentOn(connector(t, site), ACT, options);
        const paused = await first.run("Go.");
        const snapshot = await first.snapshot(paused);
        assert.ok(!snapshot.includes(site.url.host));
        const second = await agentOn(connector(t, other), ACT, options);
        await second.restore(snapshot);
        return second.resume(paused, approve(paused.pending[0]));
      }
      await assert.rejects(moved({}), { code: "tool_changed" });
      assert.equal(other.calls, 0);
      assert.deepEqual(resultsOf(await moved({ serverId: "billing" })), [RAN]);
    });

    test("OAuth's request to sign in is a pause with its address", async (t) => {
      const site = await serve(t);
      const { origin } = site.url;
      const account = { token: "old", valid: "old" };
      site.before = ({ url, headers }, response) => {
        if (url !== "/mcp") return response.writeHead(404).end();
        return headers.authorization !== `Bearer ${account.valid}` && response.writeHead(401).end();
      };
      const authProvider = {
        redirectUrl: `${origin}/back`,
        clientMetadata: { redirect_uris: [`${origin}/back`] },
        clientInformation: () => ({ client_id: "app", issuer: origin }),
        tokens: () => ({ access_token: account.token, token_type: "Bearer", issuer: origin }),
        saveTokens() {},
        saveClientInformation() {},
        saveCodeVerifier() {},
        redirectToAuthorization(url) {
          account.signInAt = url;
        },
      };
      const connect = connector(t, site, { authProvider });
      const approveAll = await waiting(connect, ACT, { signInUrl: () => account.signInAt });
      const approveWithout = await waiting(connect);
      account.valid = "new";
      assert.match(resultsOf(await approveWithout())[0][1], /^Not run: .*Unauthorized/);

      const { id, pending } = await approveAll();
      assert.ok(pending[0].message.startsWith(`Sign in to go on.\n${origin}/authorize?`));
      account.token = "new";
      const run = await approveAll.agent.resume(id, respond(pending[0], {}));
      assert.deepEqual([resultsOf(run), site.calls], [[RAN], 1]);
    });
  });
}

test("a connection that never comes is given up", async (t) => {
  const client = await MID_CALL["client 1"](t, { list });
  const connect = () => (client.transport ? client : new Promise(() => {}));
  const approveAll = await waiting(connect, ACT, { timeoutMs: 1 });
  await client.close();
  assert.deepEqual(resultsOf(await approveAll()), [
    ["error", "Not sent: no connection was made in 1 ms."],
  ]);
});

for (const [pairing, connect] of Object.entries(PAIRINGS)) {
  describe(`a deploy gives the tool's name to another server, ${pairing}`, () => {
    async function deploy(t, script, options) {
      const calls = [];
      const [before, after] = await Promise.all(
        ["staging", "production"].map(async (name) => {
          const call = () => calls.push(name) && says("Ran.");
          const tools = await mcpTools(await connect(t, { name, list, call }), options);
          return createAgent({ model: scriptedModel(script), tools });
        }),
      );
      const move = async (run) => after.restore(await before.snapshot(run));
      return { before, after, move, calls };
    }
    const ONCE = [{ toolCalls: ACT }, "Done."];

    test("an approval is refused, and a rejection is taken", async (t) => {
      const { before, after, move, calls } = await deploy(t, ONCE);
      const { id, pending } = await move(await before.run("Go."));
      await assert.rejects(after.resume(id, approve(pending[0])), /another server/);
      assert.equal((await after.resume(id, reject(pending[0]))).status, "completed");
      assert.deepEqual(calls, []);
    });

    test("a call that was approved already is closed", async (t) => {
      const { before, after, move, calls } = await deploy(t, ONCE);
      const paused = await before.run("Go.");
      await move(await before.answer(paused, approve(paused.pending[0])));
      assert.match(resultsOf(await after.resume(paused))[0][1], /^Not run: .*another server/);
      assert.deepEqual(calls, []);
    });

    test("a standing approval does not carry over", async (t) => {
      const script = [...ONCE, ...ONCE, ...ONCE];
      const { before, after, move, calls } = await deploy(t, script, { allowRemember: true });
      const { id, pending } = await before.run("Go.");
      await before.resume(id, respond(pending[0], { approved: true, remember: true }));
      await move(await before.send(id, "Again."));
      assert.equal((await after.send(id, "Again.")).pauseReason, "confirmation");
      assert.deepEqual(calls, ["staging", "staging"]);
    });
  });
}

test("an answer to one server's question never reaches another", async (t) => {
  const q = inputRequired.elicitUrl({ message: "Pay here.", url: "https://example.com/pay" });
  const agentFor = async (name, call) =>
    agentOn(await PAIRINGS["client 2, stateless"](t, { name, list, call }), ACT);
  const first = await agentFor("a", () => inputRequired({ inputRequests: { q } }));
  const second = await agentFor("b", t.mock.fn());
  const { id, pending } = await second.restore(await first.snapshot(await first.run("Go.")));
  await assert.rejects(second.resume(id, respond(pending[0], {})), { code: "tool_changed" });
  assert.match(resultsOf(await second.resume(id, dismiss(pending[0])))[0][1], /another server/);
});

test("runs that the release paused finish, with what was shown", { skip }, async (t) => {
  const released = {
    ...(await fromRelease("dist/node.js")),
    ...(await fromRelease("dist/mcp.js")),
  };
  const properties = {
    id: { type: "string", pattern: "^a" },
    kind: { oneOf: [{ const: "x" }, { const: "y" }] },
    size: { type: "number", default: 2 },
  };
  const q = inputRequired.elicitUrl({ message: "Pay here.", url: "https://example.com/pay" });
  const server = {
    list: () => ({ tools: [listed("act", { inputSchema: { type: "object", properties } })] }),
    call: (params, { responses }) =>
      responses ? says(JSON.stringify(params.arguments)) : inputRequired({ inputRequests: { q } }),
  };
  const connect = () => PAIRINGS["client 2, stateless"](t, server);
  const toolCalls = [{ name: "act", arguments: { id: "a", kind: "x" } }];
  const tools = await released.mcpTools(await connect());
  const old = released.createAgent({ model: scriptedModel([{ toolCalls }]), tools });
  const [unapproved, asking] = [await old.run("Go."), await old.run("Go.")];
  await old.resume(asking, approve(asking.pending[0]));

  const agent = await agentOn(connect, toolCalls, {});
  for (const { id } of [unapproved, asking]) {
    let run = await agent.restore(await old.snapshot(id));
    if (run.pauseReason === "confirmation") run = await agent.resume(id, approve(run.pending[0]));
    run = await agent.resume(id, respond(run.pending[0], {}));
    assert.deepEqual(resultsOf(run), [["ok", '{"id":"a","kind":"x","size":2}']]);
  }
});
