//! Refuses a configuration before it can do harm.

use super::{Action, Briefing, Config, Expiry, Gate, ReviewGate, Tool};
use crate::error::{Code, Error};
use crate::json::{self, Value};
use crate::limits;
use crate::schema::{self, Patterns};

impl Config {
    /// Checks the settings, and returns what to tell the model. Call it once, before any run.
    ///
    /// # Errors
    /// [`Code::InvalidConfig`], naming the option, tool or schema keyword.
    pub fn prepare(&self, patterns: &dyn Patterns) -> Result<Briefing<'_>, Error> {
        let checked = self.check(0, patterns).and_then(|()| self.check_names());
        checked.map_err(|reason| Code::InvalidConfig.because(reason))?;
        Ok(self.briefing())
    }

    /// Without a name, any other agent on the store could take its runs past their checks.
    fn check_names(&self) -> Result<(), String> {
        self.names().flatten().try_for_each(|name| check_name("an agent's name", name))?;
        let is_named = self.name.is_some();
        require(is_named || self.former_names.is_empty(), "formerNames needs a name")?;
        require(
            is_named || !self.restricts_calls(),
            "requiresReview and policy need the agent to have a name",
        )
    }

    fn restricts_calls(&self) -> bool {
        let restricts = |tool: &Tool| {
            tool.requires_review != ReviewGate::Never
                || tool.agent().is_some_and(Self::restricts_calls)
        };
        self.policy || self.tools.iter().any(restricts)
    }

    fn check(&self, depth: usize, patterns: &dyn Patterns) -> Result<(), String> {
        if depth > limits::SUB_AGENTS {
            return Err(format!("sub-agents may nest {} deep", limits::SUB_AGENTS));
        }
        require(self.owner.as_deref() != Some(""), "owner must not be empty")?;
        require(self.limits.steps > 0, "limits.steps must be at least 1")?;
        require(self.lease_ms() > 0, "leaseMs must be at least 1")?;
        require(self.compact_at_tokens != Some(0), "compact.atTokens must be at least 1")?;
        check_expiry(self.expiry)?;
        if let Some(output) = &self.output {
            check_schema(&output.schema, patterns).map_err(|reason| format!("output: {reason}"))?;
        }
        for (index, tool) in self.tools.iter().enumerate() {
            let is_unique = self.tools.iter().take(index).all(|other| other.name != tool.name);
            require(is_unique, "another tool has this name")
                .and_then(|()| tool.check(depth, patterns))
                .map_err(|reason| format!("tool \"{}\": {reason}", tool.name))?;
        }
        Ok(())
    }
}

impl Tool {
    fn check(&self, depth: usize, patterns: &dyn Patterns) -> Result<(), String> {
        let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        require(
            (1..=64).contains(&self.name.len()) && self.name.bytes().all(is_legal),
            "a name is 1 to 64 letters, digits, \"_\" or \"-\"",
        )?;
        check_expiry(self.expiry)?;
        require(
            self.timeout_ms.is_none_or(|ms| (1..=limits::TIMER_MS).contains(&ms)),
            "timeoutMs must be from 1 to 2,147,483,647",
        )?;
        require(
            self.timeout_ms.is_none() || matches!(self.execute, Action::Function),
            "timeoutMs needs execute; to limit the wait for an answer, use expiry",
        )?;
        self.check_input(patterns)?;
        let is_gated = self.requires_confirmation != Gate::Never;
        require(!(is_gated && self.only_asks()), "a tool that only asks takes no confirmation")?;
        require(
            self.secret_fields.is_empty() || matches!(self.execute, Action::Function),
            "secretFields needs execute, which alone may see them",
        )?;
        self.check_review()?;
        let Some(agent) = self.agent() else { return Ok(()) };
        require(agent.model, "a sub-agent needs a model")?;
        agent.check(depth + 1, patterns)
    }

    fn check_review(&self) -> Result<(), String> {
        match &self.requires_review {
            ReviewGate::Never => return Ok(()),
            ReviewGate::Function => {}
            ReviewGate::Rule(rule) => {
                rule.check().map_err(|why| format!("requiresReview: {why}"))?
            }
        }
        require(!self.only_asks(), "a tool that only asks takes no review")?;
        require(
            self.secret_fields.is_empty(),
            "requiresReview takes no secretFields, since a secret cannot wait for approvers",
        )
    }

    fn check_input(&self, patterns: &dyn Patterns) -> Result<(), String> {
        let input = &self.input.schema;
        check_schema(input, patterns).map_err(|reason| format!("input: {reason}"))?;
        let is_object = input.is_object() && input.get("type").is_none_or(|name| name == "object");
        require(is_object, "input must be the schema of an object")?;
        let properties = schema::properties(input);
        let has_default =
            |name: &String| properties.and_then(|known| known.get(name)?.get("default")).is_some();
        require(
            !self.secret_fields.iter().any(has_default),
            "a secret field takes no default, which would be saved with its request",
        )?;
        let mut fields = self.user_input_fields.iter().chain(&self.secret_fields);
        match fields.find(|name| !properties.is_some_and(|known| known.contains_key(name))) {
            Some(name) => Err(format!("the field \"{name}\" is not a property of its input")),
            None => Ok(()),
        }
    }
}

pub(crate) fn check_schema(schema: &Value, patterns: &dyn Patterns) -> Result<(), String> {
    if json::depth(schema) > limits::SCHEMA_NESTING {
        return Err(format!(
            "the schema is nested more than {} levels deep",
            limits::SCHEMA_NESTING
        ));
    }
    if let Some(key) = schema::stray_member(schema) {
        return Err(format!(
            "this is no JSON Schema: it has \"{key}\", and no keyword such as \"type\". Give the \
             schema itself, as in {{ type: \"object\", properties: {{ ... }} }}"
        ));
    }
    schema::check(schema, patterns)
}

pub(super) fn check_name(what: &str, name: &str) -> Result<(), String> {
    let has_controls = name.bytes().any(|byte| byte.is_ascii_control());
    if name.trim().is_empty() || name.len() > limits::ID_BYTES || has_controls {
        let most = limits::ID_BYTES;
        return Err(format!("{what} is 1 to {most} bytes, without control characters"));
    }
    Ok(())
}

pub(super) fn check_expiry(expiry: Option<Expiry>) -> Result<(), String> {
    require(expiry.is_none_or(|expiry| expiry.after_ms > 0), "expiry.afterMs must be at least 1")
}

pub(super) fn require(holds: bool, reason: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(reason.into()) }
}
