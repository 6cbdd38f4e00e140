// npm runs this when another project installs this one from git or from a folder, and then it
// must build. It also runs it for every `npm install` in the checkout, which must stay quick.
import { realpathSync } from "node:fs";
import { build } from "./build/index.js";
import { root } from "./lib/project.js";
import { main } from "./lib/shell.js";

const installingInto = process.env.npm_config_local_prefix ?? root;
if (realpathSync(installingInto) !== root) await main(build);
