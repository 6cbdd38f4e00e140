//! Drives the pure machine from Rust: a run pauses, is saved as JSON, and is resumed from that.
//! Run it with: cargo run --example native
#![allow(clippy::disallowed_methods, reason = "this is a host, so it has a clock")]

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use askance::config::{Action, Config, Gate, Tool};
use askance::json;
use askance::message::{Message, Reply, Role, ToolCall};
use askance::request::{Answer, Request};
use askance::run::{
    Completion, Context, Driver, Entry, Environment, History, Input, Record, Run, Start, Task,
};
use askance::schema::Patterns;
use askance::snapshot::Snapshot;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// What the machine may ask of its host.
struct Log(Vec<Entry>);

impl Log {
    fn records(&self) -> impl Iterator<Item = &Record> {
        self.0.iter().flat_map(|entry| &entry.records)
    }
}

impl Patterns for Log {
    /// No schema here has a `pattern`. A host that allows them asks a regular expression crate.
    fn is_match(&self, _pattern: &str, _text: &str) -> Option<bool> {
        None
    }
}

impl Environment for Log {
    fn new_id(&self) -> String {
        format!("{:016x}", RandomState::new().hash_one(()))
    }

    fn settled(&self, id: &str) -> Option<Request> {
        self.records().find_map(|record| match record {
            Record::Settled(request) if request.id == id => Some(Request::clone(request)),
            _ => None,
        })
    }
}

fn context<'a>(config: &'a Config, log: &'a Log) -> Fallible<Context<'a>> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?;
    Ok(Context { config, env: log, now })
}

/// Stands for a model: it calls `pay`, and then repeats the result.
fn model(log: &Log) -> Reply {
    let messages = log.records().filter_map(|record| match record {
        Record::Message(message) => Some(message),
        _ => None,
    });
    match messages.last().filter(|message| message.role == Role::Tool) {
        Some(result) => {
            let text = format!("The model was told: {}", result.content.as_str().unwrap_or("?"));
            Reply { text, ..Reply::default() }
        }
        None => {
            let arguments = json!({ "amount": 5 }).to_string();
            let call = ToolCall { name: "pay".into(), arguments, ..ToolCall::default() };
            Reply { tool_calls: vec![call], ..Reply::default() }
        }
    }
}

/// Applies the input, then performs effects until the run pauses or ends. Returns its snapshot.
fn drive(
    config: &Config,
    mut run: Run,
    mut log: Log,
    mut driver: Driver,
    mut input: Input,
) -> Fallible<String> {
    loop {
        let cx = context(config, &log)?;
        if let Some(next) = run.advance(&input, &log.new_id(), &mut driver, cx)? {
            // A host with a store saves both here, before any effect: see docs/architecture.md.
            run = next.run;
            log.0.extend(next.entry);
        }
        let Some(effect) = run.effects(&driver).into_iter().next() else { break };
        let completion = match effect.task {
            Task::Model(_) => Completion::Reply(model(&log)),
            Task::Execute(call) => Completion::Value(json!({ "paid": call.args["amount"] })),
            other => return Err(format!("This agent has no use for {other:?}").into()),
        };
        input = Input::Done(effect.job, completion);
    }
    Ok(Snapshot { run, log: log.0 }.to_json())
}

fn start(config: &Config, text: &str) -> Fallible<String> {
    let mut log = Log(Vec::new());
    let mut driver = Driver::new(log.new_id());
    let history = History::Messages(vec![Message::new(Role::User, text)]);
    let start = Start { id: log.new_id(), metadata: None, history };
    let first = Run::start(&start, &log.new_id(), &mut driver, context(config, &log)?)?;
    log.0.extend(first.entry);
    drive(config, first.run, log, driver, Input::Tick)
}

fn resume(config: &Config, saved: Snapshot, answers: Vec<Answer>) -> Fallible<String> {
    let log = Log(saved.log);
    let driver = Driver::new(log.new_id());
    drive(config, saved.run, log, driver, Input::Resume { answers, message: None })
}

fn ask(request: &Request) -> Fallible<Answer> {
    print!("{} {} [y/N] ", request.message, request.args);
    io::stdout().flush()?;
    let mut said = String::new();
    io::stdin().read_line(&mut said)?;
    Ok(if said.trim() == "y" { Answer::approve(&request.id) } else { Answer::reject(&request.id) })
}

fn main() -> Fallible<()> {
    let mut pay = Tool::new("pay", Action::Function);
    pay.input = json!({ "properties": { "amount": { "type": "number" } } }).into();
    pay.requires_confirmation = Gate::Always;
    let mut config = Config::default();
    (config.model, config.tools) = (true, vec![pay]);
    config.prepare(&Log(Vec::new()))?;

    // This text is the whole run. It could wait in a file or a database for days.
    let saved: String = start(&config, "Pay the invoice.")?;

    let paused = Snapshot::read(&saved)?;
    let answers = paused.run.pending().into_iter().map(ask).collect::<Fallible<_>>()?;
    let done = Snapshot::read(&resume(&config, paused, answers)?)?;
    println!("{}", done.run.view().text.unwrap_or_default());
    Ok(())
}
