//! The keywords of arrays and objects.

use std::collections::BTreeMap;

use super::IssueCode;
use super::keyword::{Keyword, Node, each, text_weight, weight};
use super::validate::{At, Covered, Flow, Validator};
use crate::json::{self, Object, Value};

impl<'a> Validator<'a> {
    pub(super) fn array(
        &mut self,
        node: &Node<'a>,
        items: &[Value],
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        self.count(node, [Keyword::MinItems, Keyword::MaxItems], items.len(), "item", at)?;
        for (index, item) in items.iter().enumerate() {
            let Some(schema) = node.item(index) else { break };
            self.apply(schema, item, at.index(index), &mut [])?;
            cover(covered, index);
        }
        if let Some(schema) = node.get(Keyword::Contains) {
            let mut found = 0;
            for (index, item) in items.iter().enumerate() {
                if self.fits(schema, item)? {
                    found += 1;
                    cover(covered, index);
                }
            }
            let limits = [Keyword::MinContains, Keyword::MaxContains];
            self.count(node, limits, found, "matching item", at)?;
        }
        if node.is_set(Keyword::UniqueItems) { self.unique(items, at) } else { Ok(()) }
    }

    fn unique(&mut self, items: &[Value], at: At) -> Flow {
        let mut by_digest: BTreeMap<u64, Vec<&Value>> = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            let earlier = by_digest.entry(json::digest(item)).or_default();
            // One walk for the digest, and one for each comparison.
            self.spend((weight(item) * 4).saturating_mul(1 + earlier.len()))?;
            if earlier.contains(&item) {
                self.fail(at.index(index), IssueCode::UniqueItems, "repeats an earlier item")?;
            } else {
                earlier.push(item);
            }
        }
        Ok(())
    }

    pub(super) fn object(
        &mut self,
        node: &Node<'a>,
        members: &Object,
        at: At,
        covered: &mut Covered,
    ) -> Flow {
        self.presence(node, members, at)?;
        // Scalars go first, so that a wrong tag rules out a branch before its children are tried.
        // Otherwise a recursive union would take exponential time.
        for wants_nested in [false, true] {
            self.spend(members.len())?;
            for (index, (key, member)) in members.iter().enumerate() {
                if wants_nested != (member.is_array() || member.is_object()) {
                    continue;
                }
                let (first, others) = self.member_schemas(node, key)?;
                for schema in first.into_iter().chain(others) {
                    self.apply(schema, member, at.key(key), &mut [])?;
                    cover(covered, index);
                }
            }
        }
        Ok(())
    }

    /// The keywords that look only at which keys there are.
    fn presence(&mut self, node: &Node<'a>, members: &Object, at: At) -> Flow {
        self.require(node.list(Keyword::Required), members, at)?;
        for keyword in [Keyword::DependentRequired, Keyword::Dependencies] {
            let Some(dependents) = node.map(keyword) else { continue };
            for (key, names) in dependents {
                if members.contains_key(key.as_str()) {
                    self.require(each(names), members, at)?;
                }
            }
        }
        if let Some(schema) = node.get(Keyword::PropertyNames) {
            for key in members.keys() {
                self.spend(text_weight(key))?;
                if !self.fits(schema, &key.as_str().into())? {
                    self.fail(at.key(key), IssueCode::NotAllowed, "is not an allowed name")?;
                }
            }
        }
        let limits = [Keyword::MinProperties, Keyword::MaxProperties];
        self.count(node, limits, members.len(), "field", at)
    }

    fn require(&mut self, names: &[Value], members: &Object, at: At) -> Flow {
        for name in names.iter().filter_map(Value::as_str) {
            if !members.contains_key(name) {
                self.fail(at.key(name), IssueCode::Required, "is required")?;
            }
        }
        Ok(())
    }

    /// The schemas of one member: its own or the fallback, and those of matching patterns.
    pub(super) fn member_schemas(
        &mut self,
        node: &Node<'a>,
        key: &str,
    ) -> Flow<(Option<&'a Value>, Vec<&'a Value>)> {
        self.spend(2 * text_weight(key))?;
        let mut matched = Vec::new();
        if let Some(patterned) = node.map(Keyword::PatternProperties) {
            for (pattern, schema) in patterned {
                if self.is_match(pattern, key)? {
                    matched.push(schema);
                }
            }
        }
        let own = node.map(Keyword::Properties).and_then(|properties| properties.get(key));
        let fallback = node.get(Keyword::AdditionalProperties).filter(|_| matched.is_empty());
        Ok((own.or(fallback), matched))
    }

    /// Applies `unevaluatedItems` or `unevaluatedProperties`.
    pub(super) fn leftovers(
        &mut self,
        schema: &'a Value,
        value: &Value,
        at: At,
        covered: &Covered,
    ) -> Flow {
        let is_left = |index: usize| covered.get(index) == Some(&false);
        if let Value::Object(members) = value {
            for (_, (key, member)) in members.iter().enumerate().filter(|entry| is_left(entry.0)) {
                self.apply(schema, member, at.key(key), &mut [])?;
            }
        } else {
            for (index, item) in each(value).iter().enumerate().filter(|entry| is_left(entry.0)) {
                self.apply(schema, item, at.index(index), &mut [])?;
            }
        }
        Ok(())
    }
}

fn cover(covered: &mut Covered, index: usize) {
    if let Some(flag) = covered.get_mut(index) {
        *flag = true;
    }
}
