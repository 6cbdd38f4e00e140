// The installed tarball in each runtime. One that cannot be had is skipped, with the reason.
import { test } from "node:test";
import { assertRunsScript, pack, projectWith } from "./project.js";
import { getFromNpm, getNode } from "./runtimes.js";

const project = await projectWith((await pack()).tarball);

const RUNTIMES = [
  { name: "Node 20", get: () => getNode(20), from: "micromamba" },
  { name: "Node 24", get: () => getNode(24), from: "micromamba" },
  { name: "Bun", get: () => getFromNpm("bun", "1.5.0"), from: "npm" },
  {
    name: "Deno",
    get: () => getFromNpm("deno", "2.9.6"),
    from: "npm",
    args: ["run", "--allow-read"],
  },
];

for (const { name, get, from, args = [] } of RUNTIMES) {
  test(name, async (t) => {
    const program = get();
    if (program) await assertRunsScript(project, program, ...args);
    else t.skip(`Cannot get ${name}: it is not on PATH, and ${from} did not install it.`);
  });
}
