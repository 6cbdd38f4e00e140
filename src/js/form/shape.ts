import type { JsonSchema } from "../types/json.js";
import { isObject } from "../util/plain.js";

/** One of a closed set of values. */
export interface Option {
  readonly value: unknown;
  readonly label?: string | undefined;
  readonly description?: string | undefined;
  readonly preview?: string | undefined;
}

/** As much of a schema as it takes to choose a control. Checking an answer is the engine's job. */
export interface Shape {
  /** A JSON type; `"mixed"` if no one control fits; absent if anything goes. */
  readonly type?: string | undefined;
  readonly nullable?: boolean;
  /** It takes "", whatever else it demands of a string. */
  readonly blankable?: boolean;
  /** Of a union that no one control fits. */
  readonly branches?: readonly Shape[];
  readonly options?: readonly Option[] | undefined;
  readonly title?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly examples?: unknown;
  readonly format?: string;
  readonly pattern?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minimum?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly items?: unknown;
  readonly prefixItems?: unknown;
  readonly properties?: Readonly<Record<string, unknown>>;
  readonly required?: readonly string[];
}

/** Of a discriminated union: the member that names the branch, and an option for each branch. */
export interface Tag {
  readonly name: string;
  readonly options: readonly Option[];
}

/** A member by a name that someone else chose, which may be "constructor". */
export const member = (value: unknown, name: string): unknown =>
  value && Object.hasOwn(value, name) ? (value as Record<string, unknown>)[name] : undefined;

export const pointer = (path: string, key: string | number): string =>
  `${path}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;

function follow(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split("/");
  try {
    const keys = steps.map((step) =>
      decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"),
    );
    return start === "#" ? keys.reduce(member, root) : undefined;
  } catch {
    return undefined;
  }
}

const MIXED: Shape = { type: "mixed" };

/** `budget` bounds the work, since references can loop or fan out. */
export function shapeOf(schema: unknown, root?: JsonSchema, budget = { steps: 999 }): Shape {
  if (!isObject(schema)) return {};
  if (budget.steps-- < 0) return MIXED;
  const inner = (part: unknown): Shape => shapeOf(part, root, budget);
  const { $ref, allOf, anyOf, oneOf, type, ...own } = schema;

  // Nothing checks a schema's annotations, and a model may have written them.
  for (const key of ["title", "description"]) if (typeof own[key] !== "string") delete own[key];

  const parts = Array.isArray(allOf) ? allOf.map(inner) : [];
  if (typeof $ref === "string") parts.push(inner(follow(root, $ref) ?? MIXED));
  const branches = anyOf ?? oneOf;
  if (Array.isArray(branches) && !own.properties) parts.push(either(branches.map(inner)));
  if (Array.isArray(type)) parts.unshift(either(type.map((name) => ({ type: name }))));

  const shape: Shape = [...parts, own as Shape].reduce(both, {});
  const values = "const" in own ? [own.const] : own.enum;
  const titles = ("const" in own ? [own.title] : [own.enumNames].flat()) as string[];
  const options = Array.isArray(values)
    ? values.map((value, at) => ({ value, label: titles[at] }))
    : shape.options;
  // A tuple has a schema for each place, which a list of like rows cannot follow.
  if (own.prefixItems || Array.isArray(own.items)) return { ...shape, ...MIXED };
  const implied = shape.properties ? "object" : shape.items ? "array" : undefined;
  return { ...shape, options, type: typeof type === "string" ? type : (shape.type ?? implied) };
}

/** The member whose constant value tells a union's branches apart, if there is one. */
export function tagOf({ branches = [] }: Shape, root?: JsonSchema): Tag | undefined {
  for (const name of Object.keys(branches[0]?.properties ?? {})) {
    const options = branches.flatMap(({ properties, title, description }) => {
      const [only, ...more] = shapeOf(member(properties, name), root).options ?? [];
      return only && !more.length ? [{ ...only, label: only.label ?? title, description }] : [];
    });
    if (new Set(options.map(({ value }) => value)).size === branches.length) {
      return { name, options };
    }
  }
  return undefined;
}

function both(first: Shape, second: Shape): Shape {
  const required = [first.required ?? [], second.required ?? []].flat();
  const properties = first.properties && { ...first.properties, ...second.properties };
  return { ...first, ...second, required, ...(properties && { properties }) };
}

function either(branches: readonly Shape[]): Shape {
  const rest = branches.filter(({ type }) => type !== "null");
  const nullable = rest.length < branches.length || rest.some((branch) => branch.nullable);
  if (rest.length === 1) return { ...rest[0], nullable };
  if (!rest.length || !rest.every(({ options }) => options)) {
    const text = rest.find(({ type, options }) => type === "string" && !options);
    const blankable = rest.some(({ options }) => options?.every(({ value }) => value === ""));
    return rest.length === 2 && text && blankable
      ? { ...text, nullable, blankable }
      : { ...MIXED, nullable, branches: rest };
  }
  const options = rest.flatMap(({ options = [], description }) =>
    options.map((option) => ({ description, ...option })),
  );
  return { options, nullable };
}
