// What `npm pack` holds, and whether tools and TypeScript can find their way in it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, normalize } from "node:path/posix";
import { test } from "node:test";
import { filesIn, inRoot, manifest, readJson, root } from "../../scripts/lib/project.js";
import { addReact, node, pack, projectWith, SPECIFIERS } from "./project.js";

const { tarball, files } = await pack();
const project = await projectWith(tarball);
const read = (file) => readFileSync(join(project, "node_modules/askance", file), "latin1");

function tool(dependency, program, ...args) {
  const { bin } = readJson(`node_modules/${dependency}/package.json`);
  return node(project, inRoot("node_modules", dependency, bin[program]), ...args);
}

test("it holds what is exported, its maps and types, the docs, examples and licences, and nothing else", () => {
  const filesOf = (target) =>
    typeof target === "string" ? normalize(target) : Object.values(target).flatMap(filesOf);
  const exported = filesOf(manifest.exports);
  const needed = [...filesIn("docs"), ...exported, "LICENSE-APACHE", "LICENSE-MIT"];
  assert.deepEqual(
    needed.filter((file) => !files.includes(file)),
    [],
  );

  const allowed = [...needed, ...exported.map((file) => `${file}.map`), "README.md"];
  const isTypes = (file) => /^dist\/types\/src\/js\/.*\.d\.ts$/.test(file);
  // Running an example leaves databases, installed packages and hidden build folders beside it.
  const isExample = (file) =>
    /^examples\/.*\.(css|html|js|json|md|rs|tsx?)$/.test(file) && !/\/(\.|node_modules)/.test(file);
  assert.deepEqual(
    files.filter((file) => !allowed.includes(file) && !isTypes(file) && !isExample(file)),
    [],
  );
});

test("installing it brings no other package and runs no script", () => {
  const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
  assert.deepEqual(Object.keys(packages), ["", "node_modules/askance"]);
  assert.equal(packages["node_modules/askance"].hasInstallScript, undefined);
});

test("no file names a path of the machine that built it", () => {
  const paths = [`${root}/`, join(homedir(), ".cargo"), join(homedir(), ".rustup")];
  assert.deepEqual(
    files.filter((file) => paths.some((path) => read(file).includes(path))),
    [],
  );
});

test("source maps carry their sources, which are all the project's own", () => {
  const maps = files.filter((file) => file.endsWith(".map")).map((file) => JSON.parse(read(file)));
  assert.notEqual(maps.length, 0);
  for (const { sources, sourcesContent } of maps) {
    assert.deepEqual(
      sources.filter((source) => !/^\.\.\/(src|build)\//.test(source)),
      [],
    );
    assert.equal(sourcesContent.filter(Boolean).length, sources.length);
  }
});

test("publint", () => tool("publint", "publint", "run", tarball, "--strict"));

test("Are the Types Wrong", () =>
  tool(
    "@arethetypeswrong/cli",
    "attw",
    tarball,
    "--profile",
    "esm-only",
    "--no-definitely-typed",
    "--entrypoints",
    ...SPECIFIERS,
  ));

for (const [module, moduleResolution] of [
  ["nodenext", "nodenext"],
  ["esnext", "bundler"],
]) {
  test(`TypeScript compiles every subpath with ${moduleResolution} resolution, using every declaration`, async () => {
    addReact(project);
    const everything = SPECIFIERS.map((specifier, at) => `export * as m${at} from "${specifier}";`);
    writeFileSync(join(project, "everything.ts"), everything.join("\n"));
    const compilerOptions = {
      module,
      moduleResolution,
      target: "es2022",
      types: [],
      strict: true,
      skipLibCheck: false,
      noEmit: true,
    };
    const config = { compilerOptions, files: ["consumer.ts", "everything.ts"] };
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify(config));
    const used = await tool("typescript", "tsc", "--listFiles");
    const unused = files.filter((file) => file.endsWith(".d.ts") && !used.includes(file));
    assert.deepEqual(unused, []);
  });
}
