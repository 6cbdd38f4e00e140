//! One model call, through all of its attempts.

use std::sync::OnceLock;

use super::fields::{Fields, members};
use super::history::{self, Rules, Turn};
use super::options::Options;
use super::quirks::Quirks;
use super::retry::{self, Hints};
use super::{Api, Decoder, Failure, ai_sdk, anthropic, openai, secrets};
use crate::json::{self, Value};
use crate::message::{self, Message, Role};

/// One model call: the request to send, and what to do when it fails.
pub struct Exchange {
    api: Api,
    options: Options,
    /// Without its messages.
    request: Value,
    messages: Vec<Message>,
    quirks: Quirks,
    body: Value,
    /// Written on demand, since the wasm host writes the body into memory of its own.
    body_text: OnceLock<String>,
    /// A digest of the request, as signatures in the reply will be bound to it.
    prefix: String,
    retries: u32,
}

/// What an encoder works from.
pub(super) struct Prompt<'a> {
    pub options: &'a Options,
    /// Empty if there are none.
    pub instructions: &'a str,
    pub tools: &'a [Value],
    pub turns: &'a [Turn<'a>],
    pub quirks: Quirks,
}

impl Exchange {
    /// Prepares a call. `options` is the JSON of a provider's options, and `request` that of
    /// `{ instructions?, messages, tools? }`.
    ///
    /// # Errors
    ///
    /// `invalid_config`, naming what is wrong with either.
    pub fn new(api: Api, options: &str, request: &str) -> Result<Self, Failure> {
        let mut exchange = Self::unloaded(api, options)?;
        exchange.load(request)?;
        Ok(exchange)
    }

    /// A call that has yet to [`load`](Self::load) its request.
    pub(crate) fn unloaded(api: Api, options: &str) -> Result<Self, Failure> {
        let options = json::parse(options).map_err(|why| invalid("options: ", why))?;
        let options = Options::read(api, &options)?;
        let quirks = Quirks::by_name(&options);
        let (request, messages, body, body_text, prefix) = Default::default();
        Ok(Self { api, options, request, messages, quirks, body, body_text, prefix, retries: 0 })
    }

    /// Reads the request, and builds the body. A text that it owns is freed between the two.
    pub(crate) fn load(&mut self, text: impl AsRef<str>) -> Result<(), Failure> {
        let mut request = json::parse(text.as_ref()).map_err(|why| invalid("request: ", why))?;
        drop(text);
        let mut messages: Vec<Message> = json::decode(request.slot("messages").take())
            .map_err(|why| invalid("request.messages: ", why))?;
        for message in &mut messages {
            let parts = message::parts(&message.content)
                .map_err(|why| invalid("request.messages: ", why))?;
            if message.role == Role::Assistant && message.content.is_array() {
                message.content =
                    history::plain_text(&parts).map(Value::String).unwrap_or_default();
            }
        }
        (self.request, self.messages) = (request, messages);
        (self.body, self.prefix) = self.encode(self.quirks);
        Ok(())
    }

    /// Frees the request and the body. Only [`Exchange::decoder`] works until they are loaded again.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn unload(&mut self) {
        (self.request, self.messages, self.body) = Default::default();
    }

    /// Where to POST.
    pub fn url(&self) -> &str {
        &self.options.url
    }

    /// The request's headers, each a legal name and value.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        members(&self.options.headers).filter_map(|(name, value)| Some((name, value.as_str()?)))
    }

    /// The request's body, as JSON. It may change after [`Exchange::recover`].
    pub fn body(&self) -> &str {
        self.body_text.get_or_init(|| json::text(&self.body))
    }

    #[cfg(target_arch = "wasm32")]
    pub(crate) fn body_value(&self) -> &Value {
        &self.body
    }

    /// How long to wait for a response, and then for each change in [`Decoder::progress`].
    pub fn timeout_ms(&self) -> u32 {
        self.options.timeout_ms
    }

    /// A decoder for the response that has this status. `header` looks one up by lower-case name.
    pub fn decoder(&self, status: u16, header: &dyn Fn(&str) -> Option<String>) -> Decoder {
        let (origin, prefix) = (self.options.origin(), self.prefix.clone());
        Decoder::new(self.api, origin, prefix, status, Hints::read(header))
    }

    /// How many milliseconds to wait before the next attempt. `random` is from 0 to 1.
    ///
    /// # Errors
    ///
    /// The failure, without credentials and fit to be shown, if there is to be no other attempt.
    /// With [`Api::AiSdk`] the key is not known here, and the message is as it came.
    pub fn recover(
        &mut self,
        mut failure: Failure,
        now_ms: f64,
        random: f64,
    ) -> Result<f64, Failure> {
        let advice = failure.0.advice;
        if advice.repairable && self.repair(failure.message()) {
            return Ok(0.0);
        }
        if advice.retry && self.retries < self.options.max_retries {
            self.retries += 1;
            return Ok(retry::wait_ms(advice.wait, self.retries - 1, now_ms, random));
        }
        if self.api != Api::AiSdk {
            failure.0.message = secrets::redact(failure.message(), &self.options.sent());
        }
        Err(failure)
    }

    /// Takes on a quirk that explains the complaint. Each is tried once, and only if it matters.
    fn repair(&mut self, complaint: &str) -> bool {
        for quirk in Quirks::by_complaint(complaint) {
            let quirks = self.quirks.with(quirk);
            let (body, prefix) = self.encode(quirks);
            if body != self.body {
                (self.quirks, self.body, self.prefix) = (quirks, body, prefix);
                self.body_text.take();
                return true;
            }
        }
        false
    }

    fn encode(&self, quirks: Quirks) -> (Value, String) {
        let rules = Rules {
            origin: &self.options.origin(),
            images_in_results: self.api == Api::Anthropic,
            alternating_roles: quirks.has(Quirks::ALTERNATING_ROLES),
        };
        let instructions = self.request.text("instructions");
        let prompt = Prompt {
            options: &self.options,
            instructions: if instructions.trim().is_empty() { "" } else { instructions },
            tools: self.request.items("tools"),
            turns: &history::turns(&self.messages, &rules),
            quirks,
        };
        match self.api {
            Api::OpenAiChat => (openai::encode(&prompt), String::new()),
            Api::Anthropic => anthropic::encode(&prompt),
            Api::AiSdk => ai_sdk::encode(&prompt),
        }
    }
}

fn invalid(what: &str, reason: String) -> Failure {
    Failure::config(&[what, &reason])
}

impl Prompt<'_> {
    /// Adds the tools, then the user's own fields: `null` removes one, and `tools` adds to ours.
    pub fn complete(&self, body: &mut Value, schema_key: &str, wrap: fn(Value) -> Value) {
        for tool in self.tools {
            let mut schema = tool.at("inputSchema").clone();
            if !schema.has("type") {
                schema.put("type", "object");
            }
            let mut spec = Value::Null;
            spec.put("name", tool.text("name"));
            if tool.has("description") {
                spec.put("description", tool.text("description"));
            }
            spec.set(schema_key, schema);
            body.add("tools", wrap(spec));
        }
        for (key, value) in members(&self.options.body) {
            match value {
                Value::Null => body.unset(key),
                Value::Array(tools) if key == "tools" => {
                    tools.iter().for_each(|tool| body.add(key, tool.clone()));
                }
                _ => body.set(key, value.clone()),
            }
        }
        // Without tools, these are errors.
        if !body.has("tools") {
            for key in &["tool_choice", "toolChoice", "parallel_tool_calls"] {
                body.unset(key);
            }
        }
    }
}
