//! Turns an effect into work for a thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Prompt, Shared, ToolContext, ToolQuery};
use crate::config::Config;
use crate::json::{self, Value};
use crate::run::{Completion, Effect, Failure, Invocation, Run, Task};
use crate::session::Log;

pub(super) type Work = Box<dyn FnOnce(&Shared) -> Completion + Send>;

pub(super) fn work_for(effect: &Effect, run: &Run, log: &Log, aborted: Arc<AtomicBool>) -> Work {
    let (job, run_id) = (effect.job.clone(), run.id().to_owned());
    let context = |call: &Invocation| ToolContext {
        run_id: run_id.clone(),
        path: job.path.clone(),
        tool: job.tool.clone().unwrap_or_default(),
        args: call.args.clone(),
        idempotency_key: call.idempotency_key.into(),
        approval: call.approval.cloned(),
        resumed: call.resumed.cloned(),
        metadata: call.metadata.cloned(),
        owner: call.owner.map(Into::into),
        aborted,
    };
    match &effect.task {
        Task::Model(transcript) | Task::Summarize(transcript) => {
            let (messages, summarizes) =
                (log.prompt(transcript), matches!(effect.task, Task::Summarize(_)));
            let (metadata, owner) =
                (transcript.metadata.cloned(), transcript.owner.map(String::from));
            Box::new(move |agent| {
                let config = agent.config.agent_at(&job.path).unwrap_or(&agent.config);
                let prompt = Prompt {
                    run_id: &run_id,
                    path: &job.path,
                    briefing: config.briefing(),
                    messages,
                    metadata: metadata.as_ref(),
                    owner: owner.as_deref(),
                };
                ask_model(agent, config, prompt, summarizes).unwrap_or_else(Completion::Failed)
            })
        }
        Task::Enabled(call) => {
            let call = context(call);
            Box::new(move |agent| {
                is_enabled(agent, &call)
                    .map_or_else(Completion::Failed, |is| Completion::Gate(is.into()))
            })
        }
        Task::Validate { value } => {
            let value = value.clone();
            Box::new(move |agent| {
                let verdict = agent.code.validate(&job.path, job.tool.as_deref(), &value);
                verdict.map_or_else(Completion::Failed, Completion::Verdict)
            })
        }
        Task::Gate(call) => {
            let call = context(call);
            Box::new(move |agent| Completion::Gate(agent.code.requires_confirmation(&call).into()))
        }
        Task::Policy(call) => {
            let call = context(call);
            Box::new(move |agent| match agent.code.policy(&call) {
                Ok(None) => Completion::Allowed,
                Ok(Some(reason)) => Completion::Gate(json::object([("deny", reason.into())])),
                Err(failure) => Completion::Failed(failure),
            })
        }
        Task::Review(call) => {
            let call = context(call);
            Box::new(move |agent| match agent.code.requires_review(&call) {
                Ok(None) => Completion::Gate(false.into()),
                Ok(Some(rule)) => {
                    Completion::Gate(json::parse(&json::text(&rule)).unwrap_or_default())
                }
                Err(failure) => Completion::Failed(failure),
            })
        }
        Task::Scope(call) => {
            let call = context(call);
            Box::new(move |agent| {
                Completion::Gate(agent.code.scope(&call).map_or(Value::Null, Into::into))
            })
        }
        // Only JavaScript's validators give values that have to be made again, such as dates.
        Task::Execute(Invocation { source: Some(_), .. }) => Box::new(|_| {
            let reason = "Not run: its arguments were made by a validator that this agent lacks.";
            Completion::Failed(Failure::new("invalid_config", reason))
        }),
        Task::Execute(call) => {
            let call = context(call);
            Box::new(move |agent| agent.code.execute(&call))
        }
        Task::Notify(id) => {
            let request =
                run.pending().into_iter().chain(log.settled()).find(|request| request.id == *id);
            let (run, about) = (run.clone(), request.cloned().zip(effect.notice.clone()));
            Box::new(move |agent| {
                let Some((request, mut notice)) = about else { return Completion::Notified };
                let told = agent.code.notify(&run, &request, &mut notice);
                match notice.state {
                    Some(state) => Completion::Kept { state, delivered: told.is_ok() },
                    None => told.map_or_else(Completion::Failed, |()| Completion::Notified),
                }
            })
        }
    }
}

/// Calls the model without the tools that are not enabled.
fn ask_model(
    Shared { code, .. }: &Shared,
    config: &Config,
    mut prompt: Prompt,
    summarizes: bool,
) -> Result<Completion, Failure> {
    let Prompt { run_id, path, metadata, owner, .. } = prompt;
    let mut hidden = Vec::new();
    for tool in config.tools.iter().filter(|tool| tool.conditional) {
        if !code.enabled(&ToolQuery { run_id, path, tool: &tool.name, metadata, owner })? {
            prompt.briefing.tools.retain(|shown| shown.name != tool.name);
            hidden.push(tool.name.clone());
        }
    }
    let turn = if summarizes { code.summarize(&prompt) } else { code.model(&prompt) }?;
    Ok(Completion::Restricted { turn: Box::new(turn), hidden })
}

fn is_enabled(Shared { config, code, .. }: &Shared, call: &ToolContext) -> Result<bool, Failure> {
    let (run_id, metadata, owner) = (&call.run_id, call.metadata.as_ref(), call.owner.as_deref());
    for (path, tool) in config.tools_along(&call.path, &call.tool) {
        let query = ToolQuery { run_id, path, tool: &tool.name, metadata, owner };
        if tool.conditional && !code.enabled(&query)? {
            return Ok(false);
        }
    }
    Ok(true)
}
