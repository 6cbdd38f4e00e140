//! One model call, through all of its attempts.

use std::sync::OnceLock;

use super::decoder::Asked;
use super::fields::{Fields, members, mentions};
use super::history::{self, Rules, Turn};
use super::media::{self, Suspects};
use super::options::Options;
use super::prompt::Prompt;
use super::quirks::Quirks;
use super::retry::{self, Hints};
use super::{Api, Decoder, Failure, ai_sdk, anthropic, openai, responses, retell, secrets, tools};
use crate::json::{self, Value};
use crate::message::{self, Finish, Message, ModelTurn, Role};

/// One model call: the request to send, and what to do when it fails.
pub struct Exchange {
    options: Options,
    /// Without its messages.
    request: Value,
    messages: Vec<Message>,
    quirks: Quirks,
    suspects: Suspects,
    body: Value,
    /// Written on demand, since the wasm host writes the body into memory of its own.
    body_text: OnceLock<String>,
    asked: Asked,
    retries: u32,
    /// Whether the last word is the user's, so that silence is no answer.
    owes_answer: bool,
    /// An empty reply that was asked for again, and still has to be paid for.
    discarded: Option<ModelTurn>,
}

impl Exchange {
    /// Prepares a call. `options` is the JSON of a provider's options, and `request` that of
    /// `{ instructions?, messages, tools?, output? }`.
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
        Ok(Self {
            quirks: Quirks::by_name(&options),
            options,
            request: Value::Null,
            messages: Vec::new(),
            suspects: Suspects::default(),
            body: Value::Null,
            body_text: OnceLock::new(),
            asked: Asked::default(),
            retries: 0,
            owes_answer: false,
            discarded: None,
        })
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
        self.owes_answer = messages.last().is_some_and(|last| last.role == Role::User);
        media::screen(&mut messages, self.options.api, self.quirks);
        retell::quote_unreadable_arguments(&mut messages);
        (self.request, self.messages) = (request, messages);
        (self.body, self.asked) = self.encode(self.quirks);
        Ok(())
    }

    /// Frees the request and the body. Until they are loaded again, only a reply can be read.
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
        Decoder::new(self.options.api, self.asked.clone(), status, Hints::read(header))
    }

    /// Ends a response as [`Decoder::finish`] does, and adds the model's name and the details of
    /// its usage. `None` asks for the request once more, because the model answered the user with
    /// nothing. The next result's usage then covers both replies.
    ///
    /// # Errors
    ///
    /// Those of [`Decoder::finish`].
    pub fn finish(&mut self, decoder: &mut Decoder) -> Result<Option<ModelTurn>, Failure> {
        let mut turn = decoder.finish_turn()?;
        let reply = &mut turn.reply;
        if let Some(first) = &self.discarded {
            for (total, more) in [
                (&mut reply.usage.input, first.reply.usage.input),
                (&mut reply.usage.output, first.reply.usage.output),
                (&mut turn.details.cache_read, first.details.cache_read),
                (&mut turn.details.cache_write, first.details.cache_write),
                (&mut turn.details.reasoning, first.details.reasoning),
            ] {
                *total = total.saturating_add(more);
            }
        } else if self.owes_answer
            && reply.finish == Finish::Stop
            && !decoder.was_stopped()
            && reply.tool_calls.is_empty()
            && reply.text.trim().is_empty()
        {
            self.discarded = Some(turn);
            return Ok(None);
        }
        Ok(Some(turn))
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
        if advice.retry && self.retries < self.options.max_retries {
            self.retries += 1;
            return Ok(retry::wait_ms(advice.wait, self.retries - 1, now_ms, random));
        }
        if self.repair(&failure) {
            self.body_text.take();
            return Ok(0.0);
        }
        if self.options.api != Api::AiSdk {
            failure.0.message = secrets::redact(failure.message(), &self.options.sent());
        }
        if self.needs_responses(&failure) {
            failure.0.message.push_str(" For this model with tools, use openaiResponses.");
        }
        Err(failure)
    }

    /// Changes the request in a way that may meet the complaint. Each way is tried once.
    fn repair(&mut self, failure: &Failure) -> bool {
        let complaint = failure.message();
        let is_unexplained = failure.code() == "model_failed";
        if !is_unexplained && failure.code() != "context_overflow" {
            return false;
        }
        // A quoted address comes first, since it may hold any word, such as "signature".
        let is_named = self.suspects.name(&mut self.messages, complaint);
        // A server that merely fails is not asking for another form of the conversation.
        let may_be_quirk = !is_named && !failure.0.advice.retry;
        if may_be_quirk && Quirks::by_complaint(complaint).any(|quirk| self.adopt(quirk)) {
            return true;
        }
        if is_named || self.suspects.guess(&mut self.messages, complaint) {
            self.body = Value::Null;
            (self.body, self.asked) = self.encode(self.quirks);
            return true;
        }
        // Servers refuse structured output in too many ways to list.
        is_unexplained && self.request.has("output") && self.adopt(Quirks::NO_OUTPUT)
    }

    /// Takes on a quirk, if it changes the request.
    fn adopt(&mut self, quirk: Quirks) -> bool {
        let quirks = self.quirks.with(quirk);
        let (body, asked) = self.encode(quirks);
        let matters = body != self.body;
        if matters {
            (self.quirks, self.body, self.asked) = (quirks, body, asked);
        }
        matters
    }

    /// Whether this is one of OpenAI's models that take no tools through Chat Completions.
    fn needs_responses(&self, failure: &Failure) -> bool {
        let says = |phrases| mentions(failure.message(), phrases);
        let refuses_tools = says("v1/responses|responses api")
            || (self.quirks.has(Quirks::NO_EFFORT) && says("reasoning_effort"))
            || (self.quirks.has(Quirks::GPT) && says("tools") && says("support"));
        self.options.api == Api::OpenAiChat && refuses_tools
    }

    fn encode(&mut self, quirks: Quirks) -> (Value, Asked) {
        let Self { options, request, messages, .. } = self;
        let more_tools = options.body.items("tools").len();
        let (tools, aliases) = tools::offer(request.items("tools"), more_tools, quirks);
        if quirks.has(Quirks::CALLS_NEED_TOOLS) && tools.len() + more_tools == 0 {
            retell::calls_as_text(messages);
        }
        self.suspects.mark(messages);
        let origin = options.origin();
        let rules = Rules {
            origin: &origin,
            media_in_results: matches!(options.api, Api::Anthropic | Api::OpenAiResponses),
            alternating_roles: quirks.has(Quirks::ALTERNATING_ROLES),
        };
        let mut turns = history::turns(messages, &rules);
        for turn in &mut turns {
            if let Turn::Assistant(said) = turn {
                said.calls.iter_mut().for_each(|call| aliases.apply(call));
            }
        }
        let instructions = request.text("instructions");
        let prompt = Prompt {
            options,
            instructions: if instructions.trim().is_empty() { "" } else { instructions },
            tools: &tools,
            turns: &turns,
            output: request.at("output"),
            quirks,
        };
        let (body, prefix) = match options.api {
            Api::OpenAiChat => (openai::encode(&prompt), String::new()),
            Api::OpenAiResponses => (responses::encode(&prompt), String::new()),
            Api::Anthropic => anthropic::encode(&prompt),
            Api::AiSdk => ai_sdk::encode(&prompt),
        };
        (body, Asked { model: options.model.clone(), origin, prefix, aliases })
    }
}

fn invalid(what: &str, reason: String) -> Failure {
    Failure::config(&[what, &reason])
}
