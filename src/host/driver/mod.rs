//! The one driver: it performs the machine's effects through the host's closures.
//!
//! Each call of an agent's method is one task with its own [`Session`]. Two of them share nothing
//! but, if it is the same, their configuration.

mod bridge;
mod command;
mod commit;
mod jobs;
mod leftover;

use std::cell::Cell;
use std::rc::Rc;

use bridge::{Host, Matcher};
use command::Command;
use wasm_bindgen::prelude::*;

use crate::config::Config;
use crate::error::{Code, Error};
use crate::host::task::Task;
use crate::run::{Context, Driver, Job, Run};
use crate::snapshot::Stored;
use crate::{json, limits};

thread_local! {
    /// The last configuration, and its text. Most calls have the same one as the call before.
    static LAST_CONFIG: Cell<Option<(String, Rc<Config>)>> = const { Cell::new(None) };
}

/// Checks an agent's settings. Returns its briefing as JSON, or throws an error as JSON.
#[wasm_bindgen]
pub fn prepare(config: String, matcher: &Matcher) -> Result<String, String> {
    let briefing = read_config(config).and_then(|config| Ok(json::text(&config.prepare(matcher)?)));
    briefing.map_err(|error| json::text(&error))
}

/// Carries out a command. The outcome goes to the host's `finish`, and the task may outlast it.
#[wasm_bindgen]
pub fn operate(host: Host, config: String, command: &str) -> Task {
    let orders = read_config(config).and_then(|config| Ok((config, Command::read(command)?)));
    Task::new(async move {
        match orders {
            Ok((config, command)) => Session::new(host, config, &command).serve(command).await,
            Err(error) => host.finish(Some(&json::text(&error)), true),
        }
        None
    })
}

/// The longest snapshot, which the host refuses before it parses one.
#[wasm_bindgen(js_name = snapshotLimit)]
pub fn snapshot_limit() -> usize {
    limits::SNAPSHOT_BYTES
}

fn read_config(text: String) -> Result<Rc<Config>, Error> {
    let config = match LAST_CONFIG.take() {
        Some((last, config)) if last == text => config,
        _ => json::read(&text)
            .map(Config::into_shared)
            .map_err(|reason| Code::InvalidConfig.because(reason))?,
    };
    LAST_CONFIG.set(Some((text, Rc::clone(&config))));
    Ok(config)
}

struct Session {
    host: Host,
    config: Rc<Config>,
    driver: Driver,
    id: String,
    /// As last loaded or saved.
    stored: Option<Stored>,
    /// In flight.
    jobs: Vec<Job>,
    unsaved: leftover::Leftover,
}

impl Session {
    fn new(host: Host, config: Rc<Config>, command: &Command) -> Self {
        let token = command.token.clone();
        Self {
            host,
            config,
            driver: if command.drives { Driver::new(token) } else { Driver::passive(token) },
            id: command.id.clone(),
            stored: None,
            jobs: Vec::new(),
            unsaved: leftover::Leftover::default(),
        }
    }

    async fn serve(mut self, command: Command) {
        match self.carry_out(command).await {
            Ok(result) => self.host.finish(result.as_deref(), false),
            Err(error) => {
                self.give_up(&error);
                self.host.finish(Some(&json::text(&error)), true);
            }
        }
        self.save_stragglers().await;
    }

    fn found(&self) -> Option<&Run> {
        self.stored.as_ref()?.run_of(self.config.owner.as_deref())
    }

    fn run(&self) -> Result<&Run, Error> {
        self.found().ok_or_else(|| self.unknown_run())
    }

    fn unknown_run(&self) -> Error {
        Code::UnknownRun.because(format!("There is no run with the id \"{}\".", self.id))
    }

    fn view(&self) -> Result<String, Error> {
        Ok(json::text(&self.run()?.view()))
    }

    fn now(&self) -> Result<u64, Error> {
        match self.host.now() {
            now @ 0.0..=8.64e15 => Ok(now as u64),
            _ => Err(Code::InvalidConfig.because("now must return milliseconds since 1970.")),
        }
    }

    fn context(&self) -> Result<Context<'_>, Error> {
        Ok(Context { config: &self.config, env: &self.host, now: self.now()? })
    }
}
