//! Answers, and how any kind of request reads one.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{
    Kind, Person, Request, RequestStatus, Resolution, confirmation, external_tool, provide_input,
    question, unknown_outcome, user_input,
};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::schema::{self, IssueCode, Patterns};

/// What a person, or the host, says to one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Answer {
    /// The request. Without it, the answer is for the one pending [`Kind::ProvideInput`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// What the request's schema asks for.
    #[serde(deserialize_with = "json::present", skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    /// In place of an input: the person chose not to answer.
    #[serde(skip_serializing_if = "json::is_default")]
    pub dismiss: bool,
    /// Passed on to the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Who answered. The host vouches for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<String>,
    /// Their roles, which count for an approvers' request. The host vouches for them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// For the record. Neither the model nor the run's owner reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_note: Option<String>,
}

impl Answer {
    /// Answers with an input.
    pub fn respond(request: &str, input: Value) -> Self {
        Self { id: Some(request.into()), input: Some(input), ..Self::default() }
    }

    /// Lets a gated call run.
    pub fn approve(request: &str) -> Self {
        Self::respond(request, json::object([("approved", true.into())]))
    }

    /// Refuses a gated call.
    pub fn reject(request: &str) -> Self {
        Self::respond(request, json::object([("approved", false.into())]))
    }

    /// Declines to answer.
    pub fn dismiss(request: &str) -> Self {
        Self { id: Some(request.into()), dismiss: true, ..Self::default() }
    }

    /// The same answer, from this person.
    pub fn by(self, Person { actor, roles }: Person) -> Self {
        Self { answered_by: Some(actor), roles, ..self }
    }

    pub(crate) fn private_note(&self) -> Option<&str> {
        self.private_note.as_deref().filter(|note| !note.trim().is_empty())
    }

    pub(crate) fn note(&self) -> Option<&str> {
        self.note.as_deref().filter(|note| !note.trim().is_empty())
    }
}

impl Request {
    /// The answer's input in its one proper spelling, or `None` for a dismissal.
    pub(crate) fn input_of<'a>(&self, answer: &'a Answer) -> Result<Option<Cow<'a, Value>>, Error> {
        if answer.dismiss == answer.input.is_some() {
            let issue = IssueCode::Custom.at("", "an answer has either an input or dismiss: true");
            return Err(Error::invalid_answer(&self.id, vec![issue]));
        }
        let signature = [&answer.note, &answer.private_note, &answer.answered_by];
        let signature = signature.into_iter().flatten().chain(&answer.roles).map(String::len);
        limits::check_size("The note", signature.sum(), limits::METADATA_BYTES)
            .and_then(|()| {
                let input = answer.input.as_ref().unwrap_or(&Value::Null);
                limits::check("The answer", input, limits::ANSWER_BYTES)
            })
            .map_err(|reason| Code::LimitExceeded.because(reason))?;
        Ok(answer.input.as_ref().map(|input| match self.kind {
            Kind::Confirmation | Kind::Review => Cow::Owned(confirmation::tidy(input.clone())),
            Kind::Question => match question::tidy(&self.questions, input.clone()) {
                tidied if tidied == *input => Cow::Borrowed(input),
                tidied => Cow::Owned(tidied),
            },
            _ => Cow::Borrowed(input),
        }))
    }

    /// Checks an input against this pending request, and says what it means.
    pub(crate) fn resolve(
        &self,
        input: &Value,
        patterns: &dyn Patterns,
    ) -> Result<Resolution, Error> {
        let mut filled = input.clone();
        let mut issues = match self.kind {
            Kind::ToolInput if self.declinable && input.is_null() => {
                return Ok(Resolution::Resume(filled));
            }
            Kind::Question => question::unanswered(&self.questions, input),
            Kind::UserInput => user_input::blanks(&self.fields, input),
            Kind::Confirmation => confirmation::contradictions(input),
            Kind::ProvideInput | Kind::ToolInput => provide_input::blank(self, input),
            _ => Vec::new(),
        };
        let schema = self.schema.as_ref().unwrap_or(&Value::Bool(false));
        schema::fill_defaults(schema, &mut filled, patterns);
        for found in schema::validate_with_codes(schema, &filled, patterns) {
            // The kind's own words about a place are the better ones.
            if !issues.iter().any(|known| json::is_within(&found.issue.path, &known.issue.path)) {
                issues.push(found);
            }
        }
        if !issues.is_empty() {
            return Err(Error::invalid_answer(&self.id, issues));
        }
        // A tool's arguments get their defaults from the tool, whose own validator may compute them.
        Ok(match self.kind {
            Kind::Confirmation | Kind::Review => confirmation::resolve(&self.args, input),
            Kind::UserInput => Resolution::Fields(input.clone()),
            Kind::Question => {
                drop(filled);
                question::resolve(&self.questions, input)
            }
            Kind::ProvideInput => provide_input::resolve(&filled),
            Kind::ToolInput => Resolution::Resume(filled),
            Kind::ExternalTool => external_tool::resolve(input),
            Kind::UnknownOutcome => unknown_outcome::resolve(input, self.answerer(None)),
        })
    }

    /// Whether this settled request already says all that the answer does.
    pub(crate) fn was_given(&self, answer: &Answer) -> Result<bool, Error> {
        let input = self.input_of(answer)?;
        if let (Some(approved), Some(by)) = (self.vote_in(answer), &answer.answered_by) {
            return Ok(self.has_vote(by, approved));
        }
        if self.is_for_approvers() && input.is_some() && answer.answered_by != self.answered_by {
            return Ok(false);
        }
        let is_same = match (input, &self.input) {
            (Some(again), Some(first)) => self.masked(again.into_owned()) == *first,
            (again, _) => again.is_none() && self.status == RequestStatus::Dismissed,
        };
        let notes = [(answer.note(), &self.note), (answer.private_note(), &self.private_note)];
        Ok(is_same && notes.iter().all(|(new, old)| new.is_none() || *new == old.as_deref()))
    }
}
