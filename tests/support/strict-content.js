// What the real servers are known to refuse in a schema, an image or a file.
import assert from "node:assert/strict";

/** Every object within a value. */
export function* objectsIn(value) {
  if (typeof value !== "object" || value === null) return;
  if (!Array.isArray(value)) yield value;
  for (const inner of Object.values(value)) yield* objectsIn(inner);
}

const is = (schema, type) => [schema.type].flat().includes(type);

export function checkToolSchema(vendor, root) {
  const refuse = (broken, why) => assert(!broken, `Invalid schema for a function: ${why}`);
  refuse(root.type !== "object", "the root is no object");
  for (const keyword of ["oneOf", "anyOf", "allOf", "enum", "not", "$ref"]) {
    refuse(keyword in root, `${keyword} at the top level`);
  }
  for (const schema of objectsIn(root)) {
    if (typeof schema.$ref === "string") {
      const path = schema.$ref.split("/").slice(1);
      refuse(!path.reduce((at, key) => at?.[key], root), `${schema.$ref} leads nowhere`);
    }
    if (vendor === "openai") {
      refuse(is(schema, "object") && !schema.properties, "object schema missing properties");
      refuse(is(schema, "array") && schema.items?.constructor !== Object, "array missing items");
    }
    if (vendor === "gemini") refuse(schema.$schema || schema.propertyNames, "unknown name");
    for (const key of vendor === "anthropic" ? Object.keys(schema.properties ?? {}) : []) {
      assert(/^[\w.-]{1,64}$/.test(key), "Property keys should match pattern");
    }
  }
}

/** A schema for a strict mode. OpenAI's has no optional properties. */
export function checkStrictSchema(root, requiresAll) {
  for (const schema of objectsIn(root)) {
    assert(!("oneOf" in schema || "minimum" in schema), "json_schema has an unknown keyword");
    if (!is(schema, "object")) continue;
    assert.equal(schema.additionalProperties, false);
    if (requiresAll) assert.deepEqual(schema.required, Object.keys(schema.properties));
  }
}

const MARKS = {
  "image/png": "\x89PNG",
  "image/jpeg": "\xff\xd8\xff",
  "image/gif": "GIF8",
  "image/webp": "RIFF",
  "application/pdf": "%PDF",
};

function checkBytes(mediaType, data) {
  assert(mediaType in MARKS, `Unsupported media type ${mediaType}`);
  const bytes = Buffer.from(data, "base64");
  assert(data && bytes.toString("base64") === data, "Invalid base64");
  const [actual] =
    Object.entries(MARKS).find(([, mark]) => bytes.latin1Slice().startsWith(mark)) ?? [];
  assert((actual ?? mediaType) === mediaType, "Image does not match the provided media type");
}

/** Checks the images and files in any API's messages. An address with "expired" in it is dead. */
export function checkMedia(messages) {
  for (const part of objectsIn(messages)) {
    if (part.type === "base64") checkBytes(part.media_type, part.data);
    if (part.file_data) assert(part.filename, "Missing required parameter: filename");
    const source = part.url ?? part.file_url ?? part.file_data ?? part.image_url;
    if (typeof source !== "string") continue;
    const [, mediaType, data] = /^data:(.*?);base64,(.*)$/s.exec(source) ?? [];
    if (mediaType) checkBytes(mediaType, data);
    else assert(/^https:(?!.*expired)/.test(source), "Unable to download the file");
  }
}
