//! Sessions on one store, in virtual time. A seed picks what happens next, and what fails.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use askance::config::Config;
use askance::error::Code;
use askance::message::{Reply, Role, ToolCall};
use askance::request::Request;
use askance::run::{Completion, Effect, Entry, Environment, Run, Task};
use askance::schema::Patterns;
use askance::session::{self, Action, Command, Event, Io, Liveness, Log, Verb};

/// What becomes of a request to the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Answered,
    Lost,
    /// It is carried out, and the session is told that it failed.
    Unacknowledged,
    Hung,
}

pub type Outcome = Rc<RefCell<Option<Result<Option<Run>, Code>>>>;
type Happening = Box<dyn FnOnce(&World)>;

pub struct World {
    pub config: Rc<Config>,
    /// Given whether the request is a save, and a random number.
    pub fate: Cell<fn(bool, u64) -> Fate>,
    pub tool_ms: Cell<u64>,
    pub now: Cell<u64>,
    pub executions: Cell<u32>,
    /// The store: a revision and a head, and the log.
    head: RefCell<Option<(u64, String)>>,
    pub log: RefCell<Log>,
    /// By process and by name.
    pub kept: RefCell<BTreeMap<(u8, String), String>>,
    random: Cell<u64>,
    agenda: RefCell<Vec<(u64, Happening)>>,
    sessions: RefCell<Vec<Pin<Box<dyn Future<Output = ()>>>>>,
}

impl World {
    pub fn new(config: Config, seed: u64) -> Rc<Self> {
        Rc::new(Self {
            config: config.into(),
            fate: Cell::new(|_, _| Fate::Answered),
            tool_ms: Cell::new(20),
            now: Cell::new(1_000_000),
            executions: Cell::default(),
            head: RefCell::default(),
            log: RefCell::default(),
            kept: RefCell::default(),
            random: Cell::new(seed),
            agenda: RefCell::default(),
            sessions: RefCell::default(),
        })
    }

    pub fn random(&self) -> u64 {
        self.random.set(self.random.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        self.random.get() >> 33
    }

    fn new_id(&self) -> String {
        format!("{:010}{:010}", self.random(), self.random())
    }

    pub fn command(&self, verb: Verb) -> Command {
        Command::new("run".into(), self.new_id(), verb)
    }

    /// Begins a session in this process. It halts after `halts_in` milliseconds, if that is given.
    pub fn begin(self: &Rc<Self>, process: u8, command: Command, halts_in: Option<u64>) -> Outcome {
        let host = Host { world: Rc::clone(self), process, state: Rc::default() };
        if let Some(ms) = halts_in {
            host.later(ms, |_, state| {
                state.is_halted.set(true);
                state.inbox.borrow_mut().push_back((None, Event::Halted, None));
            });
        }
        let (config, outcome) = (Rc::clone(&self.config), Rc::clone(&host.state.outcome));
        let session = async move { session::serve(&host, &config, command).await };
        self.sessions.borrow_mut().push(Box::pin(session));
        outcome
    }

    /// Lets this much time pass, or less if nothing is left to happen.
    pub fn pass(&self, ms: u64) {
        let end = self.now.get() + ms;
        loop {
            let mut cx = Context::from_waker(Waker::noop());
            self.sessions
                .borrow_mut()
                .retain_mut(|session| session.as_mut().poll(&mut cx).is_pending());
            let mut agenda = self.agenda.borrow_mut();
            let next = agenda.iter().enumerate().min_by_key(|(_, (at, _))| *at);
            let Some((index, _)) = next.filter(|(_, (at, _))| *at <= end) else { return };
            let (at, happen) = agenda.remove(index);
            drop(agenda);
            self.now.set(self.now.get().max(at));
            happen(self);
        }
    }

    /// Carries out a command, alone and to its end.
    pub fn serve(self: &Rc<Self>, process: u8, verb: Verb) -> Result<Run, Code> {
        let outcome = self.begin(process, self.command(verb), None);
        self.pass(600_000);
        outcome.take().expect("the session never finished")?.ok_or(Code::UnknownRun)
    }

    /// How many sessions have not ended.
    pub fn open_sessions(&self) -> usize {
        self.sessions.borrow().len()
    }
}

type Appended = Option<(u32, Vec<Entry>)>;

#[derive(Default)]
struct State {
    log: RefCell<Log>,
    /// Each with the number of the request that it answers, and what then joins the log.
    inbox: RefCell<VecDeque<(Option<u32>, Event, Appended)>>,
    requests: Cell<u32>,
    timers: RefCell<Vec<u32>>,
    is_halted: Cell<bool>,
    outcome: Outcome,
}

struct Host {
    world: Rc<World>,
    process: u8,
    state: Rc<State>,
}

impl Host {
    fn later(&self, ms: u64, happen: impl FnOnce(&World, &State) + 'static) {
        let state = Rc::clone(&self.state);
        let happening = Box::new(move |world: &World| happen(world, &state));
        self.world.agenda.borrow_mut().push((self.world.now.get() + ms, happening));
    }

    fn request(&self, fate: Fate, work: impl FnOnce(&World) -> (Event, Appended) + 'static) {
        let number = Some(self.state.requests.replace(self.state.requests.get() + 1) + 1);
        self.later(self.world.random() % 10, move |world, state| {
            let reply = matches!(fate, Fate::Answered | Fate::Unacknowledged).then(|| work(world));
            let failure =
                (Event::StoreFailed { reason: "it is down".into(), may_pass: true }, None);
            let (event, entries) = reply.filter(|_| fate == Fate::Answered).unwrap_or(failure);
            if fate != Fate::Hung {
                state.inbox.borrow_mut().push_back((number, event, entries));
            }
        });
    }

    /// The model calls `pay` for a message that says so, and otherwise ends its turn.
    fn perform(&self, effect: &Effect) {
        let (ms, completion) = match &effect.task {
            Task::Model(transcript) => {
                let last = self.state.log.borrow().prompt(transcript).pop().unwrap();
                let pays = last.role == Role::User && last.content == "Pay.";
                let call = pays.then(|| ToolCall { name: "pay".into(), ..ToolCall::default() });
                let reply = Reply {
                    text: "So.".into(),
                    tool_calls: call.into_iter().collect(),
                    ..Reply::default()
                };
                (20, Completion::Reply(reply))
            }
            Task::Execute(_) => {
                self.world.executions.set(self.world.executions.get() + 1);
                (self.world.tool_ms.get(), Completion::Value("Paid.".into()))
            }
            other => panic!("{other:?}"),
        };
        let done = Event::Done(effect.job.ticket.clone(), completion);
        self.later(ms, |_, state| state.inbox.borrow_mut().push_back((None, done, None)));
    }
}

impl Io for Host {
    fn act(&self, action: Action<'_>) {
        let fate = |saves| self.world.fate.get()(saves, self.world.random());
        match action {
            Action::Load { from, .. } => self.request(fate(false), move |world| {
                let entries =
                    world.log.borrow().entries().iter().skip(from as usize).cloned().collect();
                (Event::Loaded(world.head.borrow().clone()), Some((from, entries)))
            }),
            Action::Save(change) => {
                let (expected, head) = (change.expected, (change.revision(), change.head()));
                let from = if change.deletes() { 0 } else { self.log_len() };
                let entries: Vec<Entry> = change.entry.into_iter().cloned().collect();
                self.request(fate(true), move |world| {
                    if world.head.borrow().as_ref().map(|(revision, _)| *revision) != expected {
                        return (Event::Saved(false), None);
                    }
                    world.head.replace(Some(head));
                    world.log.borrow_mut().replace_from(from, entries.clone());
                    (Event::Saved(true), Some((from, entries)))
                });
            }
            Action::Authorize { attempts, .. } => {
                let is_boss = |attempt: &&session::Attempt| {
                    attempt.answer.answered_by.as_deref() == Some("boss")
                };
                let allowed = attempts.iter().take_while(is_boss).count();
                self.request(Fate::Answered, move |_| (Event::Authorized(allowed), None));
            }
            Action::CheckDriver(_) => {
                self.request(Fate::Answered, |_| (Event::Liveness(Liveness::Unknown), None))
            }
            Action::Perform { effects, .. } => {
                effects.iter().for_each(|effect| self.perform(effect))
            }
            Action::SetTimer { timer, ms, .. } => {
                self.state.timers.borrow_mut().push(timer);
                self.later(ms.into(), move |_, state| {
                    if state.timers.borrow().contains(&timer) {
                        state.inbox.borrow_mut().push_back((None, Event::Timer(timer), None));
                    }
                });
            }
            Action::ClearTimer(timer) => self.state.timers.borrow_mut().retain(|set| *set != timer),
            Action::Keep { id, work, .. } => {
                drop(self.world.kept.borrow_mut().insert((self.process, id.into()), work.into()))
            }
            Action::Forget(id) => {
                drop(self.world.kept.borrow_mut().remove(&(self.process, id.into())))
            }
            Action::Finish(outcome) => {
                let outcome = outcome.map(|run| run.cloned()).map_err(|error| error.code);
                assert!(self.state.outcome.replace(Some(outcome)).is_none(), "it finished twice");
            }
            _ => {}
        }
    }

    fn next(&self) -> impl Future<Output = Event> {
        poll_fn(|_| {
            let mut inbox = self.state.inbox.borrow_mut();
            inbox.retain(|(number, ..)| {
                number.is_none_or(|number| number == self.state.requests.get())
            });
            let Some((_, event, appended)) = inbox.pop_front() else { return Poll::Pending };
            if let Some((from, entries)) = appended {
                self.state.log.borrow_mut().replace_from(from, entries);
            }
            Poll::Ready(event)
        })
    }

    fn now(&self) -> Option<u64> {
        Some(self.world.now.get())
    }

    fn log_len(&self) -> u32 {
        self.state.log.borrow().entries().len() as u32
    }

    fn entry_id(&self, index: u32) -> Option<String> {
        self.state.log.borrow().entries().get(index as usize).map(|entry| entry.id.clone())
    }

    fn find_entry(&self, id: &str) -> Option<u32> {
        self.state.log.borrow().find_entry(id)
    }

    fn find_key(&self, key: &str) -> Option<u32> {
        self.state.log.borrow().find_key(key)
    }

    fn parked(&self, number: u32) -> Option<String> {
        self.state.log.borrow().parked(number)
    }

    fn kept(&self) -> Vec<String> {
        let kept = self.world.kept.borrow();
        kept.iter()
            .filter(|((process, _), _)| *process == self.process)
            .map(|(_, work)| work.clone())
            .collect()
    }

    fn is_halted(&self) -> bool {
        self.state.is_halted.get()
    }
}

impl Environment for Host {
    fn new_id(&self) -> String {
        self.world.new_id()
    }

    fn settled(&self, id: &str) -> Option<Request> {
        self.state.log.borrow().settled().find(|request| request.id == id).cloned()
    }
}

impl Patterns for Host {
    fn is_match(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}
