//! A session's host on threads: one for the session, and one for each thing that it waits for.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::task::{Context, Waker};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::effects::work_for;
use super::system::{Regexes, new_id};
use super::{Change, SavedRun, Shared, StoredRun};
use crate::error::{Code, Error};
use crate::json;
use crate::message::Message;
use crate::request::Request;
use crate::run::{Completion, Entry, Environment, Failure, Record};
use crate::schema::Patterns;
use crate::session::{self, Action, Attempt, Command, Event, Imported, Io, Liveness, Log};

type Outcome = Result<Option<SavedRun>, Error>;

/// What the sessions of one agent know of each other.
#[derive(Default)]
pub(super) struct ProcessMemory {
    /// The tokens of those whose callers still wait.
    drives: BTreeSet<String>,
    /// By run and by name.
    kept: BTreeMap<(String, String), String>,
}

/// `imported` is the log of the snapshot that the command restores.
pub(super) fn serve(agent: &Arc<Shared>, command: Command, imported: Vec<Entry>) -> Outcome {
    let (caller, outcome) = mpsc::channel();
    let token = command.token.clone();
    memory_of(agent).drives.insert(token.clone());
    let shared = Arc::clone(agent);
    // On its own thread, since it outlasts the caller's wait while a tool is still running.
    thread::spawn(move || {
        let host = Host::new(shared, &command, imported, caller);
        let session = pin!(session::serve(&host, &host.agent.config, command));
        // `Host::next` blocks, so one poll is all that it takes.
        let _ = session.poll(&mut Context::from_waker(Waker::noop()));
    });
    let outcome = outcome.recv();
    memory_of(agent).drives.remove(&token);
    outcome.unwrap_or_else(|_| Err(Code::StoreFailed.because("The session's thread has ended.")))
}

fn memory_of(agent: &Shared) -> MutexGuard<'_, ProcessMemory> {
    agent.memory.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a thread sends back.
enum Delivery {
    Done(String, Completion),
    /// To the request of this number, with the entries that are to join the log from an index on.
    Reply(u32, Event, Option<(u32, Vec<Entry>)>),
}

struct Host {
    agent: Arc<Shared>,
    run_id: String,
    imported: Vec<Entry>,
    caller: Sender<Outcome>,
    deliveries: (Sender<Delivery>, Receiver<Delivery>),
    log: RefCell<Log>,
    requests: Cell<u32>,
    timers: RefCell<BTreeSet<(Instant, u32)>>,
    /// By ticket.
    aborted: RefCell<BTreeMap<String, Arc<AtomicBool>>>,
}

impl Host {
    fn new(
        agent: Arc<Shared>,
        command: &Command,
        imported: Vec<Entry>,
        caller: Sender<Outcome>,
    ) -> Self {
        let (log, requests, timers, aborted) = Default::default();
        let (run_id, deliveries) = (command.run_id.clone(), mpsc::channel());
        Self { agent, run_id, imported, caller, deliveries, log, requests, timers, aborted }
    }

    /// Has `work` done on a thread, and delivers `on_panic` if it panics.
    fn spawn(&self, on_panic: Delivery, work: impl FnOnce(&Shared) -> Delivery + Send + 'static) {
        let (agent, deliveries) = (Arc::clone(&self.agent), self.deliveries.0.clone());
        thread::spawn(move || {
            let delivery = catch_unwind(AssertUnwindSafe(|| work(&agent))).unwrap_or(on_panic);
            // The session may have ended, if it gave this work up.
            let _ = deliveries.send(delivery);
        });
    }

    fn request(
        &self,
        work: impl FnOnce(&Shared) -> io::Result<(Event, Option<(u32, Vec<Entry>)>)> + Send + 'static,
    ) {
        let number = self.requests.get().wrapping_add(1);
        self.requests.set(number);
        let failure = move |reason| {
            Delivery::Reply(number, Event::StoreFailed { reason, may_pass: true }, None)
        };
        self.spawn(failure("it panicked".into()), move |agent| match work(agent) {
            Ok((event, entries)) => Delivery::Reply(number, event, entries),
            Err(error) => failure(error.to_string()),
        });
    }

    fn load(&self, from: u32) {
        let id = self.run_id.clone();
        self.request(move |agent| {
            let Some(StoredRun { revision, head, log }) = agent.store.load(&id, from as usize)?
            else {
                return Ok((Event::Loaded(None), Some((0, Vec::new()))));
            };
            // If one is damaged, the session finds the log shorter than its head says.
            let entries = log.iter().map_while(|entry| json::read(entry).ok()).collect();
            Ok((Event::Loaded(Some((revision, head))), Some((from, entries))))
        });
    }

    fn save(&self, change: &session::Change) {
        let imported = match change.imported {
            Some(Imported::LogFrom(index)) => self.imported.get(index as usize..),
            _ => None,
        };
        let entries: Vec<Entry> =
            imported.into_iter().flatten().chain(change.entry).cloned().collect();
        let from = if change.deletes() { 0 } else { self.log_len() };
        let change = Change {
            id: self.run_id.clone(),
            expected: change.expected,
            revision: change.revision(),
            head: change.head(),
            replace: change.deletes(),
            append: entries.iter().map(json::text).collect(),
            summary: json::text(&change.summary()),
        };
        self.request(move |agent| {
            let is_saved = agent.store.save(&change)?;
            Ok((Event::Saved(is_saved), is_saved.then_some((from, entries))))
        });
    }

    /// The next delivery, or else the timer that comes before it.
    fn receive(&self) -> Result<Delivery, u32> {
        let (due, timer) = self.timers.borrow().first().copied().unzip();
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        self.deliveries.1.recv_timeout(wait).map_err(|_| {
            self.timers.borrow_mut().pop_first();
            timer.unwrap_or_default()
        })
    }
}

impl Io for Host {
    fn act(&self, action: Action<'_>) {
        match action {
            Action::Load { from, .. } => self.load(from),
            Action::Save(change) => self.save(&change),
            Action::Authorize { run, attempts } => {
                let (run, attempts) = (run.clone(), attempts.to_vec());
                self.request(move |agent| {
                    let allows = |Attempt { request, answer }: &&Attempt| {
                        agent.code.authorize(&run, request, answer)
                    };
                    Ok((Event::Authorized(attempts.iter().take_while(allows).count()), None))
                });
            }
            Action::CheckDriver(token) => {
                let is_alive = memory_of(&self.agent).drives.contains(token);
                let liveness = if is_alive { Liveness::Alive } else { Liveness::Unknown };
                self.request(move |_| Ok((Event::Liveness(liveness), None)));
            }
            Action::Perform { run, effects } => {
                for effect in effects {
                    let (ticket, aborted) = (effect.job.ticket.clone(), Arc::default());
                    self.aborted.borrow_mut().insert(ticket.clone(), Arc::clone(&aborted));
                    let work = work_for(effect, run, &self.log.borrow(), aborted);
                    let panic = match effect.job.executes {
                        true => Completion::Unknown("The tool panicked.".into()),
                        false => Completion::Failed(Failure::new("model_failed", "It panicked.")),
                    };
                    self.spawn(Delivery::Done(ticket.clone(), panic), |agent| {
                        Delivery::Done(ticket, work(agent))
                    });
                }
            }
            Action::Abort(ticket) => {
                if let Some(aborted) = self.aborted.borrow().get(ticket) {
                    aborted.store(true, Ordering::Relaxed);
                }
            }
            Action::SetTimer { timer, ms } => {
                self.timers
                    .borrow_mut()
                    .insert((Instant::now() + Duration::from_millis(ms.into()), timer));
            }
            Action::ClearTimer(timer) => self.timers.borrow_mut().retain(|(_, set)| *set != timer),
            Action::Keep { id, work, .. } => {
                memory_of(&self.agent).kept.insert((self.run_id.clone(), id.into()), work.into());
            }
            Action::Forget(id) => {
                memory_of(&self.agent).kept.remove(&(self.run_id.clone(), id.into()));
            }
            Action::Finish(outcome) => {
                let saved =
                    |run: &_| SavedRun { run: Clone::clone(run), log: self.log.borrow().clone() };
                // The caller waits until it has this, so it cannot have gone.
                let _ = self.caller.send(outcome.map(|run| run.map(saved)));
            }
            Action::EndDraft(_)
            | Action::ShowProgress { .. }
            | Action::Announce { .. }
            | Action::Accepted(_) => {}
        }
    }

    async fn next(&self) -> Event {
        loop {
            match self.receive() {
                Err(timer) => return Event::Timer(timer),
                Ok(Delivery::Done(ticket, completion)) => {
                    self.aborted.borrow_mut().remove(&ticket);
                    return Event::Done(ticket, completion);
                }
                Ok(Delivery::Reply(number, ..)) if number != self.requests.get() => {}
                Ok(Delivery::Reply(_, event, entries)) => {
                    if let Some((from, entries)) = entries {
                        self.log.borrow_mut().replace_from(from, entries);
                    }
                    return event;
                }
            }
        }
    }

    fn now(&self) -> Option<u64> {
        SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
    }

    fn log_len(&self) -> u32 {
        self.log.borrow().entries().len() as u32
    }

    fn entry_id(&self, index: u32) -> Option<String> {
        self.log.borrow().entries().get(index as usize).map(|entry| entry.id.clone())
    }

    fn find_entry(&self, id: &str) -> Option<u32> {
        self.log.borrow().find_entry(id)
    }

    fn find_key(&self, key: &str) -> Option<u32> {
        self.log.borrow().find_key(key)
    }

    fn parked(&self, number: u32) -> Option<String> {
        self.log.borrow().parked(number)
    }

    fn kept(&self) -> Vec<String> {
        let memory = memory_of(&self.agent);
        let from_this_run = memory.kept.range((self.run_id.clone(), String::new())..);
        from_this_run
            .take_while(|((id, _), _)| *id == self.run_id)
            .map(|(_, work)| work.clone())
            .collect()
    }
}

impl Environment for Host {
    fn new_id(&self) -> String {
        new_id()
    }

    fn settled(&self, id: &str) -> Option<Request> {
        self.log.borrow().settled().find(|request| request.id == id).cloned()
    }

    fn read_messages(
        &self,
        thread: Option<&str>,
        range: Range<u32>,
        visit: &mut dyn FnMut(&Message),
    ) {
        self.log.borrow().messages_in(thread, range).for_each(visit);
    }

    fn read_records(&self, after_messages: u32, visit: &mut dyn FnMut(&Record)) {
        self.log.borrow().records_after(after_messages).for_each(visit);
    }
}

impl Patterns for Host {
    fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        Regexes.is_match(pattern, text)
    }
}
