//! Why a model call failed, in terms that a UI can act on.

use std::fmt;

use super::fields::{Fields, mentions};
use super::retry::Advice;
use crate::json::{self, Value};

const OUT_OF_MONEY: &str = "insufficient_quota|spend_limit_reached";
const TOO_LONG: &str = "context_length|context length|context_size|context size|context window|\
    context limit|prompt is too long|input is too long|input token count|request_too_large|\
    maximum model length|maximum prompt length|reduce the length";

/// A model call that gave no reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure(pub(super) Box<Details>);

/// Boxed, so that every `Result` on the way stays small.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Details {
    code: &'static str,
    pub message: String,
    pub advice: Advice,
}

impl Failure {
    fn new(code: &'static str, message: String, retry: bool) -> Self {
        Self(Box::new(Details { code, message, advice: Advice { retry, ..Advice::default() } }))
    }

    /// `authentication`, `rate_limit`, `context_overflow`, `network`, `refusal`,
    /// `limit_exceeded`, `invalid_config` or `model_failed`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// The provider's own words, where it had any.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A connection that could not be made, broke or fell silent.
    pub fn network(message: &str) -> Self {
        Self::new("network", message.into(), true)
    }

    pub(crate) fn config(parts: &[&str]) -> Self {
        Self::new("invalid_config", parts.concat(), false)
    }

    pub(super) fn limit(what: &str) -> Self {
        Self::new("limit_exceeded", ["The provider sent more than ", what, "."].concat(), false)
    }

    /// A turn that the provider gave up on. Another sample may well succeed.
    pub(super) fn abandoned(reason: &str) -> Self {
        Self::new("model_failed", ["The provider gave up on its reply: ", reason].concat(), true)
    }

    /// A successful response that holds no reply, as when the address is of something else.
    pub(super) fn unreadable(text: &str) -> Self {
        let message = ["The provider sent something that is not a reply: ", text.trim()].concat();
        Self::new("model_failed", message, false)
    }

    /// A response whose status is not a success.
    pub(super) fn from_status(status: u16, text: &str) -> Self {
        // A browser shows a redirect that it did not follow as status 0.
        if status < 400 {
            return Self::config(&["baseUrl redirects elsewhere. Give the final address."]);
        }
        let text = if status == 404 && text.is_empty() { "Is baseUrl right?" } else { text };
        let body = json::parse(text.strip_prefix("data:").unwrap_or(text));
        let mut failure = Self::reported(status.into(), &body.unwrap_or_else(|_| text.into()));
        failure.0.message.extend([" (HTTP ", &status.to_string(), ")"]);
        failure
    }

    /// An error that came inside a successful response.
    pub(super) fn from_event(event: &Value) -> Self {
        let error = error_in(event);
        let mut stated = ["statusCode", "status_code", "code"].iter();
        let status = stated
            .find_map(|key| error.at(key).as_u64().filter(|status| (400..600).contains(status)));
        let mut failure = Self::reported(status.unwrap_or_else(|| implied_status(error)), event);
        // The AI SDK has judged it already.
        failure.0.advice.retry &= error.at("isRetryable").as_bool() != Some(false);
        failure
    }

    fn reported(status: u64, body: &Value) -> Self {
        let whole = json::text(body);
        let says = |phrases| mentions(&whole, phrases);
        let code = match status {
            401 => "authentication",
            429 => "rate_limit",
            _ if says("rate_limit_exceeded") => "rate_limit",
            _ if says("content_filter|content_policy|requires moderation") => "refusal",
            403 => "authentication",
            400 if says("api key not valid|valid api key|incorrect api key") => "authentication",
            _ if status == 413 || says(TOO_LONG) => "context_overflow",
            408 | 504 => "network",
            _ if says("stream ended without a finish") => "network",
            _ => "model_failed",
        };
        // llama.cpp reports a missing flag, and a history that its template refuses, as 500.
        let permanent = says(OUT_OF_MONEY)
            || says("jinja")
            || matches!(code, "context_overflow" | "refusal" | "authentication");
        let retry = !permanent && matches!(status, 408 | 409 | 429 | 500..);
        Self::new(code, words_of(error_in(body)), retry)
    }
}

/// Gemini puts its error in a list, most servers under `error`, and Mistral at the top.
fn error_in(body: &Value) -> &Value {
    let body = body.as_array().and_then(|all| all.first()).unwrap_or(body);
    if body.has("error") { body.at("error") } else { body }
}

/// The status that an error would have had, had the stream not begun.
fn implied_status(error: &Value) -> u64 {
    let kind = [error.text("type"), " ", error.text("code")].concat();
    let kinds = &[
        (401, "authentication|permission|api_key"),
        (429, "rate_limit|quota"),
        (400, "invalid_request|invalid_prompt|not_found|billing|image|policy"),
    ];
    kinds.iter().find(|(_, names)| mentions(&kind, names)).map_or(500, |(status, _)| *status)
}

fn words_of(error: &Value) -> String {
    let said = ["message", "detail"].iter().find(|key| error.has(key));
    let mut words = super::arguments::as_text(said.map_or(error, |key| error.at(key)));
    // OpenRouter's own message says only that the provider behind it failed.
    let upstream = error.at("metadata").text("raw");
    if !upstream.is_empty() {
        words.extend([": ", upstream]);
    }
    match words.trim() {
        "" => "The provider gave no reason.".into(),
        words => words.into(),
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl std::error::Error for Failure {}
