//! A call's review: opening it, counting its votes, and reminding those who have yet to give one.

use serde::{Deserialize, Serialize};

use super::checks::Check;
use super::{Approval, Call, Stage};
use crate::config::{ReviewGate, ReviewRule, Tool};
use crate::json::{self, UnknownMembers, Value};
use crate::message::Outcome;
use crate::request::{Answer, Kind, Request, Vote, review};
use crate::run::entry::Record;
use crate::run::input::Completion;
use crate::run::outbox::Reason;
use crate::run::step::Step;

const TWIN: &str = "Not run: the same call is already with its approvers, and its result will \
    follow. Do not make it again.";

/// What a call keeps of its latest review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::run) struct Review {
    /// Without its message and details, and with the approvers that reminders have added.
    pub(super) rule: ReviewRule,
    requested_by: Vec<String>,
    /// Of the call that the votes are about.
    pub(in crate::run) digest: String,
    /// Those who have approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    voters: Vec<Voter>,
    /// The pending request's age at its last reminder.
    #[serde(default, skip_serializing_if = "json::is_default")]
    reminded_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approval: Option<Approval>,
    #[serde(flatten)]
    unknown: UnknownMembers,
}

/// What it takes to hold a vote to a later rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Voter {
    by: String,
    roles: Vec<String>,
    /// The review's age at the vote.
    age_ms: u64,
}

impl Review {
    fn meets(&self, rule: &ReviewRule) -> bool {
        let counts = |Voter { by, roles, age_ms }: &&Voter| {
            rule.approvers.escalated(&rule.reminders, *age_ms).include(by, roles)
                && (rule.allow_self || !self.requested_by.contains(by))
        };
        self.voters.iter().filter(counts).count() >= rule.quorum as usize
    }

    /// Makes a request the approvers'.
    pub(super) fn address(&mut self, request: &mut Request) {
        let takes_votes = matches!(request.kind, Kind::Review | Kind::UnknownOutcome);
        request.approvers = Some(self.rule.approvers.clone());
        request.quorum = if takes_votes { self.rule.quorum } else { 1 };
        request.votes = Some(Vec::new());
        request.requested_by.clone_from(&self.requested_by);
        request.reminders.clone_from(&self.rule.reminders);
        (request.allow_self, self.reminded_ms) = (self.rule.allow_self, 0);
    }
}

impl Call {
    /// Whether it, or a call of its sub-agent, is between its review and its result.
    pub(in crate::run) fn is_under_review(&self) -> bool {
        self.review.is_some() && !self.is_done()
            || self.child().is_some_and(|child| child.calls.iter().any(Self::is_under_review))
    }

    /// Whether its approvers have let it go on, and it has yet to.
    pub(in crate::run) fn is_released(&self) -> bool {
        self.review.is_some() && self.child().is_none() && self.has_work()
    }

    /// Holds the call to its tool's rule of today, if that needs no code of the host's.
    pub(super) fn check_review(&mut self, tool: &Tool, step: &mut Step) {
        match &tool.requires_review {
            ReviewGate::Function => self.begin_check(Check::Review, step),
            ReviewGate::Rule(rule) => self.judge(Some(ReviewRule::clone(rule)), step),
            ReviewGate::Never
                if self.review_gate == ReviewGate::Function && self.approved_review().is_none() =>
            {
                self.deny("it was made when its tool required a review, whose rule is gone.", step);
            }
            ReviewGate::Never => self.judge(None, step),
        }
    }

    /// Takes what the host's function gave. It never falls back to asking the requester.
    pub(super) fn take_rule(&mut self, completion: &Completion, step: &mut Step) {
        let rule = match completion {
            Completion::Gate(Value::Bool(false)) => return self.judge(None, step),
            Completion::Gate(rule) => json::decode::<ReviewRule>(rule.clone()),
            Completion::Unusable(failure) => Err(failure.message.clone()),
            _ => return self.deny("requiresReview failed, so nobody could be asked.", step),
        };
        match rule.and_then(|rule| rule.check().map(|()| rule)) {
            Ok(rule) => self.judge(Some(rule), step),
            Err(reason) => {
                self.deny(
                    &format!("requiresReview gave neither false nor a rule: {reason}."),
                    step,
                );
            }
        }
    }

    fn approved_review(&self) -> Option<&Review> {
        let review = self.review.as_deref().filter(|review| review.approval.is_some())?;
        (review.digest == self.digest(&self.args)).then_some(review)
    }

    /// For arguments that a person has changed. The digest alone would not do, since it is not
    /// cryptographic, and a requester could find other arguments that have the same one.
    pub(super) fn void_votes(&mut self) {
        if let Some(review) = &mut self.review {
            review.approval = None;
        }
    }

    /// Whether `other` is the same call made again, which must not get a review of its own.
    pub(in crate::run) fn is_repeated_by(&self, other: &Self) -> bool {
        self.review.is_some()
            && other.review.is_none()
            && !other.is_done()
            && other.proposal == self.proposal
    }

    /// Opens a review, unless none is required or the votes that the call has are enough.
    fn judge(&mut self, today: Option<ReviewRule>, step: &mut Step) {
        let unmet = match (self.approved_review(), &self.review_gate) {
            (Some(review), _) => today.filter(|rule| !review.meets(rule)),
            (None, ReviewGate::Rule(saved)) => {
                today.filter(|rule| rule.implies(saved)).or_else(|| Some(ReviewRule::clone(saved)))
            }
            (None, _) => today,
        };
        if let Some(rule) = unmet {
            return self.open_review(rule, step);
        }
        if self.approved_review().is_none() {
            (self.review, self.review_gate) = (None, ReviewGate::Never);
        }
        self.passed.push(Check::Review);
    }

    fn open_review(&mut self, mut rule: ReviewRule, step: &mut Step) {
        if self.close_if_twin(step) {
            return;
        }
        let confirmer = self.approval.as_ref().and_then(|given| given.answered_by.as_deref());
        let requested_by = step.run.requesters(confirmer);
        if requested_by.is_empty() {
            return self.deny("it needs a review, and the run has no owner or actor.", step);
        }
        if !rule.can_be_met(&requested_by) {
            return self.deny("it needs a review, and too few people may give one.", step);
        }
        let mut request = review::request(&self.tool, &rule);
        request.earlier = step.run.reviews_of(&self.tool);
        (rule.message, rule.details) = (None, None);
        let digest = self.digest(&self.args);
        step.under_review.push(digest.clone());
        let (voters, reminded_ms, approval, unknown) = Default::default();
        let review = Review { rule, requested_by, digest, voters, reminded_ms, approval, unknown };
        self.review = Some(Box::new(review));
        self.ask(request, step);
        self.request().into_iter().for_each(|opened| step.run.remember_review(opened));
    }

    /// Closes the call if the model has yet to hear how the same one ended. Says whether it did.
    pub(super) fn close_if_twin(&mut self, step: &mut Step) -> bool {
        if step.under_review.is_empty() || self.starts > 0 {
            return false;
        }
        let digest = self.digest(&self.args);
        let is_own = self.review.as_ref().is_some_and(|review| review.digest == digest);
        let is_twin = !is_own && step.under_review.contains(&digest);
        if is_twin {
            self.revoke_grant(step);
            self.finish(Outcome::Pending, TWIN, step);
        }
        is_twin
    }

    /// Adds a valid answer to the votes, if it is one. Says whether the request is then decided.
    pub(super) fn count_vote(&mut self, answer: &Answer, step: &mut Step) -> bool {
        let (Stage::Waiting { request, .. }, Some(review)) = (&mut self.stage, &mut self.review)
        else {
            return true;
        };
        let Some(approved) = request.vote_in(answer) else { return true };
        let vote = Vote::new(answer, approved, step.now);
        if request.has_vote(&vote.by, approved) {
            return false;
        }
        if request.kind == Kind::Review && approved {
            // A slow clock must not date a vote before the reminder that let it in.
            let age_ms = step.now.saturating_sub(request.requested_at).max(review.reminded_ms);
            review.voters.push(Voter { by: vote.by.clone(), roles: answer.roles.clone(), age_ms });
        }
        request.votes.get_or_insert_default().push(vote);
        let is_decided = !approved || request.votes().len() >= request.quorum as usize;
        if !is_decided {
            step.update(&request.id, Reason::Voted);
        }
        is_decided
    }

    /// When its pending request's next reminder is due.
    pub(in crate::run) fn next_reminder(&self) -> Option<u64> {
        let (request, review) = (self.request()?, self.review.as_ref()?);
        let ages = request.reminders.iter().map(|reminder| reminder.after_ms);
        let next = ages.filter(|age_ms| *age_ms > review.reminded_ms).min()?;
        Some(request.requested_at.saturating_add(next))
    }

    /// Gives one reminder for all that are due.
    pub(in crate::run) fn remind(&mut self, step: &mut Step) {
        let is_due = self.next_reminder().is_some_and(|at| at <= step.now);
        if let (Stage::Waiting { request, .. }, Some(review), true) =
            (&mut self.stage, &mut self.review, is_due)
        {
            let rule = &mut review.rule;
            review.reminded_ms = step.now.saturating_sub(request.requested_at);
            rule.approvers = rule.approvers.escalated(&rule.reminders, review.reminded_ms);
            request.approvers = Some(rule.approvers.clone());
            step.update(&request.id, Reason::Reminder);
        }
    }
}

impl Step<'_> {
    fn update(&mut self, request: &str, reason: Reason) {
        self.records.push(Record::Updated(request.into()));
        self.notices.push((request.into(), reason));
    }
}
