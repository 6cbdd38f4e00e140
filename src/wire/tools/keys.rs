//! Aliases for the property names that Anthropic refuses, such as `$top`.

use crate::json::{self, Value};
use crate::schema;
use crate::wire::fields::{Fields, members};
use crate::wire::history::short_id;

const MAX_LENGTH: usize = 64;
const DIGEST_LENGTH: usize = 4;

fn is_legal(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-')
}

/// Each illegal key in the schema with its alias, or `null`.
pub fn aliases(root: &mut Value) -> Value {
    let mut aliases = Value::Null;
    schema::edit_each(root, &mut |schema| {
        for (key, _) in members(schema.at("properties")) {
            if key.is_empty() || key.len() > MAX_LENGTH || !key.chars().all(is_legal) {
                aliases.put(key, &alias(key));
            }
        }
    });
    aliases
}

/// The digest tells it from every other key, even from one that the schema does not name.
fn alias(key: &str) -> String {
    let mut alias = String::new();
    for letter in key.chars().take(MAX_LENGTH - DIGEST_LENGTH - 1) {
        alias.push(if is_legal(letter) { letter } else { '_' });
    }
    let digest = short_id(json::digest(&key.into()));
    [&alias, "_", digest.get(..DIGEST_LENGTH).unwrap_or_default()].concat()
}

/// Renames the properties. Each keeps its name as its title, since errors and prose use that.
pub fn rename_in_schema(root: &mut Value, aliases: &Value) {
    schema::edit_each(root, &mut |schema| {
        if let Some(properties) = schema.get_mut("properties") {
            for (key, _) in members(aliases) {
                if let Some(property) = properties.get_mut(key) {
                    json::set(property, "title", key.into());
                }
            }
            rename_members(properties, aliases);
        }
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            for key in required {
                if let Some(alias) = key.as_str().and_then(|key| aliases.get(key)) {
                    key.clone_from(alias);
                }
            }
        }
    });
}

/// Renames keys at every depth of a value. Returns whether there were any.
pub fn rename(value: &mut Value, names: &Value) -> bool {
    let mut renamed = rename_members(value, names);
    match value {
        _ if names.is_null() => {}
        Value::Array(items) => items.iter_mut().for_each(|item| renamed |= rename(item, names)),
        Value::Object(all) => all.iter_mut().for_each(|(_, item)| renamed |= rename(item, names)),
        _ => {}
    }
    renamed
}

fn rename_members(object: &mut Value, names: &Value) -> bool {
    let is_due = members(object).any(|(key, _)| names.has(key));
    if is_due && let Value::Object(all) = object.take() {
        for (key, value) in all {
            object.set(names.at(&key).as_str().unwrap_or(&key), value);
        }
    }
    is_due
}
