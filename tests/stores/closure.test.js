import assert from "node:assert/strict";
import { test } from "node:test";
import { closureStore } from "askance";
import { change, loadedAt } from "../support/changes.js";

const holding = (text) => closureStore({ load: () => text, save: () => assert.fail("it saved") });

async function savedText() {
  let text;
  await closureStore({ load: () => text, save: (_, json) => (text = json) }).save(change("run", 1));
  return text;
}

test("save is told the revisions, and only false is a conflict", async () => {
  for (const result of [undefined, null, 0, "", true, false]) {
    const calls = [];
    const save = async (id, _json, revisions) => calls.push([id, revisions]) && result;
    assert.equal(await closureStore({ load() {}, save }).save(change("run", 1)), result !== false);
    assert.deepEqual(calls, [["run", { expected: null, revision: 1 }]]);
  }
});

test("the first stored format opens, also as an editor would save it", async () => {
  const summary = change("run", 1).summary;
  const text = JSON.stringify({ format: 1, summary, ...loadedAt(1) }, null, 2);
  assert.deepEqual(JSON.parse(await savedText()), JSON.parse(text));
  const edited = `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`;
  assert.deepEqual(await holding(edited).load("run"), loadedAt(1));
});

test("damaged text is named, and never saved over", async () => {
  for (const text of ["", (await savedText()).slice(0, -9), "null", "[]", '{"format":1}']) {
    const error = { code: "invalid_snapshot", message: /"run" is damaged/ };
    await assert.rejects(holding(text).load("run"), error);
    await assert.rejects(holding(text).save(change("run", 1)), error);
  }
});

test("a damaged or newer run is left out of the list, and hides no other", async () => {
  const texts = { cut: "{", run: await savedText(), newer: '{"format":2}' };
  const store = closureStore({
    load: (id) => texts[id],
    save() {},
    list: () => Object.keys(texts),
  });
  assert.deepEqual(
    (await store.list({})).runs.map(({ id }) => id),
    ["run"],
  );
});

test("another run's text, a newer format and a parsed value are refused", async () => {
  const text = await savedText();
  await assert.rejects(holding(text).load("RUN"), { message: /another id/ });
  await assert.rejects(holding('{"format":2}').load("run"), { code: "newer_format" });
  await assert.rejects(holding(JSON.parse(text)).load("run"), { code: "invalid_config" });
});

test("a closure that throws is store_failed, and the next save goes through", async () => {
  const cause = new Error("disk full");
  const results = [() => Promise.reject(cause), () => {}];
  const store = closureStore({ load() {}, save: () => results.shift()() });
  await assert.rejects(store.save(change("run", 1)), {
    code: "store_failed",
    message: /disk full/,
    cause,
  });
  assert.equal(await store.save(change("run", 1)), true);
});

test("missing closures are invalid_config", async () => {
  assert.throws(() => closureStore({ load() {} }), { code: "invalid_config" });
  assert.throws(() => closureStore(), { code: "invalid_config" });
  await assert.rejects(holding(null).list({}), { code: "invalid_config", message: /list\(\)/ });
});
