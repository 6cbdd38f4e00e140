//! The JSON Schema Test Suite (MIT), read from `$ASKANCE_TEST_DATA/json-schema`.

#![allow(clippy::disallowed_methods, reason = "the suite is read from disk")]
#![cfg(not(target_arch = "wasm32"))]

#[path = "support/schema_patterns.rs"]
mod patterns;

use std::path::Path;
use std::{env, fs, io::Write};

use askance::json::Value;
use askance::schema::{check, validate};
use patterns::Regexes;

const ASSERTED_FORMATS: [&str; 6] = ["date", "date-time", "time", "email", "uri", "uuid"];

#[derive(Debug, Default, PartialEq)]
struct Tally {
    right: usize,
    refused: usize,
    /// Cases that expect a malformed string to pass, under a format that is asserted here.
    asserted: usize,
}

#[test]
fn every_case_gets_the_right_verdict_or_its_schema_is_refused() {
    let Some(data) = env::var_os("ASKANCE_TEST_DATA") else {
        // Unlike `eprintln!`, this is shown for a test that passes.
        return writeln!(std::io::stderr(), "skipped: ASKANCE_TEST_DATA is not set").unwrap();
    };
    let suite = Path::new(&data).join("json-schema/draft2020-12");
    let mut tally = Tally::default();
    for folder in [suite.clone(), suite.join("format")] {
        for entry in fs::read_dir(folder).unwrap() {
            let file = entry.unwrap().path();
            if file.is_file() {
                let groups: Vec<Value> = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
                groups.iter().for_each(|group| run(&file, group, &mut tally));
            }
        }
    }
    // docs/schemas.md gives these counts.
    assert_eq!(tally, Tally { right: 1431, refused: 44, asserted: 6 });
}

fn run(file: &Path, group: &Value, tally: &mut Tally) {
    let (schema, cases) = (&group["schema"], group["tests"].as_array().unwrap());
    if let Err(reason) = check(schema, &Regexes) {
        let names_a_keyword = reason.contains("/$ref ") || reason.contains("/$dynamicRef ");
        assert!(names_a_keyword, "{}: {reason}", file.display());
        tally.refused += cases.len();
        return;
    }
    let is_asserted =
        file.ends_with("format.json") && ASSERTED_FORMATS.iter().any(|it| schema["format"] == *it);
    for case in cases {
        let issues = validate(schema, &case["data"], &Regexes);
        let context = format!("{}: {schema}\n{case}\n{issues:?}", file.display());
        assert!(!issues.iter().any(|issue| issue.message.contains("its schema")), "{context}");
        if is_asserted && case["data"].is_string() {
            assert_eq!(issues.len(), 1, "{context}");
            tally.asserted += 1;
        } else {
            assert_eq!(case["valid"].as_bool(), Some(issues.is_empty()), "{context}");
            tally.right += 1;
        }
    }
}
