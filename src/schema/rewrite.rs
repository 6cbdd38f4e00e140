//! The walk over a value and its schema that `coerce` and `defaults` share.

use super::Patterns;
use super::keyword::{Keyword, Node, text_weight};
use super::reshape::remove;
use super::union::nearest;
use super::validate::{Flow, Validator};
use crate::json::{Object, Value};

/// No change makes a value deeper than this.
pub(super) const MAX_DEPTH: usize = 100;
/// What is added costs this many times its weight, so the budget also bounds growth.
pub(super) const GROWTH_COST: usize = 16;

/// Returns whether a default was added.
pub(super) fn rewrite(
    task: Task,
    schema: &Value,
    value: &mut Value,
    patterns: &dyn Patterns,
) -> bool {
    let validator = Validator::new(schema, value, patterns);
    let mut rewriter = Rewriter { validator, task, open: Vec::new(), has_filled: false };
    // If the budget runs out, the rest stays as it came, for validation to refuse.
    let _ = rewriter.walk(schema, value, 0);
    rewriter.has_filled
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    Repair,
    Fill,
    /// Filling inside a default, where a schema that recurs would add defaults for ever.
    FillDefault,
}

pub(super) struct Rewriter<'a> {
    pub(super) validator: Validator<'a>,
    pub(super) task: Task,
    /// The schemas that are being applied, outermost first.
    open: Vec<&'a Value>,
    has_filled: bool,
}

impl<'a> Rewriter<'a> {
    /// Visits only schemas that the value has to fit, so a valid value needs no repair.
    pub(super) fn walk(&mut self, schema: &'a Value, value: &mut Value, depth: usize) -> Flow {
        if self.task == Task::FillDefault {
            self.validator.spend(self.open.len())?;
            if self.open.iter().any(|open| std::ptr::eq(*open, schema)) {
                return Ok(());
            }
        }
        let node = self.validator.read(schema)?;
        if self.task == Task::Repair
            && !self.validator.admits(&node, value)?
            && let Some(meant) = self.reading(value, depth)?
            && self.validator.admits(&node, &meant)?
        {
            *value = meant;
        }
        self.validator.enter()?;
        self.open.push(schema);
        self.walk_children(&node, value, depth)?;
        for companion in self.validator.companions(&node, value, &mut [])? {
            self.walk(companion, value, depth)?;
        }
        for keyword in [Keyword::AnyOf, Keyword::OneOf] {
            if let Some(branch) = self.branch(&node, keyword, value, depth)? {
                self.walk(branch, value, depth)?;
            }
        }
        self.open.pop();
        self.validator.leave();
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
            let (first, others) = self.validator.member_schemas(node, key)?;
            for schema in first.into_iter().chain(others) {
                self.walk(schema, member, depth)?;
            }
        }
        let Some(properties) = node.map(Keyword::Properties) else { return Ok(()) };
        for (key, schema) in properties {
            self.validator.spend(text_weight(key))?;
            match (self.task, members.get(key.as_str())) {
                (Task::Repair, Some(null @ Value::Null)) => {
                    let required = node.list(Keyword::Required);
                    self.validator.spend(required.len() + members.len())?;
                    if !required.iter().any(|name| name == key)
                        && !self.validator.fits(schema, null)?
                    {
                        remove(members, &[key]);
                    }
                }
                (Task::Fill | Task::FillDefault, None) => {
                    if let Some(default) = self.default(schema, depth)? {
                        self.validator.spend(text_weight(key).saturating_mul(GROWTH_COST))?;
                        members.insert(key.clone(), default);
                        self.has_filled = true;
                    }
                }
                _ => {}
            }
        }
        Ok(())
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
                && self.validator.fits(branch, value)?
                && fitting.replace(branch).is_some()
            {
                // A default tag must not decide what an ambiguous value means.
                return Ok(None);
            }
        }
        if fitting.is_some() {
            return Ok(fitting.filter(|_| self.task != Task::Repair));
        }
        let mut candidates = self.validator.candidates(branches, value)?;
        if self.task == Task::Repair
            && candidates.is_empty()
            && let Some(meant) = self.reading(value, depth)?
        {
            candidates = self.validator.candidates(branches, &meant)?;
        }
        Ok(nearest(&candidates).map(|candidate| candidate.branch))
    }
}
