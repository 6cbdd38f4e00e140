// What every server does for approvers, wherever it keeps its runs. Each test has its own role.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, connect, dismiss, signLink } from "askance/http";
import { caller } from "./described.js";
import { asking, NO, SECRET, YES } from "./desk.js";
import { until } from "./world.js";

const SHOWN = ["args", "callId", "id", "kind", "message", "requestedAt", "status", "tool"];

/** `server()` gives `{ url, world, host(method, ...args) }`, for a desk whose `env.REGION` is "eu". */
export function teamContract(server) {
  const as = (token) => connect(server().url, { headers: { authorization: `Bearer ${token}` } });
  const firstFor = (token) => until(async () => (await as(token).inbox()).items[0]);
  const ended = (token, run) =>
    until(async () => {
      const now = await as(token).get(run);
      return now.status === "completed" && now;
    });
  const contexts = (run) =>
    server()
      .world.of("execute", run.id)
      .map(({ context }) => context);

  test("two approvers of other owners decide, and the run goes on as its owner", async () => {
    const asked = [];
    const onInputRequired = (request) => void asked.push(request);
    const run = await as("ann").run(asking("a", { quorum: 2 }), { onInputRequired });
    assert.deepEqual([Object.keys(run.pending[0]).sort(), asked], [SHOWN, []]);
    const listed = await caller(server().url, "ann")("GET", "/v1/runs?pending=true");
    assert.deepEqual(
      listed.body.runs.map(({ pending }) => pending),
      [run.pending],
    );

    const item = await firstFor("a-1");
    assert.deepEqual([item.runId, item.owner, item.request.requestedBy], [run.id, "ann", ["ann"]]);
    const call = caller(server().url, "a-1");
    assert.deepEqual((await call("GET", "/v1/inbox")).body, { items: [item] });
    assert.deepEqual((await call("GET", `/v1/inbox/${item.ref}`)).body, item);
    assert.equal(await as("a-1").get(run), undefined);

    const { body } = await call("POST", `/v1/inbox/${item.ref}`, { ...YES, privateNote: "Hm." });
    assert.deepEqual([body.request.status, body.request.votes[0].privateNote], ["pending", "Hm."]);
    await until(async () => (await as("a-1").inbox()).items.length === 0);
    assert.equal((await as("a-1").answerInbox(item.ref, YES)).request.votes.length, 1);
    assert.equal((await as("a-2").answerInbox(item.ref, YES)).request.status, "answered");
    assert.equal((await ended("ann", run)).text, "ok: refunded");
    assert.deepEqual(JSON.parse(JSON.stringify(contexts(run))), [{ owner: "ann", region: "eu" }]);
    await assert.rejects(as("a-3").answerInbox(item.ref, NO), { code: "already_settled" });
    for (const notice of ["mail opened", "chat opened", "mail voted", "chat settled"]) {
      await server().world.heard(notice, run.id);
    }
    assert.deepEqual((await as("ann").list({ pending: true })).runs, []);
  });

  test("a tool that the owner's request drives gets that request's context", async () => {
    const run = await as("bob/app").run('["refund", {}]');
    const context = { owner: "bob", actor: "app", token: "Bearer bob/app", region: "eu" };
    assert.deepEqual(contexts(run), [context]);
  });

  test("to a requester or an outsider the item does not exist, whatever the body says", async () => {
    const run = await as("cy/b-1").run(asking("b"));
    const { ref } = await firstFor("b-2");
    const missing = await caller(server().url, "b-2")("GET", "/v1/inbox/nonsense");
    assert.equal(missing.status, 404);
    for (const token of ["cy/b-1", "b-1", "cy", "other"]) {
      const call = caller(server().url, token);
      assert.deepEqual((await as(token).inbox()).items, []);
      assert.equal(await as(token).inboxItem(ref), undefined);
      assert.deepEqual((await call("POST", `/v1/inbox/${ref}`, YES)).body, missing.body);
    }
    const claimed = approve(run.pending[0], { answeredBy: "b-2", roles: ["b"] });
    for (const method of ["resume", "answer"]) {
      await assert.rejects(as("cy/x")[method](run, claimed), { code: "forbidden" });
    }
    const lead = as("b-2");
    await assert.rejects(lead.answerInbox(ref, { ...YES, roles: [] }), { code: "invalid_input" });
    await assert.rejects(lead.answerInbox(ref, {}), /needs an input/);
    const bad = await lead.answerInbox(ref, { input: { approved: 1 } }).catch((error) => error);
    assert.deepEqual([bad.code, bad.issues[0].path], ["invalid_answer", "/approved"]);

    const withdrawn = await as("cy/b-1").resume(run, dismiss(run.pending[0]));
    assert.deepEqual([withdrawn.settled[0].status, contexts(run)], ["dismissed", []]);
  });

  test("an approver who shares the owner lends no credentials to the tool", async () => {
    const run = await as("firm/clerk").run(asking("c"));
    assert.equal((await as("firm/c-1").resume(run, approve(run.pending[0]))).text, "ok: refunded");
    assert.deepEqual(JSON.parse(JSON.stringify(contexts(run))), [{ owner: "firm", region: "eu" }]);
  });

  test("an inbox has pages, across owners and oldest first", async () => {
    const ids = [];
    for (const owner of ["d1", "d2", "d3"]) ids.push((await as(owner).run(asking("d"))).id);
    await until(async () => (await as("d-1").inbox()).items.length === 3);
    const first = await as("d-1").inbox({ limit: 2 });
    const second = await as("d-1").inbox({ cursor: first.cursor });
    assert.deepEqual(
      [...first.items, ...second.items].map(({ runId }) => runId),
      ids,
    );
    assert.deepEqual(await server().host("inbox", { actor: "x", roles: ["d"], limit: 2 }), first);
    await assert.rejects(as("d-1").inbox({ limit: 201 }), /at most 200/);
    await assert.rejects(as("d-1").inbox({ cursor: "x" }), /cursor/);
  });

  test("a link answers once, as the person whom it names", async () => {
    const { id } = await as("eve").run(asking("e"));
    const { run, request } = await server().world.heard("mail opened", id);
    const signer = { secret: SECRET, baseUrl: server().url };
    const link = await signLink(signer, { run, request, actor: "mail", roles: ["e"] });
    assert.match(await (await fetch(link)).text(), /Allow refund to run/);
    const post = (body) => caller(server().url)("POST", new URL(link).pathname, body);
    assert.equal((await post({ ...NO, note: "Too late." })).body.request.answeredBy, "mail");
    assert.equal((await post(YES)).status, 409);
    assert.match((await ended("eve", run)).text, /^rejected: .*Too late\./s);
  });

  test("the host reads the record, and only the host erases it", async () => {
    const { host } = server();
    const since = Date.now();
    const person = { actor: "f-1", roles: ["f"] };
    const runs = [];
    for (const [owner, answer] of [
      ["f1", YES],
      ["f2", NO],
      ["f3", YES],
    ]) {
      const run = await as(owner).run(asking("f"));
      const { ref } = await until(async () =>
        (await host("inbox", person)).items.find(({ runId }) => runId === run.id),
      );
      assert.equal((await host("inboxItem", ref, person)).runId, run.id);
      await assert.rejects(host("answerInbox", { ref }, person, YES), { code: "invalid_input" });
      await host("answerInbox", ref, person, answer);
      runs.push(await ended(owner, run));
    }
    const record = await until(async () => {
      const found = await host("decisions", { since });
      return found.length === 3 && found;
    });
    assert.deepEqual(
      record.map(({ runId, owner, outcome, requests }) => [
        runId,
        owner,
        outcome,
        requests[0].votes[0].by,
      ]),
      runs.map(({ id, owner }, index) => [id, owner, index === 1 ? "rejected" : "ok", "f-1"]),
    );

    await assert.rejects(as("f1").delete(runs[0]), { code: "forbidden" });
    await host("delete", runs[0]);
    assert.equal(await as("f1").get(runs[0]), undefined);

    const waiting = await as("f4").run(asking("f"));
    assert.deepEqual(await host("prune", { updatedBefore: 1 }), []);
    const pruned = [];
    await until(async () => {
      pruned.push(...(await host("prune", { updatedBefore: Date.now() + 1000, limit: 2 })));
      return runs.slice(1).every(({ id }) => pruned.includes(id));
    });
    assert.deepEqual((await as("f2").list()).runs, []);
    assert.deepEqual(await host("decisions", { since }), []);
    assert.equal((await as("f4").get(waiting)).status, "awaiting_input");
    await assert.rejects(host("prune", { before: 1 }), { code: "invalid_input" });
  });
}
