// A server's regular expression could stall this process. The server enforces its own instead.

import { AskanceError } from "../error.js";
import type { JsonSchema } from "../types/json.js";
import { isObject } from "../util/plain.js";

/** Their arguments are values, in which a key named "pattern" is only a key. */
const VALUES = ["const", "enum", "default", "examples", "dependentRequired"];
const MAPS = ["properties", "$defs", "definitions", "dependentSchemas", "dependencies"];
/** Once a part accepts more, these could accept less. */
const CONTRARY = ["not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems"];
const DEEPEST = 200;

/** The schema with its patterns told in words. It accepts all that it accepted before. */
export function withoutPatterns(schema: JsonSchema): JsonSchema {
  const hasPatterns = /"pattern":"|"patternProperties":/.test(JSON.stringify(schema) ?? "");
  return hasPatterns ? (loosen(schema, 0) as JsonSchema) : schema;
}

function loosen(schema: unknown, depth: number): unknown {
  if (depth > DEEPEST) throw new AskanceError("invalid_config", "The schema is nested too deeply.");
  const inner = (part: unknown) => loosen(part, depth + 1);
  if (Array.isArray(schema)) return schema.map(inner);
  if (!isObject(schema)) return schema;

  const { pattern, patternProperties, oneOf, ...kept } = schema;
  for (const keyword of CONTRARY) delete kept[keyword];
  if (patternProperties) delete kept.additionalProperties;
  if (oneOf) kept.anyOf ??= oneOf;
  if (leadsIntoValue(kept.$ref)) delete kept.$ref;
  if (typeof pattern === "string" && !kept.format) {
    kept.description = `${kept.description ?? ""} Must match /${pattern}/.`.trim();
  }
  return mapMembers(kept, (argument, keyword) => {
    if (VALUES.includes(keyword)) return argument;
    if (!MAPS.includes(keyword) || !isObject(argument)) return inner(argument);
    // A `$ref` to the map itself would read a string named "pattern" as one.
    return mapMembers(argument, (part) => (typeof part === "string" ? true : inner(part)));
  });
}

/** Values keep their patterns, so none may be used as a schema. Escapes could hide one. */
function leadsIntoValue(reference: unknown): boolean {
  if (typeof reference !== "string") return false;
  const decode = (_: string, hex: string) => String.fromCharCode(Number.parseInt(hex, 16));
  const steps = reference.replace(/%([\da-f]{2})/gi, decode).split("/");
  return steps.some((step) => VALUES.includes(step));
}

const mapMembers = (object: object, map: (value: unknown, key: string) => unknown) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
