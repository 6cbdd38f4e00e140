//! Finds reasoning that a server has left in the text, between tags, as the text arrives.

use std::mem::take;

use super::draft::Delta;

const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("[THINK]", "[/THINK]")];
/// The most white space that may come before the opening tag.
const MAX_LEAD: usize = 64;

#[derive(Default)]
pub(super) struct Splitter {
    place: Place,
    /// What may yet turn out to be a tag.
    held: String,
}

#[derive(Clone, Copy, Default)]
enum Place {
    /// Only here does a tag open: later, the model is talking about it.
    #[default]
    Start,
    Thinking {
        until: &'static str,
    },
    AfterThinking,
    Text,
}

impl Splitter {
    /// Takes more text, and gives the reasoning and then the words that are now certain.
    pub fn read(&mut self, more: &str) -> [Delta; 2] {
        self.held.push_str(more);
        let held = take(&mut self.held);
        let (mut thought, mut rest) = ("", held.as_str());
        if let Place::Start = self.place {
            let start = rest.trim_start();
            let undecided =
                rest.len() < MAX_LEAD && TAGS.iter().any(|tag| tag.0.starts_with(start));
            let opened =
                TAGS.iter().find_map(|(open, until)| Some((start.strip_prefix(open)?, until)));
            match opened {
                Some((inside, until)) => (rest, self.place) = (inside, Place::Thinking { until }),
                None if undecided => self.held = take(&mut rest).into(),
                None => self.place = Place::Text,
            }
        }
        if let Place::Thinking { until } = self.place {
            if let Some(halves) = rest.split_once(until) {
                ((thought, rest), self.place) = (halves, Place::AfterThinking);
            } else {
                let mut starts = (0..until.len()).rev().filter_map(|length| until.get(..length));
                let start = starts.find(|start| rest.ends_with(start)).unwrap_or_default();
                thought = take(&mut rest).strip_suffix(start).unwrap_or_default();
                self.held = start.into();
            }
        }
        if let Place::AfterThinking = self.place {
            rest = rest.trim_start();
            if !rest.is_empty() {
                self.place = Place::Text;
            }
        }
        [Delta::Reasoning(thought.into()), Delta::Text(rest.into())]
    }

    /// What was held back, now that no more will come.
    pub fn finish(&mut self) -> Delta {
        let held = take(&mut self.held);
        match self.place {
            Place::Thinking { .. } => Delta::Reasoning(held),
            _ => Delta::Text(held),
        }
    }
}

/// The reasoning and the words of a text whose opening tag was in the server's prompt template.
pub(super) fn split_unopened(text: &str) -> Option<(&str, &str)> {
    let (thought, words) = text.split_once("</think>")?;
    let is_quoted = thought.contains("<think>") || thought.matches('`').count() % 2 == 1;
    let ends_line = words.is_empty() || words.starts_with('\n') || thought.ends_with('\n');
    (ends_line && !is_quoted).then(|| (thought, words.trim_start()))
}
