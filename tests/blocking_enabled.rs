//! Conditional tools, on the host for Rust programs.
#![cfg(not(target_arch = "wasm32"))]

use std::sync::{Arc, Mutex};

use askance::blocking::{Agent, Code, MemoryStore, Prompt, ToolContext, ToolQuery};
use askance::message::{ModelTurn, Reply, Role, ToolCall};
use askance::request::Answer;
use askance::run::{Completion, Failure, Status};
use serde_json::{from_value, json};

/// Its model calls `pay`. It notes the tools that the model is shown, and the result that it reads.
struct Clerk {
    /// `None` if it cannot tell.
    may_pay: Option<bool>,
    seen: Arc<Mutex<Vec<String>>>,
}

impl Code for Clerk {
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        let last = prompt.messages.last().unwrap();
        let names: Vec<_> = prompt.briefing.tools.iter().map(|tool| tool.name).collect();
        let read = last.content.as_str().unwrap();
        self.seen.lock().unwrap().push(format!("{}: {read}", names.join(" ")));
        let call = (last.role == Role::User)
            .then(|| ToolCall { name: "pay".into(), ..ToolCall::default() });
        Ok(Reply { text: "So.".into(), tool_calls: call.into_iter().collect(), ..Reply::default() }
            .into())
    }

    fn execute(&self, _: &ToolContext) -> Completion {
        Completion::Value("Paid.".into())
    }

    fn enabled(&self, query: &ToolQuery) -> Result<bool, Failure> {
        assert_eq!((query.tool, query.owner), ("pay", Some("acme")));
        self.may_pay.ok_or_else(|| Failure::new("network", "It is down."))
    }
}

#[test]
fn a_tool_that_is_not_enabled_is_not_shown_and_cannot_start() {
    let (store, seen) = (MemoryStore::default(), Arc::<Mutex<Vec<String>>>::default());
    let agent = |may_pay| {
        let config = json!({ "owner": "acme", "tools": [
            { "name": "look", "execute": "function" },
            { "name": "pay", "execute": "function", "requiresConfirmation": "always", "conditional": true },
        ] });
        let clerk = Clerk { may_pay, seen: seen.clone() };
        Agent::new(from_value(config).unwrap(), clerk, store.clone()).unwrap()
    };
    let approval =
        |id| vec![Answer::approve(&agent(Some(true)).run(id, "Go.").unwrap().run.pending()[0].id)];
    let last_seen = || seen.lock().unwrap().pop().unwrap();

    agent(Some(false)).run("hidden", "Go.").unwrap();
    assert_eq!(last_seen(), "look: There is no tool \"pay\". The tools are: look.");

    agent(Some(false)).resume("withdrawn", approval("withdrawn")).unwrap();
    assert_eq!(last_seen(), "look: Not run: the tool is not available now.");

    let failed = agent(None).resume("kept", approval("kept")).unwrap();
    assert_eq!(failed.run.status(), Status::Failed);
    agent(Some(true)).resume("kept", Vec::new()).unwrap();
    assert_eq!(last_seen(), "look pay: Paid.");
}
