//! The keywords that judge a value without looking inside it: types, literals, numbers, strings.

use std::cmp::Ordering;

use super::keyword::{Keyword, Node, TYPES, text_weight, weight};
use super::validate::{At, Flow, Stop, Validator};
use super::{IssueCode, format};
use crate::json::{self, Number, Value};

/// How many allowed values a message lists.
const MAX_LISTED: usize = 20;

impl<'a> Validator<'a> {
    /// Whether the value passes `type`, `const` and `enum`.
    pub(super) fn admits(&mut self, node: &Node<'a>, value: &Value) -> Flow<bool> {
        if value.is_null() && node.is_set(Keyword::Nullable) {
            return Ok(true);
        }
        let types = node.list(Keyword::Type);
        if !types.is_empty() && !types.iter().any(|name| has_type(value, name)) {
            return Ok(false);
        }
        if let Some(only) = node.get(Keyword::Const)
            && !self.is_among(std::slice::from_ref(only), value)?
        {
            return Ok(false);
        }
        Ok(node.get(Keyword::Enum).is_none() || self.is_among(node.list(Keyword::Enum), value)?)
    }

    fn is_among(&mut self, options: &[Value], value: &Value) -> Flow<bool> {
        for option in options {
            self.spend(weight(option))?;
            if option == value {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Fails by saying what these schemas, between them, admit.
    pub(super) fn fail_expecting(&mut self, at: At, schemas: &[&'a Value]) -> Flow {
        if at.is_nowhere() {
            return Err(Stop);
        }
        let (mut words, mut types, mut literals) = (Vec::<String>::new(), Vec::new(), Vec::new());
        let mut add = |word: String, value: &Value, listed: &mut Vec<Value>| {
            if words.len() == MAX_LISTED && !words.contains(&word) {
                words.push("…".into());
            } else if words.len() < MAX_LISTED && !words.contains(&word) {
                words.push(word);
                listed.push(value.clone());
            }
        };
        for schema in schemas {
            let node = self.read(schema)?;
            let only = node.get(Keyword::Const).map(std::slice::from_ref);
            if only.is_some() || node.get(Keyword::Enum).is_some() {
                for literal in only.unwrap_or(node.list(Keyword::Enum)) {
                    self.spend(MAX_LISTED + weight(literal))?;
                    add(json::text(literal), literal, &mut literals);
                }
            } else {
                for name in node.list(Keyword::Type) {
                    if let Some((_, noun)) = TYPES.iter().find(|(of, _)| name == of) {
                        add((*noun).into(), name, &mut types);
                    }
                }
            }
        }
        let message = match words.len() {
            0 => return self.fail(at, IssueCode::NotAllowed, "is not allowed"),
            2.. if !literals.is_empty() => format!("must be one of: {}", words.join(", ")),
            _ => format!("must be {}", words.join(" or ")),
        };
        let (code, expected) = if literals.is_empty() {
            (IssueCode::Type, types)
        } else {
            (IssueCode::Enum, literals)
        };
        self.fail_with(at, code, Some(expected.into_iter().collect()), &message)
    }

    pub(super) fn number(&mut self, node: &Node<'a>, number: &Number, at: At) -> Flow {
        use Keyword::{ExclusiveMaximum, ExclusiveMinimum, Maximum, Minimum};
        self.spend(text_weight(number.as_str()))?;
        for (inclusive, exclusive, wrong_side) in [
            (Minimum, ExclusiveMinimum, Ordering::Less),
            (Maximum, ExclusiveMaximum, Ordering::Greater),
        ] {
            // In draft-04, the exclusive keyword is a flag on the inclusive one.
            for (keyword, is_strict) in [(inclusive, node.is_set(exclusive)), (exclusive, true)] {
                let Some(bound) = node.number(keyword) else { continue };
                if number.cmp(bound) == wrong_side || (is_strict && number == bound) {
                    self.fail_beyond(at, if is_strict { exclusive } else { inclusive }, bound, "")?;
                }
            }
        }
        let Some(step) = node.number(Keyword::MultipleOf) else { return Ok(()) };
        self.spend(32)?;
        if is_multiple(number, step) == Some(true) {
            return Ok(());
        }
        self.fail_beyond(at, Keyword::MultipleOf, step, "")
    }

    /// Fails with a message such as "must have at least 3 items".
    fn fail_beyond(&mut self, at: At, keyword: Keyword, limit: &Number, unit: &str) -> Flow {
        if at.is_nowhere() {
            return Err(Stop);
        }
        let text = limit.as_str();
        let (space, plural) = match unit {
            "" => ("", ""),
            _ => (" ", if limit.as_u64() == Some(1) { "" } else { "s" }),
        };
        let (code, demand) = demand_of(keyword);
        let text = text.strip_suffix(".0").unwrap_or(text);
        let message = format!("{demand} {text}{space}{unit}{plural}");
        self.fail_with(at, code, Some(Value::Number(limit.clone())), &message)
    }

    pub(super) fn string(&mut self, node: &Node<'a>, text: &str, at: At) -> Flow {
        if node.get(Keyword::MinLength).or(node.get(Keyword::MaxLength)).is_some() {
            self.spend(text_weight(text))?;
            let limits = [Keyword::MinLength, Keyword::MaxLength];
            self.count(node, limits, text.chars().count(), "character", at)?;
        }
        if let Some((is_valid, message)) = node.text(Keyword::Format).and_then(format::named) {
            self.spend(text.len())?;
            if is_valid(text.as_bytes()).is_none() {
                // Zod adds a pattern to each format, which would only say the same less clearly.
                return self.fail_with(
                    at,
                    IssueCode::Format,
                    node.get(Keyword::Format).cloned(),
                    message,
                );
            }
        }
        match node.text(Keyword::Pattern) {
            Some(pattern) if !self.is_match(pattern, text)? => {
                let message = format!("must match the pattern {pattern}");
                self.fail_with(at, IssueCode::Pattern, Some(pattern.into()), &message)
            }
            _ => Ok(()),
        }
    }

    /// Holds a count of some `unit` between the arguments of two keywords.
    pub(super) fn count(
        &mut self,
        node: &Node<'a>,
        [least, most]: [Keyword; 2],
        count: usize,
        unit: &str,
        at: At,
    ) -> Flow {
        let count = Number::from(count as u64);
        let unstated = Number::from(u64::from(least == Keyword::MinContains));
        match (node.number(least).unwrap_or(&unstated), node.number(most).unwrap_or(&count)) {
            (limit, _) if count < *limit => self.fail_beyond(at, least, limit, unit),
            (_, limit) if count > *limit => self.fail_beyond(at, most, limit, unit),
            _ => Ok(()),
        }
    }
}

/// The code and the words for a value that is beyond this keyword's limit.
fn demand_of(keyword: Keyword) -> (IssueCode, &'static str) {
    match keyword {
        Keyword::Minimum => (IssueCode::Minimum, "must be at least"),
        Keyword::ExclusiveMinimum => (IssueCode::ExclusiveMinimum, "must be greater than"),
        Keyword::Maximum => (IssueCode::Maximum, "must be at most"),
        Keyword::ExclusiveMaximum => (IssueCode::ExclusiveMaximum, "must be less than"),
        Keyword::MinLength => (IssueCode::MinLength, "must have at least"),
        Keyword::MaxLength => (IssueCode::MaxLength, "must have at most"),
        Keyword::MinItems | Keyword::MinContains => (IssueCode::MinItems, "must have at least"),
        Keyword::MaxItems | Keyword::MaxContains => (IssueCode::MaxItems, "must have at most"),
        Keyword::MinProperties => (IssueCode::MinProperties, "must have at least"),
        Keyword::MaxProperties => (IssueCode::MaxProperties, "must have at most"),
        _ => (IssueCode::MultipleOf, "must be a multiple of"),
    }
}

fn has_type(value: &Value, name: &Value) -> bool {
    name == match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if name == "integer" => return number.is_integer(),
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Divides the numbers as they are written, in decimal: in binary, 19.99 is no multiple of 0.01.
fn is_multiple(number: &Number, step: &Number) -> Option<bool> {
    let ((digits, exponent), (mut divisor, least_exponent)) =
        (number.decimal().scaled()?, step.decimal().scaled()?);
    if exponent < least_exponent {
        return Some(digits == 0);
    }
    // Tens can only supply the divisor's twos and fives, of which it has fewer than 64.
    for _ in (least_exponent..exponent).take(64) {
        divisor /= if divisor % 2 == 0 { 2 } else { 1 };
        divisor /= if divisor % 5 == 0 { 5 } else { 1 };
    }
    Some(digits.checked_rem(divisor)? == 0)
}
