//! What is refused, and why. A refused input changes nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::json::Value;
use crate::schema::{CodedIssue, Issue, IssueCode};

/// A refusal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Error {
    /// The stable name of the cause.
    pub code: Code,
    /// The cause, for a person.
    pub message: String,
    /// Of [`Code::InvalidAnswer`]: what is wrong, field by field.
    pub issues: Vec<AnswerIssue>,
}

/// The stable name of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// An option, tool or schema cannot be used.
    InvalidConfig,
    /// A message, history or id cannot be used.
    InvalidInput,
    /// An answer does not fit its request, which stays open.
    InvalidAnswer,
    /// There is no such run, for this owner.
    UnknownRun,
    /// The run never made such a request.
    UnknownRequest,
    /// The request was settled otherwise.
    AlreadySettled,
    /// The id is taken.
    RunExists,
    /// The run has ended.
    RunEnded,
    /// The run is being driven.
    RunBusy,
    /// The answer or snapshot is not this person's to give.
    Forbidden,
    /// An open call's tool is gone, or no longer takes its arguments.
    ToolChanged,
    /// A snapshot or stored run is cut or corrupt.
    InvalidSnapshot,
    /// A later release wrote it.
    NewerFormat,
    /// A snapshot and the stored run went different ways.
    Conflict,
    /// A stated limit was passed.
    LimitExceeded,
    /// The store failed. The write may have landed.
    StoreFailed,
}

/// One thing that is wrong with an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnswerIssue {
    /// The id of the request.
    pub request: String,
    /// A JSON Pointer into the answer's input.
    pub path: String,
    /// What is wrong there.
    pub message: String,
    /// The same as a stable name, to translate by.
    pub code: IssueCode,
    /// What the schema asks for: a limit, a format, a pattern, or up to 20 types or values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Value>,
}

impl Code {
    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), issues: Vec::new() }
    }
}

impl Error {
    pub(crate) fn unknown_run(id: &str) -> Self {
        Code::UnknownRun.because(format!("There is no run with the id \"{id}\"."))
    }

    pub(crate) fn invalid_answer(request: &str, issues: Vec<CodedIssue>) -> Self {
        let line = list(issues.iter().map(|coded| &coded.issue));
        let message = format!("The answer to request {request} is not valid: {line}");
        let about = |CodedIssue { issue: Issue { path, message }, code, expected }| AnswerIssue {
            request: request.into(),
            path,
            message,
            code,
            expected,
        };
        Self { code: Code::InvalidAnswer, message, issues: issues.into_iter().map(about).collect() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Issues on one line: `/to: is required; /amount: must be at least 1`.
pub(crate) fn list<'a>(issues: impl IntoIterator<Item = &'a Issue>) -> String {
    let mut line = String::new();
    for Issue { path, message } in issues {
        let separator = if line.is_empty() { "" } else { "; " };
        let colon = if path.is_empty() { "" } else { ": " };
        line.extend([separator, path, colon, message]);
    }
    line
}
