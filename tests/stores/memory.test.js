import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "askance";
import { change } from "../support/changes.js";

test("entries are kept by reference, and the list that brought them is left alone", async () => {
  const store = memoryStore();
  const append = Object.freeze([Object.freeze({ n: 1 })]);
  await store.save(change("run", 1, { append }));
  await store.save(change("run", 2));
  assert.equal((await store.load("run")).log[0], append[0]);
});

test("a bad query names its field", async () => {
  const bad = {
    limit: [0, -1, 1.5, "5"],
    dueBefore: [Number.NaN, "1"],
    owner: [null],
    status: [1],
  };
  for (const [field, values] of Object.entries(bad)) {
    for (const value of values) {
      const error = { code: "invalid_input", message: new RegExp(field) };
      await assert.rejects(memoryStore().list({ [field]: value }), error);
    }
  }
});

test("a cursor is safe in a URL, and fits only its own order", async () => {
  const store = memoryStore();
  const ids = ["???", ">>>", "~~~", "\x7f\x7f\x7f", "😀"];
  for (const id of ids) await store.save(change(id, 1));
  for (let limit = 1; limit < ids.length; limit++) {
    const { cursor } = await store.list({ limit });
    assert.match(cursor, /^\w+$/);
    await assert.rejects(store.list({ cursor, dueBefore: 1 }), { code: "invalid_input" });
  }
});
