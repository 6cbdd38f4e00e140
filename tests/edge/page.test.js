// The chat page in Chromium, with a Worker of another origin in place of its own agent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "askance/client";
import { say, useChat } from "../support/chat.js";
import { assertAccessible, button, see, textbox } from "../support/page.js";
import { startWorker } from "../support/workerd.js";

const open = useChat();

async function useServer(page, url, token) {
  await button(page, "Settings").click();
  await page.getByLabel("Provider").selectOption("Askance server");
  await page.getByLabel("Base URL").fill(url);
  await page.getByLabel(/^Token/).fill(token);
  await assertAccessible(page);
  await button(page, "Save").click();
}

test("the page holds a conversation with a server, across a reload", async (t) => {
  const page = await open(t);
  const worker = await startWorker("examples/worker/index.ts", {
    durableObjects: { RUNS: { className: "RunObject", useSQLite: true } },
    bindings: { TOKENS: "secret=shop/ann" },
  });
  t.after(() => worker.dispose());
  const url = (await worker.ready).origin;

  await useServer(page, url, "wrong");
  await see(page.getByRole("alert"), "not authenticated");
  await useServer(page, url, "secret");
  await say(page, "I want a refund");
  await textbox(page.locator("askance-form")).first().fill("1042");
  await button(page, "Submit").click();
  await button(page, "Approve").waitFor();
  await page.reload();
  await button(page, "Approve").click();
  await see(page.getByRole("log"), "Refunded order 1042");
  assert.equal(await page.getByRole("button", { name: /Export|Import/ }).count(), 0);

  const client = connect(url, { headers: { authorization: "Bearer secret" } });
  const { settled } = await client.get((await client.list()).runs[0]);
  assert.deepEqual(
    settled.map(({ answeredBy }) => answeredBy),
    ["ann", "ann"],
  );
});
