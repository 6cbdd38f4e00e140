// Finds a runtime on PATH, or else puts it in the cache. Each gives a path, or undefined.
import { delimiter, join } from "node:path";
import { inCache } from "../../scripts/lib/project.js";
import { onPath, outputOf } from "../../scripts/lib/shell.js";

const versionOf = (program) => outputOf(program, ["--version"]);

/** Node's makers publish no npm package, so it comes from conda-forge, if micromamba is there. */
export function getNode(major) {
  const home = inCache(`node-${major}`);
  const folders = [...process.env.PATH.split(delimiter), join(home, "bin")];
  const find = () =>
    [process.execPath, ...folders.map((folder) => join(folder, "node"))].find((path) =>
      versionOf(path)?.startsWith(`v${major}.`),
    );
  if (!find()) {
    outputOf("micromamba", ["create", "-yq", "-p", home, "-c", "conda-forge", `nodejs=${major}`]);
  }
  return find();
}

/** Bun's and Deno's own packages have their programs' names. */
export function getFromNpm(name, version) {
  const home = inCache(`${name}-${version}`);
  const cached = join(home, "node_modules/.bin", name);
  const find = () => [onPath(name), cached].find((path) => path && versionOf(path));
  if (!find()) outputOf("npm", ["install", "--prefix", home, `${name}@${version}`]);
  return find();
}
