//! What a run knows across its reviews: who is asking, and what was asked before.

use super::call::Stage;
use super::entry::Record;
use super::head::Run;
use super::step::Step;
use crate::request::{EarlierReview, Kind, Request};

/// How many of a tool's reviews the head keeps.
const MOST_EARLIER: usize = 10;

impl Run {
    /// Whether it has ever had a review.
    pub fn was_reviewed(&self) -> bool {
        !self.reviews.is_empty()
    }

    /// Counts someone among those who may not approve what the run does from now on.
    pub(super) fn add_actor(&mut self, actor: Option<&str>) {
        let is_known =
            |actor: &str| self.owner.iter().chain(&self.actors).any(|name| name == actor);
        let new = actor.filter(|actor| !actor.is_empty() && !is_known(actor));
        self.actors.extend(new.map(String::from));
    }

    /// `confirmer` is not among the actors if the run had no name when they answered.
    pub(super) fn requesters(&mut self, confirmer: Option<&str>) -> Vec<String> {
        self.add_actor(confirmer);
        self.owner.iter().chain(&self.actors).cloned().collect()
    }

    pub(super) fn reviews_of(&self, tool: &str) -> Vec<EarlierReview> {
        self.reviews.iter().filter(|review| review.tool == tool).cloned().collect()
    }

    pub(super) fn remember_review(&mut self, request: &Request) {
        if let [oldest, rest @ ..] = self.reviews_of(&request.tool).as_slice()
            && rest.len() + 1 >= MOST_EARLIER
        {
            self.reviews.retain(|review| review.id != oldest.id);
        }
        self.reviews.push(request.as_earlier());
    }
}

impl Step<'_> {
    /// Tells the reviews that wait what this step has made of the earlier ones.
    pub(super) fn update_earlier_reviews(&mut self) {
        if !self.run.was_reviewed() {
            return;
        }
        let records = &self.records;
        let update = |reviews: &mut Vec<EarlierReview>| {
            for review in reviews {
                records.iter().for_each(|record| review.learn(record));
            }
        };
        update(&mut self.run.reviews);
        self.run.thread.each_call(&mut |call| {
            if let Stage::Waiting { request, .. } = &mut call.stage {
                update(&mut request.earlier);
            }
        });
    }
}

impl EarlierReview {
    fn learn(&mut self, record: &Record) {
        match record {
            Record::Settled(request) if request.kind == Kind::Review && request.id == self.id => {
                self.status = request.status;
                self.approved = request.input.as_ref().and_then(|it| it.get("approved")?.as_bool());
            }
            Record::Decided(decision)
                if decision.call.as_ref().is_some_and(|call| call.requests.contains(&self.id)) =>
            {
                self.outcome = Some(decision.outcome);
            }
            _ => {}
        }
    }
}
