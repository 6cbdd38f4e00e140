// One call through the gate, and taking a conversation back.
import { createAgent, memoryStore, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { runFragment } from "../run.js";

const deploy = tool({ name: "deploy", requiresConfirmation: true, execute: () => "Deployed." });

export default {
  "docs/migrating.md": {
    "call-17": (code, t) => runFragment(code, t, { store: memoryStore(), deploy }),
  },
  "docs/conversations.md": {
    "Draft the menu": (code, t) =>
      runFragment(code, t, { agent: createAgent({ model: scriptedModel(["Here."]) }) }),
  },
};
