// A crate's public API, from rustdoc's JSON, as lines that stay true when the API only grows.
// What no addition may touch (an exhaustive type's members, a trait's required methods) is one line.
import { speller } from "./crate-spelling.js";

/** @typedef {import("./crate-spelling.js").Doc} Doc */

/** Stable Rust cannot name these, and they come and go with the toolchain. */
const UNSTABLE_TRAITS = /^(Freeze|UnsafeUnpin|StructuralPartialEq|TrivialClone)$/;

/**
 * Each item that a user can name, by its path. Rustdoc has left out the hidden ones.
 * @param {Doc} crate @param {Doc} module @param {string} prefix
 * @returns {[string, Doc][]}
 */
function exportsOf(crate, module, prefix) {
  return module.inner.module.items.flatMap((/** @type {number} */ id) => {
    const { use } = crate.index[id].inner;
    const item = crate.index[use?.id ?? id];
    if (!item) return [];
    if (use?.is_glob) return item.inner.module ? exportsOf(crate, item, prefix) : [];
    const path = prefix + (use ?? item).name;
    return item.inner.module ? exportsOf(crate, item, `${path}::`) : [[path, item]];
  });
}

/** @param {Doc} crate */
export function linesOf(crate) {
  const exported = exportsOf(crate, crate.index[crate.root], "");
  const spell = speller(crate, exported);
  /** @param {number[]} ids @returns {Doc[]} */
  const items = (ids) => ids.flatMap((id) => crate.index[id] ?? []);
  /** @param {Doc[]} members */
  const names = (members) =>
    members
      .map(({ name }) => name)
      .sort()
      .join(", ");
  /** @param {Doc} item */
  const isOpen = (item) => item.attrs.includes("non_exhaustive");

  /** Of a struct or a variant. @param {string} path @param {Doc} item @param {Doc} kind */
  function* fields(path, item, kind) {
    const named = kind.plain ?? kind.struct;
    const shown = items(named?.fields ?? kind.tuple ?? []);
    for (const { name, inner } of shown) yield `${path}.${name}: ${spell.type(inner.struct_field)}`;
    if (isOpen(item) || named?.has_stripped_fields || kind.tuple?.includes(null)) return;
    const form = named ? `{ ${names(shown)} }` : kind.tuple ? `(${names(shown)})` : "a unit";
    yield `${path} is exactly ${form}`;
  }

  /** @param {string} path @param {Doc} type */
  function* impls(path, type) {
    for (const { inner } of items(type.impls)) {
      const { trait, generics, blanket_impl, is_negative, for: subject } = inner.impl;
      if (blanket_impl || is_negative) continue;
      const members = items(inner.impl.items);
      const self = spell.type(subject);
      if (!trait) {
        for (const member of members) yield* lines(`${path}::${member.name}`, member, self);
        continue;
      }
      const name = spell.path(trait, self);
      if (UNSTABLE_TRAITS.test(name)) continue;
      // The trait fixes its methods, so a derived impl and a written one give the same lines.
      const header = `${self} implements ${name}${spell.generics(generics, self)}`;
      yield header;
      for (const { name, inner } of members.filter(({ inner }) => inner.assoc_type)) {
        yield `${header} with ${name} = ${spell.type(inner.assoc_type.type, self)}`;
      }
    }
  }

  /** @param {string} path @param {Doc} item @param {string} [self] @returns {Generator<string>} */
  function* lines(path, item, self) {
    const [kind, body] = Object.entries(item.inner)[0] ?? [];
    if (kind === "function") return yield `${path}: ${spell.signature(body, self)}`;
    const lifetimes = body.generics?.params.filter((/** @type {Doc} */ { kind }) => kind.lifetime);
    yield `${path}: ${kind}${" '_".repeat(lifetimes?.length ?? 0)}${spell.generics(body.generics)}` +
      (body.type ? ` ${spell.type(body.type, self)}` : "");
    if (body.impls) yield* impls(path, body);
    if (kind === "struct" || kind === "variant") yield* fields(path, item, body.kind);

    const members = items(body.variants ?? body.items ?? []);
    for (const member of members) yield* lines(`${path}::${member.name}`, member);
    if (kind === "enum" && !isOpen(item) && !body.has_stripped_variants) {
      yield `${path} is exactly one of ${names(members)}`;
    }
    if (kind === "trait") {
      const required = members.filter(({ inner }) => !inner.function?.has_body);
      yield `${path} requires exactly { ${names(required)} } ${spell.bounds(body.bounds)}`.trim();
      if (body.is_dyn_compatible) yield `${path} can be dyn`;
    }
  }

  return [...new Set(exported.flatMap(([path, item]) => [...lines(path, item)]))].sort();
}
