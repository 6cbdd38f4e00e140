//! How a value fails its schema: in words, and as a code to translate by.

use serde::{Deserialize, Serialize};

use crate::json::Value;

/// One way in which a value fails its schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Issue {
    /// A JSON Pointer into the value. A missing or unexpected property is itself pointed at.
    pub path: String,
    /// For a person, such as "must be at least 3". It never repeats the value, which may be secret.
    pub message: String,
}

/// The stable name of what is wrong. Most are named after their JSON Schema keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IssueCode {
    /// It is missing.
    Required,
    /// It has nothing but white space.
    Blank,
    /// It must be left out.
    NotAllowed,
    /// It is of none of the expected types.
    Type,
    /// It is none of the expected values.
    Enum,
    /// The number is below the limit.
    Minimum,
    /// The number is not above the limit.
    ExclusiveMinimum,
    /// The number is above the limit.
    Maximum,
    /// The number is not below the limit.
    ExclusiveMaximum,
    /// The number is no multiple of the step.
    MultipleOf,
    /// The text is too short.
    MinLength,
    /// The text is too long.
    MaxLength,
    /// The text is not in the named format.
    Format,
    /// The text does not match the regular expression.
    Pattern,
    /// The list, or what matches `contains` in it, is too short.
    MinItems,
    /// The list, or what matches `contains` in it, is too long.
    MaxItems,
    /// The item repeats an earlier one.
    UniqueItems,
    /// The object has too few members.
    MinProperties,
    /// The object has too many members.
    MaxProperties,
    /// Only the message tells, as with a tool's own validator.
    Custom,
}

/// An [`Issue`] with its code. The two are apart because an `Issue` is stored, and cannot grow.
#[derive(Clone, Debug)]
pub(crate) struct CodedIssue {
    pub(crate) issue: Issue,
    pub(crate) code: IssueCode,
    /// The schema's part in it: a limit, a format, a pattern, or a list of types or values.
    pub(crate) expected: Option<Value>,
}

impl IssueCode {
    pub(crate) fn at(self, path: &str, message: &str) -> CodedIssue {
        let issue = Issue { path: path.into(), message: message.into() };
        CodedIssue { issue, code: self, expected: None }
    }
}

impl From<Issue> for CodedIssue {
    fn from(issue: Issue) -> Self {
        Self { issue, code: IssueCode::Custom, expected: None }
    }
}

pub(crate) fn without_codes(issues: Vec<CodedIssue>) -> Vec<Issue> {
    issues.into_iter().map(|coded| coded.issue).collect()
}
