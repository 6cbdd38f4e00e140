//! Makes one plain object of a schema whose root is a union, an intersection or a reference.

use crate::json::{self, Value};
use crate::schema;
use crate::wire::fields::{Fields, members, wrap};

/// References may form a cycle, or double the work at each step.
const MAX_DEPTH: usize = 16;
const MAX_VISITS: usize = 1024;

/// Whether the root has a keyword that Anthropic or OpenAI refuses there.
pub fn is_compound(root: &Value) -> bool {
    let keywords = ["$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"];
    keywords.iter().any(|keyword| root.get(keyword).is_some())
}

/// An object with the properties of every branch, whose description tells the branches apart.
/// All that it refers to is in its `$defs`.
pub fn flatten(root: &Value) -> Value {
    let flat = Walk { root, visits: 0 }.gather(root, 0);
    let mut whole = root.clone();
    json::merge(&mut whole, &flat);
    schema::project(&whole, &|_| true)
}

struct Walk<'a> {
    root: &'a Value,
    visits: usize,
}

impl Walk<'_> {
    fn gather(&mut self, schema: &Value, depth: usize) -> Value {
        let mut flat = wrap("properties", json::object([]));
        self.visits += 1;
        if depth > MAX_DEPTH || self.visits > MAX_VISITS {
            return flat;
        }
        intersect(&mut flat, schema);
        let target = schema.at("$ref").as_str().and_then(|to| schema::resolve(self.root, to));
        for part in target.into_iter().chain(schema.items("allOf")) {
            intersect(&mut flat, &self.gather(part, depth + 1));
        }
        for keyword in &["anyOf", "oneOf"] {
            let mut branches = Vec::new();
            for branch in schema.items(keyword) {
                if !branch.has("type") || branch.allows("object") {
                    branches.push(self.gather(branch, depth + 1));
                }
            }
            let mut united = unite(&branches);
            // What some branches demand of a shared property does not hold for the others.
            json::retain(united.slot("properties"), &mut |key, _| !flat.at("properties").has(key));
            intersect(&mut flat, &united);
        }
        flat
    }
}

/// Adds what `part` demands as well. Of two demands on one thing, the first is told.
fn intersect(flat: &mut Value, part: &Value) {
    for (key, property) in members(part.at("properties")) {
        let known = flat.slot("properties").slot(key);
        if !known.is_object() {
            known.clone_from(property);
        }
        for (keyword, argument) in members(property) {
            if known.get(keyword).is_none() {
                known.set(keyword, argument.clone());
            }
        }
    }
    for key in part.items("required") {
        add_once(flat, "required", key);
    }
    if part.has("description") {
        flat.append("description", if flat.has("description") { "\n" } else { "" });
        flat.append("description", part.text("description"));
    }
    if part.has("additionalProperties") && !flat.has("additionalProperties") {
        flat.set("additionalProperties", part.at("additionalProperties").clone());
    }
}

/// What any one of the branches allows.
fn unite(branches: &[Value]) -> Value {
    let (mut united, mut choices) = (Value::Null, Value::Null);
    for branch in branches {
        for (key, property) in members(branch.at("properties")) {
            add_once(&mut choices, key, property);
        }
        for key in branch.items("required") {
            if branches.iter().all(|other| other.items("required").contains(key)) {
                add_once(&mut united, "required", key);
            }
        }
        let lead = if united.has("description") { "\n" } else { "Use one of these forms:\n" };
        united.append("description", &[lead, &form(branch)].concat());
    }
    for (key, all) in members(&choices) {
        let property = match choices.items(key) {
            [only] => only.clone(),
            _ => wrap("anyOf", all.clone()),
        };
        united.slot("properties").set(key, property);
    }
    united
}

/// Such as `{ kind: "card", number, note? } A payment by card.`
fn form(branch: &Value) -> String {
    let (properties, required) = (branch.at("properties"), branch.items("required"));
    let mut fields = Vec::new();
    for (key, property) in members(properties) {
        let mark = if required.contains(&key.into()) { "" } else { "?" };
        let fixed = property.get("const").or(property.get("enum"));
        let value = fixed.map(|value| [": ", &json::text(value)].concat()).unwrap_or_default();
        fields.push([key, mark, &value].concat());
    }
    for key in required.iter().filter_map(Value::as_str) {
        if properties.get(key).is_none() {
            fields.push(key.into());
        }
    }
    ["{ ", &fields.join(", "), " } ", branch.text("description")].concat().trim_end().into()
}

fn add_once(object: &mut Value, key: &str, item: &Value) {
    if !object.items(key).contains(item) {
        object.add(key, item.clone());
    }
}
