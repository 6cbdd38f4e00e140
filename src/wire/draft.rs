//! A reply in the making. Each API's reader fills it in, and it decides what is whole.

use std::mem::take;

use super::Failure;
use super::arguments::{self, Nesting};
use super::fields::{Fields, strings};
use crate::json::{self, Value};
use crate::message::{Finish, Reply, ToolCall};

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
}

#[derive(Default)]
pub(super) struct Draft {
    pub reply: Reply,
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
    /// - `paused`: the turn ended with [`Finish::Continue`]
    pub kept: Value,
    pub deltas: Vec<Delta>,
    /// Some part of a reply has arrived.
    pub begun: bool,
    /// The provider has said that the turn is over.
    pub whole: bool,
    /// Nothing more will come, even if the connection stays open.
    pub closed: bool,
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
    pub kept: Value,
}

impl CallDraft {
    pub fn write(&mut self, fragment: &str) {
        self.nesting.read(fragment);
        self.call.arguments.push_str(fragment);
    }

    fn is_whole(&self, is_last: bool) -> bool {
        let arguments = &self.call.arguments;
        let doubtful = self.preview || (self.rewritten && is_last);
        !doubtful && (arguments == "null" || arguments::as_object(arguments).is_some())
    }
}

impl Draft {
    pub fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.text.push_str(text);
            self.deltas.push(Delta::Text(text.into()));
        }
    }

    pub fn think(&mut self, text: &str) {
        if !text.is_empty() {
            self.deltas.push(Delta::Reasoning(text.into()));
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
        let usage = &mut self.reply.usage;
        usage.input = input.filter(|count| *count > 0).unwrap_or(usage.input);
        usage.output = output.filter(|count| *count > 0).unwrap_or(usage.output);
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
        let mut left = self.calls.len();
        for mut call in take(&mut self.calls) {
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
