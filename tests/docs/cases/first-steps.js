// The examples that open a page about the agent.
import { scriptedModel } from "askance/testing";
import { calls } from "../../support/engine.js";
import { runFragment } from "../run.js";

const calling = (call) => scriptedModel([calls(call), "Done."]);

export default {
  "docs/pauses.md": {
    "paused.status": (code, t) => runFragment(code, t, { model: calling("deploy") }),
  },
  "docs/schemas.md": {
    '"reserve"': (code, t) => runFragment(code, t),
  },
};
