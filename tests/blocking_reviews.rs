//! Team approvals, from a Rust program.
#![cfg(not(target_arch = "wasm32"))]

use std::sync::{Arc, Mutex};

use askance::blocking::{Agent, Code, MemoryStore, Prompt, ToolContext};
use askance::config::{Action, Approvers, Config, ReviewGate, ReviewRule, Tool};
use askance::error::Code as ErrorCode;
use askance::message::{ModelTurn, Outcome, Reply, ToolCall};
use askance::request::{Answer, Person, Request, Standing};
use askance::run::{Completion, Failure, Input, Notice, Reason, Run, Status};

/// Its model calls the tool that the first message names.
#[derive(Clone, Default)]
struct Desk {
    voters: Arc<Mutex<Vec<String>>>,
    told: Arc<Mutex<Vec<(Reason, bool)>>>,
}

impl Code for Desk {
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        let name = prompt.messages[0].content.as_str().unwrap().into();
        let call = (prompt.messages.len() == 1).then(|| ToolCall { name, ..ToolCall::default() });
        Ok(Reply { text: "So.".into(), tool_calls: Vec::from_iter(call), ..Reply::default() }
            .into())
    }

    fn execute(&self, call: &ToolContext) -> Completion {
        let votes = &call.approval.as_ref().unwrap().votes;
        self.voters.lock().unwrap().extend(votes.iter().map(|vote| vote.by.clone()));
        Completion::Value("Paid.".into())
    }

    fn requires_review(&self, _: &ToolContext) -> Result<Option<ReviewRule>, Failure> {
        let mut rule = ReviewRule::new(Approvers::with_role("lead"));
        rule.quorum = 2;
        Ok(Some(rule))
    }

    fn policy(&self, call: &ToolContext) -> Result<Option<String>, Failure> {
        Ok((call.tool == "erase").then(|| "Nothing is erased.".into()))
    }

    fn notify(&self, _: &Run, _: &Request, notice: &mut Notice) -> Result<(), Failure> {
        let had_state = notice.state.replace("card".into()).is_some();
        self.told.lock().unwrap().push((notice.reason, had_state));
        Ok(())
    }
}

fn agent(desk: &Desk) -> Agent {
    let mut refund = Tool::new("refund", Action::Function);
    refund.requires_review = ReviewGate::Function;
    let mut config = Config::default();
    (config.name, config.owner) = (Some("refunds".into()), Some("customer".into()));
    (config.policy, config.notify) = (true, true);
    config.tools = vec![refund, Tool::new("erase", Action::Function)];
    Agent::new(config, desk.clone(), MemoryStore::default()).unwrap()
}

#[test]
fn two_leads_decide_while_the_conversation_goes_on() {
    let desk = Desk::default();
    let agent = agent(&desk);
    agent.run("r", "refund").unwrap();
    let waiting =
        agent.apply("r", Input::Send { content: "Well?".into(), queue: false }).unwrap().run;
    let request = waiting.pending()[0];
    let lead = |name| Person::new(name, &["lead".into()]);
    let vote = |name| agent.resume("r", vec![Answer::approve(&request.id).by(lead(name))]);

    assert_eq!(vote("customer").unwrap_err().code, ErrorCode::Forbidden);
    let half = vote("ann").unwrap().run;
    let standings =
        ["ann", "bob", "customer"].map(|name| half.pending()[0].standing(&lead(name), 0));
    assert_eq!(standings, [Standing::Informed, Standing::Asked, Standing::Outsider]);

    let done = vote("bob").unwrap();
    assert_eq!(done.run.status(), Status::Completed);
    let outcomes: Vec<_> = done.log.messages(None).filter_map(|message| message.outcome).collect();
    assert_eq!(outcomes, [Outcome::Pending, Outcome::Ok]);
    assert_eq!(*desk.voters.lock().unwrap(), ["ann", "bob"]);
    let told = [(Reason::Opened, false), (Reason::Voted, true), (Reason::Settled, true)];
    assert_eq!(*desk.told.lock().unwrap(), told);
}

#[test]
fn a_policy_denies() {
    let done = agent(&Desk::default()).run("r", "erase").unwrap();
    let result = done.log.messages(None).nth(2).unwrap();
    assert_eq!(result.outcome, Some(Outcome::Denied));
    assert_eq!(result.content, "Not run: Nothing is erased.");
}
