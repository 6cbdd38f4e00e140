//! Has the provider hold the final reply to a schema, where it can.
//!
//! The instructions describe the schema, and the engine validates the reply. So a provider may be
//! told less than the whole schema, or nothing.

use super::fields::{Fields, is_among, members, strings};
use super::prompt::Prompt;
use super::quirks::Quirks;
use crate::json::{self, Value};
use crate::schema;

/// What every strict mode takes.
const KNOWN: &str = "type|properties|required|additionalProperties|items|enum|const|anyOf|$ref|\
    $defs|definitions|title|description";
/// Without these, a strict mode would forbid replies that the schema asks for.
const INDISPENSABLE: &str = "allOf|patternProperties|prefixItems|if|dependentSchemas";

/// `{ name, schema, strict }`. What the strict mode cannot express is still given as guidance.
pub(super) fn for_openai(prompt: &Prompt) -> Option<Value> {
    let strict = strict(prompt, true);
    let mut format = strings(&[("name", "output")]);
    format.set("strict", strict.is_some().into());
    format.set("schema", strict.or_else(|| wanted(prompt).cloned())?);
    Some(format)
}

/// The schema as a strict mode takes it, if it can. OpenAI's has no optional properties.
pub(super) fn strict(prompt: &Prompt, requires_all: bool) -> Option<Value> {
    let mut root = wanted(prompt)?.clone();
    let mut fits = true;
    schema::edit_each(&mut root, &mut |schema| fits &= tighten(schema, requires_all));
    fits.then_some(root)
}

fn wanted<'a>(prompt: &Prompt<'a>) -> Option<&'a Value> {
    let root = prompt.output;
    let is_object = root.text("type") == "object" && !root.has("anyOf") && !root.has("oneOf");
    (is_object && !prompt.quirks.has(Quirks::NO_OUTPUT)).then_some(root)
}

/// Closes an object and drops the bounds. Returns whether the result is fit for a strict mode.
fn tighten(schema: &mut Value, requires_all: bool) -> bool {
    if let Some(branches) = json::take(schema, "oneOf") {
        schema.set("anyOf", branches);
    }
    let mut fits = ["type", "anyOf", "$ref", "enum", "const"].iter().any(|key| schema.has(key));
    json::retain(schema, &mut |keyword, _| {
        fits &= !is_among(keyword, INDISPENSABLE);
        is_among(keyword, KNOWN)
    });
    if schema.allows("object") {
        let (properties, required) = (schema.at("properties"), schema.items("required"));
        fits &= match schema.get("additionalProperties") {
            Some(others) => others.as_bool() == Some(false),
            None => members(properties).next().is_some(),
        };
        fits &=
            required.iter().all(|key| key.as_str().and_then(|key| properties.get(key)).is_some());
        fits &= !requires_all || members(properties).count() == required.len();
        schema.set("additionalProperties", false.into());
    }
    fits && (!schema.allows("array") || schema.at("items").is_object())
}
