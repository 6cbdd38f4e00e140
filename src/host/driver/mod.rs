//! The one driver: it performs the machine's effects through the host's closures.
//!
//! Each call of an agent's method is one task with its own [`Session`]. Nothing outlives it, so
//! there is nothing for JavaScript to free and nothing that two requests share.

mod bridge;
mod command;
mod commit;
mod jobs;
mod leftover;

use bridge::{Host, Matcher};
use command::Command;
use wasm_bindgen::prelude::*;

use crate::config::Config;
use crate::error::{Code, Error};
use crate::run::{Context, Driver, Job, Run};
use crate::snapshot::Stored;
use crate::{json, limits};

/// Checks an agent's settings. Returns its briefing as JSON, or throws an error as JSON.
#[wasm_bindgen]
pub fn prepare(config: &str, matcher: &Matcher) -> Result<String, String> {
    let briefing = read_config(config).and_then(|config| Ok(json::text(&config.prepare(matcher)?)));
    briefing.map_err(|error| json::text(&error))
}

/// Carries out a command. The outcome goes to the host's `finish`.
#[wasm_bindgen]
pub fn operate(host: Host, config: &str, command: &str) {
    match read_config(config).and_then(|config| Ok((config, Command::read(command)?))) {
        Ok((config, command)) => {
            wasm_bindgen_futures::spawn_local(Session::new(host, config, &command).serve(command))
        }
        Err(error) => host.finish(Some(&json::text(&error)), true),
    }
}

/// The longest snapshot, which the host refuses before it parses one.
#[wasm_bindgen(js_name = snapshotLimit)]
pub fn snapshot_limit() -> usize {
    limits::SNAPSHOT_BYTES
}

fn read_config(config: &str) -> Result<Config, Error> {
    json::read(config).map_err(|reason| Code::InvalidConfig.because(reason))
}

struct Session {
    host: Host,
    config: Config,
    driver: Driver,
    id: String,
    /// As last loaded or saved.
    stored: Option<Stored>,
    /// In flight.
    jobs: Vec<Job>,
    unsaved: leftover::Leftover,
}

impl Session {
    fn new(host: Host, config: Config, command: &Command) -> Self {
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
