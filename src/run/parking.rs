//! Parking: calls that wait in an open turn move to the log, and the stored head has their numbers.
//! Without it every save would write them all again, and a turn would cost the square of its calls.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::call::{Call, Stage};
use super::head::Run;
use super::step::Transition;
use super::thread::Thread;
use crate::json::{self, Value};
use crate::limits;

/// Less than this is cheaper to write again than to keep in the log for good.
pub(super) const PARKED_FROM_BYTES: usize = 8192;

impl Transition {
    /// Parks the calls that are as they were in `before`, if they are many or large.
    pub(crate) fn park(&mut self, before: &Run, entry_id: &str) {
        let mut waiting = Vec::new();
        gather_unchanged(&mut self.run.thread, Some(&before.thread), &mut waiting);
        let texts: Vec<String> = waiting.iter().map(|call| json::text(&**call)).collect();

        // An entry tells copies of a run apart, so a run at rest gets none for this alone.
        let may_append = self.entry.is_some() || self.run.lease.is_some();
        if may_append && texts.iter().map(String::len).sum::<usize>() >= PARKED_FROM_BYTES {
            for call in waiting {
                call.parked = Some(self.run.parked);
                self.run.parked = self.run.parked.saturating_add(1);
            }
            self.entry.get_or_insert_with(|| self.run.append_entry(entry_id, Vec::new())).parked =
                texts;
        }
        self.run.derive_requires();
    }
}

/// Finds the calls that could be parked, and brings those that changed back into the head.
fn gather_unchanged<'a>(
    thread: &'a mut Thread,
    before: Option<&Thread>,
    waiting: &mut Vec<&'a mut Call>,
) {
    // Calls only ever leave a turn from its front, and the outstanding keep their order.
    let mut in_turn = before.into_iter().flat_map(|thread| thread.calls.iter().rev());
    let mut outstanding = before.into_iter().flat_map(|thread| &thread.outstanding);
    for call in thread.calls.iter_mut().rev().chain(&mut thread.outstanding) {
        let earlier = match call.detached {
            None => in_turn.next(),
            Some(_) => outstanding.find(|earlier| earlier.key == call.key),
        };
        if earlier != Some(call) {
            call.parked = None;
            if let Stage::Delegated(child) = &mut call.stage {
                gather_unchanged(child, earlier.and_then(Call::child), waiting);
            }
        } else if call.parked.is_none() {
            waiting.push(call);
        }
    }
}

impl Run {
    pub(super) fn has_parked_calls(&self) -> bool {
        self.thread.all_calls().iter().any(|call| call.parked.is_some())
    }

    /// The run with every call in its head, so that it can be read without its log.
    pub(crate) fn unparked(&self) -> Cow<'_, Self> {
        let mut run = Cow::Borrowed(self);
        if self.has_parked_calls() {
            run.to_mut().thread.each_call(&mut |call| call.parked = None);
            run.to_mut().derive_requires();
        }
        run
    }
}

/// For `serialize_with`: a parked call is written as its number.
pub(super) fn numbers_or_calls<S: Serializer>(calls: &[Call], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Slot<'a> {
        Parked(u32),
        Inline(&'a Call),
    }
    out.collect_seq(calls.iter().map(|call| call.parked.map_or(Slot::Inline(call), Slot::Parked)))
}

/// Puts each parked call in its number's place, in the JSON of a thread at this depth.
pub(crate) fn fetch_parked(
    thread: &mut Value,
    depth: usize,
    parked: &dyn Fn(u32) -> Option<String>,
) -> Result<(), String> {
    let members = thread.as_object_mut().into_iter().flat_map(|members| members.iter_mut());
    let lists = members.filter(|(key, _)| matches!(key.as_str(), "calls" | "outstanding"));
    for call in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        if let Some(number) = call.as_u64().filter(|_| depth <= limits::SUB_AGENTS) {
            let text = number.try_into().ok().and_then(parked);
            *call = json::parse(&text.ok_or("its log lacks a call that its head refers to")?)?;
            json::set(call, "parked", number.into());
        }
        if let Some(child) = call.get_mut("stage").and_then(|stage| stage.get_mut("delegated")) {
            fetch_parked(child, depth + 1, parked)?;
        }
    }
    Ok(())
}
