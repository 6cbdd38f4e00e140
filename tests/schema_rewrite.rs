//! Defaults, and the repair of a model's slips.

#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use askance::json;
use askance::json::Value;
use askance::schema::{fill_defaults, repair};
use patterns::Regexes;

fn filled(schema: &Value, mut value: Value) -> Value {
    fill_defaults(schema, &mut value, &Regexes);
    value
}

fn repaired(schema: &Value, mut value: Value) -> Value {
    repair(schema, &mut value, &Regexes);
    value
}

#[test]
fn defaults_are_filled_at_every_level_and_replace_nothing() {
    let schema = json!({
        "properties": {
            "currency": {"$ref": "#/$defs/Currency"},
            "lines": {"items": {"allOf": [{"properties": {"count": {"default": 1}}}]}},
            "retry": {"default": {}, "properties": {"times": {"default": 3}}},
            "absent": {"properties": {"never": {"default": 0}}},
        },
        "$defs": {"Currency": {"type": "string", "default": "EUR"}},
    });
    assert_eq!(
        filled(&schema, json!({"lines": [{}, {"count": null}]})),
        json!({"lines": [{"count": 1}, {"count": null}], "currency": "EUR", "retry": {"times": 3}})
    );
}

#[test]
fn defaults_come_from_the_matching_branch() {
    let branch = |tag: &str, port: u16| {
        let kind = json!({"const": tag, "default": tag});
        json!({"properties": {"kind": kind, "port": {"default": port}}})
    };
    let mut schema = json!({"oneOf": [branch("http", 80), branch("ssh", 22)]});
    assert_eq!(filled(&schema, json!({"kind": "ssh"})), json!({"kind": "ssh", "port": 22}));
    assert_eq!(filled(&schema, json!({})), json!({}), "an ambiguous value is not guessed at");
    schema["oneOf"].as_array_mut().unwrap()[1]["required"] = json!(["port"]);
    assert_eq!(filled(&schema, json!({"kind": "ssh"})), json!({"kind": "ssh", "port": 22}));
}

#[test]
fn a_default_that_does_not_fit_is_left_out() {
    let pydantic = json!({"properties": {
        "plain": {"type": "string", "default": null},
        "optional": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null},
    }});
    assert_eq!(filled(&pydantic, json!({})), json!({"optional": null}));
    let either = json!({"properties": {"a": {"default": 1}}, "maxProperties": 1});
    assert_eq!(filled(&either, json!({"b": 2})), json!({"b": 2}));
}

#[test]
fn a_recursive_default_is_filled_once() {
    let schema = json!({"properties": {"next": {"$ref": "#", "default": {}}}});
    assert_eq!(filled(&schema, json!({})), json!({"next": {}}));
}

#[test]
fn slips_are_mended_at_any_level() {
    let schema = json!({
        "type": "object",
        "properties": {
            "amount": {"type": "integer"},
            "urgent": {"type": "boolean"},
            "zip": {"type": "string"},
            "note": {"type": "string"},
            "level": {"enum": [1, 2]},
            "rows": {"type": "array", "items": {"$ref": "#"}},
        },
    });
    let rows = json!([r#"{"amount": "7"}"#]).to_string();
    let sent = json!({
        "amount": "100", "urgent": "true", "note": null, "zip": 10115, "level": "2", "rows": rows,
    });
    let meant = r#"{"amount":100,"urgent":true,"zip":"10115","level":2,"rows":[{"amount":7}]}"#;
    assert_eq!(repaired(&schema, json!(sent.to_string())).to_string(), meant);
}

#[test]
fn slips_are_mended_inside_unions() {
    let branch = |tag, kind| json!({"type": "object", "properties": {"tag": {"const": tag}, "is": {"type": kind}}});
    let tagged = json!({"oneOf": [branch("text", "string"), branch("count", "number")]});
    let schema = json!({"anyOf": [{"type": "null"}, tagged]});
    let meant = json!({"tag": "count", "is": 5});
    assert_eq!(repaired(&schema, json!({"tag": "count", "is": "5"})), meant);
    assert_eq!(repaired(&schema, json!(r#"{"tag": "count", "is": "5"}"#)), meant);
}

#[test]
fn what_fits_or_is_in_doubt_is_left_alone() {
    let (number, text) = (json!({"type": "number"}), json!({"type": "string"}));
    for (schema, value) in [
        (json!({"anyOf": [number, text]}), json!("100")),
        (json!({"type": ["object", "string"]}), json!("{}")),
        (json!({"properties": {"a": {"type": ["string", "null"]}}}), json!({"a": null})),
        (json!({"properties": {"a": text}, "required": ["a"]}), json!({"a": null})),
        (json!({"type": "integer"}), json!("1.5")),
        (number.clone(), json!("1,000")),
        (number.clone(), json!("007")),
        (number.clone(), json!("")),
        (json!({"type": "array"}), json!("{}")),
        (json!({"type": "boolean"}), json!("yes")),
        (json!({"type": "boolean"}), json!(1)),
        (json!({"type": "null"}), json!("null")),
        (text.clone(), json!({"a": 1})),
    ] {
        assert_eq!(repaired(&schema, value.clone()), value, "{schema}");
    }
}

#[test]
fn a_repaired_number_keeps_every_digit() {
    for (wanted, written, expected) in [
        ("number", r#""9007199254740993""#, "9007199254740993"),
        ("array", r#""[0.10000000000000000001]""#, "[0.10000000000000000001]"),
        ("string", "123456789012345678901234567890", r#""123456789012345678901234567890""#),
        ("string", "1.10", r#""1.10""#),
    ] {
        let mut value: Value = written.parse().unwrap();
        repair(&json!({"type": wanted}), &mut value, &Regexes);
        assert_eq!(value.to_string(), expected);
    }
}
