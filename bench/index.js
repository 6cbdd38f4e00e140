// npm run bench [-- --only askance,ai-sdk] [--release <package folder>] [--json]: Askance beside its peers.
// askance.js and each file in peers/ is an adapter, as lib/scenario.js describes.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "../scripts/build/index.js";
import { filesIn, inRoot, manifest, readJson } from "../scripts/lib/project.js";
import { Failure, main } from "../scripts/lib/shell.js";
import { npm, setUpPackages } from "../scripts/setup/packages.js";

const PEERS = "bench/peers";
const KNOWN = ["askance", ...filesIn(PEERS, ".js").map((file) => basename(file, ".js"))];
const USAGE = `The options are --json, --release with the folder of an askance package, and --only with names from: ${KNOWN.join(",")}`;

/** @type {Record<string, string>} */
const versions = readJson(`${PEERS}/package.json`).dependencies;

function readOptions() {
  try {
    const { values } = parseArgs({
      options: { json: { type: "boolean" }, only: { type: "string" }, release: { type: "string" } },
    });
    return { ...values, names: [...new Set(values.only?.split(",") ?? KNOWN)] };
  } catch {
    throw new Failure(USAGE);
  }
}

function installPeers() {
  if (versions.zod !== manifest.devDependencies.zod) {
    throw new Failure(`package.json and ${PEERS}/package.json must have the same version of zod.`);
  }
  const quietly = ["--no-audit", "--no-fund", "--silent"];
  npm(["install", "--prefix", inRoot(PEERS), "--no-save", "--ignore-scripts", ...quietly], {
    hint: `Cannot install the peers. Run \`npm ci\` in ${PEERS} to see why.`,
  });
}

await main(async () => {
  const { json, names, release } = readOptions();
  if (!names.every((name) => KNOWN.includes(name))) throw new Failure(USAGE);
  setUpPackages();
  if (names.includes("askance")) await build();
  if (names.some((name) => name !== "askance")) installPeers();
  // It imports esbuild, which may have arrived only now.
  const { compare } = await import("./lib/compare.js");
  const { markdown } = await import("./lib/report.js");

  // Away from node_modules, so that a bundle cannot load anything that it does not contain.
  const folder = mkdtempSync(join(tmpdir(), "askance-bench-"));
  try {
    const results = await compare(names, folder, release);
    console.log(json ? JSON.stringify({ versions, ...results }, null, 2) : markdown(results));
  } finally {
    rmSync(folder, { recursive: true });
  }
});
