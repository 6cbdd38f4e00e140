// npm clones the last commit and builds it, which compiles the Rust afresh.
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/project.js";
import { assertRunsScript, output, projectWith } from "./project.js";

test("it installs and runs from a git URL", async () => {
  const commit = (await output(root, "git", "rev-parse", "HEAD")).trim();
  const project = await projectWith(`git+${pathToFileURL(root)}#${commit}`);
  await assertRunsScript(project, process.execPath);
});
