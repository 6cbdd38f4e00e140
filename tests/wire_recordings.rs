//! Real providers' responses, from the folder that `ASKANCE_TEST_DATA` names.
#![allow(clippy::disallowed_methods, reason = "the recordings are files")]

#[path = "support/wire.rs"]
mod wire;

use std::io::Write;
use std::path::Path;

use askance::json;
use askance::json::Value;
use askance::message::{Finish, Reply};
use askance::wire::{Api, Failure};
use wire::decode;

struct Recording {
    name: String,
    api: Api,
    status: u16,
    body: String,
    expect: Value,
}

fn recordings() -> Vec<Recording> {
    let Ok(data) = std::env::var("ASKANCE_TEST_DATA") else {
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr().write_all(b"skipped: ASKANCE_TEST_DATA is unset\n").unwrap();
        return Vec::new();
    };
    let read = |file: &str| std::fs::read_to_string(Path::new(&data).join("recordings").join(file));
    let index: Vec<Value> = serde_json::from_str(&read("index.json").unwrap()).unwrap();
    assert!(index.len() >= 74);
    let load = |entry: Value| Recording {
        name: entry["file"].as_str().unwrap().into(),
        api: if entry["api"] == "anthropic" { Api::Anthropic } else { Api::OpenAiChat },
        status: entry["status"].as_u64().unwrap() as u16,
        body: read(entry["file"].as_str().unwrap()).unwrap(),
        expect: entry["expect"].clone(),
    };
    let responses = read("openai-responses/index.json").unwrap();
    let responses: Vec<Value> = serde_json::from_str(&responses).unwrap();
    assert!(responses.len() >= 40);
    let load_response = |entry: Value| {
        let name = format!("openai-responses/{}", entry["file"].as_str().unwrap());
        let Value::Array(texts) = &entry["expect"]["texts"] else { panic!("{name} has no texts") };
        let (expect, usage) = (&entry["expect"], &entry["expect"]["usage"]);
        let expect = json!({
            "text": texts.iter().filter_map(Value::as_str).collect::<String>(),
            "toolCalls": expect["toolCalls"],
            "truncated": expect["truncated"],
            "usage": { "input": usage["input"], "output": usage["output"] },
        });
        Recording {
            api: Api::OpenAiResponses,
            status: 200,
            body: read(&name).unwrap(),
            name,
            expect,
        }
    };
    index.into_iter().map(load).chain(responses.into_iter().map(load_response)).collect()
}

/// A result in the terms of the index.
fn summary(result: &Result<Reply, Failure>, with_usage: bool) -> Value {
    let Ok(reply) = result else { return json!({ "error": true }) };
    let calls = reply.tool_calls.iter().map(|call| {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap();
        json!({ "name": call.name, "arguments": arguments })
    });
    let mut summary = json!({
        "text": reply.text,
        "toolCalls": calls.collect::<Value>(),
        "truncated": reply.finish == Finish::Length,
    });
    if with_usage {
        summary["usage"] = json!(reply.usage);
    }
    summary
}

#[test]
fn each_gives_its_expected_result_however_it_is_split() {
    for Recording { name, api, status, body, expect } in recordings() {
        let whole = decode(api, status, [body.as_bytes()]);
        assert_eq!(summary(&whole, expect.get("usage").is_some()), expect, "{name}");
        for line_end in ["\n", "\r\n", "\r"] {
            let body = format!("\u{feff}{}", body.replace('\n', line_end));
            for size in [1, 2, 3, 5, 7, 64, 1000] {
                let split = decode(api, status, body.as_bytes().chunks(size));
                assert_eq!(split, whole, "{name} by {size} with {line_end:?}");
            }
        }
    }
}

#[test]
fn one_that_ends_early_fails_or_has_lost_nothing() {
    for Recording { name, api, status, body, .. } in recordings() {
        let Ok(whole) = decode(api, status, [body.as_bytes()]) else { continue };
        let line_ends = body.match_indices('\n').map(|(at, _)| at);
        for end in (0..body.len()).step_by(97).chain(line_ends) {
            match decode(api, status, [&body.as_bytes()[..end]]) {
                Ok(reply) => assert_eq!(Reply { usage: whole.usage, ..reply }, whole, "{name}"),
                Err(failure) => assert_eq!(failure.code(), "network", "{name} at {end}"),
            }
        }
    }
}

#[test]
fn errors_have_a_code_and_the_providers_words() {
    for Recording { name, api, status, body, .. } in recordings() {
        let Err(failure) = decode(api, status, [body.as_bytes()]) else { continue };
        let code = match status {
            401 => "authentication",
            _ if name.contains("context-size") => "context_overflow",
            _ => "model_failed",
        };
        assert_eq!(failure.code(), code, "{name}");
        let words = failure.message().strip_suffix(&format!(" (HTTP {status})")).unwrap();
        assert!(body.contains(&format!(":\"{words}\"")), "{name}: {words}");
        let mut exchange = wire::exchange(api, json!({ "model": "m" }));
        assert!(exchange.recover(failure, 0.0, 0.0).is_err(), "{name} would be retried");
    }
}
