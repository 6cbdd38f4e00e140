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

/** The release refuses a whole SQLite database for its tables, and in memory each run for itself. */
const PLACES = {
  "in SQLite"() {
    const db = database();
    const sweeps = (agent) => assert.rejects(agent.sweep(), NEWER);
    return {
      ours: sqliteStore(db),
      theirs: release.sqliteStore(db),
      contents: () => db.serialize(),
      sweeps,
    };
  },
  "in memory"() {
    const store = memoryStore();
    const sweeps = async (agent) => assert.deepEqual(await agent.sweep(), []);
    return { ours: store, theirs: store, contents: (id) => store.load(id), sweeps };
  },
};

async function assertRefused({ theirs, contents, sweeps }, id) {
  const before = await contents(id);
  const executed = [];
  const agent = release.later({ store: theirs, executed });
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
  await sweeps(agent);
  assert.deepEqual([executed, await contents(id)], [[], before]);
}

for (const [where, open] of Object.entries(PLACES)) {
  for (const id of [...RELEASED_CASES, "deleted"]) {
    test(
      `the release refuses ${id} in today's format ${where}, and leaves it`,
      whenNewer,
      async () => {
        const place = open();
        const { snapshot } = await stage(id, place.ours);
        await assertRefused(place, id);

        const store = memoryStore();
        await assert.rejects(release.later({ store }).restore(snapshot), NEWER);
        assert.equal(await store.load(id), undefined);
      },
    );
  }

  test(
    `the release refuses its own run ${where} once today's build has saved it`,
    whenNewer,
    async () => {
      const place = open();
      await release.stage("confirmation", place.theirs);
      await finish("confirmation", place.ours);
      await assertRefused(place, "confirmation");
    },
  );
}
