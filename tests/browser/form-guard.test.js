// A press must not answer a card that has only just come under the pointer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, tool } from "askance";
import { isFocused, useForm } from "../support/form.js";
import { button, see } from "../support/page.js";

const pause = useForm();

const wipe = tool({ name: "wipe", requiresConfirmation: true, execute: () => "wiped" });

/** Shows three like approvals, each in a form of its own if `apart`, and stops the page's time. */
async function approvals(t, { apart, screen } = {}) {
  const calls = ["a", "b", "c"].map((disk) => ["wipe", { disk }]);
  const shown = await pause(t, calls, { tools: [wipe], screen });
  const { page } = shown;
  await page.evaluate((apart) => {
    const all = form.requests;
    const forms = apart ? all.map(() => document.createElement("askance-form")) : [form];
    form.replaceWith(...forms);
    // The tests say which requests show, whatever becomes of the answers.
    window.show = () => {};
    window.only = (...places) => {
      const requests = all.filter((_, at) => places.includes(at));
      if (!apart) form.requests = requests;
      else
        for (const [at, own] of forms.entries())
          own.requests = places.includes(at) ? [all[at]] : [];
    };
    only(0, 1, 2);
  }, apart);
  const steady = async () => {
    for (const one of await button(page, "Approve").all()) await one.hover();
  };
  await steady();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  return {
    ...shown,
    ids: shown.run().pending.map(({ id }) => id),
    only: (...places) => page.evaluate((places) => only(...places), places),
    async aimAt(locator) {
      const { x, y, width, height } = await locator.boundingBox();
      return [x + width / 2, y + height / 2];
    },
    async answered() {
      await shown.settle();
      return shown.sent.map(({ id }) => id);
    },
  };
}

const TALL = { viewport: { width: 800, height: 1200 }, hasTouch: true };

for (const apart of [false, true]) {
  for (const device of ["mouse", "touchscreen"]) {
    const where = apart ? "another form" : "the same form";
    test(`the ${device} does not answer a card of ${where} that slid under it`, async (t) => {
      const { page, ids, only, aimAt, answered } = await approvals(t, { apart, screen: TALL });
      const spot = await aimAt(button(page, "Approve").first());
      const press = () =>
        device === "mouse" ? page.mouse.click(...spot) : page.touchscreen.tap(...spot);
      await only(1, 2);
      await press();
      await page.clock.runFor(450);
      await press();
      await see(page, "This just moved");
      await page.keyboard.press("Space");
      assert.deepEqual(await answered(), []);

      await page.clock.runFor(1000);
      // Otherwise the browser, whose own time has run on, would count a triple tap.
      await page.touchscreen.tap(700, 5);
      await press();
      await page.getByText("This just moved").waitFor({ state: "detached" });
      assert.deepEqual(await answered(), [ids[1]]);
    });
  }
}

test("a card that has just appeared takes no click, but takes a key or a screen reader's press", async (t) => {
  const { page, ids, only, aimAt, answered } = await approvals(t, { screen: TALL });
  await only(2);
  await page.clock.runFor(1000);
  const spot = await aimAt(button(page, "Approve"));
  await only(0, 1, 2);
  await page.mouse.click(...spot);
  assert.deepEqual(await answered(), []);

  await button(page, "Approve").first().press("Enter");
  await button(page, "Approve")
    .nth(1)
    .evaluate((element) => element.click());
  assert.deepEqual(await answered(), ids.slice(0, 2));
});

test("scrolling is no move, but a page that shrinks under the pointer is one", async (t) => {
  const screen = { viewport: { width: 800, height: 400 } };
  const { page, ids, only, aimAt, answered } = await approvals(t, { screen });
  await page.evaluate(() => scrollTo(0, 0));
  await page.mouse.click(...(await aimAt(button(page, "Approve").first())));
  assert.deepEqual(await answered(), [ids[0]]);

  await page.evaluate(() => scrollTo(0, 9999));
  const spot = await aimAt(button(page, "Approve").last());
  await page.mouse.move(...spot);
  await only(0, 1);
  await page.mouse.click(...spot);
  await see(page, "This just moved");
  assert.deepEqual(await answered(), [ids[0]]);
});

test("the second half of a double click does not focus the button", async (t) => {
  const { page, answered } = await approvals(t, { screen: TALL });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  assert.equal(await isFocused(button(page, "Approve").last()), false);
  await page.keyboard.press("Space");
  assert.deepEqual(await answered(), []);
});

test("a lost race is told in plain words, where the card was", async (t) => {
  const { page, agent, run, ids, only, settle } = await approvals(t, { screen: TALL });
  await agent.answer(run(), approve(ids[1]));
  await button(page, "Reject").nth(1).press("Enter");
  await settle();
  await only(0, 2);
  const refusal = await agent.answer(run(), { id: ids[1], dismiss: true }).catch((error) => error);
  await page.evaluate((error) => Object.assign(form, { error }), {
    code: refusal.code,
    message: refusal.message,
  });
  const second = page.locator("[part~=list] > *").nth(1);
  assert.equal(await second.innerText(), "Your answer came too late: it was already settled.");
});
