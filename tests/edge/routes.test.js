import { after, before, describe } from "node:test";
import { contract } from "../http/contract.js";
import { KINDS, openShop } from "./shop.js";

for (const kind of KINDS) {
  describe(`the API on ${kind}, in workerd`, () => {
    let shop;
    before(async () => {
      shop = await openShop(kind);
    });
    after(() => shop?.close());
    contract(() => shop);
  });
}
