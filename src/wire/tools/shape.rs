//! One tool's schema, for one reader. What the reader takes as it is stays as it is, since caches
//! and signatures are bound to it.

use super::{keys, root};
use crate::json::{self, Value};
use crate::schema;
use crate::wire::fields::{Fields, members, strings, wrap};
use crate::wire::quirks::Quirks;

/// Shapes the schema. Returns each key that it renamed with the alias, or `null`.
pub fn shape(schema: &mut Value, quirks: Quirks) -> Value {
    let aliases = if quirks.has(Quirks::PLAIN_KEYS) { keys::aliases(schema) } else { Value::Null };
    // Flattening also moves the references that lead through a key.
    if root::is_compound(schema) || !aliases.is_null() {
        *schema = root::flatten(schema);
        keys::rename_in_schema(schema, &aliases);
    }
    if quirks.has(Quirks::PLAIN_SCHEMAS) {
        *schema = in_words(schema);
    }
    schema.put("type", "object");
    if !quirks.has(Quirks::CLAUDE) {
        schema::edit_each(schema, &mut |part| spell_out(part, quirks));
    }
    aliases
}

/// Says what JSON Schema leaves unsaid, and other readers insist on.
fn spell_out(schema: &mut Value, quirks: Quirks) {
    if schema.allows("array") && !schema.at("items").is_object() {
        let places = schema.get("prefixItems").unwrap_or(schema.at("items"));
        let is_tuple = places.as_array().is_some_and(|places| !places.is_empty());
        schema
            .set("items", if is_tuple { wrap("anyOf", places.clone()) } else { json::object([]) });
    }
    if quirks.has(Quirks::GEMINI) {
        schema.unset("$schema");
        schema.unset("propertyNames");
    } else if schema.allows("object") && !schema.has("properties") {
        schema.set("properties", json::object([]));
        // To a server that makes a grammar of the schema, an object with properties is closed.
        if !schema.has("additionalProperties") {
            schema.set("additionalProperties", true.into());
        }
    }
}

/// The last resort: the names and types of the arguments, with the schema as a description.
fn in_words(schema: &Value) -> Value {
    let description = ["The arguments must fit this schema: ", &json::text(schema)].concat();
    let mut plain = strings(&[("description", &description)]);
    for (key, property) in members(schema.at("properties")) {
        let kind = property.at("type").as_str();
        let typed = kind.map_or_else(|| json::object([]), |kind| strings(&[("type", kind)]));
        plain.slot("properties").set(key, typed);
    }
    plain
}
