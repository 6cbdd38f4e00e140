//! From the model's words to valid arguments: repair, check, collect the person's fields.

use std::mem;

use super::recheck::unfit;
use super::{Call, Stage};
use crate::config::{Action, Gate, Tool};
use crate::error::{self, Error};
use crate::json::{self, Value};
use crate::message::{Outcome, ToolCall};
use crate::request::{Kind, confirmation, provide_input, question, user_input};
use crate::run::input::{Environment, Verdict};
use crate::run::secrets::Secrets;
use crate::run::step::Step;
use crate::run::written;
use crate::schema::{self, CodedIssue, Issue};

const CUT_OFF: &str = "Not run: your reply reached the token limit before this call was complete. \
    Make it again, shorter or in parts.";

impl Call {
    /// Takes in a call of the model's. One that cannot be read has its error as its result at once.
    pub(in crate::run) fn receive(
        made: &ToolCall,
        is_cut: bool,
        path: &[String],
        tools: &[&Tool],
        step: &mut Step,
    ) -> Self {
        let mut call = Self {
            key: step.env.new_id(),
            id: made.id.clone(),
            tool: made.name.clone(),
            path: path.into(),
            ..Self::default()
        };
        match tools.iter().find(|tool| tool.name == made.name) {
            _ if is_cut => call.finish(Outcome::Error, CUT_OFF, step),
            None => {
                let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
                let known = if names.is_empty() { "none".into() } else { names.join(", ") };
                let reason = format!("There is no tool \"{}\". The tools are: {known}.", call.tool);
                call.finish(Outcome::Error, reason, step);
            }
            Some(tool) => match read_arguments(&made.arguments, tool, step.env) {
                Ok(args) => {
                    (call.schema, call.gate) = (tool.fingerprint(), tool.requires_confirmation);
                    (call.idempotent, call.timeout_ms) = (tool.idempotent, tool.timeout_ms);
                    call.server.clone_from(&tool.server);
                    call.review_gate.clone_from(&tool.requires_review);
                    (call.allow_edit, call.allow_remember) = (tool.allow_edit, tool.allow_remember);
                    (call.proposal, call.args) = (call.digest(&args), args);
                }
                Err(reason) => call.refuse_arguments(&reason, step),
            },
        }
        call.sent_back = call.is_done();
        call
    }

    fn refuse_arguments(&mut self, reason: &str, step: &mut Step) {
        self.sent_back = true;
        self.refuse(Outcome::Error, &format!("the arguments are not valid. {reason}"), step);
    }

    pub(super) fn check(&mut self, tool: &Tool, step: &mut Step) {
        if self.approval.is_none() && step.run.refused.contains(&self.proposal) {
            self.refuse_repeat(tool, step);
        } else if tool.only_asks() {
            self.ask_for_model(tool, step);
        } else if tool.input.refined {
            self.validate_with_host(tool, step);
        } else {
            self.take_verdict(self.validate(tool, &step.driver.secrets, step.env), tool, step);
        }
    }

    fn validate_with_host(&mut self, tool: &Tool, step: &mut Step) {
        let effect = self.validation(&step.env.new_id(), &step.driver.secrets);
        // A person's amendment waits for its preview, which can still refuse the answer.
        let at_once = self.amendment.is_none().then(|| step.env.validate_at_once(&effect));
        match at_once.flatten() {
            Some(completion) => self.take_verdict(completion.to_verdict(), tool, step),
            None => self.stage = Stage::Validating(effect.job.ticket),
        }
    }

    fn ask_for_model(&mut self, tool: &Tool, step: &mut Step) {
        let issues = schema::validate(&tool.model_schema(), &self.args, step.env);
        let request = match tool.execute {
            _ if !issues.is_empty() => Err(error::list(&issues)),
            Action::AskUserQuestion { allow_free_text } => {
                question::request(&self.args, allow_free_text)
            }
            Action::GetUserInput => user_input::chosen(&self.args),
            _ => provide_input::request(&self.args, step.env),
        };
        match request {
            Ok(request) if self.pass_policy(step) => self.ask(request, step),
            Ok(_) => {}
            Err(reason) => self.refuse_arguments(&reason, step),
        }
    }

    /// Whether a person has yet to give this field.
    fn lacks(&self, field: &str, tool: &Tool, secrets: &Secrets) -> bool {
        if tool.is_secret(field) {
            secrets.of(&self.key).is_none()
        } else {
            !self.filled && self.amendment.is_none() && tool.is_for_person(field)
        }
    }

    fn lacking<'a>(&self, tool: &'a Tool, secrets: &Secrets) -> Vec<&'a String> {
        let fields = tool.user_input_fields.iter().chain(&tool.secret_fields);
        fields.filter(|field| self.lacks(field, tool, secrets)).collect()
    }

    /// Checks the arguments against the tool's JSON Schema, as far as they are there.
    pub(super) fn validate(
        &self,
        tool: &Tool,
        secrets: &Secrets,
        env: &dyn Environment,
    ) -> Verdict {
        let (args, issues) = self.validate_with_codes(tool, secrets, env);
        Verdict { issues: schema::without_codes(issues), value: Some(args), ..Verdict::default() }
    }

    /// The arguments with their defaults, and what is wrong with them.
    pub(super) fn validate_with_codes(
        &self,
        tool: &Tool,
        secrets: &Secrets,
        env: &dyn Environment,
    ) -> (Value, Vec<CodedIssue>) {
        let is_there = |field: &str| !self.lacks(field, tool, secrets);
        let is_whole = self.lacking(tool, secrets).is_empty();
        let part = (!is_whole).then(|| schema::project(&tool.input.schema, &is_there));
        let schema = part.as_ref().unwrap_or(&tool.input.schema);
        let mut args = self.candidate(secrets);
        schema::fill_defaults(schema, &mut args, env);
        let issues = schema::validate_with_codes(schema, &args, env);
        (args, issues)
    }

    pub(super) fn relevant(
        &self,
        issues: Vec<Issue>,
        tool: &Tool,
        secrets: &Secrets,
    ) -> Vec<Issue> {
        issues.into_iter().filter_map(|issue| self.if_relevant(issue, tool, secrets)).collect()
    }

    /// Drops an issue about a field that nobody has given yet, and any secret in another.
    fn if_relevant(&self, issue: Issue, tool: &Tool, secrets: &Secrets) -> Option<Issue> {
        let is_about = |field: &&String| json::is_within(&issue.path, &json::pointer("", field));
        if self.lacking(tool, secrets).iter().any(is_about) {
            return None;
        }
        let is_edit = self.amendment.as_ref().is_some_and(|new| new.kind == Kind::Confirmation);
        let path = if is_edit { format!("/args{}", issue.path) } else { issue.path };
        Some(Issue { path, message: secrets.redact_text(&issue.message) })
    }

    /// Refuses the answer that amended the call, if these issues are its fault.
    pub(in crate::run) fn check_amendment(
        &self,
        found: Vec<CodedIssue>,
        tool: &Tool,
        secrets: &Secrets,
    ) -> Result<(), Error> {
        let relevant = |coded: CodedIssue| {
            Some(CodedIssue { issue: self.if_relevant(coded.issue, tool, secrets)?, ..coded })
        };
        let coded: Vec<_> = found.into_iter().filter_map(relevant).collect();
        let issues = schema::without_codes(coded.clone());
        match self.amended_by() {
            _ if self.is_outdated_by(&issues, tool) => Err(self.tool_changed(&unfit(&issues))),
            Some(request) if !coded.is_empty() => Err(Error::invalid_answer(request, coded)),
            _ => Ok(()),
        }
    }

    pub(super) fn take_verdict(&mut self, mut verdict: Verdict, tool: &Tool, step: &mut Step) {
        let issues = self.relevant(mem::take(&mut verdict.issues), tool, &step.driver.secrets);
        if self.is_outdated_by(&issues, tool) {
            return self.close_as_outdated(&unfit(&issues), step);
        }
        let amendment = self.amendment.take();
        if !issues.is_empty() {
            return match amendment {
                Some(amendment) => self.ask_again(amendment.kind, issues, tool, step),
                None => self.refuse_arguments(&error::list(&issues), step),
            };
        }
        let is_edit = amendment.as_ref().is_some_and(|new| new.kind == Kind::Confirmation);
        let remembers = amendment.as_ref().is_some_and(|new| new.remember);
        // Secrets that come last change nothing of what was shown.
        let was_approved_otherwise = self.approval.is_some() && self.schema != tool.fingerprint();
        let is_final = !is_edit && (self.source.is_some() || was_approved_otherwise);
        if let Some(amendment) = amendment.filter(|_| !is_final) {
            (self.args, self.filled) = (amendment.args, true);
            self.edited |= is_edit;
            self.void_votes();
        }
        if !self.filled && !tool.user_input_fields.is_empty() {
            return self.ask_for_fields(Vec::new(), tool, step);
        }
        // The tool gets its secrets as its validator turns them out.
        for name in &tool.secret_fields {
            let output = verdict.value.as_ref().and_then(|value| value.get(name));
            step.driver.secrets.learn(output.unwrap_or(&Value::Null));
        }
        let edit = is_edit.then(|| self.args.clone());
        if !is_final {
            self.normalize(verdict, tool, &step.driver.secrets, step.env);
            self.mark_checked(tool, step);
        }
        if edit.is_some_and(|edit| !confirmation::is_faithful(&edit, &self.args)) {
            self.withdraw_approval(step);
            return self.ask(self.confirmation(tool, &Value::Null), step);
        }
        if remembers {
            self.grant(step);
        }
        self.stage = if self.approval.is_some() { Stage::Ready } else { Stage::Valid };
    }

    /// Adopts the validator's output, unless that is no object or could hold a secret in any form.
    pub(super) fn normalize(
        &mut self,
        verdict: Verdict,
        tool: &Tool,
        secrets: &Secrets,
        env: &dyn Environment,
    ) {
        let is_clean =
            tool.secret_fields.is_empty() || verdict.lossy && secrets.of(&self.key).is_none();
        let output = verdict.value.filter(|value| value.is_object() && is_clean);
        let keeps_input = output.is_none() || verdict.lossy;
        if keeps_input {
            let schema = verdict.schema.as_ref().filter(|schema| schema.is_object());
            schema::fill_defaults(schema.unwrap_or(&tool.input.schema), &mut self.args, env);
            json::retain(&mut self.args, &mut |field, _| !tool.is_secret(field));
        }
        self.reparse = keeps_input && tool.input.refined;
        let input = output.map(|value| mem::replace(&mut self.args, value));
        (self.source, self.original) = match input {
            input if keeps_input => (input, None),
            input => (None, input.filter(|input| tool.input.refined && *input != self.args)),
        };
    }

    /// Secrets cannot wait in the run, so those of a gated tool are asked for after its approval.
    pub(super) fn ask_for_fields(&mut self, issues: Vec<Issue>, tool: &Tool, step: &mut Step) {
        let wants_plain = !self.filled && !tool.user_input_fields.is_empty();
        let wants_secrets =
            !wants_plain || self.gate.max(tool.requires_confirmation) == Gate::Never;
        let mut request = user_input::fixed(tool, &|field| {
            if tool.is_secret(field) {
                wants_secrets
            } else {
                wants_plain && tool.is_for_person(field)
            }
        });
        request.issues = issues;
        self.ask(request, step);
    }

    fn ask_again(&mut self, kind: Kind, issues: Vec<Issue>, tool: &Tool, step: &mut Step) {
        if kind != Kind::Confirmation {
            return self.ask_for_fields(issues, tool, step);
        }
        self.withdraw_approval(step);
        let mut request = self.confirmation(tool, &Value::Null);
        request.issues = issues;
        self.ask(request, step);
    }
}

/// Reads the model's arguments, repairing harmless slips and dropping what only a person may give.
fn read_arguments(text: &str, tool: &Tool, env: &dyn Environment) -> Result<Value, String> {
    let text = text.trim();
    let mut args = written::parse(if matches!(text, "" | "null") { "{}" } else { text })?;
    if let Value::String(encoded_twice) = &args {
        args = written::parse(encoded_twice)?;
    }
    if !args.is_object() {
        return Err(format!("They must be an object, not {}.", json::describe(&args)));
    }
    json::retain(&mut args, &mut |field, _| !tool.is_for_person(field));
    let schema = tool.model_schema();
    schema::repair(&schema, &mut args, env);
    let repair: Option<fn(&mut Value)> = match tool.execute {
        Action::AskUserQuestion { .. } => Some(question::repair),
        Action::GetUserInput => Some(user_input::repair),
        _ => None,
    };
    if let Some(repair) = repair {
        repair(&mut args);
        schema::repair(&schema, &mut args, env);
    }
    written::check_numbers(&args, env).map(|()| args)
}
