//! Where schemas lie within a document, and which of them a `$ref` means.
//!
//! [`resolve`] reaches nothing that [`visit`] does not, so a rewrite cannot miss a schema.

use super::format;
use super::keyword::lookup;
use crate::json::{Object, Value};

/// What lies under a key of a schema.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Schemas,
    NamedSchemas,
    Data,
}

fn holds(name: &str) -> Holds {
    match lookup(name) {
        Some((_, shape)) if shape.names_schemas() => Holds::NamedSchemas,
        Some((_, shape)) if !shape.holds_schemas() => Holds::Data,
        // An unknown keyword may hold schemas, as OpenAPI's `components` does.
        _ => Holds::Schemas,
    }
}

/// Calls `edit` on every schema object in the document, parents first.
pub(super) fn visit(schema: &mut Value, edit: &mut dyn FnMut(&mut Object)) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|schema| visit(schema, edit)),
        Value::Object(keywords) => {
            edit(keywords);
            for (name, argument) in keywords.iter_mut() {
                match (holds(name), argument) {
                    (Holds::Schemas, argument) => visit(argument, edit),
                    (Holds::NamedSchemas, Value::Object(named)) => {
                        named.iter_mut().for_each(|(_, schema)| visit(schema, edit));
                    }
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// [`visit`], for those who work on values.
pub(crate) fn edit_each(schema: &mut Value, edit: &mut dyn FnMut(&mut Value)) {
    visit(schema, &mut |keywords| {
        let mut schema = Value::Object(std::mem::take(keywords));
        edit(&mut schema);
        if let Value::Object(edited) = schema {
            *keywords = edited;
        }
    });
}

/// The pointer in a reference to this document, still percent-encoded.
pub(super) fn fragment<'r>(root: &Value, reference: &'r str) -> Option<&'r str> {
    let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let own_id = || root.get("$id")?.as_str().map(|id| id.strip_suffix('#').unwrap_or(id));
    let is_local = document.is_empty() || Some(document) == own_id();
    (is_local && (fragment.is_empty() || fragment.starts_with('/'))).then_some(fragment)
}

/// The JSON Pointer that a reference spells.
pub(super) fn locate(root: &Value, reference: &str) -> Option<String> {
    let mut rest = fragment(root, reference)?.bytes();
    let mut decoded = Vec::with_capacity(rest.len());
    while let Some(byte) = rest.next() {
        let mut digit = || char::from(rest.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte });
    }
    String::from_utf8(decoded).ok()
}

/// The schema that a reference means.
pub(crate) fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let (mut target, mut place) = (root, Holds::Schemas);
    for token in locate(root, reference)?.split('/').skip(1) {
        (target, place) = match (target, place) {
            (Value::Array(schemas), Holds::Schemas) => (schemas.get(index(token)?)?, place),
            (_, Holds::Schemas) => (member(target, token)?, holds(token)),
            (_, Holds::NamedSchemas) => (member(target, token)?, Holds::Schemas),
            (_, Holds::Data) => return None,
        };
    }
    (place == Holds::Schemas && (target.is_object() || target.is_boolean())).then_some(target)
}

fn member<'a>(parent: &'a Value, token: &str) -> Option<&'a Value> {
    let (mut key, mut rest) = (String::with_capacity(token.len()), token.chars());
    while let Some(next) = rest.next() {
        key.push(match (next, (next == '~').then(|| rest.next()).flatten()) {
            ('~', Some('1')) => '/',
            ('~', Some('0')) => '~',
            ('~', _) => return None,
            _ => next,
        });
    }
    parent.get(key.as_str())
}

fn index(token: &str) -> Option<usize> {
    format::whole(token.as_bytes(), 99_999_999).map(|index| index as usize)
}

/// How many aliases in a row are followed.
pub(super) const MAX_ALIASES: usize = 16;

/// The schema for which this one stands: its `$ref`, or the only member of its `allOf`.
pub(super) fn alias<'a>(root: &'a Value, schema: &'a Value) -> Option<&'a Value> {
    match (schema.get("$ref"), schema.get("allOf")) {
        (Some(Value::String(reference)), _) => resolve(root, reference),
        (_, Some(Value::Array(all))) if all.len() == 1 => all.first(),
        _ => None,
    }
}
