//! `provide_input`: the model's open question, through `ask_user`.

use super::{Kind, Request, Resolution, is_blank, literal, words};
use crate::config::check_schema;
use crate::json::{self, Value};
use crate::message::Outcome;
use crate::schema::{self, CodedIssue, IssueCode, Patterns};

pub(crate) const DESCRIPTION: &str = "Ask the user one open question and wait for the answer. \
    Use it for decisions, not for what a tool can look up. The question must make sense on its own.";

pub(crate) fn tool_schema() -> Value {
    literal(
        r#"{"type":"object","properties":{"question":{"type":"string"},"inputSchema":{"type":"object",
"description":"A JSON Schema, if the answer should be structured. Leave it out for prose."}},
"required":["question"]}"#,
    )
}

pub(super) fn prose_schema() -> Value {
    literal(r#"{"type":"string","minLength":1}"#)
}

pub(crate) fn request(args: &Value, patterns: &dyn Patterns) -> Result<Request, String> {
    let question = words(args, "question").ok_or("/question: must not be blank")?;
    let has_keywords = |schema: &&Value| schema.as_object().is_some_and(|keys| !keys.is_empty());
    // A pattern from the model could hang the host's regular expression engine.
    let written = args.get("inputSchema").filter(has_keywords).map(schema::without_patterns);
    let schema = written.unwrap_or_else(prose_schema);
    check_schema(&schema, patterns).map_err(|reason| format!("/inputSchema: {reason}"))?;
    Ok(Request::new(Kind::ProvideInput, question, schema))
}

pub(super) fn blank(request: &Request, input: &Value) -> Vec<CodedIssue> {
    let wants_prose = request.schema == Some(prose_schema());
    Vec::from_iter(
        (wants_prose && is_blank(input)).then(|| IssueCode::Blank.at("", "must not be blank")),
    )
}

pub(super) fn resolve(input: &Value) -> Resolution {
    Resolution::Result(Outcome::Ok, json::as_prose(input))
}
