//! The keys under which a store may file a run, so that inboxes and the record need no scan.
//! They are stored, so their spelling never changes.

use serde::Serialize;

use super::head::Run;
use crate::config::Config;
use crate::json;
use crate::request::{Person, Request};

/// Where a run is to be found.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Index {
    /// Each key with a rank: when a request for that approver opened, or the last decision's time.
    pub keys: Vec<(String, u64)>,
    /// When its first decision was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_decision_at: Option<u64>,
}

fn key(agent: Option<&str>, kind: &str, name: &str) -> String {
    json::text(&[agent.unwrap_or_default(), kind, name])
}

fn approver_keys(agent: Option<&str>, people: &[String], roles: &[String]) -> Vec<String> {
    let people = people.iter().map(|person| key(agent, "person", person));
    people.chain(roles.iter().map(|role| key(agent, "role", role))).collect()
}

impl Run {
    pub(super) fn index(&self, pending: &[&Request]) -> Index {
        let name = self.name.as_deref();
        let mut keys =
            Vec::from_iter(self.decided.map(|[_, last]| (key(name, "decided", ""), last)));
        for request in pending {
            let Some(first) = &request.approvers else { continue };
            // Escalation goes by the clock, so those who will join are filed from the start.
            let all = first.escalated(&request.reminders, u64::MAX);
            for key in approver_keys(name, &all.people, &all.roles) {
                let filed = (key, request.requested_at);
                if let Err(place) = keys.binary_search(&filed) {
                    keys.insert(place, filed);
                }
            }
        }
        Index { keys, first_decision_at: self.decided.map(|[first, _]| first) }
    }
}

impl Config {
    /// The keys of this agent's runs that may have a request for this person.
    pub fn inbox_keys(&self, Person { actor, roles }: &Person) -> Vec<String> {
        let people = std::slice::from_ref(actor);
        self.names().flat_map(|name| approver_keys(name, people, roles)).collect()
    }

    /// The keys of this agent's runs that have decisions.
    pub fn decision_keys(&self) -> Vec<String> {
        self.names().map(|name| key(name, "decided", "")).collect()
    }
}
