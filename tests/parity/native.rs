//! The native side of `parity.test.js`: reads a script as JSON, and prints what each step gave.

use std::io;
use std::sync::{Arc, Mutex};

use askance::blocking::{Agent, Code, MemoryStore, Prompt, ToolContext};
use askance::error::Error;
use askance::message::{ModelTurn, Reply, Role};
use askance::request::Answer;
use askance::run::{Completion, Failure, History, Input};
use askance::session::Verb;
use askance::snapshot::Snapshot;
use serde_json::{Value, from_value, json, to_value};

/// The model gives these replies in turn. A tool ends as its argument `ends` says.
#[derive(Clone)]
struct Scripted {
    replies: Value,
    /// How many bytes of content it can read.
    window: Option<u64>,
    executed: Arc<Mutex<Vec<Value>>>,
}

impl Scripted {
    /// What the model is shown is compared too.
    fn read(&self, prompt: &Prompt) -> Result<(), Failure> {
        let Some(window) = self.window else { return Ok(()) };
        let shown: Value = prompt.messages.iter().map(|message| json!(message.content)).collect();
        if shown.to_string().len() as u64 > window {
            return Err(Failure::new("context_overflow", "Too long."));
        }
        self.executed.lock().unwrap().push(shown);
        Ok(())
    }
}

impl Code for Scripted {
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        self.read(prompt)?;
        let turn = prompt.messages.iter().filter(|message| message.role == Role::Assistant).count();
        let reply = self.replies[prompt.path.len()][turn].clone();
        from_value(reply).map_err(|_| Failure::new("model_failed", "The script has ended."))
    }

    fn execute(&self, call: &ToolContext) -> Completion {
        self.executed.lock().unwrap().push(json!([call.tool, call.args]));
        match &call.resumed {
            Some(resumed) => Completion::Value(resumed.clone()),
            None => {
                from_value(json!(call.args["ends"])).unwrap_or(Completion::Value(call.args.clone()))
            }
        }
    }

    fn requires_confirmation(&self, call: &ToolContext) -> bool {
        call.args["amount"].as_u64() > Some(100)
    }

    fn summarize(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        self.read(prompt)?;
        Ok(Reply { text: format!("{} messages.", prompt.messages.len()), ..Reply::default() }
            .into())
    }
}

fn verb(step: &Value, agent: &Agent) -> Result<Verb, Error> {
    let run = agent.get("run")?.map(|saved| saved.run).unwrap_or_default();
    let answer = |(request, given): (&&askance::request::Request, &Value)| {
        let mut answer: Answer = from_value(given.clone()).unwrap();
        answer.id = Some(request.id.clone());
        answer
    };
    let given = step["answers"].as_array().into_iter().flatten();
    let answers = run.pending().iter().zip(given).map(answer).collect();
    let message = step.get("message").cloned().map(Into::into);
    Ok(match step["verb"].as_str().unwrap() {
        "run" => Verb::Start {
            history: History::Messages(from_value(step["history"].clone()).unwrap()),
            metadata: step.get("metadata").cloned().map(Into::into),
        },
        "answer" => Verb::Apply(Input::Answer(answers)),
        "resume" => Verb::Apply(Input::Resume { answers, message }),
        "send" => {
            Verb::Apply(Input::Send { content: message.unwrap(), queue: step["queue"] == true })
        }
        "stop" => Verb::Apply(Input::Stop),
        "cancel" => Verb::Apply(Input::Cancel { reason: None }),
        "sweep" => Verb::Apply(Input::Sweep),
        _ => Verb::Delete,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let script: Value = serde_json::from_reader(io::stdin())?;
    let code = Scripted {
        replies: script["replies"].clone(),
        window: script["window"].as_u64(),
        executed: Arc::default(),
    };
    let agent =
        Agent::new(from_value(script["config"].clone())?, code.clone(), MemoryStore::default())?;
    if let Some(snapshot) = script["snapshot"].as_str() {
        agent.restore(Snapshot::read(snapshot)?)?;
    }
    let mut outcomes = Vec::new();
    for step in script["steps"].as_array().into_iter().flatten() {
        let mut command = agent.command("run", verb(step, &agent)?);
        command.idempotency_key = step["key"].as_str().map(Into::into);
        let error = agent.serve(command).err().map(|error| to_value(error.code)).transpose()?;
        let snapshot = agent.get("run")?.map(|saved| saved.snapshot().to_json());
        let executed = std::mem::take(&mut *code.executed.lock().unwrap());
        outcomes.push(json!({ "error": error, "snapshot": snapshot, "executed": executed }));
    }
    println!("{}", Value::Array(outcomes));
    Ok(())
}
