// Slack's limits on blocks. Its types give them only in comments, and it has no validator.
import assert from "node:assert/strict";

/** Undocumented: https://github.com/slackapi/bolt-js/issues/2509 */
const ALL_BLOCKS = 13_000;

function within(what, value, most, least = 1) {
  const size = typeof value === "string" ? Buffer.byteLength(value) : value.length;
  assert.ok(size >= least && size <= most, `${what} has a length of ${size}`);
}

/** Stricter than Slack, which would take markup, and then act on it. */
export function checkText(what, text, most) {
  within(what, text, most);
  assert.ok(text.isWellFormed(), `${what} has half of a character`);
  assert.doesNotMatch(text, /[<>]|&(?!amp;|lt;|gt;)/, `${what} is not escaped`);
}

function checkPlain(what, { type, text, emoji }, most) {
  assert.deepEqual({ type, emoji }, { type: "plain_text", emoji: false });
  checkText(what, text, most);
}

function checkButton({ type, action_id, text, value = "", url = "", confirm }) {
  assert.equal(type, "button");
  within("action_id", action_id, 255);
  checkPlain("a button", text, 75);
  within("value", value, 2000, 0);
  within("url", url, 3000, 0);
  const limits = confirm ? { title: 100, text: 300, confirm: 30, deny: 30 } : {};
  for (const [name, most] of Object.entries(limits)) checkPlain(name, confirm[name], most);
}

const BLOCKS = {
  header: ({ text }) => checkPlain("a header", text, 150),
  section: ({ text }) => checkPlain("a section", text, 3000),
  context({ elements }) {
    within("a context", elements, 10);
    for (const element of elements) checkPlain("a context's text", element, 3000);
  },
  actions({ elements }) {
    within("actions", elements, 25);
    assert.equal(new Set(elements.map(({ action_id }) => action_id)).size, elements.length);
    elements.forEach(checkButton);
  },
  input({ block_id, label, hint }) {
    within("block_id", block_id, 255);
    checkPlain("a label", label, 2000);
    checkPlain("a hint", hint, 2000);
  },
};

export function checkBlocks(blocks, most = 50) {
  within("blocks", blocks, most);
  within("all blocks", JSON.stringify(blocks), ALL_BLOCKS);
  for (const block of blocks) BLOCKS[block.type](block);
}

export function checkView({ title, submit, blocks, callback_id = "", private_metadata = "" }) {
  checkPlain("a title", title, 24);
  if (blocks.some(({ type }) => type === "input")) checkPlain("submit", submit, 24);
  within("callback_id", callback_id, 255, 0);
  within("private_metadata", private_metadata, 3000, 0);
  checkBlocks(blocks, 100);
}
