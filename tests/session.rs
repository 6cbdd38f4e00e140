//! The session under faults, with no JavaScript, threads or real time.
#![cfg(not(target_arch = "wasm32"))]

#[path = "support/session_world.rs"]
mod world;

use std::rc::Rc;

use askance::config::{Action, Config, Gate, Tool};
use askance::error::Code;
use askance::message::{Message, Outcome, Role};
use askance::request::{Answer, Kind};
use askance::run::{History, Input, Status};
use askance::session::Verb;
use world::{Fate, World};

const LEASE_MS: u64 = 30_000;

fn start() -> Verb {
    Verb::Start {
        history: History::Messages(vec![Message::new(Role::User, "Pay.")]),
        metadata: None,
    }
}

fn resume(answers: &[Answer]) -> Verb {
    Verb::Apply(Input::Resume { answers: answers.into(), message: None })
}

fn send(text: &str) -> Verb {
    Verb::Apply(Input::Send { content: text.into(), queue: false })
}

/// A run that waits for the approval of `pay`, and that approval.
fn paused(seed: u64, timeout_ms: Option<u64>) -> (Rc<World>, [Answer; 1]) {
    let mut pay = Tool::new("pay", Action::Function);
    (pay.requires_confirmation, pay.timeout_ms) = (Gate::Always, timeout_ms);
    let mut config = Config::default();
    (config.model, config.tools, config.owner) = (true, vec![pay], Some("team".into()));
    let world = World::new(config, seed);
    let approval = Answer::approve(&world.serve(0, start()).unwrap().pending()[0].id);
    (world, [approval])
}

fn outcomes(world: &World) -> Vec<Outcome> {
    world.log.borrow().messages(None).filter_map(|message| message.outcome).collect()
}

fn heal(world: &World) {
    world.fate.set(|_, _| Fate::Answered);
}

#[test]
fn racing_approvals_on_a_failing_store_run_the_tool_once() {
    let mut failures = 0;
    for seed in 0..1000 {
        let (world, approval) = paused(seed, None);
        world.fate.set(|_, random| match random % 10 {
            0..=2 => Fate::Lost,
            3..=5 => Fate::Unacknowledged,
            _ => Fate::Answered,
        });
        let begin = |process| {
            let halts_in = Some(world.random() % 200).filter(|ms| *ms < 50);
            world.begin(process, world.command(resume(&approval)), halts_in)
        };
        let calls = [0, 1, 2].map(begin);
        world.pass(LEASE_MS / 2);
        let calls = calls.map(|call| call.take().expect("a call never returned"));
        let is_saved = world.log.borrow().settled().next().is_some();
        assert!(is_saved || calls.iter().all(Result::is_err), "seed {seed}: an answer was lost");
        failures += calls.iter().filter(|call| matches!(call, Err(Code::StoreFailed))).count();

        // Each process hands in what it could not save, and the first finishes the run.
        heal(&world);
        for process in [0, 1, 2] {
            world.serve(process, Verb::Apply(Input::Answer(approval.to_vec()))).unwrap();
        }
        let run = world.serve(0, resume(&[])).unwrap();
        let seen = (run.status(), world.executions.get(), outcomes(&world), world.open_sessions());
        assert_eq!(seen, (Status::Completed, 1, vec![Outcome::Ok], 0), "seed {seed}");
        assert!(world.kept.borrow().is_empty(), "seed {seed}");
    }
    assert!(failures > 200, "the store failed only {failures} calls");
}

#[test]
fn a_message_that_is_retried_is_saved_once_and_one_that_is_said_again_twice() {
    let (world, approval) = paused(1, None);
    world.serve(0, resume(&approval)).unwrap();
    let said =
        || world.log.borrow().messages(None).filter(|message| message.content == "More.").count();
    let fail = || {
        let call = world.begin(0, world.command(send("More.")), None);
        let before = said();
        while said() == before {
            world.pass(1);
            world.now.set(world.now.get() + 1);
        }
        world.fate.set(|_, _| Fate::Lost);
        world.pass(5000);
        assert_eq!(call.take().unwrap().unwrap_err(), Code::StoreFailed);
        heal(&world);
    };
    fail();
    assert_eq!((world.serve(0, send("More.")).unwrap().status(), said()), (Status::Completed, 1));

    fail();
    world.now.set(world.now.get() + LEASE_MS);
    world.serve(1, Verb::Apply(Input::Sweep)).unwrap();
    world.serve(0, send("More.")).unwrap();
    assert_eq!(said(), 3);
}

#[test]
fn failed_reads_leave_nothing_behind() {
    let (world, approval) = paused(1, None);
    world.fate.set(|_, _| Fate::Lost);
    for verb in [Verb::Get, resume(&approval), send("More."), Verb::Delete] {
        assert_eq!(world.serve(0, verb).unwrap_err(), Code::StoreFailed);
    }
    assert!(world.kept.borrow().is_empty());
}

#[test]
fn a_hung_poll_costs_neither_the_lease_nor_the_result() {
    let (world, approval) = paused(1, None);
    world.tool_ms.set(3 * LEASE_MS);
    let call = world.begin(0, world.command(resume(&approval)), None);
    world.pass(100);
    world.fate.set(|saves, _| if saves { Fate::Answered } else { Fate::Hung });
    world.pass(2 * LEASE_MS);

    heal(&world);
    let other = world.begin(1, world.command(resume(&[])), None);
    world.pass(100);
    assert!(other.take().unwrap().unwrap().unwrap().pending().is_empty());
    world.pass(2 * LEASE_MS);
    assert_eq!(call.take().unwrap().unwrap().unwrap().status(), Status::Completed);
    assert_eq!(outcomes(&world), [Outcome::Ok]);
}

#[test]
fn a_store_call_that_hangs_is_made_again_and_the_result_is_kept() {
    for seed in 0..200 {
        let (world, approval) = paused(seed, None);
        world.tool_ms.set(1000);
        let call = world.begin(0, world.command(resume(&approval)), None);
        world.pass(100);
        world.fate.set(|_, random| if random % 4 == 0 { Fate::Hung } else { Fate::Lost });
        world.pass(5000);
        heal(&world);
        world.pass(600_000);
        assert!(call.take().is_some(), "seed {seed}: the call never returned");
        world.serve(0, resume(&[])).unwrap();
        assert_eq!(
            (outcomes(&world), world.executions.get()),
            (vec![Outcome::Ok], 1),
            "seed {seed}"
        );
    }
}

#[test]
fn a_halt_frees_the_caller_from_a_hung_store() {
    let (world, approval) = paused(1, None);
    world.fate.set(|_, _| Fate::Hung);
    let call = world.begin(0, world.command(resume(&approval)), Some(5000));
    world.pass(4999);
    assert!(call.borrow().is_none());
    world.pass(7000);
    assert_eq!(call.take().unwrap().unwrap_err(), Code::StoreFailed);
}

#[test]
fn a_tool_past_its_timeout_is_unknown_until_its_result_comes() {
    let (world, approval) = paused(1, Some(1000));
    world.tool_ms.set(LEASE_MS);
    let call = world.begin(0, world.command(resume(&approval)), None);
    world.pass(2000);
    let run = call.take().unwrap().unwrap().unwrap();
    assert_eq!(run.pending()[0].kind, Kind::UnknownOutcome);
    world.pass(LEASE_MS);
    assert_eq!((outcomes(&world), world.open_sessions()), (vec![Outcome::Ok], 0));
}

#[test]
fn an_answer_needs_the_right_owner_and_the_hosts_consent() {
    let (world, [mut approval]) = paused(1, None);
    let attempt = |owner: &str, approval: &Answer| {
        let mut command = world.command(resume(std::slice::from_ref(approval)));
        (command.owner, command.authorizes) = (Some(owner.into()), true);
        let call = world.begin(0, command, None);
        world.pass(LEASE_MS);
        call.take().unwrap().map(drop)
    };
    assert_eq!(attempt("team", &approval), Err(Code::Forbidden));
    approval.answered_by = Some("boss".into());
    assert_eq!(attempt("others", &approval), Err(Code::UnknownRun));
    assert_eq!(world.executions.get(), 0);
    assert_eq!((attempt("team", &approval), world.executions.get()), (Ok(()), 1));
}
