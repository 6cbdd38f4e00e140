//! A run pauses in one process, waits in a folder, and is finished by another.
//!
//! ```sh
//! cargo run --example native -- runs          # asks
//! cargo run --example native -- runs approve  # or reject
//! ```
#![allow(clippy::disallowed_methods, reason = "this is a host, so it has files")]

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io, process};

use askance::blocking::{Agent, Change, Code, Prompt, Store, StoredRun, ToolContext};
use askance::config::{Action, Config, Gate, Tool};
use askance::json;
use askance::message::{ModelTurn, Reply, Role, ToolCall};
use askance::request::Answer;
use askance::run::{Completion, Failure};

/// It ignores the id, so it holds only one run. The file `N.json` holds the change that follows revision N.
struct Folder(PathBuf);

impl Store for Folder {
    fn load(&self, _id: &str, from: usize) -> io::Result<Option<StoredRun>> {
        let (mut revision, mut head, mut log) = (0_u64, None, Vec::new());
        loop {
            let file = match fs::read(self.0.join(format!("{revision}.json"))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => break,
                file => file?,
            };
            let (replace, append): (bool, Vec<String>);
            (revision, head, replace, append) = serde_json::from_slice(&file)?;
            log = if replace { append } else { [log, append].concat() };
        }
        Ok(head.map(|head| StoredRun::new(revision, head, log.into_iter().skip(from).collect())))
    }

    fn save(&self, change: &Change) -> io::Result<bool> {
        let Change { revision, head, replace, append, .. } = change;
        let draft = self.0.join(format!("draft-{}", process::id()));
        fs::write(&draft, serde_json::to_vec(&(revision, head, replace, append))?)?;
        // A power cut must not undo the record that a tool has started.
        fs::File::open(&draft)?.sync_all()?;
        // Of all the processes that link one name, exactly one succeeds.
        let name = self.0.join(format!("{}.json", change.expected.unwrap_or(0)));
        let linked = fs::hard_link(&draft, name);
        fs::remove_file(draft)?;
        match linked {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            linked => linked.and_then(|()| fs::File::open(&self.0)?.sync_all()).map(|()| true),
        }
    }
}

struct Clerk;

impl Code for Clerk {
    /// Stands for a model: it calls `pay`, and then repeats the result.
    fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
        if let Some(result) = prompt.messages.last().filter(|last| last.role == Role::Tool) {
            let text = format!("The model was told: {}", result.content.as_str().unwrap_or("?"));
            return Ok(Reply { text, ..Reply::default() }.into());
        }
        let arguments = json!({ "amount": 5 }).to_string();
        let call = ToolCall { name: "pay".into(), arguments, ..ToolCall::default() };
        Ok(Reply { tool_calls: vec![call], ..Reply::default() }.into())
    }

    fn execute(&self, call: &ToolContext) -> Completion {
        println!("Paying {}.", call.args["amount"]);
        Completion::Value(json!({ "paid": call.args["amount"] }))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("Give a folder, and later also approve or reject.")?;
    fs::create_dir_all(&folder)?;
    let mut pay = Tool::new("pay", Action::Function);
    pay.input =
        json!({ "properties": { "amount": { "type": "number" } }, "required": ["amount"] }).into();
    pay.requires_confirmation = Gate::Always;
    let mut config = Config::default();
    config.tools.push(pay);
    let agent = Agent::new(config, Clerk, Folder(folder.into()))?;

    let answer = match env::args().nth(2).as_deref() {
        Some("approve") => Answer::approve,
        Some("reject") => Answer::reject,
        Some(other) => return Err(format!("Answer with approve or reject, not {other}.").into()),
        None => {
            for request in agent.run("invoice", "Pay the invoice.")?.run.pending() {
                println!("{} {}", request.message, request.args);
            }
            return Ok(());
        }
    };
    let paused = agent.get("invoice")?.ok_or("Nothing has been asked in this folder.")?.run;
    let answers = paused.pending().iter().map(|request| answer(&request.id)).collect();
    println!("{}", agent.resume("invoice", answers)?.run.view().text.unwrap_or("It is under way."));
    Ok(())
}
