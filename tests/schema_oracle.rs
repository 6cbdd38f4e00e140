//! Seeded random schemas and values: the verdicts of the `jsonschema` crate, and the laws.

#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

#[path = "support/schema_laws.rs"]
mod laws;

use askance::schema::{check, validate};
use patterns::Regexes;
use serde_json::{Map, Value, json};

const SEEDS: u64 = 1500;
const VALUES_PER_SCHEMA: usize = 12;

const NAMES: [&str; 4] = ["a", "b", "ab", "c/~"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];
const TEXTS: [&str; 8] = ["", "a", "ab", "💩é", "1", "true", "[1]", "2024-02-29"];
const NUMBERS: [f64; 7] = [-1.5, 0.0, 0.5, 1.0, 2.0, 3.0, 4.5];
const PATTERNS: [&str; 3] = ["^a", "b$", "^.$"];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn list(&mut self, least: usize, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..least + self.below(3)).map(|_| make(self)).collect()
    }

    fn map(&mut self, keys: &[&str], mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.below(4)).map(|_| (self.pick(keys), make(self))).collect()
    }

    fn names(&mut self) -> Value {
        NAMES.into_iter().filter(|_| self.below(3) == 0).collect()
    }

    fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 5 } else { 10 }) {
            0 => Value::Null,
            1 => json!(self.below(2) == 0),
            2 => json!(self.below(4)),
            3 => json!(self.pick(&NUMBERS)),
            4 => json!(self.pick(&TEXTS)),
            5 | 6 => self.list(0, |random| random.value(depth - 1)),
            _ => self.map(&NAMES, |random| random.value(depth - 1)),
        }
    }

    /// `refs` are the references that cannot loop from here.
    fn schema(&mut self, depth: usize, refs: &[&str]) -> Value {
        if self.below(10) == 0 {
            return json!(self.below(3) > 0);
        }
        let mut schema = Map::new();
        for _ in 0..=self.below(3) {
            let (keywords, argument) = match depth > 0 && self.below(3) > 0 {
                true => self.applicator(depth - 1, refs),
                false => self.assertion(refs),
            };
            schema.insert(self.pick(keywords).into(), argument);
        }
        if schema.contains_key("if") {
            schema.insert(self.pick(&["then", "else"]).into(), self.schema(depth - 1, refs));
        }
        schema.into()
    }

    fn assertion(&mut self, refs: &[&str]) -> (&'static [&'static str], Value) {
        match self.below(14) {
            0 | 1 => (&["type"], json!(self.pick(&TYPES))),
            2 => (&["type"], json!([self.pick(&TYPES[..4]), self.pick(&TYPES[4..])])),
            3 => (&["const", "default", "default"], self.value(1)),
            4 => (&["enum"], self.list(1, |random| random.value(1))),
            5 => (
                &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
                json!(self.pick(&NUMBERS)),
            ),
            6 => (&["multipleOf"], json!(self.pick(&NUMBERS[2..]))),
            7 => (&["minLength", "minItems", "minProperties", "minContains"], json!(self.below(3))),
            8 => (&["maxLength", "maxItems", "maxProperties", "maxContains"], json!(self.below(3))),
            9 => (&["pattern"], json!(self.pick(&PATTERNS))),
            10 => (&["required"], self.names()),
            11 => (&["dependentRequired"], self.map(&NAMES, Self::names)),
            12 if !refs.is_empty() => (&["$ref"], json!(self.pick(refs))),
            _ => (&["uniqueItems"], json!(true)),
        }
    }

    fn applicator(&mut self, depth: usize, refs: &[&str]) -> (&'static [&'static str], Value) {
        let child = |random: &mut Self| random.schema(depth, &["#", "#/$defs/shared"]);
        let in_place = |random: &mut Self| random.schema(depth, refs);
        match self.below(11) {
            0 | 1 => (&["properties"], self.map(&NAMES, child)),
            2 => (&["patternProperties"], self.map(&PATTERNS, child)),
            3 => (&["additionalProperties", "propertyNames", "items", "contains"], child(self)),
            4 => (&["unevaluatedProperties", "unevaluatedItems"], child(self)),
            5 => (&["prefixItems"], self.list(1, child)),
            6 => (&["dependentSchemas"], self.map(&NAMES, in_place)),
            7 => (&["not", "if"], in_place(self)),
            _ => (&["allOf", "anyOf", "oneOf"], self.list(1, in_place)),
        }
    }
}

fn for_each_schema(mut test: impl FnMut(u64, &Value, &[Value])) {
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let mut schema = random.schema(3, &["#/$defs/shared"]);
        if schema.is_object() {
            schema["$defs"] = json!({ "shared": random.schema(2, &[]) });
        }
        test(seed, &schema, &[(); VALUES_PER_SCHEMA].map(|()| random.value(3)));
    }
}

#[test]
fn verdicts_agree_with_the_jsonschema_crate() {
    let mut verdicts = [0, 0];
    for_each_schema(|seed, schema, values| {
        assert_eq!(check(&schema.clone().into(), &Regexes), Ok(()), "seed {seed}: {schema}");
        let oracle = jsonschema::draft202012::new(schema).unwrap();
        for value in values {
            let issues = validate(&schema.clone().into(), &value.clone().into(), &Regexes);
            let expected = oracle.is_valid(value);
            assert_eq!(issues.is_empty(), expected, "seed {seed}: {schema}\n{value}\n{issues:?}");
            verdicts[usize::from(expected)] += 1;
        }
    });
    let total = verdicts[0] + verdicts[1];
    assert!(verdicts.iter().all(|count| count * 4 > total), "lopsided cases: {verdicts:?}");
}

#[test]
fn the_laws_hold() {
    for_each_schema(|_, schema, values| {
        let schema = schema.clone().into();
        values
            .iter()
            .take(4)
            .for_each(|value| laws::hold(&schema, &value.clone().into(), &Regexes));
    });
}
