//! Any bytes, read as a response by each API's decoder. Response bodies make good seeds.

#![no_main]

use askance::json;
use askance::message::{Finish, Reply};
use askance::wire::{Api, Delta, Exchange, Failure};
use libfuzzer_sys::fuzz_target;

const OPTIONS: &str = r#"{ "model": "m", "maxRetries": 0 }"#;
const HELLO: &str = r#"{ "messages": [{ "role": "user", "content": "Hello" }] }"#;

fn decode(api: Api, status: u16, bytes: &[u8], chunk_size: usize) -> Result<Reply, Failure> {
    let header = String::from_utf8_lossy(&bytes[..bytes.len().min(29)]).into_owned();
    let mut exchange = Exchange::new(api, OPTIONS, HELLO).unwrap();
    let mut decoder = exchange.decoder(status, &|_| Some(header.clone()));
    let pushed = bytes.chunks(chunk_size).try_for_each(|chunk| decoder.push(chunk));
    let reply = pushed.and_then(|()| decoder.finish()).inspect_err(|failure| {
        let _ = exchange.recover(failure.clone(), 0.0, 0.5);
    })?;
    let streamed = decoder.deltas().into_iter().fold(String::new(), |so_far, delta| match delta {
        Delta::Text(text) => so_far + &text,
        Delta::Dropped => String::new(),
        _ => so_far,
    });
    assert_eq!(streamed, reply.text);
    Ok(reply)
}

/// Whatever was decoded can go back in the next request.
fn send_back(api: Api, reply: Reply) {
    let calls = [reply.tool_calls, reply.cut_calls].concat();
    let sent = calls.iter().map(
        |call| serde_json::json!({ "id": call.id, "name": call.name, "arguments": call.arguments }),
    );
    let said = json!({
        "role": "assistant",
        "content": reply.text,
        "toolCalls": sent.collect::<Vec<_>>(),
        "providerData": reply.provider_data,
    });
    let request = json!({
        "messages": [{ "role": "user", "content": "Hello" }, said],
        "tools": [{ "name": "look", "inputSchema": { "properties": { "$top": {} } } }],
    });
    let exchange = Exchange::new(api, OPTIONS, &request.to_string()).unwrap();
    let result = match api {
        Api::OpenAiChat => r#""tool_call_id":"#,
        Api::OpenAiResponses => r#""type":"function_call_output""#,
        Api::Anthropic => r#""tool_use_id":"#,
        _ => r#""type":"tool-result""#,
    };
    assert!(exchange.body().matches(result).count() >= calls.len());
}

fuzz_target!(|bytes: &[u8]| {
    let chunk_size = 1 + bytes.len() % 17;
    for api in [Api::OpenAiChat, Api::OpenAiResponses, Api::Anthropic, Api::AiSdk] {
        let whole = decode(api, 200, bytes, usize::MAX);
        assert_eq!(whole, decode(api, 200, bytes, chunk_size), "the split changed the result");
        let Ok(reply) = whole else { continue };
        if reply.finish == Finish::Length {
            for call in &reply.tool_calls {
                let text = call.arguments.trim_start_matches('\u{feff}');
                let parsed = serde_json::from_str::<serde_json::Value>(text);
                assert!(!parsed.is_err_and(|error| error.is_eof()), "a cut call would run");
            }
        } else {
            assert!(reply.cut_calls.is_empty());
        }
        send_back(api, reply);
    }
    assert!(decode(Api::OpenAiChat, 429, bytes, chunk_size).is_err());
});
