//! Large honest input passes, and hostile input ends.

#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use askance::json;
use askance::json::Value;
use askance::schema::{check, fill_defaults, repair, validate};
use patterns::Regexes;

fn messages(schema: &Value, value: &Value) -> Vec<String> {
    validate(schema, value, &Regexes).into_iter().map(|issue| issue.message).collect()
}

const TOO_COMPLEX: [&str; 1] = ["is too complex to check against its schema"];

/// What Zod emits for `z.json()`, less `null`.
fn any_json() -> Value {
    json!({"$ref": "#/$defs/json", "$defs": {"json": {"anyOf": [
        {"type": "string"},
        {"type": "number"},
        {"type": "boolean"},
        {"type": "array", "items": {"$ref": "#/$defs/json"}},
        {"type": "object", "additionalProperties": {"$ref": "#/$defs/json"}},
    ]}}})
}

fn nest(levels: usize, core: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..levels).fold(core, |inner, _| wrap(inner))
}

/// Definitions in which `#/$defs/0` tries `leaf` 2^40 times.
fn bomb(keyword: &str, leaf: Value) -> Value {
    let next = |level: usize| json!({"$ref": format!("#/$defs/{}", level + 1)});
    let fork = |level| json!({keyword: [next(level), next(level)]});
    let mut defs: Value = (0..40).map(|level| (level.to_string(), fork(level))).collect();
    defs["40"] = leaf;
    defs
}

#[test]
fn four_megabytes_pass() {
    let row = |id| json!({"id": id, "name": "a row of an ordinary size", "tags": ["a", "b"]});
    let rows: Value = (0..66_000).map(row).collect();
    assert!(rows.to_string().len() > 4_000_000);
    let mut unique = any_json();
    unique["uniqueItems"] = json!(true);
    assert!(messages(&unique, &rows).is_empty());
    let text = json!("é".repeat(2_000_000));
    assert!(messages(&json!({"maxLength": 2_000_000}), &text).is_empty());
}

#[test]
fn a_bomb_ends_and_is_never_taken_for_a_verdict() {
    let start = json!({"$ref": "#/$defs/0"});
    for mut schema in [
        start.clone(),
        json!({"not": start}),
        json!({"if": start, "then": false}),
        json!({"oneOf": [true, start]}),
    ] {
        schema["$defs"] = bomb("anyOf", json!(false));
        assert_eq!(check(&schema, &Regexes), Ok(()));
        assert_eq!(messages(&schema, &json!(1)), TOO_COMPLEX);
    }
    let schema = json!({"$ref": "#/$defs/0", "$defs": bomb("allOf", json!(true))});
    let mut value = json!({"a": "1"});
    repair(&schema, &mut value, &Regexes);
    fill_defaults(&schema, &mut value, &Regexes);
    assert_eq!(value, json!({"a": "1"}));
}

#[test]
fn a_recursive_union_is_not_exponential_when_its_tag_comes_last() {
    let branch = |op| json!({"properties": {"of": {"$ref": "#"}, "op": {"const": op}}});
    let schema = json!({"oneOf": [branch("not"), branch("abs")]});
    let value = nest(99, json!({"op": "abs"}), |inner| json!({"of": inner, "op": "abs"}));
    assert!(messages(&schema, &value).is_empty());
}

fn with_stack(mebibytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(mebibytes << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_value_100_deep_is_judged_within_the_stack_of_the_wasm() {
    with_stack(1, || {
        let deep = |core| nest(50, core, |inner| json!({"a": [inner]}));
        assert!(messages(&any_json(), &deep(json!(1))).is_empty());
        let issues = validate(&any_json(), &deep(json!(null)), &Regexes);
        assert_eq!(issues.len(), 1);
        assert_eq!(issues[0].path, "/a/0".repeat(50));
    });
}

#[test]
fn an_unchecked_loop_ends_within_a_default_thread_even_unoptimised() {
    with_stack(2, || {
        let again = json!({"$ref": "#"});
        for endless in [json!({"anyOf": [again]}), json!({"if": again}), again] {
            let mut value = json!({});
            repair(&endless, &mut value, &Regexes);
            fill_defaults(&endless, &mut value, &Regexes);
            assert_eq!(messages(&endless, &value), TOO_COMPLEX);
        }
    });
}

#[test]
fn a_long_chain_of_references_is_refused() {
    let link = |n: usize| (n.to_string(), json!({"$ref": format!("#/$defs/{}", n + 1)}));
    let mut defs: Value = (0..20_000).map(link).collect();
    defs["20000"] = json!(true);
    let refusal = check(&json!({"$ref": "#/$defs/0", "$defs": defs}), &Regexes).unwrap_err();
    assert!(refusal.ends_with("too long a chain of $ref"), "{refusal}");
}

#[test]
fn defaults_that_breed_are_bounded() {
    let child = |n: usize| (n.to_string(), json!({"$ref": format!("#/$defs/{n}"), "default": {}}));
    let parent = json!({"properties": (0..12).map(child).collect::<Value>()});
    let defs: Value = (0..12).map(|n| (n.to_string(), parent.clone())).collect();
    let mut value = json!({});
    fill_defaults(&json!({"$ref": "#/$defs/0", "$defs": defs}), &mut value, &Regexes);
    assert!(value.to_string().len() < 1_000_000);
}

#[test]
fn repair_does_not_deepen_a_value_past_100_levels() {
    let schema = json!({"items": {"type": "array"}});
    for (levels, is_decoded) in [(99, true), (100, false)] {
        let mut value = json!(["[".repeat(levels) + &"]".repeat(levels)]);
        repair(&schema, &mut value, &Regexes);
        assert_eq!(value[0].is_array(), is_decoded);
    }
}
