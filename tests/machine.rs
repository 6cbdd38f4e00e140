//! The pure machine, driven by a Rust host through the public API alone.
#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use std::cell::Cell;

use askance::config::{Action, Config, Gate, Tool};
use askance::error::{Code, Error};
use askance::json::Value;
use askance::message::{Message, Outcome, Reply, Role, ToolCall};
use askance::request::{Answer, Kind, Request};
use askance::run::{
    Completion, Context, Driver, Entry, Environment, History, Input, Job, Record, Run, Start,
    Status, Task,
};
use askance::schema::Patterns;
use askance::snapshot::Snapshot;

const LEASE_MS: u64 = 30_000;

fn json(text: &str) -> Value {
    text.parse().unwrap()
}

/// A store of one run, a clock, a source of ids, a model and a tool.
struct Host {
    config: Config,
    run: Run,
    log: Vec<Entry>,
    now: u64,
    ids: Cell<u32>,
    /// The arguments and idempotency key of each execution.
    payments: Vec<(String, String)>,
}

impl Patterns for Host {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        patterns::Regexes.is_match(pattern, text)
    }
}

impl Environment for Host {
    fn new_id(&self) -> String {
        format!("{:09}", self.ids.replace(self.ids.get() + 1))
    }

    fn settled(&self, id: &str) -> Option<Request> {
        self.records().find_map(|record| match record {
            Record::Settled(request) if request.id == id => Some(Request::clone(request)),
            _ => None,
        })
    }
}

impl Host {
    /// A run that waits for the approval of `pay`.
    fn paused() -> Self {
        let mut pay = Tool::new("pay", Action::Function);
        pay.requires_confirmation = Gate::Always;
        pay.input = json(r#"{"properties":{"unit":{"default":"EUR"}}}"#).into();
        let mut config = Config::default();
        (config.model, config.tools) = (true, vec![pay]);
        config.prepare(&patterns::Regexes).unwrap();

        let (run, ids) = (Run::default(), Cell::new(0));
        let mut host = Self { config, run, log: Vec::new(), now: 1, ids, payments: Vec::new() };
        let history = History::Messages(vec![Message::new(Role::User, "Pay.")]);
        let start = Start { id: "run".into(), metadata: None, history };
        let mut driver = host.driver();
        let started = Run::start(&start, &host.new_id(), &mut driver, host.context()).unwrap();
        host.run = started.run;
        host.log.extend(started.entry);
        host.drive(&mut driver);
        host
    }

    fn driver(&self) -> Driver {
        Driver::new(self.new_id())
    }

    fn context(&self) -> Context<'_> {
        Context { config: &self.config, env: self, now: self.now }
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.log.iter().flat_map(|entry| &entry.records)
    }

    fn outcomes(&self) -> Vec<Outcome> {
        let outcome = |record: &Record| match record {
            Record::Message(message) => message.outcome,
            _ => None,
        };
        self.records().filter_map(outcome).collect()
    }

    /// The one pending request.
    fn request(&self) -> Request {
        let [request] = self.run.pending()[..] else { panic!("{:?}", self.run.pending()) };
        request.clone()
    }

    fn apply(&mut self, input: Input, driver: &mut Driver) -> Result<(), Error> {
        if let Some(next) = self.run.advance(&input, &self.new_id(), driver, self.context())? {
            self.run = next.run;
            self.log.extend(next.entry);
        }
        Ok(())
    }

    /// Performs the driver's next effect, without handing in its end.
    fn perform(&mut self, driver: &Driver) -> Option<(Job, Completion)> {
        let effect = self.run.effects(driver).into_iter().next()?;
        let completion = match effect.task {
            Task::Model(transcript) if transcript.to == 1 => {
                let arguments = r#"{"amount":5}"#.into();
                let call = ToolCall { id: "call".into(), name: "pay".into(), arguments };
                Completion::Reply(Reply { tool_calls: vec![call], ..Reply::default() })
            }
            Task::Model(_) => Completion::Reply(Reply { text: "Done.".into(), ..Reply::default() }),
            Task::Execute(call) => {
                self.payments.push((call.args.to_string(), call.idempotency_key.into()));
                Completion::Result("paid".into())
            }
            other => panic!("{other:?}"),
        };
        Some((effect.job, completion))
    }

    fn drive(&mut self, driver: &mut Driver) {
        while let Some((job, completion)) = self.perform(driver) {
            self.apply(Input::Done(job, completion), driver).unwrap();
        }
    }

    fn resume(&mut self, answers: &[Answer]) -> Result<Status, Error> {
        let mut driver = self.driver();
        self.apply(Input::Resume { answers: answers.into(), message: None }, &mut driver)?;
        self.drive(&mut driver);
        Ok(self.run.status())
    }

    fn snapshot(&self) -> String {
        Snapshot { run: self.run.clone(), log: self.log.clone() }.to_json()
    }

    fn restore(&mut self) {
        Snapshot { run: self.run, log: self.log } = Snapshot::read(&self.snapshot()).unwrap();
    }

    /// Approves and pays, and returns what the driver would have handed in had it lived.
    fn pay_and_crash(&mut self) -> (Driver, Input) {
        let mut driver = self.driver();
        let answers = vec![Answer::approve(&self.request().id)];
        self.apply(Input::Resume { answers, message: None }, &mut driver).unwrap();
        let (job, completion) = self.perform(&driver).unwrap();
        (driver, Input::Done(job, completion))
    }
}

#[test]
fn a_run_pauses_survives_a_snapshot_and_finishes() {
    let mut host = Host::paused();
    let request = host.request();
    assert_eq!((host.run.status(), request.kind), (Status::AwaitingInput, Kind::Confirmation));
    assert!(host.payments.is_empty());

    let before = (host.run.clone(), host.log.clone());
    host.restore();
    assert_eq!((host.run.clone(), host.log.clone()), before);

    assert_eq!(host.resume(&[Answer::approve(&request.id)]), Ok(Status::Completed));
    assert_eq!((host.run.view().text, host.outcomes()), (Some("Done."), vec![Outcome::Ok]));
    assert_eq!(host.payments[0].0, r#"{"amount":5,"unit":"EUR"}"#);
}

#[test]
fn the_same_inputs_give_the_same_run() {
    assert_eq!(Host::paused().snapshot(), Host::paused().snapshot());
}

#[test]
fn an_answer_counts_once_and_a_bad_one_not_at_all() {
    let mut host = Host::paused();
    let id = host.request().id;
    let code = |host: &mut Host, answer| host.resume(&[answer]).unwrap_err().code;
    assert_eq!(code(&mut host, Answer::respond(&id, "yes".into())), Code::InvalidAnswer);
    assert_eq!(code(&mut host, Answer::approve("other")), Code::UnknownRequest);

    assert_eq!(host.resume(&[Answer::reject(&id)]), Ok(Status::Completed));
    let revision = host.run.revision();
    assert_eq!(host.resume(&[Answer::reject(&id)]), Ok(Status::Completed));
    assert_eq!(code(&mut host, Answer::approve(&id)), Code::AlreadySettled);
    assert_eq!((host.run.revision(), host.outcomes()), (revision, vec![Outcome::Rejected]));
    assert!(host.payments.is_empty());
}

#[test]
fn a_crash_under_a_tool_asks_a_person_and_a_retry_keeps_the_key() {
    let mut host = Host::paused();
    host.pay_and_crash();
    assert_eq!(host.resume(&[]), Ok(Status::Running), "its lease is still live");
    host.now += LEASE_MS;
    assert_eq!(host.resume(&[]), Ok(Status::AwaitingInput));
    assert_eq!((host.request().kind, host.payments.len()), (Kind::UnknownOutcome, 1));

    host.restore();
    let retry = Answer::respond(&host.request().id, json(r#"{"action":"retry"}"#));
    assert_eq!(host.resume(&[retry]), Ok(Status::Completed));
    assert_eq!(host.payments[0], host.payments[1]);
}

#[test]
fn a_late_result_settles_the_unknown_outcome() {
    let mut host = Host::paused();
    let (mut stalled, result) = host.pay_and_crash();
    host.now += LEASE_MS;
    assert_eq!(host.resume(&[]), Ok(Status::AwaitingInput));

    host.apply(result, &mut stalled).unwrap();
    host.drive(&mut stalled);
    assert_eq!(host.run.status(), Status::Completed);
    assert_eq!((host.outcomes(), host.payments.len()), (vec![Outcome::Ok], 1));
}

#[test]
fn a_snapshot_cut_anywhere_is_invalid_and_a_newer_one_is_named() {
    let text = Host::paused().snapshot();
    for end in 0..text.len() {
        assert_eq!(Snapshot::read(&text[..end]).unwrap_err().code, Code::InvalidSnapshot);
    }
    let newer = text.replacen(r#""askance":2"#, r#""askance":3"#, 1);
    assert_eq!(Snapshot::read(&newer).unwrap_err().code, Code::NewerFormat);
}
