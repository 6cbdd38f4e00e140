//! What must be true of any schema and any value. The property test and the fuzzer share it.

use askance::json;
use askance::json::Value;
use askance::schema::{self, Patterns};

struct Forbidden;

impl Patterns for Forbidden {
    fn is_match(&self, pattern: &str, _: &str) -> Option<bool> {
        panic!("the pattern {pattern} survived");
    }
}

pub fn hold(schema: &Value, value: &Value, patterns: &dyn Patterns) {
    let is_sound = |schema: &Value| schema::check(schema, patterns).is_ok();
    // `None` if the budget ran out.
    let verdict = |schema: &Value, value: &Value| {
        let issues = schema::validate(schema, value, patterns);
        let says = |words| issues.iter().any(|issue| issue.message.starts_with(words));
        assert!(!(says("cannot be checked") && is_sound(schema)), "check passed {schema}");
        (!says("is too complex")).then_some(issues.is_empty())
    };
    let law = |holds: bool, law: &str| assert!(holds, "{law}\nschema: {schema}\nvalue: {value}");
    let (original, sound) = (verdict(schema, value), is_sound(schema));
    let valid = original == Some(true);

    let mut repaired = value.clone();
    schema::repair(schema, &mut repaired, patterns);
    law(!valid || repaired == *value, "repair leaves a valid value alone");

    let mut filled = value.clone();
    schema::fill_defaults(schema, &mut filled, patterns);
    law(!valid || verdict(schema, &filled) == Some(true), "defaults keep a value valid");

    let outer = json!({ "properties": { "in": schema::embed(schema, "/properties/in") } });
    if let (Some(inner), Some(outer)) = (original, verdict(&outer, &json!({ "in": value }))) {
        law(!sound || inner == outer, "an embedded schema means the same");
    }

    // The verdict is reached by one route where issues are wanted, and another where they are not.
    let negated = json!({ "not": schema::embed(schema, "/not") });
    if let (Some(plain), Some(negated)) = (original, verdict(&negated, value)) {
        law(!sound || plain != negated, "`not` gives the opposite verdict");
    }

    let loose = schema::without_patterns(schema);
    schema::validate(&loose, value, &Forbidden);
    if schema::check(&loose, &Forbidden).is_ok() && sound && valid {
        law(verdict(&loose, value) != Some(false), "dropping patterns only loosens");
    }

    let keep = |name: &str| !name.starts_with('b');
    let projection = schema::project(schema, &keep);
    law(!sound || is_sound(&projection), "a projection is sound");
    let shown = schema::properties(&projection);
    law(shown.is_none_or(|shown| shown.keys().all(|name| keep(name))), "a projection hides");
    if let (Value::Object(mut part), true) = (value.clone(), sound && valid) {
        part.retain(&mut |name, _| keep(name));
        law(verdict(&projection, &part.into()) != Some(false), "a part fits the projection");
    }

    if let Value::Object(mut described) = schema.clone() {
        described.insert("description".into(), "another".into());
        let same = schema::fingerprint(&described.into()) == schema::fingerprint(schema);
        law(same, "a description is not in the fingerprint");
    }
}
