// The released package and today's build, on one database, as during a deploy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "askance";
import { sqliteStore } from "askance/sqlite";
import { drivers } from "../support/sqlite.js";
import { RELEASED_CASES, readPin } from "./pins.js";
import { fromRelease, skip } from "./released.js";
import { endOf, finish, later, stage } from "./stage.js";

const release = {
  ...(await fromRelease("tests/release/stage.js")),
  ...(await fromRelease("dist/sqlite.js")),
};

const database = () => drivers[0].open(":memory:");

for (const id of RELEASED_CASES) {
  test(`${id}, which the release left in a store, finishes`, { skip }, async () => {
    const db = database();
    await release.stage(id, release.sqliteStore(db));
    assert.deepEqual(await finish(id, sqliteStore(db)), endOf(id));
  });

  test(`${id}, which the release left as a snapshot, finishes`, { skip }, async () => {
    const store = memoryStore();
    await later({ store }).restore((await release.stage(id)).snapshot);
    assert.deepEqual(await finish(id, store), endOf(id));
  });
}

const format = JSON.parse((await stage("confirmation")).snapshot).askance;
const isReleasedFormat = format === readPin("format-1/snapshots/confirmation.json").askance;
const whenNewer = {
  skip: skip || (isReleasedFormat && "today's build writes the released format"),
};

const NEWER = { code: "newer_format" };

async function assertRefused(db, id) {
  const before = db.serialize();
  const executed = [];
  const agent = release.later({ store: release.sqliteStore(db), executed });
  const { snapshot } = await release.stage(id);
  const attempts = {
    run: () => agent.run("confirmation", { id }),
    get: () => agent.get(id),
    answer: () => agent.answer(id, { input: "Rent" }),
    resume: () => agent.resume(id),
    send: () => agent.send(id, "Hello."),
    stop: () => agent.stop(id),
    cancel: () => agent.cancel(id),
    delete: () => agent.delete(id),
    snapshot: () => agent.snapshot(id),
    restore: () => agent.restore(snapshot),
  };
  for (const [name, attempt] of Object.entries(attempts))
    await assert.rejects(attempt, NEWER, name);
  assert.deepEqual(await agent.sweep(), []);
  assert.deepEqual(executed, []);
  assert.ok(db.serialize().equals(before), "the database has changed");
}

for (const id of [...RELEASED_CASES, "deleted"]) {
  test(`the release refuses ${id} in today's format, and leaves it`, whenNewer, async () => {
    const db = database();
    const { snapshot } = await stage(id, sqliteStore(db));
    await assertRefused(db, id);

    const store = memoryStore();
    await assert.rejects(release.later({ store }).restore(snapshot), NEWER);
    assert.equal(await store.load(id), undefined);
  });
}

test("the release refuses its own run once today's build has saved it", whenNewer, async () => {
  const db = database();
  await release.stage("confirmation", release.sqliteStore(db));
  await finish("confirmation", sqliteStore(db));
  await assertRefused(db, "confirmation");
});
