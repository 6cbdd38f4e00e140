//! The ways in which real servers stray from the protocol that they claim to speak.

#[path = "support/wire.rs"]
mod wire;

use askance::json;
use askance::json::Value;
use askance::message::{Finish, Reply, ToolCall, Usage};
use askance::wire::{Api, Failure};
use wire::decode;

fn stream(api: Api, events: &[Value]) -> Result<Reply, Failure> {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    decode(api, 200, body.as_bytes().chunks(5))
}

fn chat(deltas: Value, finish: &str) -> Result<Reply, Failure> {
    let deltas = deltas.as_array().unwrap().iter();
    let mut chunks: Vec<_> =
        deltas.map(|delta| json!({ "choices": [{ "delta": delta }] })).collect();
    chunks.push(json!({ "choices": [{ "delta": {}, "finish_reason": finish }] }));
    stream(Api::OpenAiChat, &chunks)
}

fn written(calls: &[ToolCall]) -> String {
    calls.iter().map(|call| format!("{}({})", call.name, call.arguments)).collect()
}

/// The calls made by fragments, each `[index, id, name, arguments]`.
fn calls(fragments: Value) -> String {
    let deltas = fragments.as_array().unwrap().iter().map(|row| {
        let function = json!({ "name": row[2], "arguments": row[3] });
        json!({ "tool_calls": [{ "index": row[0], "id": row[1], "function": function }] })
    });
    written(&chat(deltas.collect(), "stop").unwrap().tool_calls)
}

#[test]
fn fragments_find_their_call() {
    let shapes = [
        (
            "no index",
            json!([[null, "1", "a", "{"], [null, null, null, "}"], [null, "2", "b", "{}"]]),
        ),
        ("every index 0", json!([[0, "1", "a", "{}"], [0, "2", "b", "{"], [0, null, null, "}"]])),
        ("first index 1", json!([[1, "1", "a", "{}"], [2, "2", "b", "{}"]])),
        ("empty ids", json!([[null, "", "a", "{}"], [null, "", "b", "{}"]])),
        ("empty ids at index 0", json!([[0, "", "a", ""], [0, "", "b", "{}"]])),
        ("one id for all", json!([[0, "1", "a", "{}"], [1, "1", "b", "{}"]])),
        (
            "later id and name empty",
            json!([[0, "1", "a", "{"], [0, "", "", "}"], [1, "2", "b", "{}"]]),
        ),
        (
            "id and name repeated",
            json!([[0, "1", "a", "{"], [0, "1", "a", "}"], [1, "2", "b", "{}"]]),
        ),
        (
            "a new id each time",
            json!([[0, "1", "a", "{"], [0, "9", null, "}"], [1, "2", "b", "{}"]]),
        ),
        (
            "a new index each time",
            json!([[0, "1", "a", "{"], [1, "1", null, "}"], [2, "2", "b", "{}"]]),
        ),
        (
            "a whole call twice",
            json!([[0, "1", "a", "{}"], [0, "1", "a", "{}"], [1, "2", "b", "{}"]]),
        ),
        (
            "name after arguments",
            json!([[0, "1", null, "{}"], [0, null, "a", ""], [1, "2", "b", "{}"]]),
        ),
        ("no arguments", json!([[0, "1", "a", null], [1, "2", "b", ""]])),
        ("objects", json!([[0, "1", "a", {}], [1, "2", "b", {}]])),
        ("mixed by index", json!([[0, "1", "a", "{"], [1, "2", "b", "{}"], [0, null, null, "}"]])),
        ("mixed by id", json!([[0, "1", "a", "{"], [0, "2", "b", "{}"], [0, "1", null, "}"]])),
        ("an empty entry", json!([[0, "1", "a", "{}"], [1, "2", "b", "{}"], [2, "", "", ""]])),
    ];
    for (shape, fragments) in shapes {
        assert_eq!(calls(fragments), "a({})b({})", "{shape}");
    }
}

#[test]
fn only_whole_arguments_part_two_calls_of_one_tool() {
    assert_eq!(calls(json!([[0, "", "a", "{}"], [0, "", "a", "{}"]])), "a({})a({})");
    let inside_a_string = json!([[0, "", "a", r#"{"x":"\"}"#], [0, "", "a", r#"{"}"#]]);
    assert_eq!(calls(inside_a_string), r#"a({"x":"\"}{"})"#);
}

#[test]
fn arguments_that_come_more_than_once_are_one_call() {
    let whole = r#"{"x":{"y":1}}"#;
    let shapes: [&[&str]; 8] = [
        &["{}", whole],
        &[whole, "{}"],
        &["{}", r#"{"x":"#, r#"{"y":1}"#, "}"],
        &[whole, r#"{ "x": { "y": 1 } }"#],
        &[r#"{"x""#, r#":{"y":1}}"#, whole],
        &[whole, r#"{"x""#, r#":{"y":1}}"#],
        &[r#"{"x""#, r#"{"x":{"y""#, whole],
        &[r#"{"x""#, r#":{"y""#, whole],
    ];
    for pieces in shapes {
        for is_named_again in [false, true] {
            let rows =
                pieces.iter().enumerate().map(|(at, piece)| match at == 0 || is_named_again {
                    true => json!([0, "1", "a", piece]),
                    false => json!([0, null, null, piece]),
                });
            assert_eq!(calls(rows.collect()), format!("a({whole})"), "{pieces:?}");
        }
    }
}

#[test]
fn arguments_that_differ_are_not_chosen_between() {
    let (one, two) = (r#"{"x":1}"#, r#"{"x":2}"#);
    assert_eq!(calls(json!([[0, "1", "a", one], [0, null, null, two]])), format!("a({one}{two})"));
    assert_eq!(calls(json!([[0, "1", "a", one], [0, "1", "a", two]])), format!("a({one})a({two})"));
}

#[test]
fn the_legacy_function_call_is_a_call() {
    let deltas = json!([
        { "function_call": { "name": "a", "arguments": "{" } },
        { "function_call": { "arguments": "}" } },
    ]);
    assert_eq!(written(&chat(deltas, "function_call").unwrap().tool_calls), "a({})");
}

#[test]
fn numbers_in_object_arguments_keep_every_digit() {
    let input = r#"{"id":123456789012345678901234567890,"note":"\"input\": {"}"#;
    let function = format!(r#"{{"name":"a","arguments": {input}}}"#);
    let completion =
        format!(r#"{{"choices":[{{"message":{{"tool_calls":[{{"function":{function}}}]}}}}]}}"#);
    let message = format!(r#"{{"content":[{{"type":"tool_use","name":"a","input":{input}}}]}}"#);
    for (api, body) in [(Api::OpenAiChat, completion), (Api::Anthropic, message)] {
        assert_eq!(decode(api, 200, [body.as_bytes()]).unwrap().tool_calls[0].arguments, input);
    }
}

#[test]
fn a_cut_call_is_set_apart_with_its_own_data() {
    let call = |index, name: &str, arguments| {
        let function = json!({ "name": name, "arguments": arguments });
        json!({ "tool_calls": [{ "index": index, "function": function, "extra_content": name }] })
    };
    let deltas = json!([call(0, "a", "{\"x"), call(1, "b", "{}"), call(2, "c", "")]);
    let reply = chat(deltas, "length").unwrap();
    assert_eq!(written(&reply.tool_calls), "b({})");
    assert_eq!(written(&reply.cut_calls), "a({\"x)c()");
    let kept = ["b", "a", "c"].map(|name| json!({ "extra_content": name }));
    assert_eq!(reply.provider_data.unwrap()["value"]["calls"], json!(kept));
}

#[test]
fn a_last_call_that_the_server_closed_counts_as_cut() {
    let call = |name| json!({ "type": "tool_use", "id": name, "name": name, "input": { "x": 1 } });
    for reason in ["max_tokens", "model_context_window_exceeded"] {
        let body = json!({ "content": [call("a"), call("b")], "stop_reason": reason }).to_string();
        let reply = decode(Api::Anthropic, 200, [body.as_bytes()]).unwrap();
        assert_eq!((&*reply.tool_calls[0].name, reply.tool_calls.len()), ("a", 1));
        assert_eq!(reply.cut_calls[0].name, "b");
    }
}

#[test]
fn a_second_finish_reason_does_not_hide_a_cut() {
    let finish = |reason| json!({ "choices": [{ "delta": {}, "finish_reason": reason }] });
    let reply = stream(Api::OpenAiChat, &[finish("length"), finish("stop")]).unwrap();
    assert_eq!(reply.finish, Finish::Length);
}

#[test]
fn content_may_be_a_list_and_usage_under_x_groq() {
    let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm" }] });
    let delta = json!({ "content": [thinking, { "type": "text", "text": "Hi" }] });
    let chunk = json!({
        "choices": [{ "delta": delta, "finish_reason": "stop" }],
        "x_groq": { "usage": { "prompt_tokens": 3, "completion_tokens": 4 } },
    });
    let reply = stream(Api::OpenAiChat, &[chunk]).unwrap();
    assert_eq!((&*reply.text, reply.usage), ("Hi", Usage { input: 3, output: 4 }));
}

#[test]
fn a_refusal_has_its_words_and_no_calls() {
    let call = json!({ "tool_calls": [{ "function": { "name": "a", "arguments": "{}" } }] });
    let reply = chat(json!([call, { "refusal": "No" }, { "refusal": "." }]), "stop").unwrap();
    assert_eq!((reply.finish, reply.refusal.as_deref()), (Finish::Refusal, Some("No.")));
    assert_eq!(reply.tool_calls, []);
    assert_eq!(chat(json!([]), "content_filter").unwrap().finish, Finish::Refusal);

    let body = br#"{"content":[],"stop_reason":"refusal","stop_details":{"explanation":"No."}}"#;
    let reply = decode(Api::Anthropic, 200, [&body[..]]).unwrap();
    assert_eq!((reply.finish, reply.refusal.as_deref()), (Finish::Refusal, Some("No.")));
}

#[test]
fn an_error_within_a_stream_fails_the_turn() {
    let errors = [
        (r#"data: {"error":{"code":429,"message":"Oh"},"choices":[{"delta":{}}]}"#, "rate_limit"),
        (r#"data: {"choices":[{"error":{"code":502,"message":"Oh"}}]}"#, "model_failed"),
        (r#"data: {"error":"Oh"}"#, "model_failed"),
        (r#"data: {"object":"error","message":"Oh","code":401}"#, "authentication"),
        (
            r#"data: {"type":"error","error":{"type":"rate_limit_error","message":"Oh"}}"#,
            "rate_limit",
        ),
        (
            "event: error\ndata: {\"error\":{\"code\":\"tool_use_failed\",\"message\":\"Oh\"}}",
            "model_failed",
        ),
        ("event: error\ndata: Oh", "model_failed"),
        (r#"error: {"type":"exceed_context_size_error","message":"Oh"}"#, "context_overflow"),
    ];
    for (event, code) in errors {
        let body =
            format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"Hi\"}}}}]}}\n\n{event}\n\n");
        let failure = decode(Api::OpenAiChat, 200, [body.as_bytes()]).unwrap_err();
        assert_eq!((failure.code(), failure.message()), (code, "Oh"), "{event}");
    }
}

#[test]
fn a_turn_that_the_provider_gave_up_on_is_discarded() {
    assert_eq!(chat(json!([{ "content": "Hi" }]), "error").unwrap_err().code(), "model_failed");
    let call = json!({ "type": "tool_use", "id": "1", "name": "a", "input": {} });
    let body = json!({ "content": [call], "stop_reason": "schema_enforcement_failed" }).to_string();
    assert_eq!(decode(Api::Anthropic, 200, [body.as_bytes()]).unwrap_err().code(), "model_failed");
}

#[test]
fn what_is_no_reply_is_not_an_empty_one() {
    let bodies = ["", "data: [DONE]\n\n", "{}", "[]", "<html>Sign in</html>", "data: {oops\n\n"];
    for api in [Api::OpenAiChat, Api::OpenAiResponses, Api::Anthropic] {
        for body in bodies {
            assert!(decode(api, 200, [body.as_bytes()]).is_err(), "{body}");
        }
    }
}

#[test]
fn an_event_may_span_lines_among_comments_and_other_fields() {
    let body = ": hello\nid: 1\nretry: 5\n\ndata:\n\nevent: ping\ndata: pong\n\n\
        data:{\"choices\":\n: and\ndata: [{\"delta\":{\"content\":\"Hi\"}}]}\n\ndata: [DONE]\n\nnoise";
    assert_eq!(decode(Api::OpenAiChat, 200, body.as_bytes().chunks(1)).unwrap().text, "Hi");
}

#[test]
fn nothing_grows_without_limit() {
    let endless = |start: &'static str, piece: String| {
        let piece = piece.repeat((1 << 16) / piece.len() + 1);
        let chunks = [start.as_bytes()].into_iter().chain(std::iter::repeat(piece.as_bytes()));
        let failure = decode(Api::OpenAiChat, 200, chunks).unwrap_err();
        assert_eq!(failure.code(), "limit_exceeded");
        failure.to_string()
    };
    assert!(endless("data: ", "x".into()).contains("8 MiB"));
    assert!(endless("", format!("data: {}\n", "x".repeat(999))).contains("8 MiB"));
    assert!(endless("{", " ".into()).contains("8 MiB"));
    assert!(endless("", format!(": {}\n", "x".repeat(9999))).contains("64 MiB"));
    let call = json!({ "tool_calls": [{ "function": { "name": "a", "arguments": "{}" } }] });
    let event = format!("data: {}\n\n", json!({ "choices": [{ "delta": call }] }));
    assert!(endless("", event).contains("1,024 calls"));
}
