//! `confirmation`: may this call run?

use super::{Kind, Request, Resolution, literal, object_schema, words};
use crate::config::Tool;
use crate::json::{self, Value};
use crate::limits;
use crate::schema::{self, CodedIssue, IssueCode};

/// `verdict` is what the tool's predicate returned; it may bring a message and details.
pub(crate) fn request(
    tool: &Tool,
    allows_edit: bool,
    scope: Option<&str>,
    verdict: &Value,
) -> Request {
    let flag = || literal(r#"{"type":"boolean"}"#);
    let mut properties = json::object([("approved", flag()), ("stop", flag())]);
    if tool.allow_remember && tool.scoped == scope.is_some() {
        json::set(&mut properties, "remember", flag());
    }
    if allows_edit {
        let args = if tool.secret_fields.is_empty() {
            tool.input.schema.clone()
        } else {
            let mut args = schema::project(&tool.input.schema, &|name| !tool.is_secret(name));
            // An edit is stored, so it must not bring a secret along.
            let secrets = tool.secret_fields.iter().map(String::as_str).collect();
            let names = json::object([("not", json::object([("enum", secrets)]))]);
            json::set(&mut args, "propertyNames", names);
            args
        };
        json::set(&mut properties, "args", schema::embed(&args, "/properties/args"));
    }
    let message =
        words(verdict, "message").unwrap_or_else(|| format!("Allow {} to run?", tool.name));
    let fits = |details: &&Value| limits::check("", details, limits::ARGUMENT_BYTES).is_ok();
    Request {
        scope: scope.map(Into::into),
        details: verdict.get("details").filter(fits).filter(|details| !details.is_null()).cloned(),
        ..Request::new(
            Kind::Confirmation,
            message,
            object_schema(properties, vec!["approved".into()]),
        )
    }
}

/// A flag that is off says nothing.
pub(super) fn tidy(mut input: Value) -> Value {
    json::retain(&mut input, &mut |key, value| {
        !(matches!(key, "remember" | "stop") && value.as_bool() == Some(false))
    });
    input
}

pub(super) fn contradictions(input: &Value) -> Vec<CodedIssue> {
    let (keys, message): (&[&str], _) = match input.get("approved").and_then(Value::as_bool) {
        Some(true) => (&["stop"], "goes with a rejection only"),
        Some(false) => (&["args", "remember"], "goes with an approval only"),
        None => return Vec::new(),
    };
    let given = keys.iter().filter(|key| input.get(key).is_some());
    given.map(|key| IssueCode::NotAllowed.at(&json::pointer("", key), message)).collect()
}

pub(super) fn resolve(args: &Value, input: &Value) -> Resolution {
    let is_on = |key| input.get(key) == Some(&Value::Bool(true));
    if !is_on("approved") {
        return Resolution::Rejected { stop: is_on("stop") };
    }
    let edit = input.get("args").filter(|edit| *edit != args).cloned();
    Resolution::Approved { edit, remember: is_on("remember") }
}

/// Whether validation left an edit as the person meant it. Added defaults, trimming and case do
/// not count; any other change must be approved anew.
pub(crate) fn is_faithful(edit: &Value, validated: &Value) -> bool {
    match (edit, validated) {
        (Value::String(a), Value::String(b)) => a.trim().eq_ignore_ascii_case(b.trim()),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_faithful(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_faithful(a, b)))
        }
        _ => edit == validated,
    }
}
