//! What a thread does when its model, or `summarize`, finds the transcript too long.

use super::Thread;
use crate::config::Config;
use crate::message::Role;
use crate::run::clip::{Clip, Weight};
use crate::run::step::Step;

/// By how much each try in a row shrinks what is shown. Nobody tells us what would fit, so the first
/// are mild, and all together they bring the largest result down to a page.
const DIVISORS: [u64; 7] = [2, 2, 2, 4, 4, 8, 8];

impl Thread {
    /// Has the next try show less, and says whether it could.
    pub(super) fn make_room(&mut self, is_summary: bool, agent: &Config, step: &Step) -> bool {
        let divisor = DIVISORS.get(self.overflows as usize);
        if divisor.is_some_and(|divisor| self.shrink(*divisor, is_summary, agent, step)) {
            self.overflows += 1;
            return true;
        }
        // The fault lies elsewhere, as in the tools or the model. Once that is mended, all may fit.
        (self.overflows, self.clips, self.summary_to) = (0, Vec::new(), None);
        false
    }

    /// The index after the last message that the next summary is to stand in for.
    pub(in crate::run) fn summary_end(&self) -> u32 {
        self.summary_to.map_or(self.answered, |to| to.min(self.answered))
    }

    fn shrink(&mut self, divisor: u64, is_summary: bool, agent: &Config, step: &Step) -> bool {
        let weights = self.weigh(if is_summary { self.summary_end() } else { self.messages }, step);
        let total: u64 = weights.iter().map(Weight::total).sum();
        let clip = Clip::choose(&weights, self.summarized, total - total / divisor);

        let mut will_summarize = false;
        if is_summary && clip.is_err() {
            will_summarize = self.summarize_less(&weights, divisor);
        } else if let Some(limit) = agent.compact_at_tokens.filter(|_| !is_summary) {
            self.tokens = self.tokens.max(limit);
            will_summarize = self.answered > self.summarized;
        }
        match clip {
            Err(_) if will_summarize => {}
            Ok(clip) | Err(Some(clip)) => clip.add_to(&mut self.clips),
            Err(None) => return false,
        }
        true
    }

    /// The messages that were shown, up to this index.
    fn weigh(&self, to: u32, step: &Step) -> Vec<Weight> {
        let mut weights = Vec::new();
        step.env.read_messages(self.id.as_deref(), self.summarized..to, &mut |message| {
            let index = self.summarized.saturating_add(weights.len() as u32);
            weights.push(Weight::of(message).under(Clip::at(&self.clips, index)));
        });
        weights
    }

    /// Very many short messages are summarised a stretch at a time. No call is parted from its result.
    fn summarize_less(&mut self, weights: &[Weight], divisor: u64) -> bool {
        let wanted = (weights.len() / divisor as usize).max(1);
        let end = weights.iter().skip(wanted).position(|weight| weight.role != Role::Tool);
        self.summary_to = end.map(|end| self.summarized.saturating_add((wanted + end) as u32));
        end.is_some()
    }
}
