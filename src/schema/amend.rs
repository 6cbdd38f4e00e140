//! Changes a value to suit its schema: fills in defaults, and repairs a model's slips.

use super::Patterns;
use super::judge::{Flow, Judge};
use super::keyword::{Keyword, Node, text_weight, weight};
use super::reshape::remove;
use super::union::nearest;
use crate::json::{self, Object, Value};

/// No change makes a value deeper than this.
const MAX_DEPTH: usize = 100;
/// What is added costs this many times its weight, so the budget also bounds growth.
const GROWTH_COST: usize = 16;

/// Gives each missing property its `default`, at every level.
///
/// A default that does not fit its own schema is left out, and a valid value stays valid.
pub fn fill_defaults(schema: &Value, value: &mut Value, patterns: &dyn Patterns) {
    let original = value.clone();
    let is_valid = |value: &Value| super::validate(schema, value, patterns).is_empty();
    // Defaults that are sound alone can still break a rule such as `maxProperties`.
    if amend(Task::Fill, schema, value, patterns) && !is_valid(value) && is_valid(&original) {
        *value = original;
    }
}

/// Mends the harmless slips of a model, only where the value does not fit as it is.
///
/// These are JSON text for an object, array, number or boolean; a number or boolean for a string;
/// and `null` for an optional property that cannot be null, which is dropped.
pub fn repair(schema: &Value, value: &mut Value, patterns: &dyn Patterns) {
    amend(Task::Repair, schema, value, patterns);
}

/// Returns whether a default was added.
fn amend(task: Task, schema: &Value, value: &mut Value, patterns: &dyn Patterns) -> bool {
    let judge = Judge::new(schema, value, patterns);
    let mut amender = Amender { judge, task, open: Vec::new(), has_filled: false };
    // If the budget runs out, the rest stays as it came, for validation to judge.
    let _ = amender.walk(schema, value, 0);
    amender.has_filled
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Repair,
    Fill,
    /// Filling inside a default, where a schema that recurs would add defaults for ever.
    FillDefault,
}

struct Amender<'a> {
    judge: Judge<'a>,
    task: Task,
    /// The schemas that are being applied, outermost first.
    open: Vec<&'a Value>,
    has_filled: bool,
}

impl<'a> Amender<'a> {
    /// Visits only schemas that the value has to fit, so a valid value needs no repair.
    fn walk(&mut self, schema: &'a Value, value: &mut Value, depth: usize) -> Flow {
        if self.task == Task::FillDefault {
            self.judge.spend(self.open.len())?;
            if self.open.iter().any(|open| std::ptr::eq(*open, schema)) {
                return Ok(());
            }
        }
        let node = self.judge.read(schema)?;
        if self.task == Task::Repair
            && !self.judge.admits(&node, value)?
            && let Some(meant) = self.reading(value, depth)?
            && self.judge.admits(&node, &meant)?
        {
            *value = meant;
        }
        self.judge.enter()?;
        self.open.push(schema);
        self.walk_children(&node, value, depth)?;
        for companion in self.judge.companions(&node, value, &mut [])? {
            self.walk(companion, value, depth)?;
        }
        for keyword in [Keyword::AnyOf, Keyword::OneOf] {
            if let Some(branch) = self.branch(&node, keyword, value, depth)? {
                self.walk(branch, value, depth)?;
            }
        }
        self.open.pop();
        self.judge.leave();
        Ok(())
    }

    fn walk_children(&mut self, node: &Node<'a>, value: &mut Value, depth: usize) -> Flow {
        match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let Some(schema) = node.item(index) else { break };
                    self.walk(schema, item, depth + 1)?;
                }
                Ok(())
            }
            Value::Object(members) => self.walk_members(node, members, depth + 1),
            _ => Ok(()),
        }
    }

    fn walk_members(&mut self, node: &Node<'a>, members: &mut Object, depth: usize) -> Flow {
        for (key, member) in members.iter_mut() {
            let (first, others) = self.judge.member_schemas(node, key)?;
            for schema in first.into_iter().chain(others) {
                self.walk(schema, member, depth)?;
            }
        }
        let Some(properties) = node.map(Keyword::Properties) else { return Ok(()) };
        for (key, schema) in properties {
            self.judge.spend(text_weight(key))?;
            match (self.task, members.get(key.as_str())) {
                (Task::Repair, Some(null @ Value::Null)) => {
                    let required = node.list(Keyword::Required);
                    self.judge.spend(required.len() + members.len())?;
                    if !required.iter().any(|name| name == key) && !self.judge.fits(schema, null)? {
                        remove(members, &[key]);
                    }
                }
                (Task::Fill | Task::FillDefault, None) => {
                    if let Some(default) = self.default(schema, depth)? {
                        self.judge.spend(text_weight(key).saturating_mul(GROWTH_COST))?;
                        members.insert(key.clone(), default);
                        self.has_filled = true;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A property's default, itself filled in, if there is one that fits.
    fn default(&mut self, schema: &'a Value, depth: usize) -> Flow<Option<Value>> {
        let holder = self.judge.follow(schema, &[Keyword::Default])?;
        let Some(default) = holder.get("default") else { return Ok(None) };
        self.judge.spend(weight(default).saturating_mul(GROWTH_COST))?;
        if depth + json::depth(default) > MAX_DEPTH {
            return Ok(None);
        }
        let mut default = default.clone();
        let task = std::mem::replace(&mut self.task, Task::FillDefault);
        self.walk(schema, &mut default, depth)?;
        self.task = task;
        Ok(self.judge.fits(schema, &default)?.then_some(default))
    }

    /// The branch to go on with: the one that fits, or else the nearest.
    fn branch(
        &mut self,
        node: &Node<'a>,
        union: Keyword,
        value: &Value,
        depth: usize,
    ) -> Flow<Option<&'a Value>> {
        let branches = node.list(union);
        if branches.is_empty() {
            return Ok(None);
        }
        let mut fitting = None;
        for branch in branches {
            if (fitting.is_none() || union == Keyword::OneOf)
                && self.judge.fits(branch, value)?
                && fitting.replace(branch).is_some()
            {
                // A default tag must not decide what an ambiguous value means.
                return Ok(None);
            }
        }
        if fitting.is_some() {
            return Ok(fitting.filter(|_| self.task != Task::Repair));
        }
        let mut candidates = self.judge.candidates(branches, value)?;
        if self.task == Task::Repair
            && candidates.is_empty()
            && let Some(meant) = self.reading(value, depth)?
        {
            candidates = self.judge.candidates(branches, &meant)?;
        }
        Ok(nearest(&candidates).map(|candidate| candidate.branch))
    }

    /// The other thing that a scalar may mean: the JSON in a string, or a scalar's own text.
    fn reading(&mut self, value: &Value, depth: usize) -> Flow<Option<Value>> {
        Ok(match value {
            Value::Number(_) | Value::Bool(_) => Some(json::text(value).into()),
            Value::String(text) => {
                self.judge.spend(text.len())?;
                json::parse(text).ok().filter(|parsed| {
                    !(parsed.is_null() || parsed.is_string())
                        && depth + json::depth(parsed) <= MAX_DEPTH
                })
            }
            _ => None,
        })
    }
}
