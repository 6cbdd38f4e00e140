//! Refuses, before it is used, a schema that could not be enforced.

use super::Patterns;
use super::keyword::{Fault, Keyword, Node, Shape, lookup};
use super::reference::{locate, resolve};
use crate::json::{self, Object, Value};

/// How many schemas in a row may apply to one value, through `$ref`, `allOf` and the like.
const MAX_CHAIN: u64 = 128;

/// Checks that every keyword of `schema` can be enforced.
///
/// # Errors
/// Names the first keyword that cannot, and its place: `#/properties/age/minimum must be a number`.
pub fn check(schema: &Value, patterns: &dyn Patterns) -> Result<(), String> {
    let mut checker = Checker {
        root: schema,
        patterns,
        place: String::from("#"),
        found: Object::new(),
        unchecked: Vec::new(),
        chains: Object::new(),
    };
    checker.inspect(schema, false)?;
    // A reference may lead under an unknown keyword, where the pass above did not look.
    while let Some((place, target)) = checker.unchecked.pop() {
        checker.place.clone_from(&place);
        checker.inspect(target, false)?;
        checker.chain_from(place, target, 0)?;
    }
    Ok(())
}

/// A member which shows that this is no schema, but a wrapper around one or a bare list of fields.
/// Read as a schema, it would allow anything.
pub(crate) fn stray_member(schema: &Value) -> Option<&str> {
    use Keyword::{Default, Definitions, Defs, Examples, Items};
    let keys = || schema.as_object().into_iter().flat_map(Object::keys).map(String::as_str);
    let demands = |key| {
        lookup(key).is_some_and(|(keyword, _)| {
            !matches!(keyword, Default | Definitions | Defs | Examples | Items)
        })
    };
    let is_annotation = |key: &str| {
        lookup(key).is_some()
            || key.starts_with('$')
            || key.starts_with("x-")
            || matches!(key, "title" | "description" | "deprecated" | "readOnly" | "writeOnly")
                && !schema.get(key).is_some_and(Value::is_object)
    };
    if keys().any(demands) { None } else { keys().find(|key| !is_annotation(key)) }
}

struct Checker<'a> {
    root: &'a Value,
    patterns: &'a dyn Patterns,
    place: String,
    /// The set of places referred to so far.
    found: Object,
    unchecked: Vec<(String, &'a Value)>,
    /// By place, the length of its chain, or `null` while that is being measured.
    chains: Object,
}

impl<'a> Checker<'a> {
    fn refuse(&self, keyword: Option<&str>, fault: &str) -> String {
        let place = keyword.map_or(self.place.clone(), |name| json::pointer(&self.place, name));
        format!("{place} {fault}")
    }

    fn inspect(&mut self, schema: &'a Value, mut rebased: bool) -> Result<(), String> {
        let node =
            Node::read(self.root, schema).map_err(|Fault(name, fault)| self.refuse(name, fault))?;
        let id = schema.get("$id").and_then(Value::as_str);
        rebased |= id.is_some_and(|id| !id.starts_with('#')) && !std::ptr::eq(schema, self.root);
        if let Some(reference) = node.text(Keyword::Ref) {
            self.note_reference(reference, rebased)?;
        }
        if let Some(pattern) = node.text(Keyword::Pattern) {
            self.try_pattern("pattern", pattern)?;
        }
        for pattern in node.map(Keyword::PatternProperties).into_iter().flat_map(Object::keys) {
            self.try_pattern("patternProperties", pattern)?;
        }
        let here = self.place.len();
        for (name, argument) in schema.as_object().into_iter().flatten() {
            let Some((_, shape)) = lookup(name) else { continue };
            match argument {
                Value::Object(named) if shape.names_schemas() => {
                    for (key, child) in named {
                        if shape == Shape::SchemaMap || !child.is_array() {
                            self.descend(here, &[name, key], child, rebased)?;
                        }
                    }
                }
                Value::Array(list) if shape.holds_schemas() => {
                    for (index, child) in list.iter().enumerate() {
                        self.descend(here, &[name, &index.to_string()], child, rebased)?;
                    }
                }
                _ if shape.holds_schemas() => self.descend(here, &[name], argument, rebased)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn descend(
        &mut self,
        from: usize,
        keys: &[&str],
        schema: &'a Value,
        rebased: bool,
    ) -> Result<(), String> {
        self.place.truncate(from);
        keys.iter().for_each(|key| self.place.push_str(&json::pointer("", key)));
        self.inspect(schema, rebased)
    }

    fn try_pattern(&self, keyword: &str, pattern: &str) -> Result<(), String> {
        self.patterns.is_match(pattern, "").map(drop).ok_or_else(|| {
            self.refuse(Some(keyword), &format!("is not a valid regular expression: {pattern}"))
        })
    }

    fn target(&self, reference: &str) -> Option<(String, &'a Value)> {
        Some((format!("#{}", locate(self.root, reference)?), resolve(self.root, reference)?))
    }

    fn note_reference(&mut self, reference: &str, rebased: bool) -> Result<(), String> {
        if rebased {
            return Err(self.refuse(Some("$ref"), "is not supported under a nested $id"));
        }
        let Some((place, target)) = self.target(reference) else {
            let fault = format!("is not a JSON Pointer to a schema in this document: {reference}");
            return Err(self.refuse(Some("$ref"), &fault));
        };
        if !self.found.contains_key(&place) {
            self.found.insert(place.clone(), Value::Null);
            self.unchecked.push((place, target));
        }
        Ok(())
    }

    /// The longest chain from a reference's target, which is `behind` links into another.
    fn chain_from(&mut self, place: String, target: &'a Value, behind: u64) -> Result<u64, String> {
        if let Some(known) = self.chains.get(place.as_str()) {
            return known.as_u64().ok_or_else(|| format!("{place} is a $ref loop"));
        }
        self.chains.insert(place.clone(), Value::Null);
        let length = self.chain(target, behind)?;
        self.chains.insert(place, length.into());
        Ok(length)
    }

    /// The most schemas in a row that this one applies to the same value.
    fn chain(&mut self, schema: &'a Value, behind: u64) -> Result<u64, String> {
        use Keyword::{AllOf, AnyOf, Dependencies, DependentSchemas, Else, If, Not, OneOf, Then};
        let mut ahead = 0;
        // What cannot be read is refused by `inspect`.
        if let Ok(node) = Node::read(self.root, schema)
            && behind <= MAX_CHAIN
        {
            if let Some((place, target)) = node.text(Keyword::Ref).and_then(|to| self.target(to)) {
                ahead = self.chain_from(place, target, behind + 1)?;
            }
            for keyword in [AllOf, AnyOf, OneOf, Not, If, Then, Else] {
                for child in node.list(keyword).iter().filter(|child| child.is_object()) {
                    ahead = ahead.max(self.chain(child, behind + 1)?);
                }
            }
            for keyword in [DependentSchemas, Dependencies] {
                for child in node.map(keyword).into_iter().flat_map(Object::values) {
                    ahead = ahead.max(self.chain(child, behind + 1)?);
                }
            }
        }
        if behind + ahead > MAX_CHAIN {
            return Err(self.refuse(None, "starts too long a chain of $ref"));
        }
        Ok(ahead + 1)
    }
}
