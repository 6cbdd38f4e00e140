//! Rules that some servers have and others reject.
//!
//! A server is first known by its name. One that hides behind another name is known by its
//! complaint, and gets the request again in the form that it wants.

use super::Api;
use super::fields::mentions;
use super::options::Options;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Quirks(u16);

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
    /// Anthropic: a property's name is up to 64 letters, digits and `_.-`.
    pub const PLAIN_KEYS: Self = Self(1 << 5);
    /// The server refuses something in a schema that no rule here foresees.
    pub const PLAIN_SCHEMAS: Self = Self(1 << 6);
    /// OpenAI's Chat Completions: at most 128 tools.
    pub const FEW_TOOLS: Self = Self(1 << 7);
    /// OpenAI's Chat Completions: some models take tools only if they do not reason.
    pub const NO_EFFORT: Self = Self(1 << 8);
    /// The server has no structured output, or none for this schema.
    pub const NO_OUTPUT: Self = Self(1 << 9);
    /// The model cannot write as much as the default `max_tokens`.
    pub const SHORT_REPLIES: Self = Self(1 << 10);
    /// Bedrock: without tools, past calls are refused, or dropped by its provider.
    pub const CALLS_NEED_TOOLS: Self = Self(1 << 11);

    // Whose rules for schemas and media apply.
    pub const CLAUDE: Self = Self(1 << 12);
    pub const GPT: Self = Self(1 << 13);
    pub const GEMINI: Self = Self(1 << 14);

    /// What stands in for the signature of a call that Gemini did not make.
    pub const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

    pub fn by_name(options: &Options) -> Self {
        let Options { api, model, url, .. } = options;
        let mut quirks = Self::default();
        if mentions(url, "mistral") || mentions(model, "stral|mixtral|pixtral") {
            quirks = quirks.with(Self::ALTERNATING_ROLES);
        }
        if mentions(url, "mistral") {
            quirks = quirks.with(Self::NO_STREAM_OPTIONS);
        }
        if model.strip_prefix("models/").unwrap_or(model).starts_with("gemini") {
            quirks = quirks.with(Self::SIGNED_CALLS).with(Self::GEMINI);
        }
        if *api == Api::Anthropic || mentions(model, "claude") {
            quirks = quirks.with(Self::CLAUDE).with(Self::PLAIN_KEYS);
        }
        // The open models run on other people's servers.
        let is_gpt = model.starts_with("gpt-") && !model.starts_with("gpt-oss");
        if is_gpt || mentions(url, "//api.openai.com/|.openai.azure.com/") {
            quirks = quirks.with(Self::GPT);
        }
        if quirks.has(Self::GPT) && *api == Api::OpenAiChat {
            quirks = quirks.with(Self::FEW_TOOLS);
        }
        // An SDK's provider that drops the calls does not complain.
        if *api == Api::AiSdk {
            quirks = quirks.with(Self::CALLS_NEED_TOOLS);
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
            (Quirks::NO_EFFORT, "reasoning_effort|v1/responses"),
            (Quirks::SHORT_REPLIES, "max_tokens"),
            (Quirks::NO_REASONING, "reasoning|thinking|signature|different conversation"),
            (Quirks::NO_REASONING, "encrypted|item with id"),
            (Quirks::NO_OUTPUT, "response_format|output_config|text.format|schema|grammar"),
            (Quirks::FEW_TOOLS, "128"),
            (Quirks::CALLS_NEED_TOOLS, "toolconfig|tools` param|tools=` param|must define `tools"),
            (Quirks::PLAIN_KEYS, "property keys"),
            (Quirks::PLAIN_SCHEMAS, "schema|.parameters|function_declarations|grammar"),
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
