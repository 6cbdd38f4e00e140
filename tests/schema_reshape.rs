//! Schemas made from other schemas.

#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use askance::json;
use askance::json::Value;
use askance::schema::{check, embed, fingerprint, project, properties, validate, without_patterns};
use patterns::Regexes;

fn fits(schema: &Value, value: Value) -> bool {
    assert_eq!(check(schema, &Regexes), Ok(()));
    validate(schema, &value, &Regexes).is_empty()
}

#[test]
fn a_projection_has_only_the_kept_properties_and_what_they_refer_to() {
    let schema = json!({
        "$ref": "#/$defs/Mail",
        "$defs": {
            "Mail": {
                "type": "object",
                "properties": {"to": {"$ref": "#/$defs/To"}, "body": {"$ref": "#/$defs/Body"}},
                "required": ["to", "body"],
                "additionalProperties": false,
                "minProperties": 2,
                "examples": [{"to": "hidden", "body": ""}],
            },
            "To": {"format": "email"},
            "Body": {"type": "string"},
        },
    });
    assert_eq!(properties(&schema).unwrap().keys().collect::<Vec<_>>(), ["to", "body"]);
    let expected = json!({
        "type": "object",
        "properties": {"body": {"$ref": "#/$defs/Body"}},
        "required": ["body"],
        "additionalProperties": false,
        "$defs": {"Body": {"type": "string"}},
    });
    assert_eq!(project(&schema, &|name| name != "to"), expected);
}

#[test]
fn a_reference_to_a_dropped_property_or_to_the_root_keeps_its_meaning() {
    let zod3 = json!({
        "properties": {
            "from": {"type": "string"},
            "to": {"$ref": "#/properties/from"},
            "count": {"$ref": "#/definitions/from"},
            "reply": {"$ref": "#"},
        },
        "required": ["from"],
        "definitions": {"from": {"type": "number"}},
    });
    let rest = project(&zod3, &|name| name != "from");
    assert!(fits(&rest, json!({"to": "a", "count": 1, "reply": {"from": "b"}})));
    assert!(!fits(&rest, json!({"to": 1})));
    assert!(!fits(&rest, json!({"count": "a"})));
    assert!(!fits(&rest, json!({"reply": {}})));
}

#[test]
fn a_reference_inside_an_annotation_cannot_spoil_a_projection() {
    let schema = json!({
        "properties": {"a": {"widget": {"$ref": "#/notes"}, "hints": ["wide"]}},
        "notes": {"type": "not a schema"},
    });
    assert!(fits(&schema, json!({})));
    assert_eq!(project(&schema, &|_| true), json!({"properties": {"a": {"hints": ["wide"]}}}));
}

#[test]
fn a_schema_without_properties_has_none() {
    assert_eq!(properties(&json!({"type": "string"})), None);
    assert_eq!(properties(&json!({"$ref": "#"})), None);
}

#[test]
fn embedding_rebases_references_and_leaves_data_alone() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": "urn:list",
        "properties": {"$id": {"$ref": "urn:list#/$defs/a%20b"}, "next": {"$ref": "#"}},
        "$defs": {"a b": {"const": {"$ref": "#"}}},
    });
    let inner = embed(&schema, "/properties/100%");
    assert_eq!((inner.get("$schema"), inner.get("$id")), (None, None));
    let outer = json!({"properties": {"100%": inner}});
    assert!(fits(&outer, json!({"100%": {"next": {"$id": {"$ref": "#"}}}})));
    assert!(!fits(&outer, json!({"100%": {"next": {"$id": 1}}})));
}

#[test]
fn patterns_go_wherever_a_reference_could_reach_but_a_property_of_that_name_stays() {
    let schema = |rule: Value| {
        json!({
            "properties": {"pattern": rule, "b": {"$ref": "#/stash/0"}},
            "stash": [rule],
            "default": {"pattern": "*.rs"},
        })
    };
    assert_eq!(
        without_patterns(&schema(json!({"type": "string", "pattern": "(a+)+$"}))),
        schema(json!({"type": "string"}))
    );
}

#[test]
fn what_fitted_with_patterns_fits_without_them() {
    let (a, b) = (json!({"pattern": "^a"}), json!({"pattern": "^b"}));
    let keyed = json!({"patternProperties": {"^a": true}});
    for (schema, value) in [
        (
            json!({"patternProperties": {"^a": true}, "additionalProperties": false}),
            json!({"a": 1}),
        ),
        (json!({"allOf": [keyed], "unevaluatedProperties": false}), json!({"a": 1})),
        (json!({"oneOf": [a, b]}), json!("a")),
        (json!({"allOf": [keyed], "not": {"unevaluatedProperties": false}}), json!({"a": 1})),
        (
            json!({"anyOf": [true], "oneOf": [{"items": a}], "unevaluatedItems": false}),
            json!(["a"]),
        ),
        (json!({"not": {"$ref": "#/$defs/b"}, "$defs": {"b": b}}), json!("a")),
        (json!({"if": b, "then": false}), json!("a")),
        (json!({"contains": a, "maxContains": 1}), json!(["a", "b"])),
    ] {
        assert!(fits(&schema, value.clone()), "{schema}");
        assert!(fits(&without_patterns(&schema), value), "{schema}");
    }
}

fn transfer() -> Value {
    json!({
        "type": "object",
        "properties": {"amount": {"type": "number", "minimum": 1}, "description": {"enum": ["a"]}},
        "required": ["amount", "description"],
    })
}

#[test]
fn a_fingerprint_ignores_order_and_annotations() {
    let reworded = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "required": ["description", "amount"],
        "properties": {
            "description": {"enum": ["a"], "description": "Why", "default": "a", "$comment": ""},
            "amount": {"minimum": 1.0, "type": "number", "title": "Amount", "examples": [5]},
        },
        "type": "object",
    });
    assert_eq!(fingerprint(&reworded), fingerprint(&transfer()));
}

#[test]
fn a_fingerprint_changes_with_what_is_demanded() {
    for (pointer, replacement) in [
        ("/properties/amount/minimum", json!(2)),
        ("/properties/description/enum", json!(["b"])),
        ("/required", json!(["amount"])),
    ] {
        let mut changed = transfer();
        *pointer.split('/').skip(1).fold(&mut changed, |part, key| &mut part[key]) = replacement;
        assert_ne!(fingerprint(&changed), fingerprint(&transfer()), "{pointer}");
    }
    let literal = |title| fingerprint(&json!({"const": {"title": title}}));
    assert_ne!(literal("a"), literal("b"));
}

#[test]
fn a_stored_fingerprint_is_matched_by_every_release() {
    assert_eq!(fingerprint(&transfer()), 7_934_850_325_237_405_392);
}
