//! Fills in a schema's defaults.

use super::Patterns;
use super::keyword::{Keyword, weight};
use super::rewrite::{GROWTH_COST, MAX_DEPTH, Rewriter, Task, rewrite};
use super::validate::Flow;
use crate::json::{self, Value};

/// Gives each missing property its `default`, at every level.
///
/// A default that does not fit its own schema is left out, and a valid value stays valid.
pub fn fill_defaults(schema: &Value, value: &mut Value, patterns: &dyn Patterns) {
    if !mentions_default(schema) {
        return;
    }
    let original = value.clone();
    let is_valid = |value: &Value| super::validate(schema, value, patterns).is_empty();
    // Defaults that are sound alone can still break a rule such as `maxProperties`.
    if rewrite(Task::Fill, schema, value, patterns) && !is_valid(value) && is_valid(&original) {
        *value = original;
    }
}

/// Most schemas have none, and a large value is then not copied.
fn mentions_default(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(mentions_default),
        Value::Object(members) => {
            members.iter().any(|(key, member)| key == "default" || mentions_default(member))
        }
        _ => false,
    }
}

impl<'a> Rewriter<'a> {
    /// A property's default, itself filled in, if there is one that fits.
    pub(super) fn default(&mut self, schema: &'a Value, depth: usize) -> Flow<Option<Value>> {
        let holder = self.validator.follow(schema, &[Keyword::Default])?;
        let Some(default) = holder.get("default") else { return Ok(None) };
        self.validator.spend(weight(default).saturating_mul(GROWTH_COST))?;
        if depth + json::depth(default) > MAX_DEPTH {
            return Ok(None);
        }
        let mut default = default.clone();
        let task = std::mem::replace(&mut self.task, Task::FillDefault);
        self.walk(schema, &mut default, depth)?;
        self.task = task;
        Ok(self.validator.fits(schema, &default)?.then_some(default))
    }
}
