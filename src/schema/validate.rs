//! Applies a schema to a value, within a budget.

use std::rc::Rc;

use super::keyword::{Keyword, Node, text_weight, weight};
use super::{CodedIssue, Issue, IssueCode, Patterns, without_codes};
use crate::json::{self, Value};

const MAX_ISSUES: usize = 100;
/// How many schemas may be open at once. It bounds the stack.
const MAX_NESTING: usize = 640;
const BASE_STEPS: usize = 4_000_000;
const STEPS_PER_WEIGHT: usize = 256;
/// Beyond this weight, a value earns no more steps.
const MAX_WEIGHT: usize = 1_000_000;
const RECENT_NODES: usize = 61;

const TOO_COMPLEX: &str = "is too complex to check against its schema";
const BAD_SCHEMA: &str = "cannot be checked, because its schema is not valid";

/// The ways in which `value` fails `schema`, up to a hundred. None means that it is valid.
///
/// Where the work cannot be finished, or meets a part of the schema that [`check`](super::check)
/// would refuse, the value is not valid.
pub fn validate(schema: &Value, value: &Value, patterns: &dyn Patterns) -> Vec<Issue> {
    without_codes(validate_with_codes(schema, value, patterns))
}

pub(crate) fn validate_with_codes(
    schema: &Value,
    value: &Value,
    patterns: &dyn Patterns,
) -> Vec<CodedIssue> {
    let mut validator = Validator::new(schema, value, patterns);
    let _ = validator.apply(schema, value, At::Root, &mut []);
    if let Some(reason) = validator.halted {
        validator.issues.push(IssueCode::Custom.at("", reason));
    }
    validator.issues
}

/// The place in the value at which issues are reported.
#[derive(Clone, Copy)]
pub(super) enum At<'p> {
    /// Only the verdict is wanted, so the first failure ends the work.
    Nowhere,
    Root,
    Key(&'p At<'p>, &'p str),
    Index(&'p At<'p>, usize),
}

impl<'p> At<'p> {
    pub(super) fn is_nowhere(&self) -> bool {
        matches!(self, Self::Nowhere)
    }

    pub(super) fn key(&'p self, key: &'p str) -> Self {
        if self.is_nowhere() { Self::Nowhere } else { Self::Key(self, key) }
    }

    pub(super) fn index(&'p self, index: usize) -> Self {
        if self.is_nowhere() { Self::Nowhere } else { Self::Index(self, index) }
    }

    fn pointer(&self) -> String {
        match self {
            Self::Nowhere | Self::Root => String::new(),
            Self::Key(parent, key) => json::pointer(&parent.pointer(), key),
            Self::Index(parent, index) => json::pointer(&parent.pointer(), &index.to_string()),
        }
    }
}

/// Nothing more is to be learned: the verdict is known, the issues are enough, or the work halted.
pub(super) struct Stop;
pub(super) type Flow<T = ()> = Result<T, Stop>;

/// For `unevaluated*`: which of a value's items or members a schema has covered. It is empty when
/// nobody asks.
pub(super) type Covered = [bool];

pub(super) struct Validator<'a> {
    root: &'a Value,
    patterns: &'a dyn Patterns,
    /// Nodes by address, so that the schema of a long array's items is read once.
    recent: [Option<Rc<Node<'a>>>; RECENT_NODES],
    steps_left: usize,
    nesting: usize,
    /// Once set it stays, so that no `not`, `if` or `oneOf` can turn it into a pass.
    halted: Option<&'static str>,
    issues: Vec<CodedIssue>,
}

impl<'a> Validator<'a> {
    pub(super) fn new(root: &'a Value, value: &Value, patterns: &'a dyn Patterns) -> Self {
        let steps_left = BASE_STEPS + weight(value).min(MAX_WEIGHT) * STEPS_PER_WEIGHT;
        let recent = [const { None }; RECENT_NODES];
        Self { root, patterns, recent, steps_left, nesting: 0, halted: None, issues: Vec::new() }
    }

    fn halt(&mut self, reason: &'static str) -> Stop {
        self.halted.get_or_insert(reason);
        self.steps_left = 0;
        Stop
    }

    pub(super) fn spend(&mut self, steps: usize) -> Flow {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.ok_or_else(|| self.halt(TOO_COMPLEX))?;
        Ok(())
    }

    pub(super) fn read(&mut self, schema: &'a Value) -> Flow<Rc<Node<'a>>> {
        let slot = std::ptr::from_ref(schema).addr() / size_of::<Value>() % RECENT_NODES;
        let node = match self.recent.get_mut(slot) {
            Some(Some(node)) if std::ptr::eq(node.schema, schema) => Some(node.clone()),
            Some(slot) => Node::read(self.root, schema).ok().map(|node| slot.insert(node).clone()),
            None => None,
        };
        let node = node.filter(|node| node.get(Keyword::Ref).is_none() || node.target.is_some());
        let node = node.ok_or_else(|| self.halt(BAD_SCHEMA))?;
        // It costs the same when it was at hand, so that no verdict depends on addresses.
        self.spend(node.cost)?;
        Ok(node)
    }

    pub(super) fn is_match(&mut self, pattern: &str, text: &str) -> Flow<bool> {
        self.spend(16 + text_weight(pattern) + text_weight(text))?;
        self.patterns.is_match(pattern, text).ok_or_else(|| self.halt(BAD_SCHEMA))
    }

    /// Counts one more open schema. [`leave`](Self::leave) undoes it.
    pub(super) fn enter(&mut self) -> Flow {
        if self.nesting == MAX_NESTING {
            return Err(self.halt(TOO_COMPLEX));
        }
        self.nesting += 1;
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.nesting = self.nesting.saturating_sub(1);
    }

    pub(super) fn fail(&mut self, at: At, code: IssueCode, message: &str) -> Flow {
        self.fail_with(at, code, None, message)
    }

    pub(super) fn fail_with(
        &mut self,
        at: At,
        code: IssueCode,
        expected: Option<Value>,
        message: &str,
    ) -> Flow {
        if at.is_nowhere() {
            return Err(Stop);
        }
        let issue = Issue { path: at.pointer(), message: message.into() };
        self.spend(self.issues.len() + issue.path.len() + message.len())?;
        if !self.issues.iter().any(|known| known.issue == issue) {
            self.issues.push(CodedIssue { issue, code, expected });
        }
        if self.issues.len() < MAX_ISSUES { Ok(()) } else { Err(Stop) }
    }

    pub(super) fn fits(&mut self, schema: &'a Value, value: &Value) -> Flow<bool> {
        self.attempt(schema, value, &mut [])
    }

    /// Whether the value fits. What the schema covers counts only if it does.
    pub(super) fn attempt(
        &mut self,
        schema: &'a Value,
        value: &Value,
        covered: &mut Covered,
    ) -> Flow<bool> {
        self.spend(covered.len() / 8)?;
        let mut trial = covered.to_vec();
        let fits = self.apply(schema, value, At::Nowhere, &mut trial).is_ok();
        if fits {
            covered.iter_mut().zip(trial).for_each(|(kept, tried)| *kept = tried);
        }
        if self.halted.is_some() { Err(Stop) } else { Ok(fits) }
    }

    pub(super) fn apply(
        &mut self,
        schema: &'a Value,
        value: &Value,
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        let node = self.read(schema)?;
        if !self.admits(&node, value)? {
            return self.fail_expecting(at, &[schema]);
        }
        if value.is_null() && node.is_set(Keyword::Nullable) {
            return Ok(());
        }
        self.enter()?;
        let flow = self.apply_keywords(&node, value, at, covered);
        self.leave();
        flow
    }

    fn apply_keywords(
        &mut self,
        node: &Node<'a>,
        value: &Value,
        at: At,
        outer: &mut Covered,
    ) -> Flow {
        let (leftovers, count) = match value {
            Value::Array(items) => (node.get(Keyword::UnevaluatedItems), items.len()),
            Value::Object(members) => (node.get(Keyword::UnevaluatedProperties), members.len()),
            _ => (None, 0),
        };
        // `unevaluated*` sees what this schema covers, but not what its siblings do.
        let mut own = Vec::new();
        let covered = if leftovers.is_some() {
            self.spend(count)?;
            own.resize(count, false);
            &mut own
        } else {
            &mut *outer
        };
        match value {
            Value::Number(number) => self.number(node, number, at)?,
            Value::String(text) => self.string(node, text, at)?,
            Value::Array(items) => self.array(node, items, at, covered)?,
            Value::Object(members) => self.object(node, members, at, covered)?,
            _ => {}
        }
        if node.combines {
            self.apply_in_place(node, value, at, covered)?;
        }
        let Some(schema) = leftovers else { return Ok(()) };
        outer.fill(true);
        self.leftovers(schema, value, at, &own)
    }

    /// The keywords that apply other schemas to the same value.
    fn apply_in_place(
        &mut self,
        node: &Node<'a>,
        value: &Value,
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        for schema in self.companions(node, value, covered)? {
            self.apply(schema, value, at, covered)?;
        }
        for keyword in [Keyword::AnyOf, Keyword::OneOf] {
            if node.get(keyword).is_some() {
                self.union(node.list(keyword), keyword == Keyword::OneOf, value, at, covered)?;
            }
        }
        match node.get(Keyword::Not) {
            Some(schema) if self.fits(schema, value)? => {
                self.fail(at, IssueCode::NotAllowed, "is not allowed")
            }
            _ => Ok(()),
        }
    }

    /// The other schemas that this value must fit, unions apart.
    pub(super) fn companions(
        &mut self,
        node: &Node<'a>,
        value: &Value,
        covered: &mut Covered,
    ) -> Flow<Vec<&'a Value>> {
        let mut schemas = Vec::new();
        schemas.extend(node.target);
        self.spend(node.list(Keyword::AllOf).len())?;
        schemas.extend(node.list(Keyword::AllOf));
        if let Some(condition) = node.get(Keyword::If) {
            let holds = self.attempt(condition, value, covered)?;
            schemas.extend(node.get(if holds { Keyword::Then } else { Keyword::Else }));
        }
        for keyword in [Keyword::DependentSchemas, Keyword::Dependencies] {
            let Some(dependents) = node.map(keyword) else { continue };
            for (key, schema) in dependents {
                self.spend(text_weight(key))?;
                let lists_names = keyword == Keyword::Dependencies && schema.is_array();
                if !lists_names && value.get(key.as_str()).is_some() {
                    schemas.push(schema);
                }
            }
        }
        Ok(schemas)
    }
}
