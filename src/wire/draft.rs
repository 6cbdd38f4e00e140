//! A reply in the making. Each API's reader fills it in, and it decides what is whole.

use std::mem::take;

use super::Failure;
use super::arguments::{self, Nesting};
use super::fields::{Fields, strings};
use super::tags::{self, Splitter};
use crate::json::{self, Value};
use crate::message::{Finish, Reply, ToolCall, UsageDetails};

/// The version of [`Draft::kept`], which is stored. Data of another version is not sent back.
pub(super) const KEPT_FORMAT: u64 = 1;
/// Bounds the search for the call or block that a fragment belongs to.
const MAX_PIECES: usize = 1024;
/// Deeper data could be saved in a run that then fails to load.
const MAX_KEPT_DEPTH: usize = 64;

/// A piece of a reply, for listeners.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta {
    /// More of what the model says.
    Text(String),
    /// More of what it thinks.
    Reasoning(String),
    /// Takes back every piece before it: what seemed to be text was reasoning.
    Dropped,
}

#[derive(Default)]
pub(super) struct Draft {
    pub reply: Reply,
    pub details: UsageDetails,
    /// As the provider names it.
    pub model: Option<String>,
    pub calls: Vec<CallDraft>,
    /// The turn's content in order, for the APIs that want it back so. Each has a key in the stream.
    pub blocks: Vec<(Value, Value)>,
    /// What goes back to this model with the message. It becomes the value of the provider data:
    ///
    /// - `format`: [`KEPT_FORMAT`]
    /// - `message`: members of the message, such as `reasoning_content`
    /// - `calls`: members of each call, by position
    /// - `blocks`: the content, with `{ "type": "call" }` in the place of each call
    /// - `prefix`: a digest of all that came before, to which signatures in `blocks` are bound
    /// - `said`: a digest of the text, where `blocks` are the items of a response
    /// - `thinking`, `signature`: the thinking chunk of Mistral
    /// - `paused`: the turn ended with [`Finish::Continue`]
    pub kept: Value,
    pub deltas: Vec<Delta>,
    /// Some part of a reply has arrived.
    pub begun: bool,
    /// The provider has said that the turn is over.
    pub whole: bool,
    /// Nothing more will come, even if the connection stays open.
    pub closed: bool,
    /// One of the user's stop sequences ended the turn, so it may be empty by design.
    pub was_stopped: bool,
    splitter: Splitter,
    has_reasoned: bool,
}

#[derive(Default)]
pub(super) struct CallDraft {
    pub call: ToolCall,
    /// What the stream calls it.
    pub key: Value,
    pub nesting: Nesting,
    /// A server parsed or made up the arguments, so they look whole even if they were cut.
    pub rewritten: bool,
    /// Only announced so far.
    pub preview: bool,
    /// Where the latest fragment begins that repeated all of the arguments so far.
    restated_at: usize,
    pub kept: Value,
}

impl CallDraft {
    pub fn write(&mut self, fragment: &str) {
        let so_far = &self.call.arguments;
        if fragment.trim_start().starts_with('{') {
            if self.nesting.closed && arguments::is_placeholder(so_far) {
                return self.rewrite(fragment);
            }
            if so_far.get(self.restated_at..).is_some_and(|latest| fragment.starts_with(latest)) {
                self.restated_at = so_far.len();
            }
        }
        self.nesting.read(fragment);
        self.call.arguments.push_str(fragment);
    }

    pub fn rewrite(&mut self, arguments: &str) {
        (self.call.arguments, self.nesting, self.restated_at) = Default::default();
        self.write(arguments);
    }

    /// Arguments that a server sent more than once are one object.
    fn drop_repeats(&mut self, truncated: bool) {
        let text = &self.call.arguments;
        if text.trim().is_empty() || arguments::as_object(text).is_some() {
            return;
        }
        // In a cut call, what looks like a restatement may be an inner object.
        let restated = text.get(self.restated_at..).filter(|_| !truncated);
        let is_object = |text: &&str| arguments::as_object(text).is_some();
        if let Some(only) =
            arguments::only_object(text).filter(is_object).or(restated.filter(is_object))
        {
            self.call.arguments = only.into();
        }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        let (this, that) = (&self.call, &earlier.call);
        !this.id.is_empty()
            && (&this.id, &this.name, &self.key) == (&that.id, &that.name, &earlier.key)
            && !earlier.preview
            && arguments::are_same(&this.arguments, &that.arguments)
    }

    fn is_whole(&self, is_last: bool) -> bool {
        let arguments = &self.call.arguments;
        let doubtful = self.preview || (self.rewritten && is_last);
        !doubtful && (arguments == "null" || arguments::as_object(arguments).is_some())
    }
}

impl Draft {
    pub fn say(&mut self, text: &str) {
        for delta in self.splitter.read(text) {
            self.tell(delta);
        }
    }

    pub fn think(&mut self, text: &str) {
        self.tell(Delta::Reasoning(text.into()));
    }

    fn tell(&mut self, delta: Delta) {
        match &delta {
            Delta::Text(text) | Delta::Reasoning(text) if text.is_empty() => return,
            Delta::Text(text) => self.reply.text.push_str(text),
            Delta::Reasoning(_) => self.has_reasoned = true,
            Delta::Dropped => {}
        }
        self.deltas.push(delta);
    }

    /// Settles what is text and what is reasoning, once all of it has come.
    pub fn flush(&mut self) {
        let held = self.splitter.finish();
        self.tell(held);
        let text = take(&mut self.reply.text);
        match tags::split_unopened(&text).filter(|_| !self.has_reasoned) {
            Some((thought, words)) => {
                self.tell(Delta::Dropped);
                self.think(thought);
                self.tell(Delta::Text(words.into()));
            }
            None => self.reply.text = text,
        }
    }

    pub fn name_model(&mut self, name: &str) {
        if self.model.is_none() && !name.is_empty() {
            self.model = Some(name.into());
        }
    }

    pub fn refuse(&mut self, words: &str) {
        if !words.is_empty() {
            self.reply.refusal.get_or_insert_default().push_str(words);
        }
    }

    /// A reason may come twice, and a plain stop never takes back an earlier one.
    pub fn end(&mut self, finish: Finish) {
        self.whole = true;
        if finish != Finish::Stop {
            self.reply.finish = finish;
        }
    }

    /// Counts are totals so far, so the last one wins.
    pub fn count(&mut self, input: Option<u64>, output: Option<u64>) {
        update(&mut self.reply.usage.input, input);
        update(&mut self.reply.usage.output, output);
    }

    pub fn count_details(&mut self, cache_read: &Value, cache_write: &Value, reasoning: &Value) {
        update(&mut self.details.cache_read, cache_read.as_u64());
        update(&mut self.details.cache_write, cache_write.as_u64());
        update(&mut self.details.reasoning, reasoning.as_u64());
    }

    /// Both of OpenAI's APIs name the details alike.
    pub fn count_openai_details(&mut self, input: &Value, output: &Value) {
        let (read, written) = (input.at("cached_tokens"), input.at("cache_write_tokens"));
        self.count_details(read, written, output.at("reasoning_tokens"));
    }

    pub fn open_call(&mut self, key: &Value, id: &str, name: &str) -> Result<(), Failure> {
        if self.calls.len() == MAX_PIECES {
            return Err(Failure::limit("1,024 calls in one turn"));
        }
        let call = ToolCall { id: id.into(), name: name.into(), arguments: String::new() };
        self.calls.push(CallDraft { call, key: key.clone(), ..CallDraft::default() });
        Ok(())
    }

    pub fn open_block(&mut self, key: &Value, block: Value) -> Result<(), Failure> {
        if self.blocks.len() == MAX_PIECES {
            return Err(Failure::limit("1,024 blocks in one turn"));
        }
        self.blocks.push((key.clone(), block));
        Ok(())
    }

    /// Opens a call, and marks its place among the blocks.
    pub fn open_call_block(&mut self, key: &Value, id: &str, name: &str) -> Result<(), Failure> {
        self.open_block(key, strings(&[("type", "call")]))?;
        self.open_call(key, id, name)
    }

    pub fn call(&mut self, key: &Value) -> Option<&mut CallDraft> {
        self.calls.iter_mut().rfind(|call| call.key == *key)
    }

    pub fn block(&mut self, key: &Value) -> Option<&mut Value> {
        self.blocks.iter_mut().rfind(|(known, _)| known == key).map(|(_, block)| block)
    }

    pub fn into_reply(mut self, origin: &str, prefix: &str) -> Reply {
        if self.reply.refusal.is_some() {
            self.reply.finish = Finish::Refusal;
        }
        if self.reply.finish == Finish::Refusal {
            return self.reply;
        }
        self.settle_calls();
        self.keep_blocks(prefix);
        if self.reply.finish == Finish::Continue {
            self.kept.set("paused", true.into());
        }
        if json::depth(&self.kept) > MAX_KEPT_DEPTH {
            self.kept = Value::Null;
        }
        // Even with nothing to keep, the origin tells whose ids the calls have.
        if !self.kept.is_null() || self.reply.tool_calls.len() + self.reply.cut_calls.len() > 0 {
            self.kept.set("format", KEPT_FORMAT.into());
            let mut data = strings(&[("origin", origin)]);
            data.set("value", self.kept);
            self.reply.provider_data = Some(data);
        }
        self.reply
    }

    fn settle_calls(&mut self) {
        let truncated = self.reply.finish == Finish::Length;
        let ends_in_call = self.blocks.last().is_none_or(|(_, last)| last.text("type") == "call");
        let (mut kept, mut kept_of_cut) = (Vec::new(), Vec::new());
        let mut calls = Vec::new();
        for mut call in take(&mut self.calls) {
            call.drop_repeats(truncated);
            if !calls.iter().any(|earlier| call.repeats(earlier)) {
                calls.push(call);
            }
        }
        let mut left = calls.len();
        for mut call in calls {
            left -= 1;
            if truncated && !call.is_whole(left == 0 && ends_in_call) {
                kept_of_cut.push(call.kept);
                self.reply.cut_calls.push(call.call);
            } else if !call.preview {
                if call.call.arguments.trim().is_empty() {
                    call.call.arguments = "{}".into();
                }
                kept.push(call.kept);
                self.reply.tool_calls.push(call.call);
            }
        }
        kept.append(&mut kept_of_cut);
        if kept.iter().any(|members| !members.is_null()) {
            self.kept.set("calls", Value::Array(kept));
        }
    }

    /// Bare text and calls are in the message already.
    fn keep_blocks(&mut self, prefix: &str) {
        let is_bare = |block: &Value| match block.text("type") {
            "text" => !block.has("citations") && !block.has("providerOptions"),
            kind => kind == "call",
        };
        if !self.blocks.iter().all(|(_, block)| is_bare(block)) {
            self.kept.put("prefix", prefix);
            for (_, block) in take(&mut self.blocks) {
                self.kept.add("blocks", block);
            }
        }
    }
}

fn update(total: &mut u64, count: Option<u64>) {
    *total = count.filter(|count| *count > 0).unwrap_or(*total);
}
