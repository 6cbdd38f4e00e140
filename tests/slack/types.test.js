// What really crosses the wire is written out as TypeScript, and compiled against Slack's types.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { needsInput, UnknownOutcome } from "askance";
import { inRoot } from "../../scripts/lib/project.js";
import { fileOf } from "../docs/run.js";
import { LEADS } from "../support/teams.js";
import { desk } from "./desk.js";

const TYPES = {
  "chat.postMessage": "web.ChatPostMessageArguments",
  "chat.update": "web.ChatUpdateArguments",
  "views.open": "web.ViewsOpenArguments",
  response_url: "bolt.RespondArguments",
  response_action: "bolt.ViewResponseAction",
  block_actions: "bolt.BlockButtonAction",
  view_submission: "bolt.ViewSubmitAction",
};

// The methods take any object with a `type` as a block, so each is checked as a known one too.
const PRELUDE = `
import type * as bolt from "@slack/bolt";
import type { KnownBlock } from "@slack/types";
import type * as web from "@slack/web-api";
// @ts-expect-error
[{ type: "section", txet: "" }] satisfies KnownBlock[];
`;

test("every call, response and payload fits Slack's own types", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const execute = (_, { resumed }) =>
    resumed ? Promise.reject(new UnknownOutcome()) : needsInput({ message: "Which account?" });
  const { slack, agent } = await desk(t, {
    rule: { ...LEADS, details: { risk: 1 }, reminders: [{ afterMs: 1 }] },
    tool: { execute },
    notifier: { link: () => "http://127.0.0.1/inbox" },
  });
  t.mock.timers.tick(1);
  await agent.sweep();
  await slack.click("USTRANGER", "Approve");
  await slack.click("U2", "Reject");
  await slack.click("U1", "Approve");
  await slack.submit("U2");
  await slack.click("U1", "Answer");
  await slack.submit("U1", { Answer: " " });
  await slack.submit("U1", { Answer: "DE12" });
  await slack.click("U1", "Run it again");
  assert.deepEqual(new Set(slack.traffic.map(([what]) => what)), new Set(Object.keys(TYPES)));

  const lines = slack.traffic.flatMap(([what, json]) => [
    `(${JSON.stringify(json)}) satisfies ${TYPES[what]};`,
    `(${JSON.stringify((json.view ?? json).blocks ?? [])}) satisfies KnownBlock[];`,
  ]);
  const file = fileOf(t, PRELUDE + lines.join("\n"), "traffic.ts");
  const flags = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
  ];
  const command = [inRoot("node_modules/typescript/bin/tsc"), ...flags, file];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});
