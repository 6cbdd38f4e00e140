//! Reads a snapshot, and drives whatever opens. Nothing may panic, and every run that the machine
//! makes of it must open again as itself. Seed it with `tests/fixtures/format-*/snapshots`.

#![no_main]

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use askance::config::Config;
use askance::request::{Answer, Kind, Request};
use askance::run::{Completion, Context, Driver, Environment, Input, Run, Task};
use askance::schema::Patterns;
use askance::snapshot::Snapshot;
use serde_json::{Value, from_value, json};

const INPUTS: usize = 8;
const WRITTEN_AT: u64 = 1_800_000_000_000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut snapshot) = Snapshot::read(text) else { return };
    reopens(&snapshot);

    // The inputs follow from the text, so that an input file is a plain snapshot.
    let mut roll = dice(text);
    let env = TestEnvironment::default();
    let mut driver = Driver::new(env.new_id());
    for _ in 0..INPUTS {
        let input = any_input(&snapshot.run, &driver, &mut roll);
        let cx = Context { config: &AGENT, env: &env, now: WRITTEN_AT + roll(70_000) as u64 };
        if let Ok(Some(next)) = snapshot.run.advance(&input, &env.new_id(), &mut driver, cx) {
            snapshot.run = next.run;
            snapshot.log.extend(next.entry);
            reopens(&snapshot);
        }
    }
});

// Changed bytes seldom leave JSON, so every other mutation changes the tree instead.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut roll = dice(seed);
    if let (0, Ok(mut document)) = (roll(2), serde_json::from_slice::<Value>(&data[..size])) {
        let graft = match roll(6) {
            0 => json!(u64::MAX >> (32 * roll(2))),
            1 => json!(roll(3)),
            2 => json!(["ready", "valid", "proposed", "due", "running", "failed"][roll(6)]),
            _ => any_node(&mut document, &mut roll).clone(),
        };
        match (any_node(&mut document, &mut roll), roll(3)) {
            (Value::Array(items), 0) => items.push(graft),
            (Value::Object(members), 0) => members.retain(|_, _| roll(6) > 0),
            (node, _) => *node = graft,
        }
        let text = document.to_string();
        if let Some(room) = data[..max_size].get_mut(..text.len()) {
            room.copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});

fn dice(seed: impl Hash) -> impl FnMut(usize) -> usize {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    move |sides| {
        hasher.write_u8(0);
        hasher.finish() as usize % sides
    }
}

fn any_node<'a>(root: &'a mut Value, roll: &mut impl FnMut(usize) -> usize) -> &'a mut Value {
    fn gather(node: &Value, at: String, pointers: &mut Vec<String>) {
        for (key, member) in node.as_object().into_iter().flatten() {
            let key = key.replace('~', "~0").replace('/', "~1");
            gather(member, format!("{at}/{key}"), pointers);
        }
        for (index, item) in node.as_array().into_iter().flatten().enumerate() {
            gather(item, format!("{at}/{index}"), pointers);
        }
        pointers.push(at);
    }
    let mut pointers = Vec::new();
    gather(root, String::new(), &mut pointers);
    root.pointer_mut(&pointers[roll(pointers.len())]).unwrap()
}

fn reopens(snapshot: &Snapshot) {
    let text = snapshot.to_json();
    let again = Snapshot::read(&text).unwrap_or_else(|error| panic!("{error:?} in {text}"));
    assert_eq!(again.to_json(), text);
    assert_eq!(again.run.view().status, snapshot.run.status());
}

fn any_input(run: &Run, driver: &Driver, roll: &mut impl FnMut(usize) -> usize) -> Input {
    let (effects, pending) = (run.effects(driver), run.pending());
    match roll(16) {
        0 => Input::Stop,
        1 => Input::Cancel { reason: None },
        2 | 3 => Input::Send { content: "Go on.".into(), queue: roll(2) == 0 },
        4 => Input::Sweep,
        5..12 if !effects.is_empty() => {
            let effect = &effects[roll(effects.len())];
            Input::Done(effect.job.clone(), any_completion(&effect.task, roll))
        }
        _ => {
            let request = pending.get(roll(pending.len() + 1) / 2);
            let answers = request.map(|request| any_answer(request, roll)).into_iter().collect();
            Input::Resume { answers, message: None }
        }
    }
}

fn any_completion(task: &Task, roll: &mut impl FnMut(usize) -> usize) -> Completion {
    let call = |name, arguments: Value| json!({ "reply": { "toolCalls": [{ "name": name, "arguments": arguments.to_string() }] } });
    let completion = match (task, roll(4)) {
        (_, 0) => json!({ "failed": { "code": "model_failed", "message": "Down." } }),
        (Task::Model(_), 1) => call("pay", json!({ "amount": 12.5 })),
        (Task::Model(_), 2) => call("clerk", json!({ "input": "Pay." })),
        (Task::Model(_), _) => json!({ "reply": { "text": "Done." } }),
        (Task::Notify(_), _) => json!("notified"),
        (_, 1) => json!({ "unknown": "It timed out." }),
        (_, 2) => json!({ "needsInput": { "message": "Which?" } }),
        _ => json!({ "value": "done" }),
    };
    from_value(completion).unwrap()
}

fn any_answer(request: &Request, roll: &mut impl FnMut(usize) -> usize) -> Answer {
    let fitting = match request.kind {
        Kind::Confirmation if roll(3) == 0 => {
            json!({ "approved": true, "args": { "amount": 1 } })
        }
        Kind::Confirmation => json!({ "approved": roll(3) > 0 }),
        Kind::UserInput => {
            request.fields.iter().map(|field| (field.name.clone(), json!("text"))).collect()
        }
        Kind::Question => json!({ "Size?": { "values": ["Large"] } }),
        Kind::ExternalTool => json!({ "result": 1 }),
        Kind::UnknownOutcome => {
            json!({ "action": if roll(2) == 0 { "retry" } else { "failed" } })
        }
        _ => json!("text"),
    };
    if roll(6) == 0 {
        Answer::dismiss(&request.id)
    } else {
        Answer::respond(&request.id, fitting.into())
    }
}

/// The agent of `tests/format/agent.js`, so that the fixtures' calls find their tools.
static AGENT: LazyLock<Config> = LazyLock::new(|| {
    let input = |properties: Value| {
        let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
        json!({ "schema": { "type": "object", "properties": properties, "required": required } })
    };
    let text = json!({ "type": "string" });
    let pay = json!({ "name": "pay", "input": input(json!({ "amount": { "type": "number" } })),
        "execute": "function", "requiresConfirmation": "always", "allowEdit": true });
    let tools = json!([
        pay,
        { "name": "echo", "execute": "function", "input": input(json!({ "value": {} })) },
        { "name": "ship", "execute": "function", "userInputFields": ["address"],
          "input": input(json!({ "item": text, "address": text })) },
        { "name": "login", "execute": "function", "secretFields": ["password"],
          "input": input(json!({ "user": text, "password": text })) },
        { "name": "book", "execute": "function" },
        { "name": "wire", "execute": "function" },
        { "name": "locate" },
        { "name": "clerk", "execute": { "agent": { "model": true, "tools": [pay] } },
          "input": input(json!({ "input": { "type": "string", "pattern": "\\S" } })) },
        { "name": "ask_user", "execute": "ask_user" },
        { "name": "get_user_input", "execute": "get_user_input" },
        { "name": "ask_user_question", "execute": { "ask_user_question": { "allowFreeText": true } } },
    ]);
    from_value(json!({ "model": true, "notify": true, "tools": tools })).unwrap()
});

#[derive(Default)]
struct TestEnvironment {
    ids: Cell<u32>,
}

impl Patterns for TestEnvironment {
    fn is_match(&self, _pattern: &str, text: &str) -> Option<bool> {
        Some(!text.is_empty())
    }
}

impl Environment for TestEnvironment {
    fn new_id(&self) -> String {
        format!("{:09}", self.ids.replace(self.ids.get() + 1))
    }

    fn settled(&self, _request: &str) -> Option<Request> {
        None
    }
}
