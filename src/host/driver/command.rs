//! The agent's methods, as sequences of loads, commits and driving.

use serde::{Deserialize, Serialize};

use super::Session;
use super::commit::{Intent, Stamp};
use crate::error::{Code, Error};
use crate::host::task::settled;
use crate::json::{self, Value};
use crate::message::Message;
use crate::request::{Answer, Request};
use crate::run::{Environment, History, Input, Start, check_id};
use crate::{limits, snapshot, transcript};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub(super) struct Command {
    verb: Verb,
    pub(super) id: String,
    /// New for each command.
    pub(super) token: String,
    pub(super) drives: bool,
    /// Whether the host has `authorize`.
    authorizes: bool,
    /// Whether the host wants to hear `saved`.
    acknowledges: bool,
    idempotency_key: Option<String>,
    /// Of a start or a restore: how many messages the host holds. Most of them are not in `body`.
    messages: u32,
    /// The history, the answers or the snapshot.
    body: Value,
    #[serde(deserialize_with = "json::present")]
    metadata: Option<Value>,
    #[serde(deserialize_with = "json::present")]
    message: Option<Value>,
    reason: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    #[default]
    Get,
    Snapshot,
    Start,
    Answer,
    Resume,
    Send,
    Queue,
    Stop,
    Cancel,
    Sweep,
    Delete,
    Restore,
}

impl Command {
    pub(super) fn read(text: &str) -> Result<Self, Error> {
        // The host wrote the JSON, so only its depth can be wrong.
        let command = json::parse(text)
            .map_err(|reason| Code::LimitExceeded.because(format!("The input is {reason}.")))?;
        json::decode(command).map_err(|reason| Code::InvalidInput.because(reason))
    }

    /// Tells a repeated call from a new one.
    fn digest(&self) -> String {
        let message = self.message.as_ref().map_or(0, json::digest);
        let parts =
            vec![(self.verb as u64).into(), json::digest(&self.body).into(), message.into()];
        format!("{:x}", json::digest(&Value::Array(parts)))
    }

    fn into_intent(mut self) -> Result<Intent, Error> {
        Ok(Intent::Advance(match self.verb {
            Verb::Start => {
                let history: Vec<Message> = json::decode(self.body)
                    .map_err(|reason| Code::InvalidInput.because(format!("input{reason}")))?;
                transcript::check_history(&history)?;
                let history = History::Held(self.messages);
                return Ok(Intent::Start(Start { id: self.id, metadata: self.metadata, history }));
            }
            Verb::Restore => {
                return snapshot::open(&mut self.body, Some(self.messages))
                    .map(Box::new)
                    .map(Intent::Restore);
            }
            Verb::Delete => return Ok(Intent::Delete),
            Verb::Answer => Input::Answer(read_answers(self.body)?),
            Verb::Resume => {
                Input::Resume { answers: read_answers(self.body)?, message: self.message }
            }
            Verb::Send | Verb::Queue => Input::Send {
                content: self.message.unwrap_or_default(),
                queue: self.verb == Verb::Queue,
            },
            Verb::Stop => Input::Stop,
            Verb::Cancel => Input::Cancel { reason: self.reason },
            Verb::Sweep | Verb::Get | Verb::Snapshot => Input::Sweep,
        }))
    }
}

fn read_answers(body: Value) -> Result<Vec<Answer>, Error> {
    json::decode(body).map_err(|reason| {
        Code::InvalidAnswer.because(format!(
            "An answer is {{ id, input }} or {{ id, dismiss: true }}, but answers{reason}."
        ))
    })
}

/// An answer as JSON, without its secrets.
fn masked(answer: &Answer, request: &Request) -> String {
    let mut shown = answer.clone();
    shown.input = shown.input.map(|input| request.masked(input));
    json::text(&shown)
}

impl Session {
    /// Returns a view of the run, the opening of a snapshot, or nothing.
    pub(super) async fn carry_out(&mut self, command: Command) -> Result<Option<String>, Error> {
        let Command { verb, authorizes, acknowledges, .. } = command;
        let leftovers = self.leftovers();
        // A new run's id is almost always free, and the save will tell if it is not.
        let may_repeat = !leftovers.is_empty() || command.idempotency_key.is_some();
        let is_needed = may_repeat || !matches!(verb, Verb::Start | Verb::Restore);
        if is_needed && check_id(&self.id).is_ok() {
            self.reload().await?;
        }
        match verb {
            Verb::Get => return Ok(self.view().ok()),
            Verb::Snapshot => return self.run().map(|run| Some(snapshot::opening(run))),
            _ => {}
        }

        let digest = command.digest();
        let key = command.idempotency_key.clone();
        if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > limits::ID_BYTES) {
            return Err(Code::InvalidInput.because("An idempotencyKey is 1 to 256 bytes."));
        }
        let mut intent = command.into_intent()?;
        let key = key.or_else(|| self.natural_key(&intent));
        let earlier = leftovers
            .iter()
            .find(|leftover| leftover.command == digest && leftover.entry.is_some());
        let entry = earlier.and_then(|leftover| leftover.entry.clone());
        let stamp = Stamp {
            may_exist: entry.is_some() || key.is_some(),
            id: entry.unwrap_or_else(|| self.host.new_id()),
            key,
        };
        (self.unsaved.command, self.unsaved.entry) = (digest, Some(stamp.id.clone()));

        self.reclaim(leftovers).await?;
        let is_repeat = stamp.may_exist && self.landed(&stamp).is_some();
        if let Intent::Advance(Input::Answer(answers) | Input::Resume { answers, .. }) = &mut intent
        {
            // A bare answer that comes again was meant for an earlier request.
            answers.retain(|answer| !is_repeat || answer.id.is_some());
            self.admit(answers, authorizes).await?;
        }
        if !is_repeat {
            self.commit(&intent, &stamp).await?;
        }
        if is_repeat || stamp.key.is_some() && !self.host.has_entry(&stamp.id, None) {
            // The key may be in use for something else, so it is never a reason to drop an answer.
            let answers = intent.answers().to_vec();
            let go_on = match self.driver.drives {
                true => Input::Resume { answers, message: None },
                false => Input::Answer(answers),
            };
            self.apply(go_on).await?;
        }
        if verb == Verb::Delete {
            return Ok(None);
        }
        if acknowledges {
            let _ = settled(self.host.saved(&self.view()?)).await;
        }
        self.drive(verb == Verb::Stop).await?;
        self.view().map(Some)
    }

    /// Request ids are never reused, so the same answers with the same message are the same call.
    /// The key is saved, so no secret goes into it.
    fn natural_key(&self, intent: &Intent) -> Option<String> {
        let Intent::Advance(Input::Resume { answers, message: Some(message) }) = intent else {
            return None;
        };
        let mut parts = vec![message.clone()];
        for answer in answers {
            answer.id.as_ref()?;
            let request = self.found()?.request_for(answer, &self.host).ok()?;
            parts.push(json::parse(&masked(answer, &request)).ok()?);
        }
        (parts.len() > 1).then(|| format!("{:x}", json::digest(&Value::Array(parts))))
    }

    /// Ties each answer to its request for good, and asks the host whether it may come in.
    async fn admit(&mut self, answers: &mut [Answer], authorizes: bool) -> Result<(), Error> {
        for answer in answers.iter_mut().filter(|answer| authorizes || answer.id.is_none()) {
            let request = self.run()?.request_for(answer, &self.host)?;
            answer.id = Some(request.id.clone());
            if !authorizes {
                continue;
            }
            let verdict = self.host.authorize(
                &self.view()?,
                &json::text(&request),
                &masked(answer, &request),
            );
            if !settled(verdict).await.is_ok_and(|verdict| verdict == true) {
                return Err(Code::Forbidden
                    .because(format!("This answer to request {} is not authorized.", request.id)));
            }
        }
        Ok(())
    }
}
