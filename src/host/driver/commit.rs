//! Saving: decide, compare and swap, and after any doubt reload and decide again.

use wasm_bindgen::JsValue;

use super::Session;
use crate::error::{Code, Error};
use crate::host::task::settled;
use crate::json;
use crate::request::Answer;
use crate::run::{Context, Entry, Environment, Input, Run, Start, Transition};
use crate::snapshot::{self, Stored};

/// The waits before each new try at a failing store.
const BACKOFF_MS: [u32; 5] = [0, 25, 100, 400, 1600];

/// What a caller wants. It is kept whole, since a change is never applied to another revision.
pub(super) enum Intent {
    Start(Start),
    Advance(Input),
    Restore(Box<Run>),
    Delete,
}

impl Intent {
    pub(super) fn answers(&self) -> &[Answer] {
        match self {
            Self::Advance(Input::Answer(answers) | Input::Resume { answers, .. }) => answers,
            _ => &[],
        }
    }
}

/// How to know an intent's entry in the log.
pub(super) struct Stamp {
    pub(super) id: String,
    pub(super) key: Option<String>,
    /// Whether an earlier call may have saved it.
    pub(super) may_exist: bool,
}

struct Write {
    head: Stored,
    entry: Option<Entry>,
}

/// Counts a store's failures.
struct Patience {
    waits: &'static [u32],
}

impl Patience {
    fn new(intent: Option<&Intent>) -> Self {
        // A tool's result cannot be had again, so it is worth the longest wait.
        let is_precious =
            matches!(intent, Some(Intent::Advance(Input::Done(job, _))) if job.executes);
        Self {
            waits: if is_precious {
                &BACKOFF_MS
            } else {
                BACKOFF_MS.split_last().map_or(&[], |all| all.1)
            },
        }
    }

    async fn wait(&mut self, session: &Session, can_help: bool) -> Result<(), Error> {
        let Some((&ms, rest)) = self.waits.split_first().filter(|_| can_help) else {
            return Err(Code::StoreFailed.because("The store failed"));
        };
        self.waits = rest;
        if ms > 0 {
            let _ = settled(session.host.sleep(ms)).await;
        }
        Ok(())
    }
}

impl Session {
    pub(super) async fn reload(&mut self) -> Result<(), Error> {
        self.reload_with(&mut Patience::new(None)).await
    }

    async fn reload_with(&mut self, patience: &mut Patience) -> Result<(), Error> {
        loop {
            match settled(self.host.load()).await {
                Ok(head) => return self.adopt(&head),
                Err(can_help) => patience.wait(self, can_help.is_truthy()).await?,
            }
        }
    }

    fn adopt(&mut self, head: &JsValue) -> Result<(), Error> {
        // The host's next save now expects the new revision, so the old head must go, come what may.
        let ours = self.found().map(|run| run.first_entry.clone());
        self.stored = None;
        let stored = head.as_string().as_deref().map(Stored::read).transpose()?;
        if let Some(Stored::Run(run)) = &stored {
            if run.entries != self.host.log_length() {
                return Err(snapshot::corrupt("the store's log does not match its head".into()));
            }
            // Ours was deleted, and another run has taken its id.
            if ours.is_some_and(|first_entry| first_entry != run.first_entry) {
                return Err(self.unknown_run());
            }
        }
        self.stored = stored;
        Ok(())
    }

    /// The id of the entry that shows a stamp's intent to be saved.
    pub(super) fn landed<'a>(&'a self, stamp: &'a Stamp) -> Option<&'a str> {
        let first_entry = &self.found()?.first_entry;
        if first_entry.starts_with(&stamp.id) {
            return Some(first_entry);
        }
        self.host.has_entry(&stamp.id, stamp.key.as_deref()).then_some(&stamp.id)
    }

    pub(super) async fn apply(&mut self, input: Input) -> Result<(), Error> {
        let id = match &input {
            // One start has one result, so whoever saves it, and whenever, it has the same entry.
            Input::Done(job, _) if job.executes => job.ticket.clone(),
            _ => self.host.new_id(),
        };
        self.commit(&Intent::Advance(input), &Stamp { id, key: None, may_exist: false }).await
    }

    pub(super) async fn commit(&mut self, intent: &Intent, stamp: &Stamp) -> Result<(), Error> {
        let mut patience = Patience::new(Some(intent));
        let mut is_in_doubt = false;
        loop {
            // A late answer is refused, but the expiry that refuses it must be saved all the same.
            let answers = intent.answers();
            let expires = !answers.is_empty() && self.run()?.is_overdue(self.now()?);
            let write = if expires { self.decide_expiry()? } else { self.decide(intent, stamp)? };
            let Some(write) = write else { return Ok(()) };
            if let Stored::Run(run) = &write.head {
                self.preview(run, answers).await?;
            }

            let before = self.stored.as_ref().map(Stored::revision);
            let saved = settled(self.save(&write)).await;
            if saved.as_ref().is_ok_and(|is_saved| *is_saved == true) {
                self.stored = Some(write.head);
                if expires {
                    continue;
                }
                return Ok(());
            }
            if let Err(can_help) = &saved {
                is_in_doubt = true;
                patience.wait(self, can_help.is_truthy()).await?;
            }
            self.reload_with(&mut patience).await?;
            if let Some(entry) = self.landed(stamp) {
                if is_in_doubt {
                    self.host.announce(entry, &json::text(&self.run()?.summary()));
                }
                return Ok(());
            }
            // A conflict with nobody is a store that lags or is broken.
            if saved.is_ok() && self.stored.as_ref().map(Stored::revision) <= before {
                patience.wait(self, true).await?;
            }
        }
    }

    fn decide(&mut self, intent: &Intent, stamp: &Stamp) -> Result<Option<Write>, Error> {
        let (run, entry) = match intent {
            Intent::Start(start) => {
                let cx = Context { config: &self.config, env: &self.host, now: self.now()? };
                // What was deleted may be this very start, and the new run must not pass for it.
                let id = match &self.stored {
                    Some(deleted) => format!("{}-{}", stamp.id, deleted.revision()),
                    None => stamp.id.clone(),
                };
                let Transition { run, entry } = Run::start(start, &id, &mut self.driver, cx)?;
                (run.start_over(self.stored.as_ref())?, entry)
            }
            Intent::Advance(input) => match self.advance(input, &stamp.id)? {
                Some(Transition { run, entry }) => (run, entry),
                None => return Ok(None),
            },
            Intent::Restore(snapshot) => {
                let (stored, owner) = (self.stored.as_ref(), self.config.owner.as_deref());
                let Some(run) = snapshot.restore_over(stored, self.host.shares_log(), owner)?
                else {
                    return Ok(None);
                };
                (run, None)
            }
            Intent::Delete => {
                return Ok(self.found().map(|run| Write { head: run.tombstone(), entry: None }));
            }
        };
        let entry = entry.map(|entry| Entry { key: stamp.key.clone(), ..entry });
        Ok(Some(Write { head: Stored::Run(Box::new(run)), entry }))
    }

    /// Starts nothing, since the answer that follows may be refused.
    fn decide_expiry(&mut self) -> Result<Option<Write>, Error> {
        let stamp = Stamp { id: self.host.new_id(), key: None, may_exist: false };
        let drives = std::mem::take(&mut self.driver.drives);
        let notify = std::mem::take(&mut self.driver.notifies);
        let write = self.decide(&Intent::Advance(Input::Tick), &stamp);
        (self.driver.drives, self.driver.notifies) = (drives, notify);
        write
    }

    fn advance(&mut self, input: &Input, entry_id: &str) -> Result<Option<Transition>, Error> {
        let cx = Context { config: &self.config, env: &self.host, now: self.now()? };
        match self.stored.as_ref().and_then(|stored| stored.run_of(cx.config.owner.as_deref())) {
            Some(run) => run.advance(input, entry_id, &mut self.driver, cx),
            None => Err(self.unknown_run()),
        }
    }

    /// Lets the tools' own validators refuse an answer while its request is still open.
    async fn preview(&self, unsaved: &Run, answers: &[Answer]) -> Result<(), Error> {
        if answers.is_empty() {
            return Ok(());
        }
        let cx = self.context()?;
        for effect in unsaved.previews(answers, &self.driver, cx) {
            let completion = settled(self.host.perform(&json::text(&effect))).await;
            let completion = completion.ok().and_then(|text| text.as_string()).unwrap_or_default();
            let completion = super::jobs::read_completion(&completion);
            unsaved.check_preview(&effect.job.ticket, &completion, &self.driver, cx)?;
        }
        Ok(())
    }

    fn save(&self, Write { head, entry }: &Write) -> js_sys::Promise {
        let summary = match head {
            Stored::Run(run) => json::text(&run.summary()),
            Stored::Deleted(_) => json::text(&json::object([
                ("id", self.id.as_str().into()),
                ("revision", head.revision().into()),
                ("status", "deleted".into()),
            ])),
        };
        self.host.save(
            &head.to_json(),
            entry.as_ref().map(|entry| json::text(entry)).as_deref(),
            &summary,
        )
    }
}
