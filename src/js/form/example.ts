import type { JsonSchema } from "../types/json.js";
import { labelOf } from "./options.js";
import { type Shape, shapeOf } from "./shape.js";

/** What to type: the schema's own examples, or else an outline of the JSON that it takes. */
export function exampleOf(shape: Shape, root: JsonSchema | undefined): string {
  // Shared, since references can loop or fan out.
  const budget = { steps: 60 };
  const inner = (schema: unknown): unknown => outline(shapeOf(schema, root, budget));

  function outline({ type, options, properties, prefixItems, items }: Shape): unknown {
    if (options) return options[0]?.value;
    if (prefixItems || items) return [prefixItems || items].flat().map(inner);
    if (type === "object") {
      return Object.fromEntries(
        Object.entries(properties ?? { "…": {} }).map(([name, schema]) => [name, inner(schema)]),
      );
    }
    return type === "boolean" ? false : type === "number" || type === "integer" ? 0 : "…";
  }

  const { type, branches = [shape] } = shape;
  const values =
    shape.examples ?? (type === "mixed" || type === "object" ? branches.map(outline) : []);
  return [values]
    .flat()
    .map((value) => labelOf({ value }))
    .join(" · ");
}
