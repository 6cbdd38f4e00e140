//! What `validate` tells a person, and what `check` tells a developer.

#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use askance::json;
use askance::json::Value;
use askance::schema::{check, validate};
use patterns::Regexes;

/// Each issue as its path and message, joined by a space.
fn issues(schema: &Value, value: Value) -> Vec<String> {
    assert_eq!(check(schema, &Regexes), Ok(()));
    let issues = validate(schema, &value, &Regexes);
    issues.iter().map(|issue| format!("{} {}", issue.path, issue.message).trim().into()).collect()
}

#[test]
fn a_message_says_what_is_wanted() {
    for (schema, value, message) in [
        (json!({"type": "integer"}), json!(1.5), "must be a whole number"),
        (json!({"type": ["string", "null"]}), json!(1), "must be a string or null"),
        (json!({"const": "yes"}), json!("no"), r#"must be "yes""#),
        (json!({"type": "string", "enum": ["a", "b"]}), json!(1), r#"must be one of: "a", "b""#),
        (json!({"minimum": 3.0}), json!(2), "must be at least 3"),
        (json!({"exclusiveMaximum": 2.5}), json!(2.5), "must be less than 2.5"),
        (json!({"multipleOf": 0.01}), json!(0.001), "must be a multiple of 0.01"),
        (json!({"minLength": 1}), json!(""), "must have at least 1 character"),
        (json!({"maxItems": 2}), json!([1, 2, 3]), "must have at most 2 items"),
        (json!({"minProperties": 2}), json!({}), "must have at least 2 fields"),
        (json!({"pattern": "^v"}), json!("x"), "must match the pattern ^v"),
        (json!({"format": "email", "pattern": "@"}), json!("x"), "must be an email address"),
        (json!({"uniqueItems": true}), json!([1, 2, 1.0]), "/2 repeats an earlier item"),
        (json!({"contains": false}), json!([1]), "must have at least 1 matching item"),
        (json!({"propertyNames": false}), json!({"a": 1}), "/a is not an allowed name"),
        (json!({"oneOf": [true, true]}), json!(1), "must match only one of the allowed forms"),
    ] {
        assert_eq!(issues(&schema, value), [message], "{schema}");
    }
}

#[test]
fn a_path_points_at_the_missing_unexpected_or_wrong_property() {
    let row = json!({
        "properties": {"a/b": {"type": "string"}, "id": true},
        "required": ["id"],
        "additionalProperties": false,
    });
    assert_eq!(
        issues(&json!({"items": row}), json!([{"id": 1}, {"a/b": 1, "~": 1}])),
        ["/1/id is required", "/1/a~1b must be a string", "/1/~0 is not allowed"]
    );
}

#[test]
fn a_message_never_repeats_the_value() {
    let schema = json!({"allOf": [
        {"type": "number"}, {"const": 1}, {"enum": [1, 2]}, {"maxLength": 1}, {"pattern": "^x"},
        {"format": "uuid"}, {"not": {}}, {"anyOf": [{"type": "null"}, {"type": "array"}]},
    ]});
    let issues = issues(&schema, json!("hunter2"));
    assert_eq!(issues.len(), 8);
    assert!(!issues.concat().contains("hunter2"), "{issues:?}");
}

#[test]
fn long_lists_are_cut() {
    assert_eq!(issues(&json!({"items": false}), json!(vec![0; 5000])).len(), 100);
    let message = &issues(&json!({"enum": (0..500).collect::<Vec<_>>()}), json!(-1))[0];
    assert!(message.ends_with(" 18, 19, …"), "{message}");
}

#[test]
fn a_nullable_value_gets_the_issues_of_its_real_branch() {
    let nullable = |schema| json!({"anyOf": [{"type": "null"}, schema]});
    let age = nullable(json!({"type": "integer", "minimum": 18}));
    assert_eq!(issues(&age, json!(3)), ["must be at least 18"]);
    assert_eq!(issues(&age, json!("x")), ["must be null or a whole number"]);
    let size = nullable(json!({"enum": ["s", "m"]}));
    assert_eq!(issues(&size, json!("x")), [r#"must be one of: null, "s", "m""#]);
    let zod3_optional = json!({"anyOf": [{"not": {}}, age]});
    assert_eq!(issues(&zod3_optional, json!(3)), ["must be at least 18"]);
}

#[test]
fn a_discriminated_union_gets_the_issues_of_the_branch_that_its_tag_names() {
    let payment = json!({
        "oneOf": [{"$ref": "#/$defs/Card"}, {"$ref": "#/$defs/Bank"}],
        "$defs": {
            "Card": {
                "properties": {"by": {"const": "card"}, "speed": {"enum": ["now"]}},
                "required": ["by", "number"],
            },
            "Bank": {
                "properties": {"by": {"const": "bank"}, "speed": {"enum": ["slow", "fast"]}},
                "required": ["by", "iban", "name"],
            },
        },
    });
    assert_eq!(issues(&payment, json!({"by": "bank"})), ["/iban is required", "/name is required"]);
    assert_eq!(issues(&payment, json!({"by": "cash"})), [r#"/by must be one of: "card", "bank""#]);
    assert_eq!(
        issues(&payment, json!({"by": "card", "number": 1, "speed": "never"})),
        [r#"/speed must be "now""#]
    );
}

#[test]
fn an_untagged_union_gets_the_issues_of_the_branch_whose_keys_it_has() {
    let branch = |key: &str| json!({"properties": {key: {"type": "string"}}, "required": [key]});
    let schema = json!({"anyOf": [branch("email"), branch("phone")]});
    assert_eq!(issues(&schema, json!({"phone": 5})), ["/phone must be a string"]);
}

#[test]
fn multiples_are_judged_in_decimal() {
    for (step, number, fits) in [
        (json!(0.01), json!(19.99), true),
        (json!(0.01), json!(-1234567.89), true),
        (json!(0.01), json!(19.999), false),
        (json!(0.25), json!(1e300), true),
        (json!(1e-7), json!(3e-7), true),
        (json!(100), json!(0), true),
        (json!(100), json!(1e15), true),
        (json!(2), json!(9007199254740991_u64), false),
        (json!(3), json!(1e22), false),
    ] {
        let schema = json!({"multipleOf": step});
        assert_eq!(issues(&schema, number.clone()).is_empty(), fits, "{number} by {step}");
    }
}

#[test]
fn addresses_in_formats_are_parsed() {
    for (format, text, fits) in [
        ("uri", "http://[::1]:8080/a?b#c", true),
        ("uri", "http://[1:2:3:4:5:6:1.2.3.4]", true),
        ("uri", "http://[1:2:3:4:5:6:7]", false),
        ("uri", "http://[1::2::3]", false),
        ("uri", "http://a@b@c/", false),
        ("uri", "http://a/#b#c", false),
        ("email", r#""a\"b"@example.com"#, true),
        ("email", r#""a\"@example.com"#, false),
        ("email", "a@-example.com", false),
    ] {
        assert_eq!(issues(&json!({"format": format}), json!(text)).is_empty(), fits, "{text}");
    }
}

#[test]
fn older_drafts_and_openapi_are_read() {
    let tuple = json!({"items": [{"type": "string"}], "additionalItems": {"type": "null"}});
    assert_eq!(issues(&tuple, json!([1, 2])), ["/0 must be a string", "/1 must be null"]);
    let dependent = json!({"dependencies": {"a": ["b"], "c": {"required": ["d"]}, "e": ["f"]}});
    assert_eq!(issues(&dependent, json!({"a": 1, "c": 1})), ["/b is required", "/d is required"]);
    let positive = json!({"minimum": 0, "exclusiveMinimum": true});
    assert_eq!(issues(&positive, json!(0)), ["must be greater than 0"]);
    let nullable = json!({
        "allOf": [{"$ref": "#/components/schemas/Name"}],
        "nullable": true,
        "components": {"schemas": {"Name": {"type": "string"}}},
    });
    assert!(issues(&nullable, json!(null)).is_empty());
    assert_eq!(issues(&nullable, json!(1)), ["must be a string"]);
}

#[test]
fn unknown_formats_and_keywords_are_annotations() {
    let schema = json!({"format": "jwt", "id": "token", "widget": {"type": "slider", "$ref": 1}});
    assert!(issues(&schema, json!("anything")).is_empty());
}

#[test]
fn a_schema_that_cannot_be_enforced_is_refused_by_name_and_passes_nothing() {
    let elsewhere = "#/not/$ref is not a JSON Pointer to a schema in this document";
    for (schema, reason) in [
        (json!({"minimum": "3"}), "#/not/minimum must be a number"),
        (json!({"type": "text"}), "#/not/type must be string, number,"),
        (json!({"required": true}), "#/not/required must be an array of strings"),
        (json!({"multipleOf": 0}), "#/not/multipleOf must be greater than 0"),
        (json!({"allOf": ["string"]}), "#/not/allOf/0 must be a schema"),
        (json!({"$dynamicRef": "#a"}), "#/not/$dynamicRef is not supported"),
        (json!({"pattern": "("}), "#/not/pattern is not a valid regular expression: ("),
        (json!({"$ref": "https://example.com/a.json"}), elsewhere),
        (json!({"$ref": "#/$defs/missing"}), elsewhere),
        (json!({"$ref": "#anchor"}), elsewhere),
        (json!({"$ref": "#/not/default", "default": {}}), elsewhere),
        (json!({"$ref": "#/not/x", "x": {"maxLength": -1}}), "#/not/x/maxLength must be a whole"),
        (json!({"$ref": "#"}), "# is a $ref loop"),
        (json!({"anyOf": [false, {"$ref": "#/not"}]}), "#/not is a $ref loop"),
    ] {
        let negated = json!({"not": schema});
        let refusal = check(&negated, &Regexes).unwrap_err();
        assert!(refusal.starts_with(reason), "{refusal}");
        assert_eq!(validate(&negated, &json!("text"), &Regexes).len(), 1, "{negated}");
    }
}
