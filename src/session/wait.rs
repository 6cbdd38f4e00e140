//! Waiting. Whatever a session waits for, it goes on hearing of effects, timers and a halt.

use std::mem;

use super::{Action, Event, Io, Session};
use crate::config::Config;
use crate::limits;
use crate::run::Completion;

/// How long a halted caller still waits for the store, a validator or `authorize`.
const GRACE_MS: u32 = 1000;
/// How long the store may take to answer before it is asked again.
const STORE_TIMEOUT_MS: u64 = 60_000;
const DEFAULT_POLL_MS: u64 = 1000;

/// How often to look for the changes that other processes make.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Polling {
    /// A fixed interval. Default: a second, and then longer if `max_ms` allows.
    pub every_ms: Option<u64>,
    /// For a store that charges for each read: the longest interval for a run that has been idle.
    pub max_ms: Option<u64>,
}

impl Polling {
    /// The wait before the next look at a run that has not changed for `idle_ms`.
    pub fn delay_ms(self, config: &Config, idle_ms: u64) -> u32 {
        let backed_off = (idle_ms / 4).min(self.max_ms.unwrap_or(0)).max(DEFAULT_POLL_MS);
        // A driver renews its lease when it looks.
        let ms = self.every_ms.unwrap_or(backed_off).min(config.lease_ms() / 3);
        ms.clamp(1, limits::TIMER_MS) as u32
    }
}

#[derive(PartialEq)]
enum Timer {
    Poll,
    Sleep,
    Grace,
    /// For the tool with this ticket.
    Timeout(String),
}

pub(super) struct Waits {
    polling: Polling,
    /// Each with its number and its length.
    timers: Vec<(u32, u32, Timer)>,
    timers_set: u32,
    /// Whether it is time to look at the store.
    pub(super) is_stale: bool,
    /// Whether a look is under way that nothing waits for.
    pub(super) is_polling: bool,
    /// Since anything but the lease changed.
    pub(super) idle_ms: u64,
    /// Since the last request, as far as the polling timer tells.
    unanswered_ms: u64,
    /// Whether the caller has its result.
    is_finished: bool,
}

impl Waits {
    pub(super) fn new(polling: Polling) -> Self {
        Self {
            polling,
            timers: Vec::new(),
            timers_set: 0,
            is_stale: false,
            is_polling: false,
            idle_ms: 0,
            unanswered_ms: 0,
            is_finished: false,
        }
    }

    fn is_set(&self, timer: &Timer) -> bool {
        self.timers.iter().any(|(.., set)| set == timer)
    }
}

impl<I: Io> Session<'_, I> {
    /// Takes one event. Returns it, unless it is about a job, a timer, a change or a halt. Once a
    /// halted caller has waited long enough, it returns a failure in place of whatever is awaited.
    pub(super) async fn receive(&mut self) -> Option<Event> {
        if self.is_caller_leaving() && !self.waits.is_set(&Timer::Grace) {
            self.set_timer(Timer::Grace, GRACE_MS);
        }
        match self.io.next().await {
            Event::Done(ticket, completion) if self.jobs.is_running(&ticket) => {
                self.jobs.end(&ticket, completion, self.io.is_halted());
                self.clear_timers(&|timer| matches!(timer, Timer::Timeout(of) if *of == ticket));
            }
            Event::Progress(ticket, progress) => {
                let progress = &self.driver.secrets.redact(progress);
                self.io.act(Action::ShowProgress { ticket: &ticket, progress });
            }
            Event::Timer(number) => return self.take_timer(number),
            Event::Changed => self.waits.is_stale = true,
            Event::Halted => self.jobs.abort(self.io, &|_| true),
            other => return Some(other),
        }
        None
    }

    pub(super) fn is_caller_leaving(&self) -> bool {
        !self.waits.is_finished && self.io.is_halted()
    }

    fn take_timer(&mut self, number: u32) -> Option<Event> {
        let index = self.waits.timers.iter().position(|(set, ..)| *set == number)?;
        match self.waits.timers.swap_remove(index) {
            (_, ms, Timer::Poll) => {
                self.waits.is_stale = true;
                self.waits.idle_ms += u64::from(ms);
                self.waits.unanswered_ms += u64::from(ms);
            }
            (_, ms, Timer::Timeout(ticket)) => self.jobs.time_out(self.io, &ticket, ms),
            (.., Timer::Sleep) => {}
            (.., Timer::Grace) => {
                let reason = "it had not answered a second after the call was aborted".into();
                return Some(Event::StoreFailed { reason, may_pass: false });
            }
        }
        None
    }

    /// The reply to the request that was just made.
    pub(super) async fn reply(&mut self) -> Event {
        (self.waits.is_polling, self.waits.unanswered_ms) = (false, 0);
        while self.waits.unanswered_ms < STORE_TIMEOUT_MS {
            self.keep_polling();
            match self.receive().await {
                None | Some(Event::Done(..)) => {}
                Some(reply) => {
                    self.clear_timers(&|timer| *timer == Timer::Grace);
                    return reply;
                }
            }
        }
        Event::StoreFailed { reason: "it has not answered for a minute".into(), may_pass: true }
    }

    /// The end of an effect that is no job of the run's, unless the caller will not wait for it.
    pub(super) async fn completion_of(&mut self, ticket: &str) -> Option<Completion> {
        loop {
            match self.receive().await {
                Some(Event::Done(ended, completion)) if ended == ticket => return Some(completion),
                Some(Event::StoreFailed { .. }) => return None,
                _ => {}
            }
        }
    }

    pub(super) async fn sleep(&mut self, ms: u32) {
        if ms > 0 {
            self.set_timer(Timer::Sleep, ms);
        }
        while self.waits.is_set(&Timer::Sleep) {
            self.receive().await;
        }
    }

    pub(super) fn keep_polling(&mut self) {
        if !self.waits.is_set(&Timer::Poll) {
            self.set_timer(
                Timer::Poll,
                self.waits.polling.delay_ms(self.config, self.waits.idle_ms),
            );
        }
    }

    pub(super) fn set_timeout(&mut self, ticket: String, ms: u64) {
        self.set_timer(Timer::Timeout(ticket), ms.min(limits::TIMER_MS) as u32);
    }

    /// Leaves no timer that would keep the host's process alive.
    pub(super) fn stop_waiting(&mut self) {
        self.waits.is_finished = true;
        self.clear_timers(&|_| true);
    }

    fn set_timer(&mut self, purpose: Timer, ms: u32) {
        let timer = self.waits.timers_set;
        self.waits.timers_set = timer.wrapping_add(1);
        self.waits.timers.push((timer, ms, purpose));
        self.io.act(Action::SetTimer { timer, ms });
    }

    fn clear_timers(&mut self, is_meant: &dyn Fn(&Timer) -> bool) {
        for (number, ms, timer) in mem::take(&mut self.waits.timers) {
            match is_meant(&timer) {
                true => self.io.act(Action::ClearTimer(number)),
                false => self.waits.timers.push((number, ms, timer)),
            }
        }
    }
}
