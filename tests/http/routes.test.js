import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { createHandler } from "askance/http";
import { contract } from "./contract.js";
import { caller, document } from "./described.js";
import { listen } from "./server.js";
import { authenticate, shop } from "./shop.js";
import { world } from "./world.js";

const told = world();
let server;
before(async () => {
  server = await listen(
    createHandler(shop(told.tell), { authenticate, links: { secret: "s".repeat(32) } }),
  );
});
after(() => server.close());

contract(() => ({ url: server.url, world: told }));

test("the OpenAPI document is valid", async () => {
  assert.deepEqual(await new Validator().validate(structuredClone(document)), { valid: true });
});

test("each path takes the methods that the document gives it, and no others", async () => {
  const call = caller(server.url, "ann");
  for (const [path, { parameters: _, ...operations }] of Object.entries(document.paths)) {
    const { status, headers } = await call("PUT", path);
    const methods = Object.keys(operations).join(", ").toUpperCase();
    assert.deepEqual([status, headers.get("allow")], [405, methods], path);
  }
  assert.equal((await call("POST", "/v1/runs/x/restore")).status, 404);
});
