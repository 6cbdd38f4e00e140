// A stored digest is compared with a new one months later, so none may ever change.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DIGESTS } from "./digests.js";
import { readPin } from "./pins.js";

for (const [name, released] of Object.entries(readPin("release/digests.json"))) {
  test(`digests as the release did: ${name}`, async () => {
    assert.deepEqual(await DIGESTS[name](), released);
  });
}
