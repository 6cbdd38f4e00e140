// Writes a program that compiles only if today's declarations hold all of the released ones.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { filesIn, inRoot, readJson } from "../../scripts/lib/project.js";

/** The documented open unions, each with what tells its members apart. */
const OPEN = {
  ErrorCode: "",
  Outcome: "",
  InputRequest: "kind",
  SavedEvent: "type",
  RunEvent: "type",
  Part: "type",
};

/** Only Askance makes these, so they may gain required members. */
const OURS = /^(Agent|Client|RunHandle|(Durable)?Handler|ScriptedModel|AskanceForm|Labels)$/;

const TYPE_ARGUMENTS = {
  Awaitable: "<string>",
  DurableHandlerOptions: "<{ env: 1 }>",
  HandlerConfig: "<{ env: 1 }, string>",
  StandardResult: "<string>",
  ToolOptions: "<{ arg: 1 }>",
};

const importOf = (from, file) =>
  `import("./${relative(from, file)
    .replaceAll("\\", "/")
    .replace(/\.d\.ts$/, ".js")}")`;

const exportsOf = (folder) => readJson(join(folder, "package.json")).exports;
const typesOf = (folder, subpath) => join(folder, exportsOf(folder)[subpath].types);

/** Two copies of a brand, a private member or an open union would never match. */
function reconcile(file) {
  const today = importOf(dirname(file), typesOf(inRoot(), "."));
  let text = readFileSync(file, "utf8")
    .replace(/^ *#private;\n/gm, "")
    .replace(/^declare global \{.*?^\}/gms, "")
    .replace(/^export interface (Tool|ToolReturn) \{.*?^\}/gms, `export type $1 = ${today}.$1;`);
  for (const [name, tag] of Object.entries(OPEN)) {
    const known = tag ? `{ ${tag}: Released${name}["${tag}"] }` : `Released${name}`;
    const widened = `export type ${name} = Released${name} | Exclude<${today}.${name}, ${known}>;`;
    text = text.replace(`export type ${name} =`, `${widened}\ntype Released${name} =`);
  }
  writeFileSync(file, text);
}

/** The names of the types that a declaration file exports. A class is one too. */
function typesIn(file) {
  const text = readFileSync(file, "utf8");
  const all = (pattern) => [...text.matchAll(pattern)];
  return [
    ...all(/^export (?:interface|type|declare class) (\w+)/gm).map(([, name]) => name),
    ...all(/^export (?:type )?\{(.*?)\}/gm).flatMap(([, list]) => list.match(/\b[A-Z]\w*/g) ?? []),
    ...all(/^export (?:type )?\* from "(.*)\.js"/gm).flatMap(([, path]) =>
      typesIn(join(dirname(file), `${path}.d.ts`)),
    ),
  ];
}

// Assignability overlooks an optional member that is gone, and a method that takes less.
const PRELUDE = `
type Opaque = AbortSignal | Request | Response | Headers | URL | ReadableStream | Event;
type Paths<T, At extends string = "", Depth extends 0[] = []> =
  Depth["length"] extends 5 ? never
  : unknown extends T ? \`\${At}: unknown\`
  : T extends string | number | boolean | null | undefined
    ? \`\${At}: \${string extends T ? "string" : number extends T ? "number" : T}\`
  : T extends Opaque ? \`\${At}: built in\`
  : T extends PromiseLike<infer Value> ? Paths<Value, At, Depth>
  : T extends readonly (infer Item)[] ? Paths<Item, \`\${At}[]\`, [...Depth, 0]>
  : Members<T, At, Depth> | (T extends (...args: infer Args) => infer Result
    ? Paths<Result, \`\${At}()\`, [...Depth, 0]> | Members<Omit<Args, keyof []>, \`\${At}()\`, Depth>
    : never);
type Members<T, At extends string, Depth extends 0[]> = {
  [Key in Own<T>]: \`\${At}.\${Key}\` | Paths<T[Key], \`\${At}.\${Key}\`, [...Depth, 0]>
}[Own<T>];
type Own<T> = Exclude<keyof T & string, T extends HTMLElement ? keyof HTMLElement : never>;
declare function a<T>(): T;
`;

/** Makes `folder`, an unpacked release, a project for tsc. That changes its declarations. */
export function writeComparison(folder) {
  for (const file of filesIn(join(folder, "dist/types"), ".d.ts")) reconcile(file);
  const lines = [];
  const fits = (from, to) => lines.push(`a<${from}>() satisfies ${to};`);
  const keeps = (was, is) => fits(`Exclude<Paths<${was}>, Paths<${is}>>`, "never");

  for (const [subpath, { types }] of Object.entries(exportsOf(folder))) {
    if (!types) continue;
    const [was, is] = [folder, inRoot()].map((at) => importOf(folder, typesOf(at, subpath)));
    fits(`typeof ${is}`, `typeof ${was}`);
    keeps(`typeof ${was}`, `typeof ${is}`);
    for (const name of typesIn(typesOf(folder, subpath))) {
      const [old, now] = [was, is].map((from) => `${from}.${name}${TYPE_ARGUMENTS[name] ?? ""}`);
      fits(now, old);
      if (!OURS.test(name)) fits(old, now);
      keeps(old, now);
    }
  }
  writeFileSync(join(folder, "comparison.ts"), `${PRELUDE}${lines.join("\n")}\nexport {};\n`);
  const project = {
    extends: inRoot("tests/release/programs/tsconfig.json"),
    files: ["comparison.ts"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
}
