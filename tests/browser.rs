//! The crate's own wasm in a real browser, over real IndexedDB. Run it with `npm test -- wasm-pack`,
//! which first bundles tests/support/browser-glue.js.
#![cfg(target_arch = "wasm32")]

use askance::config::Tool;
use askance::json;
use askance::json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

// The test runner serves the crate's folder. Each function makes a new agent on the named database,
// and gives JSON.
#[wasm_bindgen(raw_module = "/build/browser-glue.js")]
extern "C" {
    async fn pause(database: &str, tool: &str, arguments: &str) -> JsValue;
    async fn resume(database: &str, request: &str, input: &str) -> JsValue;
    #[wasm_bindgen(js_name = "move")]
    async fn move_by_snapshot(from: &str, to: &str) -> JsValue;
    #[wasm_bindgen(js_name = askProvider)]
    async fn ask_provider(database: &str, chunks: Vec<String>) -> JsValue;
    #[wasm_bindgen(js_name = hasDatabase)]
    async fn has_database(name: &str) -> JsValue;
}

fn parsed(json: JsValue) -> Value {
    json.as_string().unwrap().parse().unwrap()
}

async fn answer(database: &str, run: &Value, input: &Value) -> Value {
    parsed(resume(database, run["pending"][0]["id"].as_str().unwrap(), &input.to_string()).await)
}

/// Guards against: Pausing does not work in a browser.
#[wasm_bindgen_test]
async fn each_kind_of_pause_is_answered_by_a_new_agent_from_indexed_db() {
    let questions = json!({ "questions": [{ "question": "Size?", "options": ["S", "L"] }] });
    let cases = [
        ("confirmation", "pay", json!({}), json!({ "approved": true }), "Paid.", 1),
        ("review", "refund", json!({}), json!({ "approved": true }), "Back.", 1),
        ("user_input", "ship", json!({}), json!({ "address": "Main St" }), "Main St", 1),
        (
            "question",
            "ask_user_question",
            questions,
            json!({ "Size?": { "values": ["L"] } }),
            "L",
            0,
        ),
        ("provide_input", "ask_user", json!({ "question": "Why?" }), json!("Rent"), "Rent", 0),
        ("tool_input", "book", json!({}), json!("4A"), "Seat 4A", 2),
        ("external_tool", "locate", json!({}), json!({ "result": "Oslo" }), "Oslo", 0),
        ("unknown_outcome", "wire", json!({}), json!({ "action": "succeeded" }), "succeeded", 1),
    ];
    for (kind, tool, arguments, input, result, executions) in cases {
        let run = parsed(pause(kind, tool, &arguments.to_string()).await);
        assert_eq!([&run["status"], &run["pending"][0]["kind"]], ["awaiting_input", kind]);
        assert_eq!(has_database(kind).await, true);

        // The second answer finds the work done.
        for _ in 0..2 {
            let done = answer(kind, &run, &input).await;
            assert_eq!([&done["text"], &done["messages"][2]["outcome"]], ["Done.", "ok"], "{kind}");
            assert!(done["messages"][2]["content"].as_str().unwrap().contains(result), "{done}");
            assert_eq!(done["executions"].as_u64(), Some(executions), "{kind}");
        }
    }
}

#[wasm_bindgen_test]
async fn a_paused_run_moves_to_another_database_as_a_snapshot() {
    pause("left", "pay", "{}").await;
    let moved = parsed(move_by_snapshot("left", "reached").await);
    let done = answer("reached", &moved, &json!({ "approved": true })).await;
    assert_eq!(done["status"], "completed");
    assert_eq!(done["executions"], json!(1));
}

#[wasm_bindgen_test]
async fn a_providers_stream_becomes_deltas_and_a_saved_reply() {
    let chunk = |delta: &str, finish: &str| {
        format!(r#"data: {{"choices":[{{"index":0,"delta":{delta},"finish_reason":{finish}}}]}}"#)
            + "\n\n"
    };
    let stream =
        [chunk(r#"{"content":"Hel"}"#, "null"), chunk(r#"{"content":"lo."}"#, r#""stop""#)];
    let seen = parsed(
        ask_provider("provider", [&stream[..], &["data: [DONE]\n\n".into()]].concat()).await,
    );
    assert_eq!(seen["sent"]["messages"], json!([{ "role": "user", "content": "Hello?" }]));
    assert_eq!(seen["deltas"], json!(["Hel", "lo."]));
    assert_eq!(seen["stored"], "Hello.");
}

#[wasm_bindgen_test]
fn a_misspelt_option_is_refused_through_serde_wasm_bindgen_too() {
    let tool =
        js_sys::JSON::parse(r#"{ "name": "pay", "requiresConfirmaton": "always" }"#).unwrap();
    let refusal = serde_wasm_bindgen::from_value::<Tool>(tool).unwrap_err().to_string();
    assert!(refusal.contains("unknown field \"requiresConfirmaton\""), "{refusal}");
}
