// Runs a Standard Schema, such as Zod's.
import { messageOf } from "../error.js";
import type { Awaitable, JsonSchema } from "../types/json.js";
import type { StandardIssue, StandardSchema } from "../types/tool.js";
import { isObject } from "../util/plain.js";

type Standard = StandardSchema["~standard"];
export type Result = Awaited<ReturnType<Standard["validate"]>>;

interface ZodLike extends Partial<StandardSchema> {
  readonly shape?: Readonly<Record<string, unknown>>;
  unwrap?(): unknown;
  safeParseAsync?(value: unknown): Promise<{ data?: unknown; error?: { issues: StandardIssue[] } }>;
}

/** What the AI SDK's `jsonSchema()` and `zodSchema()` return. */
interface AiSdkSchema {
  readonly jsonSchema: JsonSchema;
  validate?(value: unknown): Awaitable<{ success: boolean; value?: unknown; error?: unknown }>;
}

const AI_SDK_SCHEMA = Symbol.for("vercel.ai.schema");
const adapted = new WeakMap<object, StandardSchema>();

/** For one of the AI SDK's wrappers, its JSON Schema or its validator. Anything else as it is. */
export function unwrapped<T>(given: T): T | JsonSchema | StandardSchema {
  if (!isObject(given) || !(AI_SDK_SCHEMA in given)) return given;
  const wrapper = given as unknown as AiSdkSchema;
  const { validate: own } = wrapper;
  if (!own) return wrapper.jsonSchema;
  const schema: StandardSchema = adapted.get(given) ?? {
    "~standard": {
      jsonSchema: { input: () => wrapper.jsonSchema },
      async validate(input) {
        const { success, value, error } = await own.call(wrapper, input);
        return success
          ? { value }
          : { issues: Object(error).issues ?? [{ message: messageOf(error) }] };
      },
    },
  };
  adapted.set(given, schema);
  return schema;
}

/** Whether one of those wrappers is anywhere within JSON data. */
export const holdsWrapper = (data: unknown): boolean =>
  typeof data === "object" &&
  data !== null &&
  (AI_SDK_SCHEMA in data || Object.values(data).some(holdsWrapper));

export const validatorOf = (schema: unknown): Standard | undefined =>
  (unwrapped(schema) as ZodLike | undefined)?.["~standard"];

const mayBeAsync = new WeakMap<object, boolean>();

export function validate(given: unknown, value: unknown): Awaitable<Result> {
  const schema = given as ZodLike;
  if (!mayBeAsync.has(schema)) mayBeAsync.set(schema, hasHostCode(schema, new Set()));
  // Zod's `validate` first tries to do without awaiting. It so starts an async refinement twice,
  // and leaves the first promise to reject unhandled, which ends a Node process.
  if (!schema.safeParseAsync || !mayBeAsync.get(schema)) {
    return (validatorOf(schema) as Standard).validate(value);
  }
  return schema
    .safeParseAsync(value)
    .then(({ data, error }) => (error ? { issues: error.issues } : { value: data }));
}

/** Whether a Zod schema has a refinement or a transform anywhere. */
function hasHostCode(node: unknown, seen: Set<unknown>): boolean {
  if (typeof node !== "object" || node === null || seen.has(node)) return false;
  seen.add(node);
  const definition = (node as { _zod?: { def: object } })._zod?.def ?? node;
  return Object.entries(definition).some(
    ([key, part]) =>
      key === "transform" || part === "custom" || part === "lazy" || hasHostCode(part, seen),
  );
}

/** The schema of each field of a Zod object, even a read-only one. */
export function fieldsOf(schema: unknown): ZodLike["shape"] {
  const { shape, unwrap } = schema as ZodLike;
  return shape ?? (unwrap && fieldsOf(unwrap.call(schema)));
}

/** An object's validator gives nothing while a secret is missing, but those of its fields do. */
export async function outputWithout(secrets: readonly string[], schema: unknown, input: object) {
  const shape = fieldsOf(schema);
  if (!shape) return undefined;
  const output: Record<string, unknown> = { ...input };
  for (const [name, field] of Object.entries(shape)) {
    const result = secrets.includes(name) ? undefined : await validate(field, output[name]);
    if (result && !result.issues) output[name] = result.value;
  }
  return output;
}
