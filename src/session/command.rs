//! The agent's methods, each as a sequence of loading, admitting, committing and driving.

use super::commit::{CommitId, Mutation};
use super::unsaved::SentCommand;
use super::{Action, Attempt, Deletion, Event, Io, Polling, Session};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::request::{Answer, Request};
use crate::run::{History, Input, Start, check_id};
use crate::snapshot::Import;

/// One call of an agent's method.
#[derive(Debug)]
#[non_exhaustive]
pub struct Command {
    /// The run that it is about.
    pub run_id: String,
    /// Names this drive in the run's lease. It must be random and new.
    pub token: String,
    /// What to do.
    pub verb: Verb,
    /// Other owners' runs do not exist to it. Default: the configuration's owner.
    pub owner: Option<String>,
    /// Who is calling. With a message or an answer, they become one of the run's requesters.
    pub actor: Option<String>,
    /// A second command with this key brings nothing new, and only continues the run.
    pub idempotency_key: Option<String>,
    /// Whether the host wants [`Action::Authorize`].
    pub authorizes: bool,
    /// How often to look for other processes' changes.
    pub polling: Polling,
    /// The W3C `traceparent` of this call. It goes into each entry, for later drives to link to.
    pub trace: Option<String>,
}

impl Command {
    /// A command with no owner, actor, key or `authorize`.
    pub fn new(run_id: String, token: String, verb: Verb) -> Self {
        let (owner, actor, idempotency_key, authorizes, polling, trace) = Default::default();
        Self { run_id, token, verb, owner, actor, idempotency_key, authorizes, polling, trace }
    }
}

/// What a command does.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is only ever one at a time")]
pub enum Verb {
    /// Reads the run, if there is one.
    Get,
    /// Begins a run, and drives it.
    Start {
        /// The transcript so far.
        history: History,
        /// An object, saved with the run.
        metadata: Option<Value>,
    },
    /// Saves [`Input::Answer`], [`Input::Resume`], [`Input::Send`], [`Input::Rewind`], [`Input::Stop`],
    /// [`Input::Cancel`] or [`Input::Sweep`]. It drives the run, but not after an answer, a stop or a cancel.
    Apply(Input),
    /// [`Input::Sweep`], for a run that a list showed as due. It leaves alone a lease that has been
    /// taken since, even one that a clock far ahead has written.
    SweepDue,
    /// Puts a snapshot into the store.
    Restore(Box<Import>),
    /// Removes the run's data, if there is any.
    Delete,
    /// The same, on a condition.
    DeleteIf(Deletion),
}

impl Verb {
    pub(crate) fn drives(&self) -> bool {
        matches!(
            self,
            Self::Start { .. }
                | Self::SweepDue
                | Self::Apply(
                    Input::Resume { .. } | Input::Send { .. } | Input::Rewind { .. } | Input::Sweep
                )
        )
    }
}

impl<I: Io> Session<'_, I> {
    pub(super) async fn carry_out(
        &mut self,
        verb: Verb,
        key: Option<String>,
        authorizes: bool,
    ) -> Result<(), Error> {
        let awaits_stop = matches!(verb, Verb::Apply(Input::Stop));
        let mutation = match verb {
            Verb::Get => return self.load().await,
            Verb::Start { history, metadata } => {
                Mutation::Start(Start { id: self.run_id.clone(), metadata, history })
            }
            Verb::Apply(input) => Mutation::Advance(vec![input]),
            Verb::SweepDue => {
                self.driver.trusts_far_leases = true;
                Mutation::Advance(vec![Input::Sweep])
            }
            Verb::Restore(import) if import.run.id != self.run_id => {
                return Err(Code::InvalidInput.because("The snapshot is of another run."));
            }
            Verb::Restore(import) => Mutation::Restore(import),
            Verb::Delete => Mutation::Delete(None),
            Verb::DeleteIf(condition) => Mutation::Delete(Some(condition)),
        };
        let deletes = matches!(mutation, Mutation::Delete(_));
        let is_unconditional = matches!(mutation, Mutation::Delete(None));
        match self.accept(mutation, key, authorizes).await {
            Err(error) if is_unconditional && error.code == Code::InvalidSnapshot => {
                return self.delete_damaged(error).await;
            }
            accepted => accepted?,
        }
        (self.driver.takes_over, self.driver.known_alive) = (false, None);
        if deletes {
            return Ok(());
        }
        self.io.act(Action::Accepted(self.run()?));
        self.drive(awaits_stop).await
    }

    /// Saves what the caller brought, once.
    async fn accept(
        &mut self,
        mut mutation: Mutation,
        key: Option<String>,
        authorizes: bool,
    ) -> Result<(), Error> {
        if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > limits::ID_BYTES) {
            return Err(Code::InvalidInput.because("An idempotencyKey is 1 to 256 bytes."));
        }
        if self.driver.actor.as_ref().is_some_and(|actor| actor.trim().is_empty()) {
            return Err(Code::InvalidInput.because("actor must not be empty."));
        }
        let digest = mutation.digest(&self.driver);
        let mut unsaved = self.unsaved_work();
        let earlier = self.earlier_try(&mut unsaved, digest)?;
        let said_at = earlier.as_ref().and_then(|_| self.io.now());
        // A new run's id is almost always free, and the save will tell if it is not.
        let is_new = matches!(mutation, Mutation::Start(_) | Mutation::Restore(_));
        if !is_new || key.is_some() || !unsaved.is_empty() {
            self.load().await?;
        }

        let key = key.or_else(|| self.natural_key(&mutation));
        let earlier = earlier.and_then(|sent| self.entry_to_reuse(sent, &mutation, said_at));
        let may_be_repeat = earlier.is_some() || key.is_some();
        let id = CommitId { entry: earlier.unwrap_or_else(|| self.io.new_id()), key };

        self.reclaim(unsaved, &mutation).await?;
        let is_repeat = may_be_repeat && self.committed_at(&id).is_some();
        if let Some(answers) = mutation.answers_mut() {
            // A bare answer that comes again was meant for an earlier request.
            answers.retain(|answer| !is_repeat || answer.id.is_some());
            self.admit(answers, authorizes).await?;
        }
        self.sent = Some(SentCommand::new(digest, &id));
        if !is_repeat {
            self.commit(&mutation, &id).await?;
        }
        if is_repeat || id.key.is_some() && self.io.find_entry(&id.entry).is_none() {
            if let Mutation::Start(Start { history: History::Call { tool, args }, .. }) = &mutation
                && !self.run()?.is_call(tool, args)
            {
                return Err(
                    Code::InvalidInput.because("This idempotencyKey was used for another call.")
                );
            }
            // The key may be in use for something else, so it is never a reason to drop an answer.
            let answers = mutation.answers().to_vec();
            let go_on = match self.driver.drives {
                true => Input::Resume { answers, message: None },
                false => Input::Answer(answers),
            };
            self.apply(go_on).await?;
        }
        Ok(())
    }

    async fn load(&mut self) -> Result<(), Error> {
        // No run has such an id, and a store may not take it.
        if check_id(&self.run_id).is_ok() { self.reload().await } else { Ok(()) }
    }

    /// Request ids are never reused, so the same answers with the same message are the same call.
    /// The key is saved, so no secret goes into it, and it must never be made another way.
    fn natural_key(&self, mutation: &Mutation) -> Option<String> {
        let [Input::Resume { answers, message: Some(message) }] = mutation.inputs() else {
            return None;
        };
        let mut parts = Vec::new();
        for answer in answers {
            answer.id.as_ref()?;
            let request = self.found()?.request_for(answer, self.io).ok()?;
            parts.push(json::parse(&json::text(&masked(answer, &request))).ok()?);
        }
        let digest = json::digest_of_list([message].into_iter().chain(&parts));
        (!parts.is_empty()).then(|| format!("{digest:x}"))
    }

    /// Ties each answer to its request for good, and asks the host whether they may come in.
    async fn admit(&mut self, answers: &mut [Answer], authorizes: bool) -> Result<(), Error> {
        let mut attempts = Vec::new();
        for answer in answers.iter_mut().filter(|answer| authorizes || answer.id.is_none()) {
            let request = self.run()?.request_for(answer, self.io)?;
            answer.id = Some(request.id.clone());
            if authorizes {
                attempts.push(Attempt { answer: masked(answer, &request), request });
            }
        }
        if attempts.is_empty() {
            return Ok(());
        }
        self.io.act(Action::Authorize { run: self.run()?, attempts: &attempts });
        let allowed = if let Event::Authorized(count) = self.reply().await { count } else { 0 };
        attempts.get(allowed).map_or(Ok(()), |Attempt { request, .. }| {
            Err(Code::Forbidden
                .because(format!("This answer to request {} is not authorized.", request.id)))
        })
    }
}

fn masked(answer: &Answer, request: &Request) -> Answer {
    let mut shown = answer.clone();
    shown.input = shown.input.map(|input| request.masked(input));
    shown
}
