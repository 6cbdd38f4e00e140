//! Schemas made from other schemas.

use super::keyword::{each, lookup};
use super::reference::{MAX_ALIASES, alias, fragment, locate, resolve, visit};
use crate::json::{self, Object, Value};

/// The top-level properties of an object schema, following a `$ref` at its root.
pub fn properties(schema: &Value) -> Option<&Object> {
    body(schema).get("properties")?.as_object()
}

/// The root, or the schema for which a root without properties stands.
fn body(root: &Value) -> &Value {
    let mut schema = root;
    for _ in 0..MAX_ALIASES {
        match alias(root, schema) {
            Some(next) if schema.get("properties").is_none() => schema = next,
            _ => break,
        }
    }
    schema
}

/// The object schema with only the top-level properties that `keep` accepts.
///
/// Keywords that span properties are dropped, so the whole must still be validated against
/// `schema`. What the kept part refers to is copied to its `$defs`, and nothing else is.
pub fn project(schema: &Value, keep: &dyn Fn(&str) -> bool) -> Value {
    let mut kept = Object::new();
    for (name, argument) in body(schema).as_object().into_iter().flatten() {
        let mut argument = match name.as_str() {
            "type"
            | "title"
            | "description"
            | "properties"
            | "required"
            | "propertyNames"
            | "patternProperties"
            | "additionalProperties" => argument.clone(),
            _ => continue,
        };
        match (name.as_str(), &mut argument) {
            ("properties", Value::Object(properties)) => retain(properties, keep),
            ("required", Value::Array(names)) => names.retain(|key| key.as_str().is_some_and(keep)),
            _ => {}
        }
        kept.insert(name.clone(), argument);
    }
    let mut projection = Value::Object(kept);
    let mut bundle =
        Bundle { root: schema, names: Object::new(), defs: Object::new(), uncopied: Vec::new() };
    bundle.repoint(&mut projection);
    while let Some((name, target)) = bundle.uncopied.pop() {
        let mut copy = target.clone();
        bundle.repoint(&mut copy);
        bundle.defs.insert(name, copy);
    }
    if let Value::Object(keywords) = &mut projection
        && !bundle.defs.is_empty()
    {
        keywords.insert("$defs".into(), Value::Object(bundle.defs));
    }
    projection
}

/// Gathers the targets of references into new `$defs`.
struct Bundle<'a> {
    root: &'a Value,
    /// For each place in `root` that was referred to, the new reference.
    names: Object,
    defs: Object,
    uncopied: Vec<(String, &'a Value)>,
}

impl Bundle<'_> {
    fn repoint(&mut self, schema: &mut Value) {
        visit(schema, &mut |keywords| {
            remove(keywords, &["$defs", "definitions", "$id", "$schema"]);
            // A reference inside an annotation was never checked, so its target must not be copied.
            keywords.retain(&mut |name, part| lookup(name).is_some() || !mentions(part, &["$ref"]));
            if let Some(reference) = keywords.get_mut("$ref")
                && let Some(moved) = reference.as_str().and_then(|old| self.relocate(old))
            {
                *reference = moved;
            }
        });
    }

    fn relocate(&mut self, reference: &str) -> Option<Value> {
        let (place, target) = (locate(self.root, reference)?, resolve(self.root, reference)?);
        if let Some(known) = self.names.get(place.as_str()) {
            return Some(known.clone());
        }
        let mut name = String::from("root");
        for byte in place.bytes() {
            match byte {
                b'/' => name.clear(),
                _ => name.push(if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }),
            }
        }
        while self.defs.contains_key(name.as_str()) {
            name = format!("{name}_{}", self.defs.len());
        }
        let moved = Value::from(format!("#/$defs/{name}"));
        self.names.insert(place, moved.clone());
        self.defs.insert(name.clone(), Value::Null);
        self.uncopied.push((name, target));
        Some(moved)
    }
}

/// The schema, rewritten to lie at the JSON Pointer `at` inside another.
pub fn embed(schema: &Value, at: &str) -> Value {
    let at = at.replace('%', "%25");
    rewritten(schema, &mut |keywords| {
        remove(keywords, &["$id", "$schema"]);
        if let Some(Value::String(reference)) = keywords.get_mut("$ref")
            && let Some(pointer) = fragment(schema, reference)
        {
            *reference = format!("#{at}{pointer}");
        }
    })
}

/// The schema with no regular expression left in it. It accepts all that it accepted before.
///
/// [`check`](super::check) the result, since a `$ref` may have led into a part that is now gone.
pub fn without_patterns(schema: &Value) -> Value {
    const PATTERNS: [&str; 2] = ["pattern", "patternProperties"];
    const LEFTOVERS: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];
    let mut schema = schema.clone();
    if !mentions(&mut schema, &PATTERNS) {
        return schema;
    }
    let loosens = |keywords: &mut Object, name: &str| {
        let part = keywords.get_mut(name);
        part.is_some_and(|part| {
            [&PATTERNS[..], &LEFTOVERS, &["$ref"]].iter().any(|names| mentions(part, names))
        })
    };
    visit(&mut schema, &mut |keywords| {
        if keywords.contains_key("patternProperties") {
            remove(keywords, &["additionalProperties"]);
        }
        remove(keywords, &PATTERNS);
        // These would reject whatever only a removed keyword covered.
        remove(keywords, &LEFTOVERS);
        // Under these keywords, a looser part would make a stricter whole.
        for (part, rule) in [("not", "not"), ("contains", "maxContains"), ("if", "if")] {
            if loosens(keywords, part) {
                remove(keywords, &[rule]);
            }
        }
        if loosens(keywords, "oneOf") {
            if let (Some(branches), None) = (keywords.get("oneOf"), keywords.get("anyOf")) {
                keywords.insert("anyOf".into(), branches.clone());
            }
            remove(keywords, &["oneOf"]);
        }
    });
    schema
}

/// A hash of what a schema demands: annotations, key order and the order of `required` do not
/// count. Fingerprints are stored, so this function must never change.
pub fn fingerprint(schema: &Value) -> u64 {
    json::digest(&rewritten(schema, &mut |keywords| {
        remove(keywords, &["title", "description", "default", "examples", "$schema", "$comment"]);
        if let Some(required @ Value::Array(_)) = keywords.get_mut("required") {
            let digests = each(required).iter().map(json::digest);
            *required = digests.fold(0, u64::wrapping_add).to_string().into();
        }
    }))
}

fn rewritten(schema: &Value, edit: &mut dyn FnMut(&mut Object)) -> Value {
    let mut copy = schema.clone();
    visit(&mut copy, edit);
    copy
}

fn mentions(schema: &mut Value, names: &[&str]) -> bool {
    let mut found = false;
    visit(schema, &mut |keywords| found |= names.iter().any(|name| keywords.contains_key(name)));
    found
}

pub(super) fn remove(members: &mut Object, keys: &[&str]) {
    retain(members, &|key| !keys.contains(&key));
}

/// Not generic, so that the wasm holds one copy.
fn retain(members: &mut Object, keep: &dyn Fn(&str) -> bool) {
    members.retain(&mut |key, _| keep(key));
}
