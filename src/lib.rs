//! Runs an LLM agent until it needs a person, and continues it anywhere.
//!
//! Supply a store, a model and tools. A gated tool then runs only once it is approved, and never
//! twice by itself, however many processes answer. The repository's `docs/guarantees.md` says what
//! is promised, and what is not.
//!
//! ```
//! use askance::blocking::{Agent, Code, MemoryStore, Prompt, ToolContext};
//! use askance::config::{Action, Config, Gate, Tool};
//! use askance::message::{ModelTurn, Reply, ToolCall};
//! use askance::request::Answer;
//! use askance::run::{Completion, Failure};
//!
//! struct Deployer;
//!
//! impl Code for Deployer {
//!     // This stands for a real model: it calls the tool, and then says that it is done.
//!     fn model(&self, prompt: &Prompt) -> Result<ModelTurn, Failure> {
//!         let call = ToolCall { name: "deploy".into(), ..ToolCall::default() };
//!         let reply = match prompt.messages.len() {
//!             1 => Reply { tool_calls: vec![call], ..Reply::default() },
//!             _ => Reply { text: "The site is live.".into(), ..Reply::default() },
//!         };
//!         Ok(reply.into())
//!     }
//!
//!     fn execute(&self, call: &ToolContext) -> Completion {
//!         match call.tool.as_str() {
//!             "deploy" => Completion::Value("Deployed.".into()),
//!             _ => Completion::Failed(Failure::new("unknown_tool", "There is no such tool.")),
//!         }
//!     }
//! }
//!
//! // `Function` means that `Code::execute` runs it.
//! let mut deploy = Tool::new("deploy", Action::Function);
//! deploy.requires_confirmation = Gate::Always;
//! let mut config = Config::default();
//! config.tools.push(deploy);
//! let agent = Agent::new(config, Deployer, MemoryStore::default())?;
//!
//! // Each call gives the run, and beside it the log of its messages.
//! let paused = agent.run("release-1", "Deploy the site.")?.run;
//! let request = paused.pending()[0];
//! assert_eq!(request.message, "Allow deploy to run?");
//!
//! let done = agent.resume("release-1", vec![Answer::approve(&request.id)])?.run;
//! assert_eq!(done.view().text, Some("The site is live."));
//! # Ok::<(), askance::error::Error>(())
//! ```
//!
//! | Module | Use it to |
//! |---|---|
//! | [`blocking`] | Run an agent on threads, as above |
//! | [`config`], [`message`], [`request`] | Describe the agent, its transcript, and what it asks |
//! | [`session`] | Run one on an async runtime. It makes every decision, and you do the IO |
//! | [`run`] | Work the state machine by hand |
//! | [`wire`] | Write a provider's requests, and read its streams |

// A panic would trap the wasm instance, and with it every run in the tab or isolate.
#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::unreachable,
        clippy::indexing_slicing,
        clippy::string_slice
    )
)]

#[cfg(not(target_arch = "wasm32"))]
pub mod blocking;
pub mod config;
pub mod error;
#[cfg(any(target_arch = "wasm32", test))]
mod host;
pub mod json;
mod limits;
pub mod message;
mod redact;
pub mod request;
pub mod run;
pub mod schema;
pub mod session;
pub mod snapshot;
mod transcript;
pub mod wire;
