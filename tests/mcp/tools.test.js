import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { approve, createAgent, reject, respond } from "askance";
import { mcpTools } from "askance/mcp";
import { agentOn, listed, MID_CALL, PAIRINGS, resultsOf, says } from "./servers.js";

const only = (tool) => () => ({ tools: [tool] });
const namesOf = (tools) => tools.map(({ name }) => name);
const never = () => new Promise(() => {});

for (const [pairing, connect] of Object.entries(PAIRINGS)) {
  describe(pairing, () => {
    const runWith = async (t, call, options) => {
      const client = await connect(t, { list: only(listed("act")), call });
      const all = { requiresConfirmation: false, ...options };
      return (await agentOn(client, [{ name: "act" }], all)).run("Go.");
    };

    test("a call waits for approval whatever the hints, across a snapshot", async (t) => {
      const calls = [];
      const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };
      const server = {
        list: only(listed("files.read", { annotations })),
        call: ({ name, arguments: args }) => calls.push([name, args]) && says("hello"),
      };
      const [{ name }] = await mcpTools(await connect(t, server));
      const script = [1, 2].map((n) => ({ name, arguments: { n } }));
      const first = await agentOn(await connect(t, server), script, {});
      const paused = await first.run("Read.");
      assert.deepEqual([paused.pauseReason, calls], ["confirmation", []]);

      const second = await agentOn(await connect(t, server), script, {});
      await second.restore(await first.snapshot(paused));
      const [yes, no] = paused.pending;
      const run = await second.resume(paused, [approve(yes), reject(no)]);
      assert.deepEqual(calls, [["files.read", { n: 1 }]]);
      assert.deepEqual(resultsOf(run)[0], ["ok", "hello"]);
    });

    test("every page is read, and a name depends on its own tool alone", async (t) => {
      const long = "x".repeat(70);
      const pages = [
        ["a.b", "a_b"],
        ["a/b", "a_b"],
        [`${long}1`, `${long}2`],
      ];
      const list = (cursor = "0") => ({
        tools: pages[cursor].map((name) => listed(name)),
        ...(cursor < 2 && { nextCursor: String(Number(cursor) + 1) }),
      });
      const client = await connect(t, { list });
      const tools = await mcpTools(client);
      assert.equal(new Set(namesOf(tools)).size, 5);
      assert.deepEqual(namesOf(tools).slice(0, 2), ["a_b_2e7336dc", "a_b"]);
      await createAgent({ tools }).list();

      const filter = ({ name }) => name === "a.b";
      assert.deepEqual(namesOf(await mcpTools(client, { filter })), ["a_b_2e7336dc"]);
      assert.equal((await mcpTools(client, { prefix: "git_" }))[1].name, "git_a_b");
    });

    test("a tool that cannot be used is left out, with the reason", async (t) => {
      const inputSchema = { type: "object", properties: { a: { $ref: "other.json" } } };
      const tools = [listed("bad", { inputSchema }), listed("good")];
      const client = await connect(t, {
        list: () => ({ tools: [...tools, listed("a.b"), listed("a_b_2e7336dc")] }),
      });
      const skipped = new Map();
      const onSkipped = ({ name }, reason) => skipped.set(name, reason);
      assert.deepEqual(namesOf(await mcpTools(client, { onSkipped })), ["good"]);
      assert.deepEqual([...skipped.keys()], ["bad", "a.b", "a_b_2e7336dc"]);
      assert.match(skipped.get("bad"), /properties\/a\/\$ref/);
    });

    test("a tool that the SDK refuses does not take the others away", async (t) => {
      const outputSchema = { type: "object", properties: { a: { $ref: "#/$defs/gone" } } };
      const pages = [
        [listed("first"), listed("odd", { outputSchema })],
        [listed("text", { inputSchema: { type: "string" } }), { name: "bare" }, listed(7)],
        [listed("untyped", { inputSchema: {} }), listed("wordless", { description: 7 })],
      ];
      const list = (cursor = "0") => ({
        tools: pages[cursor],
        ...(cursor < 2 && { nextCursor: String(Number(cursor) + 1) }),
      });
      const client = await connect(t, { list, call: () => says("Ran.") });
      const skipped = [];
      const options = { requiresConfirmation: false, onSkipped: ({ name }) => skipped.push(name) };
      assert.deepEqual(namesOf(await mcpTools(client, options)), ["first", "odd", "untyped"]);
      assert.deepEqual(skipped, ["bare", 7, "text", "wordless"]);
      const agent = await agentOn(client, [{ name: "odd" }], options);
      assert.deepEqual(resultsOf(await agent.run("Go.")), [["ok", "Ran."]]);
    });

    test("an empty cursor is followed, unless the server means the end by it", async (t) => {
      const page = (name, nextCursor) => ({ tools: [listed(name)], nextCursor });
      const refuse = () => Promise.reject(Object.assign(new Error("Bad cursor"), { code: -32602 }));
      for (const [list, names] of [
        [(cursor) => (cursor === "" ? page("b") : page("a", "")), ["a", "b"]],
        [(cursor) => (cursor ? page("b", "") : page("a", "next")), ["a", "b"]],
        [(cursor) => (cursor === "" ? refuse() : page("a", "")), ["a"]],
      ]) {
        assert.deepEqual(namesOf(await mcpTools(await connect(t, { list }))), names);
      }
    });

    test("a default is told to the model, and never sent", async (t) => {
      const purge = { type: "boolean", description: "Empties it.", default: true };
      const inputSchema = {
        type: "object",
        properties: { purge, default: { type: "array", items: { $ref: "#/$defs/row" } } },
        $defs: { row: { type: "object", properties: { purge } } },
      };
      const call = (params) => says(JSON.stringify(params.arguments));
      const client = await connect(t, { list: only(listed("save", { inputSchema })), call });
      const args = { default: [{}] };
      const script = [1, 2].map(() => ({ name: "save", arguments: args }));
      const agent = await agentOn(client, script, { allowEdit: true });
      const { id, pending } = await agent.run("Save.");
      assert.deepEqual(pending[0].args, args);
      const edit = respond(pending[1], { approved: true, args: {} });
      const [plain, edited] = resultsOf(await agent.resume(id, [approve(pending[0]), edit]));
      assert.deepEqual(plain, ["ok", JSON.stringify(args)]);
      assert.match(edited[1], /\n\{\}$/);
      assert.deepEqual(agent.model.requests[0].tools[0].inputSchema.properties.purge, {
        type: "boolean",
        description: "Empties it. Default: true.",
      });
    });

    test("a draft-07 schema is enforced before the server hears of the call", async (t) => {
      const inputSchema = {
        $schema: "http://json-schema.org/draft-07/schema#",
        type: "object",
        properties: { at: { $ref: "#/definitions/pair" } },
        definitions: { pair: { type: "array", items: [{ type: "number" }, { type: "number" }] } },
      };
      const call = ({ arguments: { at } }) => says(at.join());
      const client = await connect(t, { list: only(listed("go", { inputSchema })), call });
      const script = [
        [1, "x"],
        [1, 2],
      ].map((at) => ({ name: "go", arguments: { at } }));
      const [bad, good] = resultsOf(await (await agentOn(client, script)).run("Go."));
      assert.match(bad[1], /\/at\/1/);
      assert.deepEqual(good, ["ok", "1,2"]);
    });

    test("images reach the model, and other media are named", async (t) => {
      const content = [
        { type: "text", text: "A chart." },
        { type: "image", data: "AAAA", mimeType: "image/png" },
        { type: "audio", data: "AAAA", mimeType: "audio/wav" },
        { type: "resource", resource: { uri: "file:///a.txt", text: "Notes" } },
        { type: "resource", resource: { uri: "x:b", blob: "BBBB", mimeType: "image/jpeg" } },
        {
          type: "resource",
          resource: { uri: "x://a/b.pdf?key=1", blob: "CCCC", mimeType: "application/pdf" },
        },
      ];
      assert.deepEqual(resultsOf(await runWith(t, () => ({ content })))[0][1], [
        { type: "text", text: "A chart." },
        { type: "image", data: "AAAA", mediaType: "image/png" },
        { type: "text", text: "[Not shown: audio, audio/wav]" },
        { type: "text", text: "file:///a.txt\nNotes" },
        { type: "image", data: "BBBB", mediaType: "image/jpeg" },
        { type: "file", mediaType: "application/pdf", data: "CCCC", name: "b.pdf" },
      ]);
    });

    test("structured content alone is the result", async (t) => {
      const run = await runWith(t, () => ({ content: [], structuredContent: { n: 1 } }));
      assert.deepEqual(resultsOf(run), [["ok", '{"n":1}']]);
    });

    test("isError, and the server's refusal, are errors for the model", async (t) => {
      const failed = await runWith(t, () => ({ ...says("Disk full."), isError: true }));
      assert.deepEqual(resultsOf(failed), [["error", "Disk full."]]);
      const refuse = () =>
        Promise.reject(Object.assign(new Error("No such file."), { code: -32602 }));
      const [[outcome, content]] = resultsOf(await runWith(t, refuse));
      assert.equal(outcome, "error");
      assert.match(content, /No such file/);
    });

    test("a timeout is an unknown outcome", async (t) => {
      const { pending } = await runWith(t, never, { timeoutMs: 20 });
      assert.equal(pending[0].kind, "unknown_outcome");
      assert.equal(pending[0].details.reason, "No result came in 20 ms.");
    });

    test("a connection lost in mid-call is unknown; one lost before is an error", async (t) => {
      const call = () => client.close().then(never);
      const client = await connect(t, { list: only(listed("act")), call });
      const agent = await agentOn(client, [{ name: "act" }]);
      assert.equal((await agent.run("Go.")).pauseReason, "unknown_outcome");
      assert.deepEqual(resultsOf(await agent.run("Go.")), [
        ["error", "Not sent: the MCP client is not connected."],
      ]);
    });
  });
}

const connect = MID_CALL["client 1"];

test("a predicate sees the server's own name for the tool", async (t) => {
  const list = () => ({ tools: [listed("read"), listed("write")] });
  const client = await connect(t, { list, call: () => says("ok") });
  const requiresConfirmation = (_args, _ctx, { name }) => name !== "read";
  const agent = await agentOn(client, [{ name: "read" }, { name: "write" }], {
    requiresConfirmation,
  });
  assert.deepEqual(
    (await agent.run("Go.")).pending.map(({ tool }) => tool),
    ["write"],
  );
});

test("a server's patterns are told to the model, and never run", async (t) => {
  const text = (pattern) => ({ type: "string", pattern });
  const properties = {
    pattern: text("^a$"),
    either: { oneOf: [text("^a$"), text("^b$")] },
    other: { not: text("^a$") },
    keyed: { patternProperties: { "^a$": {} }, additionalProperties: false },
    hidden: { $ref: "#/properties/options/%64efault" },
    options: { default: { pattern: "^a$" } },
  };
  const inputSchema = { type: "object", properties };
  const call = (params) => says(JSON.stringify(params.arguments));
  const client = await connect(t, { list: only(listed("grep", { inputSchema })), call });
  const args = { pattern: "b", either: "b", other: "b", keyed: { a: 1 }, hidden: "b" };
  const agent = await agentOn(client, [{ name: "grep", arguments: args }]);
  const [[, content]] = resultsOf(await agent.run("Go."));
  assert.deepEqual(JSON.parse(content), args);
  assert.deepEqual(agent.model.requests[0].tools[0].inputSchema.properties.pattern, {
    type: "string",
    description: "Must match /^a$/.",
  });
});

test("calls run side by side on a client that cannot be asked in mid-call", async (t) => {
  const waiting = [];
  const call = () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 2) for (const each of waiting) each(says("met"));
    });
  const client = await connect(t, { list: only(listed("meet")), call, capabilities: {} });
  const run = await (await agentOn(client, [{ name: "meet" }, { name: "meet" }])).run("Go.");
  assert.deepEqual(resultsOf(run).flat(), ["ok", "met", "ok", "met"]);
});

test("misuse is refused, and so is a list without end", async (t) => {
  const client = await connect(t, { list: only(listed("act")) });
  await assert.rejects(mcpTools({}), { code: "invalid_config" });
  await assert.rejects(
    mcpTools(() => ({})),
    { code: "invalid_config" },
  );
  await assert.rejects(mcpTools(client, { timeoutMs: 0 }), /timeoutMs/);
  await assert.rejects(mcpTools(client, { maxTimeoutMs: 0 }), /maxTimeoutMs/);
  await assert.rejects(mcpTools(client, { serverId: "" }), /serverId/);
  await assert.rejects(mcpTools(client, { signInUrl: "https://example.com" }), /signInUrl/);
  const tools = await mcpTools(client, { requireConfirmation: false });
  await assert.rejects(createAgent({ tools }).list(), /requireConfirmation/);
  const endless = await connect(t, { list: () => ({ tools: [], nextCursor: "again" }) });
  await assert.rejects(mcpTools(endless), { code: "limit_exceeded" });
});
