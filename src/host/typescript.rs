//! Generates `src/js/runtime/protocol.ts`.
#![allow(clippy::disallowed_methods, reason = "it keeps a source file up to date")]

use ts_rs::{Config, TS};

use super::protocol::{Action, Command, Ending, Event, Piece, Verb};
use crate::run::revive::{Instance, InstanceKind, Reparse, Replacement, Revival};
use crate::run::{
    Aside, Clip, Completion, Effect, Failure, Invocation, Job, Notice, Reason, Task, Transcript,
    Verdict,
};
use crate::schema::Issue;
use crate::session::{Imported, Liveness};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/js/runtime/protocol.ts");

const OPENING: &str = r#"// Generated from the Rust types by `cargo test typescript`. Do not edit.
import type { AskanceError } from "../error.js";
import type { Attempt } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { Change } from "../types/store.js";
import type { Approval, ToolContext } from "../types/tool.js";
import type { LogEntry as Entry, View } from "./entry.js";
import type { JsonText } from "./json-text.js";
"#;

macro_rules! written_as {
    ($type:ty, $name:literal) => {
        impl TS for $type {
            type WithoutGenerics = Self;
            type OptionInnerType = Self;

            fn name(_: &Config) -> String {
                $name.into()
            }

            fn inline(_: &Config) -> String {
                $name.into()
            }
        }
    };
}

written_as!(crate::json::Value, "unknown");
#[cfg(target_arch = "wasm32")]
written_as!(super::text::Text, "string");

macro_rules! declarations {
    ($config:expr; $($type:ty),*) => { [$(format!("export {}\n", <$type>::decl($config))),*] };
}

#[test]
fn typescript_protocol_is_up_to_date() {
    let config = Config::new().with_large_int("number");
    let declarations = declarations!(&config;
        Command, Verb, Piece, Action, Imported, Event, Liveness, Ending,
        Effect, Job, Task, Notice, Reason, Transcript, Clip, Aside, Invocation, Completion, Verdict, Issue, Failure,
        Reparse, Instance, InstanceKind, Revival, Replacement
    );
    let text = format!("{OPENING}\n{}", declarations.join("\n")).replace(" \n", "\n");
    // serde-wasm-bindgen writes `None` as `undefined`, and JSON leaves it out.
    let text = text.replace(" | null", " | undefined");
    if std::fs::read_to_string(FILE).ok().as_ref() != Some(&text) {
        std::fs::write(FILE, text).unwrap();
        panic!("protocol.ts was out of date, and has been written anew");
    }
}
