//! The stated limits. Each lies above what real runs bring, and may only ever be raised.

use crate::json::{self, Value};

const MB: usize = 1 << 20;

/// Levels of arrays and objects in arguments, answers, metadata and other values.
pub(crate) const NESTING: usize = 100;
/// Levels in a schema, which takes two for each level that it describes.
pub(crate) const SCHEMA_NESTING: usize = 160;
/// Agents within agents.
pub(crate) const SUB_AGENTS: usize = 8;
pub(crate) const CALLS_IN_A_TURN: usize = 256;
pub(crate) const QUESTIONS: usize = 100;
pub(crate) const OPTIONS: usize = 1000;
pub(crate) const FIELDS: usize = 200;
/// People and roles in one list of approvers.
pub(crate) const APPROVERS: usize = 500;
pub(crate) const REMINDERS: usize = 100;
pub(crate) const SCOPE_BYTES: usize = 4096;
pub(crate) const ID_BYTES: usize = 256;
/// The longest wait that a JavaScript timer can hold.
pub(crate) const TIMER_MS: u64 = (1 << 31) - 1;
pub(crate) const METADATA_BYTES: usize = MB;
/// One report of a tool's progress.
#[cfg(target_arch = "wasm32")]
pub(crate) const PROGRESS_BYTES: usize = MB;
pub(crate) const ARGUMENT_BYTES: usize = 8 * MB;
pub(crate) const ANSWER_BYTES: usize = 16 * MB;
/// A user message or a tool's result.
pub(crate) const CONTENT_BYTES: usize = 16 * MB;
pub(crate) const SNAPSHOT_BYTES: usize = 256 * MB;
/// The JSON of any one input, with room for the escapes in its strings.
#[cfg(target_arch = "wasm32")]
pub(crate) const JSON_BYTES: usize = 64 * MB;
/// Values in any one input. Each takes some forty bytes once it is parsed, however short it was.
pub(crate) const VALUES: usize = 200_000;

/// Says that the JSON of `what` has too many values to be parsed, if it has.
pub(crate) fn check_values(what: &str, json: &str) -> Result<(), String> {
    let mut census = json::Census::default();
    if json.len() > VALUES {
        census.read(json);
    }
    check_count(what, census.values)
}

pub(crate) fn check_count(what: &str, values: usize) -> Result<(), String> {
    if values >= VALUES {
        return Err(format!("{what} has more values than the limit of {VALUES}"));
    }
    Ok(())
}

/// Says how `what` passes a limit, if it does.
pub(crate) fn check(what: &str, value: &Value, max_bytes: usize) -> Result<(), String> {
    if json::depth(value) > NESTING {
        return Err(format!("{what} is nested more than {NESTING} levels deep"));
    }
    check_size(what, size(value), max_bytes)
}

pub(crate) fn check_size(what: &str, bytes: usize, max_bytes: usize) -> Result<(), String> {
    if bytes > max_bytes {
        return Err(format!("{what} is larger than the limit of {} MB", max_bytes / MB));
    }
    Ok(())
}

/// About the length of the value's JSON, without writing it.
pub(crate) fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|item| size(item) + 1).sum(),
        Value::Object(members) => {
            members.iter().map(|(key, item)| key.len() + size(item) + 4).sum()
        }
        _ => 4,
    }
}

pub(crate) fn check_notice_state(state: &Value) -> Result<(), String> {
    check("A notice's state", state, METADATA_BYTES)
}
