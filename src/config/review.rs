//! The rule of a review: who decides on a call, and how many of them it takes.

use serde::{Deserialize, Serialize};

use super::Expiry;
use super::check::{check_expiry, check_name, require};
use crate::json::{self, Value};
use crate::limits;

/// Whether a tool's calls go to approvers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReviewGate {
    /// No.
    #[default]
    Never,
    /// The host's function gives each call's rule, or `false`.
    Function,
    /// Every call, under this rule.
    Rule(Box<ReviewRule>),
}

/// What it takes to let a call run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ReviewRule {
    /// Who may vote.
    pub approvers: Approvers,
    /// How many of them must approve.
    #[serde(default = "one")]
    pub quorum: u32,
    /// What they are asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whatever else they are shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    /// When they are told again, and who joins them then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reminders: Vec<Reminder>,
    /// The deadline of their requests. Neither the agent's nor the tool's applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiry: Option<Expiry>,
    /// Whether a requester may vote.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub allow_self: bool,
}

fn one() -> u32 {
    1
}

/// People by name, and anyone who has one of the roles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Approvers {
    /// Matched with an answer's `answered_by`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    /// Matched with an answer's `roles`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
}

/// A second notice of a request that still waits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Reminder {
    /// From when the request opens.
    pub after_ms: u64,
    /// Who may vote too from then on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approvers: Option<Approvers>,
}

impl Reminder {
    /// One that adds nobody.
    pub fn after(after_ms: u64) -> Self {
        Self { after_ms, approvers: None }
    }
}

impl Approvers {
    /// Anyone who has this role.
    pub fn with_role(role: &str) -> Self {
        Self { roles: vec![role.into()], ..Self::default() }
    }

    pub(crate) fn include(&self, person: &str, roles: &[String]) -> bool {
        self.people.iter().any(|name| name == person)
            || self.roles.iter().any(|role| roles.contains(role))
    }

    pub(crate) fn add(&mut self, more: &Self) {
        for (known, names) in [(&mut self.people, &more.people), (&mut self.roles, &more.roles)] {
            for name in names {
                if !known.contains(name) {
                    known.push(name.clone());
                }
            }
        }
    }

    /// With those whom the reminders have added by the time that a request is this old.
    pub(crate) fn escalated(&self, reminders: &[Reminder], age_ms: u64) -> Self {
        let due = reminders.iter().filter(|reminder| reminder.after_ms <= age_ms);
        let mut all = Self::default();
        all.add(self);
        due.filter_map(|reminder| reminder.approvers.as_ref()).for_each(|more| all.add(more));
        all
    }

    fn check(&self) -> Result<(), String> {
        let mut names = self.people.iter().chain(&self.roles);
        match self.people.len() + self.roles.len() {
            0 => Err("approvers needs people or roles".into()),
            1..=limits::APPROVERS => names.try_for_each(|name| check_name("an approver", name)),
            _ => Err(format!("approvers takes up to {} people and roles", limits::APPROVERS)),
        }
    }
}

impl ReviewRule {
    /// One of these approvers decides.
    pub fn new(approvers: Approvers) -> Self {
        let (message, details, reminders, expiry, allow_self) = Default::default();
        Self { approvers, quorum: 1, message, details, reminders, expiry, allow_self }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        self.approvers.check()?;
        require(self.quorum > 0, "quorum must be at least 1")?;
        check_expiry(self.expiry)?;
        if self.reminders.len() > limits::REMINDERS {
            return Err(format!("it takes up to {} reminders", limits::REMINDERS));
        }
        for Reminder { after_ms, approvers } in &self.reminders {
            require(*after_ms > 0, "a reminder's afterMs must be at least 1")?;
            approvers.iter().try_for_each(Approvers::check)?;
        }
        let message = self.message.as_deref().unwrap_or_default();
        limits::check_size("message", message.len(), limits::METADATA_BYTES)?;
        let details = self.details.as_ref().unwrap_or(&Value::Null);
        limits::check("details", details, limits::ARGUMENT_BYTES)?;
        require(self.can_be_met(&[]), "quorum is more than the people who may vote in time")
    }

    /// Whether enough people could vote before it expires. Any number may have a role.
    pub(crate) fn can_be_met(&self, requesters: &[String]) -> bool {
        let last_moment = self.expiry.map_or(u64::MAX, |expiry| expiry.after_ms.saturating_sub(1));
        let all = self.approvers.escalated(&self.reminders, last_moment);
        let voters = all.people.iter().filter(|name| self.allow_self || !requesters.contains(name));
        !all.roles.is_empty() || voters.count() >= self.quorum as usize
    }

    /// Whether any votes that meet this rule meet `other` too.
    pub(crate) fn implies(&self, other: &Self) -> bool {
        let adds_nobody = |age_ms| {
            let theirs = other.approvers.escalated(&other.reminders, age_ms);
            let mut both = theirs.clone();
            both.add(&self.approvers.escalated(&self.reminders, age_ms));
            both == theirs
        };
        self.quorum >= other.quorum
            && (other.allow_self || !self.allow_self)
            && self.reminders.iter().map(|reminder| reminder.after_ms).chain([0]).all(adds_nobody)
    }
}
