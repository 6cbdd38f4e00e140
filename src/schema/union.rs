//! `anyOf` and `oneOf`, and which branch a value that fits none was meant for.

use super::IssueCode;
use super::keyword::{Keyword, Node, text_weight};
use super::reference::MAX_ALIASES;
use super::validate::{At, Covered, Flow, Stop, Validator};
use crate::json::Value;

/// A branch that admits the value's type, and how well its top level matches.
pub(super) struct Candidate<'a> {
    pub(super) branch: &'a Value,
    /// A tag is a property with a `const` or an `enum`, such as tells branches apart.
    wrong_tags: usize,
    first_wrong_tag: Option<(&'a str, &'a Value)>,
    likeness: isize,
}

impl<'a> Validator<'a> {
    pub(super) fn union(
        &mut self,
        branches: &'a [Value],
        is_exclusive: bool,
        value: &Value,
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        let mut matches = 0;
        for branch in branches {
            matches += usize::from(self.attempt(branch, value, covered)?);
            if matches > 0 && !is_exclusive && covered.is_empty() {
                break;
            }
        }
        match matches {
            0 if at.is_nowhere() => Err(Stop),
            0 => self.explain(branches, value, at, covered),
            2.. if is_exclusive => {
                self.fail(at, IssueCode::Custom, "must match only one of the allowed forms")
            }
            _ => Ok(()),
        }
    }

    /// Reports the issues of the nearest branch, or what the branches expect if none is nearest.
    fn explain(
        &mut self,
        branches: &'a [Value],
        value: &Value,
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        let candidates = self.candidates(branches, value)?;
        let mut expected = Vec::new();
        let Some(best) = nearest(&candidates) else {
            for branch in branches {
                expected.push(self.definition(branch)?);
            }
            return self.fail_expecting(at, &expected);
        };
        if let Some((key, _)) = best.first_wrong_tag {
            for rival in candidates.iter().filter(|rival| rival.wrong_tags == best.wrong_tags) {
                expected.extend(rival.first_wrong_tag.filter(|tag| tag.0 == key).map(|tag| tag.1));
            }
            if expected.len() > 1 {
                return self.fail_expecting(at.key(key), &expected);
            }
        }
        self.apply(best.branch, value, at, covered)
    }

    pub(super) fn candidates(
        &mut self,
        branches: &'a [Value],
        value: &Value,
    ) -> Flow<Vec<Candidate<'a>>> {
        let mut candidates = Vec::new();
        for branch in branches {
            let definition = self.definition(branch)?;
            let node = self.read(definition)?;
            // Zod 3 writes "undefined" as a branch that nothing fits.
            let is_never = node.get(Keyword::Not).is_some_and(|not| {
                not.as_object().map_or(not.as_bool() == Some(true), |not| not.is_empty())
            });
            if !is_never && self.admits(&node, value)? {
                candidates.push(self.compare(branch, &node, value)?);
            }
        }
        Ok(candidates)
    }

    fn compare(
        &mut self,
        branch: &'a Value,
        node: &Node<'a>,
        value: &Value,
    ) -> Flow<Candidate<'a>> {
        let mut candidate = Candidate { branch, wrong_tags: 0, first_wrong_tag: None, likeness: 0 };
        for name in node.list(Keyword::Required).iter().filter_map(Value::as_str) {
            candidate.likeness -= isize::from(value.is_object() && value.get(name).is_none());
        }
        let Some(properties) = node.map(Keyword::Properties) else { return Ok(candidate) };
        for (key, schema) in properties {
            self.spend(text_weight(key))?;
            let Some(member) = value.get(key.as_str()) else { continue };
            let definition = self.definition(schema)?;
            let property = self.read(definition)?;
            if property.get(Keyword::Const).or(property.get(Keyword::Enum)).is_none() {
                candidate.likeness += 2;
            } else if self.admits(&property, member)? {
                candidate.likeness += 64;
            } else {
                candidate.wrong_tags += 1;
                candidate.first_wrong_tag.get_or_insert((key, definition));
            }
        }
        Ok(candidate)
    }

    /// Follows aliases to the schema that says what a value is.
    fn definition(&mut self, schema: &'a Value) -> Flow<&'a Value> {
        use Keyword::{Const, Enum, Properties, Type};
        self.follow(schema, &[Type, Const, Enum, Properties])
    }

    /// Follows `$ref`, or an `allOf` of one, until a schema has one of the `wanted` keywords.
    pub(super) fn follow(&mut self, mut schema: &'a Value, wanted: &[Keyword]) -> Flow<&'a Value> {
        for _ in 0..MAX_ALIASES {
            let node = self.read(schema)?;
            if wanted.iter().any(|keyword| node.get(*keyword).is_some()) {
                break;
            }
            schema = match (node.target, node.list(Keyword::AllOf)) {
                (Some(next), _) | (None, [next]) => next,
                _ => break,
            };
        }
        Ok(schema)
    }
}

/// The first of the candidates with the fewest wrong tags and, among those, the most likeness.
pub(super) fn nearest<'c, 'a>(candidates: &'c [Candidate<'a>]) -> Option<&'c Candidate<'a>> {
    candidates.iter().min_by_key(|candidate| (candidate.wrong_tags, -candidate.likeness))
}
