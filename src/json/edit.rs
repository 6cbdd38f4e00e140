//! Changes to objects. Each leaves any other value as it is, so none can panic.

use super::Value;

pub(crate) fn set(object: &mut Value, key: &str, value: Value) {
    if let Value::Object(members) = object {
        members.insert(key.into(), value);
    }
}

/// Sets every member of `more`.
pub(crate) fn merge(object: &mut Value, more: &Value) {
    for (key, value) in more.as_object().into_iter().flatten() {
        set(object, key, value.clone());
    }
}

/// Keeps the members that `keep` accepts, in their order.
pub(crate) fn retain(object: &mut Value, keep: &mut dyn FnMut(&str, &mut Value) -> bool) {
    if let Value::Object(members) = object {
        members.retain(keep);
    }
}

/// Removes a member, and returns it.
pub(crate) fn take(object: &mut Value, key: &str) -> Option<Value> {
    let taken = object.get_mut(key)?.take();
    retain(object, &mut |other, _| other != key);
    Some(taken)
}
