//! The crate's JSON against `serde_json`, on seeded mutations of a document that has all its syntax.

#![cfg(not(target_arch = "wasm32"))]

use askance::json;
use askance::json::Value;

const DOCUMENT: &str = r#" {"a": [0, -0.5, 12e3, 1.25E-2, true, false, null, [], {}],
  "é\n": "\"\\\/\b\f\n\r\t\u00e9\ud83d\ude00😀", "a": {"b": [[1], {"c": ""}]}} "#;
const SYNTAX: [&str; 20] = [
    "", " ", ",", ":", "[", "]", "{", "}", "\"", "\\", "-", "+", ".", "0", "7", "e", "u", "\n",
    "\u{1}", "é",
];

fn parse(text: &str) -> Value {
    text.parse().unwrap()
}

#[test]
fn takes_and_refuses_what_serde_json_does() {
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut taken = 0;
    for _ in 0..20_000 {
        let mut pieces: Vec<String> = DOCUMENT.chars().map(Into::into).collect();
        for _ in 0..=below(3) {
            let at = below(pieces.len());
            pieces[at] = SYNTAX[below(SYNTAX.len())].into();
        }
        let text = pieces.concat();
        match (text.parse::<Value>(), serde_json::from_str::<serde_json::Value>(&text)) {
            (Ok(ours), Ok(theirs)) => {
                let written: serde_json::Value = serde_json::from_str(&ours.to_string()).unwrap();
                assert_eq!(written.to_string(), theirs.to_string(), "{text}");
                taken += 1;
            }
            (Err(_), Err(_)) => {}
            // Ours alone takes half a surrogate pair, and a number beyond any double.
            (Ok(_), Err(refusal)) => {
                let reasons = ["surrogate", "hex escape", "out of range"];
                assert!(reasons.iter().any(|why| refusal.to_string().contains(why)), "{text}");
            }
            (Err(refusal), Ok(_)) => panic!("{refusal}: {text}"),
        }
    }
    assert!((1000..19_000).contains(&taken), "lopsided cases: {taken}");
}

#[test]
fn half_a_surrogate_pair_becomes_the_replacement_character() {
    assert_eq!(parse(r#""a\ud83d""#), "a\u{fffd}");
    assert_eq!(parse(r#""\ude00\ud83d\n\ud83d\ud83d\ude00""#), "\u{fffd}\u{fffd}\n\u{fffd}😀");
}

#[test]
fn numbers_keep_their_text_and_compare_in_decimal() {
    let rising = [
        "-1e400",
        "-9007199254740993",
        "-9007199254740992",
        "-0.11",
        "-0.1",
        "0",
        "1e-400",
        "0.3",
        "0.30000000000000000001",
        "9.9",
        "10",
        "9007199254740992",
        "9007199254740993",
        "1e400",
    ];
    for pair in rising.windows(2) {
        let (less, more) = (parse(pair[0]), parse(pair[1]));
        assert!(less.as_number() < more.as_number(), "{pair:?}");
        assert_eq!(less.to_string(), pair[0]);
    }
    assert_eq!(parse("[100, 0, 0.05]"), parse("[1.00E+2, -0.0, 5e-2]"));
    let whole = ["1e3", "7.0", "7.5", "-1", "1e20"].map(|text| parse(text).as_u64());
    assert_eq!(whole, [Some(1000), Some(7), None, None, None]);
}

#[test]
fn a_large_object_keeps_its_order_and_its_last_values() {
    let members: Vec<String> = (0..300).map(|n| format!("\"{}\":{n}", 99 - n % 100)).collect();
    let object = parse(&format!("{{{}}}", members.join(",")));
    let last: Vec<String> = (0..100).map(|n| format!("\"{}\":{}", 99 - n, n + 200)).collect();
    assert_eq!(object.clone().to_string(), format!("{{{}}}", last.join(",")));
    assert_eq!(object["0"], json!(299));
}

#[test]
fn nesting_is_bounded() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(parse(&nested(256)).to_string(), nested(256));
    assert_eq!(nested(100_000).parse::<Value>(), Err("nested more than 256 levels deep".into()));
}
