//! A JSON object: members in the order they were written.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{slice, vec};

use super::Value;

/// Up to this many members are searched one by one.
const FEW: usize = 32;

/// A JSON object. Its keys keep their order, and are unique.
#[derive(Clone, Debug, Default)]
pub struct Object {
    members: Vec<(String, Value)>,
    /// Where each key is, once there are many. A tree, since chosen keys cannot slow it down.
    /// Copies of an object share it, as it is nearly as large as the members.
    places: Option<Arc<BTreeMap<String, usize>>>,
}

impl Object {
    /// An object with no members.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn with_capacity(members: usize) -> Self {
        Self { members: Vec::with_capacity(members), places: None }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.members.shrink_to_fit();
    }

    /// How many members it has.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    fn place(&self, key: &str) -> Option<usize> {
        match &self.places {
            Some(places) => places.get(key).copied(),
            None => self.members.iter().position(|(known, _)| known == key),
        }
    }

    /// Whether it has this member.
    pub fn contains_key(&self, key: &str) -> bool {
        self.place(key).is_some()
    }

    /// A member.
    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(&self.members.get(self.place(key)?)?.1)
    }

    /// A member, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let place = self.place(key)?;
        Some(&mut self.members.get_mut(place)?.1)
    }

    /// Sets a member. One that was there keeps its place.
    pub fn insert(&mut self, key: String, value: Value) {
        let place = self.place(&key).unwrap_or_else(|| self.add(key));
        if let Some(member) = self.members.get_mut(place) {
            member.1 = value;
        }
    }

    /// A member, added as `null` if it is not there.
    #[allow(clippy::indexing_slicing, reason = "the place was just found or made")]
    pub(crate) fn slot(&mut self, key: &str) -> &mut Value {
        let place = self.place(key).unwrap_or_else(|| self.add(key.into()));
        &mut self.members[place].1
    }

    /// Keeps the members that `keep` accepts, in their order.
    pub fn retain(&mut self, keep: &mut dyn FnMut(&str, &mut Value) -> bool) {
        for (key, mut value) in std::mem::take(self) {
            if keep(&key, &mut value) {
                self.insert(key, value);
            }
        }
    }

    fn add(&mut self, key: String) -> usize {
        self.members.push((key, Value::Null));
        if self.members.len() > FEW {
            let places = Arc::make_mut(self.places.get_or_insert_default());
            for (place, (key, _)) in self.members.iter().enumerate().skip(places.len()) {
                places.insert(key.clone(), place);
            }
        }
        self.members.len() - 1
    }

    /// Its members, in order.
    pub fn iter(&self) -> slice::Iter<'_, (String, Value)> {
        self.members.iter()
    }

    /// Its members, in order, with their values to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut Value)> {
        self.members.iter_mut().map(|(key, value)| (&*key, value))
    }

    /// Its keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.iter().map(|(key, _)| key)
    }

    /// Its values, in order.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.iter().map(|(_, value)| value)
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Object {}

impl IntoIterator for Object {
    type Item = (String, Value);
    type IntoIter = vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.members.into_iter()
    }
}

impl<'a> IntoIterator for &'a Object {
    type Item = &'a (String, Value);
    type IntoIter = slice::Iter<'a, (String, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
