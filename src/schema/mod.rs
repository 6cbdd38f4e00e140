//! JSON Schema: draft 2020-12, and the older forms that Zod 3, pydantic and MCP servers emit.
//!
//! Schemas are stored inside requests and parsed anew for each operation, so they are interpreted
//! as they stand, with no compile step. Every function ends, on any schema and any value.

mod check;
mod coerce;
mod defaults;
mod foreign;
mod format;
mod issue;
mod keyword;
mod reference;
mod reshape;
mod rewrite;
mod scalar;
mod structure;
mod union;
mod validate;

pub use check::check;
pub(crate) use check::stray_member;
pub use coerce::repair;
pub use defaults::fill_defaults;
pub(crate) use foreign::{with_defaults_told, with_patterns_told};
pub(crate) use issue::{CodedIssue, without_codes};
pub use issue::{Issue, IssueCode};
pub(crate) use reference::{edit_each, resolve};
pub use reshape::{embed, fingerprint, project, properties, without_patterns};
pub use validate::validate;
pub(crate) use validate::validate_with_codes;

/// Matches the regular expressions of `pattern` and `patternProperties`. The host supplies it.
pub trait Patterns {
    /// Whether `pattern` matches anywhere in `text`, or `None` if it is not a valid pattern.
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool>;
}
