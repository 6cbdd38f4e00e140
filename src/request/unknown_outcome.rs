//! `unknown_outcome`: a call started and left no result. Only a person can say what it did.

use super::{Kind, Request, Resolution, literal};
use crate::json::{self, Value};
use crate::message::Outcome;

/// `reason` is the tool's own, when it threw `UnknownOutcome`.
pub(crate) fn request(tool: &str, reason: Option<&str>) -> Request {
    let schema = literal(
        r#"{"type":"object","properties":{"action":{"enum":["retry","succeeded","failed"]},
"result":{}},"required":["action"],"additionalProperties":false}"#,
    );
    let message = format!(
        "{tool} was started, but its result never came. It may have worked, or still be running. \
         Check before you retry."
    );
    Request {
        details: reason.map(|reason| json::object([("reason", reason.into())])),
        ..Request::new(Kind::UnknownOutcome, message, schema)
    }
}

pub(super) fn resolve(input: &Value, answerer: &str) -> Resolution {
    let (outcome, report) = match input.get("action").and_then(Value::as_str) {
        Some("succeeded") => (Outcome::Ok, "succeeded"),
        Some("failed") => (Outcome::Error, "failed"),
        _ => return Resolution::Retry,
    };
    let result = input.get("result").map(json::as_prose).filter(|text| !text.trim().is_empty());
    let report = || format!("The {answerer} confirmed that this call {report}.");
    Resolution::Result(outcome, result.unwrap_or_else(report))
}
