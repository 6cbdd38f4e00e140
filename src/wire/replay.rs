//! Sends back turns that are lists of blocks, as Anthropic's and the AI SDK's are.
//!
//! Anthropic binds a thinking block's signature to the instructions, tools and messages before
//! it, and rejects the block once any of them differs. So a turn is stored with a digest of what
//! came before it, and its signed blocks are left out whenever that no longer matches.

use super::fields::{Fields, message, text_part};
use super::history::{self, PastCall, Said};
use super::prompt::Prompt;
use super::quirks::Quirks;
use crate::json::{self, Value};

pub(super) struct Replay {
    messages: Vec<Value>,
    digest: u64,
    /// How many of the messages the digest covers.
    digested: usize,
    keeps_reasoning: bool,
    /// Whether the tool loop that is under way began with signed thinking.
    loop_thinks: Option<bool>,
}

impl Replay {
    /// `body` has the instructions and tools, unless they are among the messages.
    pub fn new(prompt: &Prompt, body: &Value) -> Self {
        Self {
            messages: Vec::new(),
            digest: json::digest(body.at("system")).rotate_left(1) ^ json::digest(body.at("tools")),
            digested: 0,
            keeps_reasoning: !prompt.quirks.has(Quirks::NO_REASONING),
            loop_thinks: None,
        }
    }

    pub fn push(&mut self, role: &str, content: Value) {
        self.messages.push(message(role, content));
    }

    /// Adds a block to the last message, or to a new one if that has another role.
    pub fn add(&mut self, role: &str, block: Value) {
        if self.messages.last().is_none_or(|last| last.text("role") != role) {
            self.push(role, Value::Null);
        }
        if let Some(last) = self.messages.last_mut() {
            last.add("content", block);
        }
    }

    /// Adds an assistant message, and returns it.
    pub fn assistant(
        &mut self,
        said: &Said,
        encode: &dyn Fn(&PastCall) -> Value,
    ) -> Option<&mut Value> {
        let kept = said.kept.items("blocks");
        let is_bound = self.prefix() == said.kept.text("prefix");
        let texts = kept.iter().filter(|block| block.text("type") == "text");
        // If someone has edited the message since, it is the message that counts.
        let is_intact =
            texts.map(|block| block.text("text")).collect::<String>().trim() == said.text.trim();

        let (mut blocks, mut calls) = (Vec::new(), said.calls.iter());
        for block in if is_intact { kept } else { &[] } {
            match block.text("type") {
                "call" => {
                    if let Some(call) = calls.next() {
                        blocks.push(encode(call));
                    }
                }
                "text" if block.text("text").trim().is_empty() && !block.has("providerOptions") => {
                }
                "thinking" | "redacted_thinking" | "reasoning"
                    if !self.keeps_reasoning || (is_signed(block) && !is_bound) => {}
                _ => blocks.push(block.clone()),
            }
        }
        if !is_intact && !said.text.is_empty() {
            blocks.push(text_part(said.text));
        }
        calls.for_each(|call| blocks.push(encode(call)));

        let thinks = blocks.iter().any(is_signed);
        let goes_on = !said.calls.is_empty() || said.kept.has("paused");
        self.loop_thinks = goes_on.then_some(self.loop_thinks.unwrap_or(thinks));
        if blocks.is_empty() {
            return None;
        }
        self.push("assistant", Value::Array(blocks));
        self.messages.last_mut()
    }

    /// With a thinking budget, Anthropic refuses to go on with a tool loop that began without
    /// thinking. The `thinking` member of `settings` then waits for the next loop.
    pub fn fit_thinking(&self, settings: &mut Value) {
        if self.loop_thinks == Some(false) && settings.at("thinking").text("type") == "enabled" {
            settings.unset("thinking");
        }
    }

    /// The messages, and the digest to store with the reply.
    pub fn finish(mut self) -> (Value, String) {
        let prefix = self.prefix();
        (Value::Array(self.messages), prefix)
    }

    fn prefix(&mut self) -> String {
        for message in self.messages.iter().skip(self.digested) {
            self.digest = self.digest.rotate_left(7).wrapping_add(json::digest(message));
        }
        self.digested = self.messages.len();
        history::short_id(self.digest)
    }
}

fn is_signed(block: &Value) -> bool {
    let options = block.at("providerOptions");
    match block.text("type") {
        "reasoning" => options.has("anthropic") || options.has("bedrock"),
        "thinking" => block.has("signature"),
        kind => kind == "redacted_thinking",
    }
}
