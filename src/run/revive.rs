//! Arguments that JSON cannot hold, such as a date. What is saved and approved is their JSON form.
//! When the tool starts, its validator makes them again, and this says what the tool may be given.

use serde::{Deserialize, Serialize};

use crate::json::{self, Value};

/// What the host's validator has made of a call's input, just now.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub(crate) struct Reparse {
    /// What was approved.
    saved: Value,
    /// The parts of the output that are not JSON.
    instances: Vec<Instance>,
    /// Of a tool with secrets: the output's keys.
    keys: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Instance {
    path: Vec<String>,
    kind: InstanceKind,
    /// As it would be saved.
    json: Value,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum InstanceKind {
    Date,
    BigInt,
    Other,
}

/// The tool's arguments: `args`, with each of `replacements` made in it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Revival {
    args: Value,
    replacements: Vec<Replacement>,
}

/// A date or a big integer is made from what was saved there. Any other is the output's own.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Replacement {
    path: Vec<String>,
    kind: InstanceKind,
}

/// Fails if an instance is not what was approved, and cannot be made from that.
pub(crate) fn revive(
    Reparse { saved: mut args, instances, keys }: Reparse,
) -> Result<Revival, String> {
    let mut replacements = Vec::new();
    if let Some(keys) = keys {
        // Without the secrets the fields were validated one by one, which drops no unknown key.
        json::retain(&mut args, &mut |key, _| keys.iter().any(|kept| kept == key));
        let secrets = keys.into_iter().filter(|key| args.get(key).is_none());
        replacements
            .extend(secrets.map(|key| Replacement { path: vec![key], kind: InstanceKind::Other }));
    }
    let changed = || "A transform now gives another value, so the tool was not called now.".into();
    for Instance { path, kind, json } in instances {
        let Some(saved) = member_at(&args, &path).ok_or_else(changed)? else { continue };
        let kind = match kind {
            InstanceKind::Date if saved.is_string() => kind,
            InstanceKind::BigInt if is_integer(&json::as_prose(saved)) => kind,
            _ if *saved == json => InstanceKind::Other,
            _ => return Err(changed()),
        };
        replacements.push(Replacement { path, kind });
    }
    Ok(Revival { args, replacements })
}

/// The member, if there is one. `None` if the way to it leads through a value that has no members.
fn member_at<'a>(mut value: &'a Value, path: &[String]) -> Option<Option<&'a Value>> {
    for key in path {
        let member = match value {
            Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            Value::Object(members) => members.get(key),
            _ => return None,
        };
        let Some(member) = member else { return Some(None) };
        value = member;
    }
    Some(Some(value))
}

fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
