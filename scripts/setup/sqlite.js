// better-sqlite3's native part. Only the tests need it, and it fits one version of Node, so
// package.json turns its install script off and it is made here, once for each version.
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { inCache, inRoot, manifest } from "../lib/project.js";
import { Failure, outputOf, say } from "../lib/shell.js";
import { npm } from "./packages.js";

const NAME = "better-sqlite3";
const HOME = inRoot("node_modules", NAME);
const ADDON = join(HOME, "build/Release/better_sqlite3.node");

const loads = () =>
  outputOf(process.execPath, ["-e", `require("${NAME}")(":memory:")`]) !== undefined;

function compile() {
  say(`Fetching or compiling ${NAME} for Node ${process.versions.node}. This can take a minute`);
  // Most installations of Node bring their headers, which saves a download.
  const prefix = dirname(dirname(process.execPath));
  const hasHeaders = existsSync(join(prefix, "include/node/node.h"));
  npm(["run", "install", "--prefix", HOME, "--silent"], {
    env: { CFLAGS: "-O1", JOBS: "max", ...(hasHeaders && { npm_config_nodedir: prefix }) },
    hint: `Cannot build ${NAME}. It needs Python, make and a C++ compiler.`,
  });
}

export function setUpSqlite() {
  if (loads()) return;
  const abi = `${process.platform}-${process.arch}-${process.versions.modules}`;
  const cached = inCache(`${NAME}-${manifest.devDependencies[NAME]}`, `${abi}.node`);
  if (existsSync(cached)) cpSync(cached, ADDON);
  if (loads()) return;
  compile();
  if (!loads()) {
    throw new Failure(
      `${NAME} was built, but Node ${process.versions.node} cannot load it. ` +
        "Check that `npm config get nodedir` names this Node's folder, and not another version's.",
    );
  }
  cpSync(ADDON, cached);
}
