// What an editor shows on hover, read from the built declarations.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { after, test } from "node:test";
import { API, JsxEmit, ModuleDetectionKind, ModuleKind, SymbolFlags } from "typescript/sync";
import { inRoot, readJson } from "../../scripts/lib/project.js";
import { fileOf } from "./run.js";

/** The types whose every member needs a text: those with methods to call, or options to set. */
const WITH_MEMBERS =
  /^(Agent|RunHandle|Client|(Durable)?Handler|Store(Closures)?|ToolDefinition|ReviewRule|Expiry|Signature|InputNeeded|\w+(Options|Query))$/;

const NEED_AN_EXAMPLE = `createAgent tool approve reject respond dismiss needsInput
  Agent.run Agent.start Agent.call Agent.resume Agent.answer Agent.send Agent.rewind Agent.watch
  Agent.inbox anthropic openaiChat openaiResponses fromAiSdk memoryStore closureStore indexedDbStore
  sqliteStore postgresStore d1Store kvStore durableObjectStore createHandler createDurableHandler
  connect signLink slackNotifier createSlackHandler webhookNotifier mcpTools otel fromAiSdkTools
  fromAiSdkMessages fromAnthropicMessages fromOpenAiMessages toUIMessages AskanceForm useRun
  useInbox scriptedModel storeSuite provideWasm`.split(/\s+/);

/** The names that examples use without declaring them, beside the package's own exports. */
const FREE_NAMES = `
  const agent: Askance.Agent, model: Askance.Model, store: Askance.Store, tools: Askance.Tool[];
  const run: Askance.Run, request: Askance.InputRequest, ctx: Askance.ExecuteContext;
  const client: Http.Client, handler: Http.Handler, authenticate: Http.HandlerOptions["authenticate"];
  const env: { DB: Cloudflare.D1Binding; KV: Cloudflare.KvBinding };
  const state: { storage: Cloudflare.DurableSqlStorage };
  const id: string, token: string, secret: string, signingSecret: string, saved: unknown[];
  const sdkTools: import("ai").ToolSet, transport: import("@modelcontextprotocol/client").Transport;
  function pay(amount: number, key: string): Promise<string>;
  function userOf(request: Request): Promise<{ id: string } | undefined>;`;

const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  // `pg` and `better-sqlite3` come without types.
  noImplicitAny: false,
  module: ModuleKind.NodeNext,
  moduleDetection: ModuleDetectionKind.Force,
  jsx: JsxEmit.ReactJSX,
  types: ["node"],
};

const api = new API({ cwd: inRoot() });
after(() => api.close());

const subpaths = Object.entries(readJson(inRoot("package.json")).exports)
  .filter(([, { types }]) => types)
  .map(([subpath, { types }]) => ({ module: `askance${subpath.slice(1)}`, file: inRoot(types) }));

/** Each export of each subpath, and each member of those that match `WITH_MEMBERS`. */
function readHovers() {
  const files = subpaths.map(({ file }) => file);
  const { checker } = api.createProgram(files, OPTIONS).getProject();
  function hoverOf(name, symbol) {
    const tags = symbol.getJsDocTags(checker);
    const textsOf = (kind) => tags.filter((tag) => tag.name === kind).map(({ text }) => text);
    const text = symbol.getDocumentationComment(checker);
    return { name, text, examples: textsOf("example"), throws: textsOf("throws") };
  }
  return subpaths.flatMap(({ module, file }) =>
    checker.getExportsOfModule(checker.getSymbolOfSourceFile(file)).flatMap((exported) => {
      const { name, flags } = exported;
      const symbol = flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const members = WITH_MEMBERS.test(name)
        ? checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))
        : [];
      return [
        { ...hoverOf(name, symbol), module, isValue: Boolean(symbol.flags & SymbolFlags.Value) },
        ...members.map((member) => hoverOf(`${name}.${member.name}`, member)),
      ];
    }),
  );
}

const hovers = readHovers();

test("every export, method and option has a hover text", () => {
  const without = hovers.filter(({ text }) => !text.trim()).map(({ name }) => name);
  assert.deepEqual(without, []);
});

test("the main exports have an example", () => {
  const has = (wanted) => hovers.some(({ name, examples }) => name === wanted && examples.length);
  assert.deepEqual(
    NEED_AN_EXAMPLE.filter((name) => !has(name)),
    [],
  );
});

/** Compiles `[name, code]` pairs as modules that share the free names, and returns the errors. */
function errorsIn(t, sources) {
  const values = new Map(hovers.filter((h) => h.isValue).map(({ name, module }) => [name, module]));
  const globals = `import type * as Askance from "askance";
    import type * as Cloudflare from "askance/cloudflare";
    import type * as Http from "askance/http";
    declare global {
      ${[...values].map(([name, from]) => `const ${name}: typeof import("${from}").${name};`).join("\n")}
      ${FREE_NAMES}
    }`;
  const files = [["globals", globals], ...sources].map(([name, code]) =>
    fileOf(t, code, `${name}.tsx`),
  );
  const program = api.createProgram(files, OPTIONS);
  const errors = [...program.getSyntacticDiagnostics(), ...program.getSemanticDiagnostics()];
  return errors.map(({ fileName, text }) => `${basename(fileName)}: ${text}`);
}

test("every example compiles against the package", (t) => {
  const sources = hovers.flatMap(({ name, examples }) => examples.map((code) => [name, code]));
  assert.deepEqual(errorsIn(t, sources), []);
});

test("every @throws names error codes that exist", (t) => {
  const check = (text) => {
    // A code comes first, or has an underscore.
    const words = [...text.matchAll(/`(\w+)`/g)].map(([, word]) => word);
    const codes = [words[0], ...words.filter((word) => word.includes("_"))];
    return `(${JSON.stringify(codes)}) satisfies import("askance").ErrorCode[];`;
  };
  const sources = hovers.flatMap(({ name, throws }) => throws.map((text) => [name, check(text)]));
  assert.notEqual(sources.length, 0);
  assert.deepEqual(errorsIn(t, sources), []);
});
