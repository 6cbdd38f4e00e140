//! The crate's own driver in a real browser, over real IndexedDB. Run it with
//! `npm test -- wasm-pack`, which first bundles tests/support/browser-glue.js.
#![cfg(target_arch = "wasm32")]

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

// The test runner serves the crate's folder.
#[wasm_bindgen(raw_module = "/build/browser-glue.js")]
extern "C" {
    #[wasm_bindgen(js_name = useEngine)]
    fn use_engine(prepare: JsValue, operate: JsValue, snapshot_limit: JsValue);
    async fn pause(database: &str, execute: &JsValue) -> JsValue;
    async fn resume(database: &str, execute: &JsValue, run: &str, request: &str) -> JsValue;
    #[wasm_bindgen(js_name = "move")]
    async fn move_by_snapshot(from: &str, to: &str, run: &str) -> JsValue;
    #[wasm_bindgen(js_name = hasDatabase)]
    async fn has_database(name: &str) -> JsValue;
}

fn hand_over_the_driver() {
    let prepare = |config: String, matcher: JsValue| {
        askance::prepare(config, matcher.unchecked_ref()).map_err(JsValue::from)
    };
    let operate = |host: JsValue, config: String, command: String| {
        JsValue::from(askance::operate(host.unchecked_into(), config, &command))
    };
    use_engine(
        Closure::<dyn Fn(_, _) -> _>::new(prepare).into_js_value(),
        Closure::<dyn Fn(_, _, _) -> _>::new(operate).into_js_value(),
        Closure::<dyn Fn() -> _>::new(askance::snapshot_limit).into_js_value(),
    );
}

/// The tool's code, and the amounts that it has paid.
fn payer() -> (JsValue, Rc<RefCell<Vec<u32>>>) {
    let paid = Rc::new(RefCell::new(Vec::new()));
    let ledger = Rc::clone(&paid);
    let execute = Closure::<dyn Fn(u32)>::new(move |amount| ledger.borrow_mut().push(amount));
    (execute.into_js_value(), paid)
}

fn text(run: &JsValue, path: &str) -> String {
    let step = |value, key: &str| js_sys::Reflect::get(&value, &key.into()).expect(path);
    path.split('.').fold(run.clone(), step).as_string().expect(path)
}

/// Guards against: Pausing does not work in a browser.
#[wasm_bindgen_test]
async fn a_run_pauses_and_a_new_agent_resumes_it_from_indexed_db() {
    hand_over_the_driver();
    let (execute, paid) = payer();

    let run = pause("resumed", &execute).await;
    assert_eq!(text(&run, "status"), "awaiting_input");
    assert_eq!(text(&run, "pending.0.kind"), "confirmation");
    assert!(paid.borrow().is_empty());
    assert_eq!(has_database("resumed").await, true);

    // The second approval finds the work done.
    for _ in 0..2 {
        let done =
            resume("resumed", &execute, &text(&run, "id"), &text(&run, "pending.0.id")).await;
        assert_eq!(text(&done, "text"), "Paid.");
        assert_eq!(text(&done, "messages.2.outcome"), "ok");
        assert_eq!(*paid.borrow(), [5]);
    }
}

#[wasm_bindgen_test]
async fn a_paused_run_moves_to_another_database_as_a_snapshot() {
    hand_over_the_driver();
    let (execute, paid) = payer();

    let id = text(&pause("left", &execute).await, "id");
    let moved = move_by_snapshot("left", "reached", &id).await;
    let done = resume("reached", &execute, &id, &text(&moved, "pending.0.id")).await;
    assert_eq!(text(&done, "status"), "completed");
    assert_eq!(*paid.borrow(), [5]);
}
