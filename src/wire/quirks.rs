//! Rules that some servers have and others reject.
//!
//! A server is first known by its name. One that hides behind another name is known by its
//! complaint, and gets the request again in the form that it wants.

use super::fields::mentions;
use super::options::Options;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Quirks(u8);

impl Quirks {
    /// Mistral: an assistant message must stand between a tool result and a user message.
    pub const ALTERNATING_ROLES: Self = Self(1);
    /// Mistral: `stream_options` is an unknown field.
    pub const NO_STREAM_OPTIONS: Self = Self(2);
    /// Gemini: a turn's first call must be signed.
    pub const SIGNED_CALLS: Self = Self(4);
    /// DeepSeek: every assistant message must have `reasoning_content`.
    pub const REASONING_CONTENT: Self = Self(8);
    /// The server will not take back the reasoning that it gave.
    pub const NO_REASONING: Self = Self(16);

    /// What stands in for the signature of a call that Gemini did not make.
    pub const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

    pub fn by_name(options: &Options) -> Self {
        let Options { model, url, .. } = options;
        let mut quirks = Self::default();
        if mentions(url, "mistral") || mentions(model, "stral|mixtral|pixtral") {
            quirks = quirks.with(Self::ALTERNATING_ROLES);
        }
        if mentions(url, "mistral") {
            quirks = quirks.with(Self::NO_STREAM_OPTIONS);
        }
        if model.strip_prefix("models/").unwrap_or(model).starts_with("gemini") {
            quirks = quirks.with(Self::SIGNED_CALLS);
        }
        // Groq serves distilled DeepSeek models, and rejects the field.
        let is_deepseek = model.starts_with("deepseek-") && !mentions(model, "distill");
        if is_deepseek || mentions(url, "deepseek") {
            quirks = quirks.with(Self::REASONING_CONTENT);
        }
        quirks
    }

    /// The quirks that might explain a complaint, likeliest first.
    pub fn by_complaint(complaint: &str) -> impl Iterator<Item = Self> {
        const COMPLAINTS: &[(Quirks, &str)] = &[
            (Quirks::ALTERNATING_ROLES, "after role|must alternate"),
            (Quirks::NO_STREAM_OPTIONS, "stream_options"),
            (Quirks::SIGNED_CALLS, "thought_signature|thought signature"),
            (Quirks::REASONING_CONTENT, "reasoning_content"),
            (Quirks::NO_REASONING, "reasoning|thinking|signature|different conversation"),
        ];
        COMPLAINTS.iter().filter(|(_, words)| mentions(complaint, words)).map(|(quirk, _)| *quirk)
    }

    pub fn with(self, quirk: Self) -> Self {
        Self(self.0 | quirk.0)
    }

    pub fn has(self, quirk: Self) -> bool {
        self.0 & quirk.0 != 0
    }
}
