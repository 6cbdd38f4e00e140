import { expectSame } from "./expect.js";
import {
  AWKWARD_NAMES,
  type Cases,
  change,
  entries,
  expectIds,
  expectRun,
  saveAll,
  tombstone,
} from "./fixtures.js";

export const saving: Cases = {
  async "an unknown run loads as undefined"(store) {
    expectSame("loading", await store.load("run"), undefined);
  },

  async "each save replaces the head and appends to the log"(store) {
    const last = change("run", 4, { append: entries(12) });
    const first = entries(1, 2, 3, 4, 5, 6, 7, 8, 9);
    await saveAll(store, change("run", 1, { append: first }), change("run", 2));
    await saveAll(store, change("run", 3, { append: entries(10, 11) }), last);
    await expectRun(store, last, [...first, ...entries(10, 11, 12)]);
  },

  async "load gives the entries from any index"(store) {
    await saveAll(store, change("run", 1, { append: entries(0, 1, 2) }));
    await saveAll(store, change("run", 2, { append: entries(3, 4) }));
    for (let from = 0; from <= 6; from++) {
      const run = await store.load("run", { from });
      const log = entries(0, 1, 2, 3, 4).slice(from);
      expectSame(`loading from ${from}`, [run?.revision, run?.log], [2, log]);
    }
  },

  async "a loaded run does not change with later saves"(store) {
    await saveAll(store, change("run", 1, { append: entries(1) }));
    const before = await store.load("run");
    await saveAll(store, change("run", 2, { append: entries(2) }));
    expectSame("the earlier load", [before?.revision, before?.log], [1, entries(1)]);
  },

  async "a save that expects another revision changes nothing"(store) {
    const last = change("run", 2, { append: entries(2) });
    await saveAll(store, change("run", 1, { append: entries(1) }), last);
    const summary = { status: "failed" } as const;
    for (const expected of [null, 0, 1, 3]) {
      for (const mode of [{}, { replace: true } as const]) {
        const stale = change("run", 4, { expected, append: entries(9), summary, ...mode });
        expectSame(`saving over ${expected}`, await store.save(stale), false);
      }
    }
    expectSame("repeating a save", await store.save(last), false);
    await expectRun(store, last, entries(1, 2));
    await expectIds(store, summary, []);
  },

  async "a save that expects a run does not create one"(store) {
    for (const expected of [0, 1]) {
      const orphan = change("run", 2, { expected, append: entries(9) });
      expectSame(`saving over ${expected}`, await store.save(orphan), false);
    }
    expectSame("loading", await store.load("run"), undefined);
    await saveAll(store, change("run", 1));
    await expectRun(store, change("run", 1), []);
  },

  async "revisions may start anywhere and leap"(store) {
    const last = change("run", 2 ** 40, { expected: 0, append: entries(2) });
    await saveAll(store, change("run", 0, { expected: null, append: entries(1) }), last);
    await saveAll(store, change("restored", 7, { expected: null }));
    await expectRun(store, last, entries(1, 2));
    await expectRun(store, change("restored", 7), []);
  },

  async "of saves that race, exactly one wins, whole"(store) {
    const log = [];
    for (const revision of [1, 2]) {
      const rivals = [0, 1, 2, 3, 4, 5, 6, 7].map((n) =>
        change("run", revision, { head: `{"rival":${n}}`, append: entries(n, n) }),
      );
      const results = await Promise.all(rivals.map((rival) => store.save(rival)));
      const winners = rivals.filter((_, index) => results[index]);
      expectSame("the number of winners", winners.length, 1);
      for (const winner of winners) {
        log.push(...winner.append);
        await expectRun(store, winner, log);
      }
    }
  },

  async "a load during a save sees one revision"(store) {
    await saveAll(store, change("run", 1, { append: entries(1) }));
    for (const revision of [2, 3]) {
      const before = store.load("run");
      const saved = saveAll(store, change("run", revision, { append: entries(revision) }));
      const [, ...runs] = await Promise.all([saved, before, store.load("run")]);
      for (const run of runs) {
        const seen = run?.revision ?? 0;
        const whole = [change("run", seen).head, entries(1, 2, 3).slice(0, seen)];
        expectSame(`revision ${seen}`, [run?.head, run?.log], whole);
      }
    }
  },

  async "replace drops the log of that run alone"(store) {
    const neighbour = change("run2", 1, { append: entries(7) });
    await saveAll(store, change("run", 1, { append: entries(1, 2, 3) }), neighbour);
    const last = change("run", 3, { append: entries(5) });
    await saveAll(store, change("run", 2, { replace: true, append: entries(4) }), last);
    await expectRun(store, last, entries(4, 5));
    await expectRun(store, neighbour, entries(7));
    expectSame("loading from 1", (await store.load("run", { from: 1 }))?.log, entries(5));
  },

  async "a tombstone loads, is never listed, and can be replaced"(store) {
    const summary = { owner: "owner", wakeAt: 1 };
    await saveAll(store, change("run", 1, { append: entries(1), summary }), tombstone("run", 2));
    await expectRun(store, tombstone("run", 2), []);
    for (const query of [
      {},
      { owner: "owner" },
      { status: "running" } as const,
      { dueBefore: 9 },
    ]) {
      await expectIds(store, query, []);
    }
    expectSame("creating over it", await store.save(change("run", 1)), false);

    const restored = change("run", 3, { replace: true, append: entries(2) });
    await saveAll(store, restored);
    await expectRun(store, restored, entries(2));
    await expectIds(store, {}, ["run"]);
  },

  async "ids are any text"(store) {
    const changes = AWKWARD_NAMES.map((id, n) => change(id, 1, { append: entries(n) }));
    await saveAll(store, ...changes);
    for (const each of changes) await expectRun(store, each, each.append);
  },

  async "heads and entries come back as they were"(store) {
    const append = [
      { texts: AWKWARD_NAMES, "": "", nested: [[{ a: null }], {}, [], true, false] },
      { numbers: [0, -1, 0.1, 1e21, 5e-324, Number.MAX_SAFE_INTEGER] },
      JSON.parse('{"__proto__":{"a":1}}'),
    ];
    const head = `{"z":1.0, "a":12345678901234567890,\n"texts":${JSON.stringify(AWKWARD_NAMES)}}`;
    const saved = change("run", 1, { head, append });
    await saveAll(store, saved);
    await expectRun(store, saved, append);
  },

  async "one save can append thousands of entries"(store) {
    const saved = change("run", 1, { append: Array.from({ length: 3000 }, (_, n) => ({ n })) });
    await saveAll(store, saved);
    await expectRun(store, saved, saved.append);
  },

  async "a head, summary or entry of over 2 MB is kept whole"(store) {
    // However a store cuts this, some cut falls inside a surrogate pair or before a byte order mark.
    const pairs = "😀".repeat(160_000);
    const text = `${pairs}.${pairs}${"\ufeff".repeat(310_000)}`;
    const append = [{ n: 1 }, { text }];
    const big = change("run", 1, {
      head: JSON.stringify({ text }),
      append,
      summary: { metadata: { text } },
    });
    await saveAll(store, big);
    await expectRun(store, big, append);
    expectSame("the large summary", (await store.list({})).runs, [big.summary]);

    const small = change("run", 2, { append: entries(2) });
    await saveAll(store, small);
    await expectRun(store, small, [...append, ...entries(2)]);
    expectSame("the next summary", (await store.list({})).runs, [small.summary]);
  },
};
