//! What a failure is called, whether it is retried, and after how long.

#[path = "support/wire.rs"]
mod wire;

use askance::json;
use askance::json::Value;
use askance::wire::{Api, Exchange, Failure};
use wire::{decode, exchange};

/// Fri, 01 Mar 2024 00:00:00 GMT, the day after a leap day.
const NOW_MS: f64 = 1_709_251_200_000.0;

fn failure(exchange: &Exchange, status: u16, headers: &Value, body: &str) -> Failure {
    let mut decoder = exchange.decoder(status, &|name| headers[name].as_str().map(Into::into));
    decoder.push(body.as_bytes()).and_then(|()| decoder.finish()).unwrap_err()
}

fn first_wait(status: u16, headers: Value, body: &str) -> Option<f64> {
    let mut exchange = exchange(Api::OpenAiChat, json!({ "model": "m" }));
    exchange.recover(failure(&exchange, status, &headers, body), NOW_MS, 0.0).ok()
}

#[test]
fn each_kind_has_its_code() {
    let kinds = [
        (401, "", "authentication"),
        (403, "Forbidden", "authentication"),
        (400, r#"[{"error":{"message":"API key not valid."}}]"#, "authentication"),
        (429, r#"{"error":{"message":"Reduce the length, or wait"}}"#, "rate_limit"),
        (413, r#"{"error":{"code":"rate_limit_exceeded","message":"Per minute"}}"#, "rate_limit"),
        (413, "<html>Too large</html>", "context_overflow"),
        (400, r#"{"error":{"code":"context_length_exceeded","message":"No"}}"#, "context_overflow"),
        (400, r#"{"error":{"message":"prompt is too long: 9 > 8"}}"#, "context_overflow"),
        (400, r#"{"error":{"code":"content_filter","message":"No"}}"#, "refusal"),
        (504, "", "network"),
        (307, "", "invalid_config"),
        (404, "", "model_failed"),
        (529, r#"{"error":{"type":"overloaded_error","message":"Busy"}}"#, "model_failed"),
    ];
    for (status, body, code) in kinds {
        let failure = decode(Api::OpenAiChat, status, [body.as_bytes()]).unwrap_err();
        assert_eq!(failure.code(), code, "{status} {body}");
    }
}

#[test]
fn what_may_pass_is_retried() {
    for status in [408, 409, 429, 500, 503, 529] {
        assert_eq!(first_wait(status, json!({}), ""), Some(500.0), "{status}");
    }
    for status in [400, 401, 402, 403, 404, 413, 422] {
        assert_eq!(first_wait(status, json!({}), ""), None, "{status}");
    }
    let overloaded = r#"data: {"type":"error","error":{"type":"overloaded_error"}}"#;
    assert_eq!(first_wait(200, json!({}), overloaded), Some(500.0));
    let invalid = r#"data: {"type":"error","error":{"type":"invalid_request_error"}}"#;
    assert_eq!(first_wait(200, json!({}), invalid), None);
}

#[test]
fn an_empty_account_is_not_retried() {
    let errors = [
        json!({ "code": "insufficient_quota" }),
        json!({ "details": { "error_code": "enforced_spend_limit_reached" } }),
    ];
    for error in errors {
        assert_eq!(first_wait(429, json!({}), &json!({ "error": error }).to_string()), None);
    }
}

#[test]
fn the_providers_headers_decide() {
    assert_eq!(first_wait(500, json!({ "x-should-retry": "false" }), ""), None);
    assert_eq!(first_wait(400, json!({ "x-should-retry": "true" }), ""), Some(500.0));
    let both = json!({ "retry-after-ms": "12.5", "retry-after": "9" });
    assert_eq!(first_wait(429, both, ""), Some(12.5));
    let waits = [
        ("0", 0.0),
        ("1.5", 1500.0),
        ("60", 60_000.0),
        ("Fri, 01 Mar 2024 00:00:07 GMT", 7000.0),
        // These fall back to the backoff.
        ("61", 500.0),
        ("-1", 500.0),
        ("soon", 500.0),
        ("Thu, 29 Feb 2024 23:59:59 GMT", 500.0),
        ("Sat, 01 Jan 0000 00:00:00 GMT", 500.0),
    ];
    for (header, wait_ms) in waits {
        assert_eq!(
            first_wait(429, json!({ "retry-after": header }), ""),
            Some(wait_ms),
            "{header}"
        );
    }
}

#[test]
fn backoff_doubles_to_eight_seconds_less_jitter() {
    let waits = |options: Value, random| {
        let mut exchange = exchange(Api::Anthropic, options);
        let next = || exchange.recover(Failure::network("Down"), NOW_MS, random).ok();
        std::iter::from_fn(next).collect::<Vec<_>>()
    };
    assert_eq!(waits(json!({ "model": "m" }), 1.0), [375.0, 750.0]);
    let six = waits(json!({ "model": "m", "maxRetries": 6 }), 0.0);
    assert_eq!(six, [500.0, 1000.0, 2000.0, 4000.0, 8000.0, 8000.0]);
}

#[test]
fn a_key_is_hidden_before_a_long_message_is_cut() {
    let told = |key: &str, body: &str| {
        let mut exchange = exchange(Api::OpenAiChat, json!({ "model": "m", "apiKey": key }));
        let failure = failure(&exchange, 401, &json!({}), body);
        exchange.recover(failure, NOW_MS, 0.0).unwrap_err().to_string()
    };
    let long = told("sk-0123456789", &format!("{}sk-0123456789 and more", "é".repeat(1990)));
    assert!(long.ends_with("é[redacted]"), "{long}");
    assert_eq!(told("x", "Key x has expired"), "Key [redacted] has expired (HTTP 401)");
}
