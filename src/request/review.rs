//! `review`: may this call run, in the judgement of others than those who asked for it?
//!
//! From its review on, a call's `unknown_outcome`, `tool_input` and `external_tool` requests go to
//! the same people. These four are the approvers' requests, and have `approvers`.

use serde::{Deserialize, Serialize};

use super::{Answer, Kind, Request, RequestStatus, literal};
use crate::config::ReviewRule;
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::message::Outcome;

/// All that a run's owner may see of an approvers' request.
const SHOWN_TO_OWNER: [&str; 12] = [
    "id",
    "kind",
    "status",
    "message",
    "tool",
    "callId",
    "path",
    "args",
    "requestedAt",
    "expiresAt",
    "answeredAt",
    "note",
];

/// One approver's say on a review, or on the retry of a reviewed call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Vote {
    /// Who.
    pub by: String,
    /// For or against.
    pub approved: bool,
    /// When.
    pub at: u64,
    /// If this vote decides, the requester and the model read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Only approvers and the host read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_note: Option<String>,
}

/// Another review of the same tool in the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EarlierReview {
    /// Its request.
    pub id: String,
    /// The tool.
    pub tool: String,
    /// When it opened.
    pub requested_at: u64,
    /// Where it stands.
    pub status: RequestStatus,
    /// Its arguments, unless they are large.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    /// What the approvers decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
    /// How its call ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

/// Someone who may be an approver. The host vouches for both members.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Person {
    /// As in an answer's `answered_by`.
    pub actor: String,
    /// As in an answer's `roles`.
    #[serde(default)]
    pub roles: Vec<String>,
}

impl Person {
    /// This person, with these roles.
    pub fn new(actor: &str, roles: &[String]) -> Self {
        Self { actor: actor.into(), roles: roles.into() }
    }
}

/// What an approvers' request is to one person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It is none of their business.
    Outsider,
    /// It waits for them.
    Asked,
    /// They may see it, but have voted, or it is over.
    Informed,
}

pub(crate) fn request(tool: &str, rule: &ReviewRule) -> Request {
    let schema = literal(
        r#"{"type":"object","properties":{"approved":{"type":"boolean"}},
"required":["approved"],"additionalProperties":false}"#,
    );
    let message = rule.message.as_deref().map(str::trim).filter(|message| !message.is_empty());
    let message = message.map_or_else(|| format!("Allow {tool} to run?"), Into::into);
    Request { details: rule.details.clone(), ..Request::new(Kind::Review, message, schema) }
}

impl Kind {
    /// Whether a reviewed call's request of this kind goes to its approvers.
    pub(crate) fn follows_review(self) -> bool {
        matches!(self, Self::Review | Self::UnknownOutcome | Self::ToolInput | Self::ExternalTool)
    }
}

impl Vote {
    pub(crate) fn new(answer: &Answer, approved: bool, at: u64) -> Self {
        Self {
            by: answer.answered_by.clone().unwrap_or_default(),
            approved,
            at,
            note: answer.note().map(Into::into),
            private_note: answer.private_note().map(Into::into),
        }
    }
}

impl Request {
    /// Whether approvers answer it, and not the person who chats.
    pub fn is_for_approvers(&self) -> bool {
        self.approvers.is_some()
    }

    /// What it is to this person at this time.
    pub fn standing(&self, person: &Person, now: u64) -> Standing {
        let has_voted = self.votes().iter().any(|vote| vote.by == person.actor);
        let is_open =
            self.status == RequestStatus::Pending && self.expires_at.is_none_or(|at| now < at);
        match self.admits(&person.actor, &person.roles, now) {
            false => Standing::Outsider,
            true if is_open && !has_voted => Standing::Asked,
            true => Standing::Informed,
        }
    }

    /// Of a request with these members in its JSON, those that its run's owner may see.
    pub fn members_for_owner(mut members: Vec<String>) -> Vec<String> {
        let is_for_approvers = members.iter().any(|name| name == "approvers");
        members.retain(|name| match is_for_approvers {
            true => SHOWN_TO_OWNER.contains(&name.as_str()),
            false => name != "privateNote",
        });
        members
    }

    pub(crate) fn votes(&self) -> &[Vote] {
        self.votes.as_deref().unwrap_or_default()
    }

    pub(crate) fn has_vote(&self, by: &str, approved: bool) -> bool {
        self.votes().iter().any(|vote| vote.by == by && vote.approved == approved)
    }

    fn admits(&self, person: &str, roles: &[String], now: u64) -> bool {
        let age_ms = self.answered_at.unwrap_or(now).saturating_sub(self.requested_at);
        let is_excluded = !self.allow_self && self.requested_by.iter().any(|name| name == person);
        let approvers =
            self.approvers.as_ref().filter(|_| !is_excluded && !person.trim().is_empty());
        approvers
            .is_some_and(|first| first.escalated(&self.reminders, age_ms).include(person, roles))
    }

    /// Refuses an answer to an approvers' request from anyone else. `caller` stands in for whoever
    /// withdraws a review without signing. The refusal names no approver, since an owner may read it.
    pub(crate) fn check_answerer(
        &self,
        answer: &Answer,
        caller: Option<&str>,
        now: u64,
    ) -> Result<(), Error> {
        let signer = answer.answered_by.as_deref();
        let has_asked = |person: &str| self.requested_by.iter().any(|name| name == person);
        let why = match signer {
            _ if !self.is_for_approvers() => return Ok(()),
            _ if self.is_withdrawn_by(answer) => match signer.or(caller).is_some_and(has_asked) {
                true => return Ok(()),
                false => "only a requester may withdraw it. An approver rejects it",
            },
            None => "the answer needs answeredBy, and any roles",
            Some(person) if self.admits(person, &answer.roles, now) => return Ok(()),
            Some(person) if has_asked(person) && !self.allow_self => {
                "a requester may not answer it"
            }
            Some(_) => "this person is not one of them",
        };
        Err(Code::Forbidden.because(format!("Request {} is for its approvers: {why}.", self.id)))
    }

    pub(crate) fn is_withdrawn_by(&self, answer: &Answer) -> bool {
        self.kind == Kind::Review && answer.dismiss
    }

    /// Whether the answer is a vote, and if so whether it is in favour.
    pub(crate) fn vote_in(&self, answer: &Answer) -> Option<bool> {
        let input = answer.input.as_ref().filter(|_| self.is_for_approvers())?;
        match self.kind {
            Kind::Review => input.get("approved")?.as_bool(),
            Kind::UnknownOutcome => (input.get("action")? == "retry").then_some(true),
            _ => None,
        }
    }

    /// Who gives this answer, in the words that the model reads.
    pub(crate) fn answerer(&self, answer: Option<&Answer>) -> &'static str {
        let is_withdrawn = answer.is_some_and(|answer| self.is_withdrawn_by(answer));
        if self.is_for_approvers() && !is_withdrawn { "approver" } else { "user" }
    }

    /// For the reviews that follow it.
    pub(crate) fn as_earlier(&self) -> EarlierReview {
        const MOST_BYTES: usize = 2048;
        EarlierReview {
            id: self.id.clone(),
            tool: self.tool.clone(),
            requested_at: self.requested_at,
            status: self.status,
            args: (json::text(&self.args).len() <= MOST_BYTES).then(|| self.args.clone()),
            approved: None,
            outcome: None,
        }
    }
}
