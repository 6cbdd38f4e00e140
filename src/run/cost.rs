//! What a run's model calls have cost: each on record, and their sums in the head.

use serde::{Deserialize, Serialize};

use super::entry::Record;
use super::step::Step;
use crate::json::{self, UnknownMembers};
use crate::limits;
use crate::message::{ModelTurn, Usage};

/// A [`Usage`], with its parts that are priced apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Tokens {
    /// Tokens read.
    pub input: u64,
    /// Tokens written.
    pub output: u64,
    /// Of the input: tokens that came from the provider's cache.
    #[serde(skip_serializing_if = "json::is_default")]
    pub cache_read: u64,
    /// Of the input: tokens that went into that cache.
    #[serde(skip_serializing_if = "json::is_default")]
    pub cache_write: u64,
    /// Of the output: tokens of reasoning.
    #[serde(skip_serializing_if = "json::is_default")]
    pub reasoning: u64,
}

/// A call of a model, or of `summarize`, that gave a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelRecord {
    /// The model, as its provider names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What it cost.
    pub usage: Tokens,
    /// From the transition that asked for it to the one that took its reply.
    pub duration_ms: u64,
    /// Whether it was for a summary.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub compaction: bool,
    /// The sub-agent tools, from the root down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

impl Tokens {
    fn of(ModelTurn { reply, details, .. }: &ModelTurn) -> Self {
        Self {
            input: reply.usage.input,
            output: reply.usage.output,
            cache_read: details.cache_read,
            cache_write: details.cache_write,
            reasoning: details.reasoning,
        }
    }

    fn add(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
        self.reasoning = self.reasoning.saturating_add(more.reasoning);
    }

    pub(super) fn without_details(self) -> Usage {
        Usage { input: self.input, output: self.output }
    }
}

impl Step<'_> {
    /// Counts a reply, whatever then becomes of it.
    pub(super) fn pay(
        &mut self,
        turn: &ModelTurn,
        asked_at: u64,
        compaction: bool,
        path: &[String],
    ) {
        let usage = Tokens::of(turn);
        if compaction { &mut self.run.summary_usage } else { &mut self.run.usage }.add(usage);
        self.records.push(Record::Model(ModelRecord {
            model: turn.model.clone().filter(|name| name.len() <= limits::ID_BYTES),
            usage,
            duration_ms: self.now.saturating_sub(asked_at),
            compaction,
            path: path.into(),
            unknown: UnknownMembers::new(),
        }));
    }
}
