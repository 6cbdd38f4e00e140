// The chat protocols' own clients, on a server whose runs are in Durable Objects.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "askance/client";
import { agUi, useChat } from "../frontends/clients.js";
import { until } from "../http/world.js";
import { openShop } from "./shop.js";

let shop;
before(async () => {
  shop = await openShop("durable");
});
after(() => shop?.close());

const server = {
  fetch(url, init) {
    const headers = new Headers(init.headers);
    headers.set("authorization", `Bearer ${headers.get("x-user")}`);
    return fetch(shop.url + new URL(url).pathname, { ...init, headers });
  },
};

for (const open of [agUi, useChat]) {
  test(`${open.name}: a thread outlives a restart, and is its owner's alone`, async () => {
    const owner = `${open.name}-ann`;
    const [ann, bob] = [open(server, owner), open(server, `${open.name}-bob`)];
    await ann.say("refund");
    await bob.say("ask_user");
    const [request] = ann.pending();
    assert.deepEqual([request.kind, bob.pending()[0].kind], ["confirmation", "provide_input"]);

    await shop.restart();
    await ann.answer([request, { approved: true }]);
    assert.deepEqual(ann.texts(), ["Well, ok."]);
    const client = connect(shop.url, { headers: { authorization: `Bearer ${owner}` } });
    const { id } = await until(async () => (await client.list({ status: "completed" })).runs[0]);
    assert.equal(shop.world.of("execute", id).length, 1);
  });
}
