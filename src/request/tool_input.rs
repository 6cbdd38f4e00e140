//! `tool_input`: a running tool needs something before it can go on.

use serde::{Deserialize, Serialize};

use super::{Kind, Request, provide_input};
use crate::config::check_schema;
use crate::json::{self, Value};
use crate::limits;
use crate::schema::Patterns;

/// What a tool returns to pause the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NeedsInput {
    /// What to ask.
    pub message: String,
    /// What the answer must fit. Default: prose.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Saved, and handed back with the answer.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub state: Option<Value>,
    /// Whether the tool also wants to hear a refusal: an input of `null`, or a dismissal.
    pub declinable: bool,
}

pub(crate) fn request(needs: &NeedsInput, patterns: &dyn Patterns) -> Result<Request, String> {
    if needs.message.trim().is_empty() {
        return Err("it needs a message".into());
    }
    if let Some(state) = &needs.state {
        limits::check("its state", state, limits::CONTENT_BYTES)?;
    }
    let schema = needs.schema.clone().unwrap_or_else(provide_input::prose_schema);
    check_schema(&schema, patterns)?;
    let request = Request::new(Kind::ToolInput, needs.message.clone(), schema);
    Ok(Request { declinable: needs.declinable, ..request })
}
