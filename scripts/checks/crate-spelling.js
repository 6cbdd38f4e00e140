// Spells the types in rustdoc's JSON so that only a change of meaning changes the text: imports,
// private modules, `Self`, and the names of parameters and lifetimes do not show.
import { Failure } from "../lib/shell.js";

/** @typedef {any} Doc A piece of rustdoc's JSON. */

/** Their items move between crates and modules from version to version. */
const UNPREFIXED = /^(core|alloc|std|serde|serde_core)$/;

/** @param {Doc} crate @param {[string, Doc][]} exported The public items, by their paths. */
export function speller(crate, exported) {
  /** @param {Doc[]} list @param {(one: Doc) => string} each */
  const joined = (list, each, separator = ", ") => list.map(each).filter(Boolean).join(separator);
  /** @param {string | null} name */
  const lifetime = (name) => (name === "'static" ? name : "");

  /** @param {Doc} reference */
  function nameOf({ id, path }) {
    const own = exported.find(([, item]) => item.id === id);
    if (own) return own[0];
    const parts = crate.paths[id]?.path ?? ["", path];
    return UNPREFIXED.test(parts[0]) ? parts.at(-1) : `${parts[0]}::${parts.at(-1)}`;
  }

  /** @param {Doc} reference @param {string} [self] @returns {string} */
  function path(reference, self) {
    const { parenthesized: call, angle_bracketed: angled } = reference.args ?? {};
    if (call) return nameOf(reference) + callOf(call.inputs, call.output, self);
    const args = joined([...(angled?.args ?? []), ...(angled?.constraints ?? [])], (arg) => {
      if (arg.binding) return `${arg.name} = ${type(arg.binding.equality.type, self)}`;
      return arg.type ? type(arg.type, self) : (arg.const?.expr ?? lifetime(arg.lifetime));
    });
    return nameOf(reference) + (args && `<${args}>`);
  }

  /** @param {Doc[]} inputs @param {Doc} output @param {string} [self] */
  const callOf = (inputs, output, self) =>
    `(${joined(inputs, (one) => type(one, self))})${output ? ` -> ${type(output, self)}` : ""}`;

  /** @param {Doc[]} list @param {string} [self] */
  function bounds(list, self) {
    const spelled = list.map(({ trait_bound: bound, outlives }) =>
      bound
        ? (bound.modifier === "maybe" ? "?" : "") + path(bound.trait, self)
        : lifetime(outlives),
    );
    return spelled.filter(Boolean).sort().join(" + ");
  }

  /** @param {Doc} node @param {string} [self] @returns {string} */
  function type(node, self = "Self") {
    const [kind, body] = Object.entries(node)[0] ?? [];
    switch (kind) {
      case "primitive":
      case "generic":
        return body === "Self" ? self : body;
      case "resolved_path":
        return path(body, self);
      case "borrowed_ref": {
        const words = [lifetime(body.lifetime), body.is_mutable && "mut", type(body.type, self)];
        return `&${words.filter(Boolean).join(" ")}`;
      }
      case "tuple":
        return callOf(body, null, self);
      case "slice":
        return `[${type(body, self)}]`;
      case "array":
        return `[${type(body.type, self)}; ${body.len}]`;
      case "impl_trait":
        return `impl ${bounds(body, self)}`;
      case "dyn_trait":
        return `dyn ${joined(body.traits, ({ trait }) => path(trait, self), " + ")}`;
      case "function_pointer":
        return signature(body, self);
      case "qualified_path":
        return `${type(body.self_type, self)}::${body.name}`;
      default:
        throw new Failure(`crate-spelling.js cannot spell ${JSON.stringify(node)}.`);
    }
  }

  /** Bounds read the same inline as in a `where`. @param {Doc} node @param {string} [self] */
  function generics(node, self) {
    const { params = [], where_predicates: predicates = [] } = node ?? {};
    const clauses = joined([...params, ...predicates], ({ name, kind, bound_predicate: where }) => {
      // A derive may bound a type that has no parameters, which no user can fail to meet.
      if (where?.type.resolved_path && params.every((/** @type {Doc} */ p) => p.kind.lifetime))
        return "";
      if (where) return `${type(where.type, self)}: ${bounds(where.bounds, self)}`;
      if (!kind?.type || kind.type.is_synthetic) return "";
      const isBoundLater = predicates.some(
        (/** @type {Doc} */ { bound_predicate }) => bound_predicate?.type.generic === name,
      );
      const own = bounds(kind.type.bounds, self);
      return own ? `${name}: ${own}` : isBoundLater ? "" : name;
    });
    return clauses && ` where ${clauses}`;
  }

  /** @param {Doc} node @param {string} [self] */
  function signature({ sig, header, generics: parameters }, self) {
    const inputs = sig.inputs.map((/** @type {Doc} */ [, input]) => input);
    const isMethod = sig.inputs[0]?.[0] === "self";
    const words = ["const", "async", "unsafe"].filter((word) => header[`is_${word}`]);
    const kind = [...words, isMethod ? "method" : "fn"].join(" ");
    return kind + callOf(inputs, sig.output, self) + generics(parameters, self);
  }

  return { type, path, bounds, generics, signature };
}
