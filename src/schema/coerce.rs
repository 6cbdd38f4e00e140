//! Coerces what a model wrote to the type that it meant.

use super::Patterns;
use super::rewrite::{MAX_DEPTH, Rewriter, Task, rewrite};
use super::validate::Flow;
use crate::json::{self, Value};

/// Repairs the harmless slips of a model, only where the value does not fit as it is.
///
/// These are JSON text for an object, array, number or boolean; a number or boolean for a string;
/// and `null` for an optional property that cannot be null, which is dropped.
pub fn repair(schema: &Value, value: &mut Value, patterns: &dyn Patterns) {
    rewrite(Task::Repair, schema, value, patterns);
}

impl Rewriter<'_> {
    /// The other thing that a scalar may mean: the JSON in a string, or a scalar's own text.
    pub(super) fn reading(&mut self, value: &Value, depth: usize) -> Flow<Option<Value>> {
        Ok(match value {
            Value::Number(_) | Value::Bool(_) => Some(json::text(value).into()),
            Value::String(text) => {
                self.validator.spend(text.len())?;
                json::parse(text).ok().filter(|parsed| {
                    !(parsed.is_null() || parsed.is_string())
                        && depth + json::depth(parsed) <= MAX_DEPTH
                })
            }
            _ => None,
        })
    }
}
