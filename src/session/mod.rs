//! One call of an agent's method, from its command to its result: the driver.
//!
//! A session makes every decision between the [machine](crate::run) and the world: whose run it is,
//! whether an answer may come in, whether a call is a repeat, whether a save landed, and what to
//! keep in flight. It touches nothing itself. It tells its host what to do with an [`Action`], and
//! hears what came of it in an [`Event`].
//!
//! Most Rust programs want `askance::blocking`, which is such a host. To write another, on an
//! async runtime say:
//!
//! 1. Implement [`Io`], with a [`Log`] for the run's entries.
//! 2. Await [`serve`] with a [`Command`], in a task that is not dropped. The caller's result comes
//!    as [`Action::Finish`]. A tool may still be running then, and the session stays for its result.

mod command;
mod commit;
mod deletion;
mod drive;
mod io;
mod jobs;
mod log;
mod store;
mod unsaved;
mod wait;

pub use command::{Command, Verb};
pub use deletion::Deletion;
pub use io::{Action, Attempt, Change, Event, Imported, Io, Liveness, Summary};
pub use log::Log;
pub use wait::Polling;

use crate::config::Config;
use crate::error::{Code, Error};
use crate::run::{Context, Driver, Run};
use crate::snapshot::Stored;

/// Carries out a command. `config` must have passed [`Config::prepare`].
pub async fn serve<I: Io>(io: &I, config: &Config, command: Command) {
    let Command { run_id, token, owner, actor, polling, verb, idempotency_key, authorizes, trace } =
        command;
    let drives = verb.drives() && !io.is_halted();
    let mut driver = if drives { Driver::new(token) } else { Driver::passive(token) };
    (driver.owner, driver.actor) = (owner.or_else(|| config.owner.clone()), actor);
    let mut session = Session {
        io,
        config,
        driver,
        run_id,
        stored: None,
        first_entry: None,
        jobs: jobs::Jobs::default(),
        waits: wait::Waits::new(polling),
        sent: None,
        trace,
    };
    let outcome = session.carry_out(verb, idempotency_key, authorizes).await;
    session.finish(outcome);
    session.save_late_results().await;
}

struct Session<'a, I> {
    io: &'a I,
    config: &'a Config,
    driver: Driver,
    run_id: String,
    /// As last loaded or saved.
    stored: Option<Stored>,
    /// Of the run that it has seen. It tells that run from a later one with the same id.
    first_entry: Option<String>,
    jobs: jobs::Jobs,
    waits: wait::Waits,
    /// The command, once a save of it may have reached the store.
    sent: Option<unsaved::SentCommand>,
    trace: Option<String>,
}

impl<I: Io> Session<'_, I> {
    fn finish(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = &outcome {
            self.give_up(error);
        }
        self.stop_waiting();
        self.io.act(Action::Finish(outcome.map(|()| self.found())));
    }

    /// The run, if it exists for this owner and this agent.
    fn found(&self) -> Option<&Run> {
        visible(self.stored.as_ref(), &self.driver, self.config)
    }

    fn run(&self) -> Result<&Run, Error> {
        self.found().ok_or_else(|| Error::unknown_run(&self.run_id))
    }

    fn now(&self) -> Result<u64, Error> {
        self.io
            .now()
            .ok_or_else(|| Code::InvalidConfig.because("now must return milliseconds since 1970."))
    }
}

impl<'a, I: Io> Session<'a, I> {
    fn context(&self) -> Result<Context<'a>, Error> {
        Ok(Context { config: self.config, env: self.io, now: self.now()? })
    }
}

fn visible<'a>(stored: Option<&'a Stored>, driver: &Driver, agent: &Config) -> Option<&'a Run> {
    stored?.run_of(driver.owner.as_deref()).filter(|run| run.belongs_to(agent))
}
