//! Schemas that another party wrote, and enforces itself.

use super::reference::{fragment, resolve, visit};
use super::reshape::{remove, without_patterns};
use crate::json::{self, Object, Value};

/// The schema with its patterns told in words, since running one could stall the host.
pub(crate) fn with_patterns_told(schema: &Value) -> Value {
    let mut told = schema.clone();
    visit(&mut told, &mut |keywords| {
        // A format says it better.
        if let (Some(Value::String(pattern)), None) =
            (keywords.get("pattern"), keywords.get("format"))
        {
            let words = format!("Must match /{pattern}/.");
            describe(keywords, &words);
        }
    });
    let loose = without_patterns(&told);
    if loose == told { loose } else { without_lost_references(&loose) }
}

/// The schema with its defaults told in words, so that nothing fills them in. A default may only
/// document a field, and sending it can mean something else than leaving the field out.
pub(crate) fn with_defaults_told(mut schema: Value) -> Value {
    visit(&mut schema, &mut |keywords| {
        if let Some(default) = keywords.get("default").filter(|default| !default.is_null()) {
            let words = format!("Default: {}.", json::text(default));
            describe(keywords, &words);
        }
        remove(keywords, &["default"]);
    });
    schema
}

/// A `$ref` may have led into a part that went with the patterns.
fn without_lost_references(root: &Value) -> Value {
    let mut schema = root.clone();
    visit(&mut schema, &mut |keywords| {
        let reference = keywords.get("$ref").and_then(Value::as_str);
        if reference.is_some_and(|to| fragment(root, to).is_some() && resolve(root, to).is_none()) {
            remove(keywords, &["$ref"]);
        }
    });
    schema
}

fn describe(keywords: &mut Object, words: &str) {
    let before = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{before} {words}");
    keywords.insert("description".into(), description.trim().into());
}
