//! The host on threads.
#![cfg(not(target_arch = "wasm32"))]

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use askance::blocking::{Agent, Change, Code, MemoryStore, Prompt, Store, StoredRun, ToolContext};
use askance::config::Config;
use askance::error::Code as ErrorCode;
use askance::message::{ModelTurn, Reply, Role, ToolCall};
use askance::request::{Answer, Kind, Request, RequestStatus};
use askance::run::{Completion, Failure, Notice, Run, Status};
use serde_json::{from_value, json};

/// Its model calls the tool that the user names.
#[derive(Clone, Default)]
struct Clerk {
    executions: Arc<AtomicU32>,
    notices: Arc<AtomicU32>,
}

impl Code for Clerk {
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        let last = prompt.messages.last().unwrap();
        let name = last.content.as_str().unwrap().into();
        let call = (last.role == Role::User).then(|| ToolCall { name, ..ToolCall::default() });
        Ok(Reply { text: "So.".into(), tool_calls: call.into_iter().collect(), ..Reply::default() }
            .into())
    }

    fn execute(&self, call: &ToolContext) -> Completion {
        self.executions.fetch_add(1, SeqCst);
        assert_ne!(call.tool, "crash");
        if call.tool == "hang" {
            while !call.is_aborted() {
                thread::yield_now();
            }
            return Completion::Failed(Failure::new("aborted", "It was aborted."));
        }
        Completion::Value("Paid.".into())
    }

    fn authorize(&self, _: &Run, _: &Request, answer: &Answer) -> bool {
        answer.answered_by.as_deref() != Some("customer")
    }

    fn notify(&self, _: &Run, request: &Request, _: &mut Notice) -> Result<(), Failure> {
        self.notices.fetch_add((request.status == RequestStatus::Pending).into(), SeqCst);
        Ok(())
    }
}

fn agent(clerk: &Clerk, store: impl Store) -> Agent {
    let config = json!({ "notify": true, "tools": [
        { "name": "pay", "execute": "function", "requiresConfirmation": "always" },
        { "name": "crash", "execute": "function" },
        { "name": "hang", "execute": "function", "timeoutMs": 1 },
    ] });
    Agent::new(from_value(config).unwrap(), clerk.clone(), store).unwrap()
}

/// Every second save lands and then fails.
struct Flaky(MemoryStore, AtomicU32);

impl Store for Flaky {
    fn load(&self, id: &str, from: usize) -> io::Result<Option<StoredRun>> {
        self.0.load(id, from)
    }

    fn save(&self, change: &Change) -> io::Result<bool> {
        let is_saved = self.0.save(change)?;
        if is_saved && self.1.fetch_add(1, SeqCst) % 2 == 1 {
            Err(io::Error::other("reset"))
        } else {
            Ok(is_saved)
        }
    }
}

#[test]
fn eight_agents_on_a_flaky_store_approve_at_once_and_the_tool_runs_once() {
    let (clerk, store) = (Clerk::default(), MemoryStore::default());
    let agents: Vec<_> =
        (0..8).map(|_| agent(&clerk, Flaky(store.clone(), AtomicU32::new(0)))).collect();
    for round in 1..=20 {
        let id = &round.to_string();
        let approval = &Answer::approve(&agents[0].run(id, "pay").unwrap().run.pending()[0].id);
        thread::scope(|scope| {
            for agent in &agents {
                scope.spawn(|| agent.resume(id, vec![approval.clone()]).unwrap());
            }
        });
        assert_eq!(agents[0].get(id).unwrap().unwrap().run.status(), Status::Completed);
        assert_eq!([clerk.executions.load(SeqCst), clerk.notices.load(SeqCst)], [round; 2]);
    }
}

#[test]
fn a_tool_that_panics_or_passes_its_timeout_has_an_unknown_outcome() {
    let clerk = Clerk::default();
    let agent = agent(&clerk, MemoryStore::default());
    for tool in ["crash", "hang"] {
        assert_eq!(agent.run(tool, tool).unwrap().run.pending()[0].kind, Kind::UnknownOutcome);
    }
}

#[test]
fn authorize_is_asked() {
    let clerk = Clerk::default();
    let agent = agent(&clerk, MemoryStore::default());
    let mut approval = Answer::approve(&agent.run("r", "pay").unwrap().run.pending()[0].id);
    approval.answered_by = Some("customer".into());
    assert_eq!(agent.resume("r", vec![approval]).unwrap_err().code, ErrorCode::Forbidden);
    assert_eq!(clerk.executions.load(SeqCst), 0);
}

#[test]
fn a_misspelt_option_is_refused() {
    let config = json!({ "tools": [{ "name": "pay", "requiresConfirmaton": "always" }] });
    let refusal = from_value::<Config>(config).unwrap_err().to_string();
    assert!(refusal.starts_with("tools[0]: unknown field \"requiresConfirmaton\""), "{refusal}");
}
