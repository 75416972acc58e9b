//! serde_json is the judge: the same values from the same text, and the same refusals.

use super::*;
use serde_json::json;
use std::collections::HashMap;
use std::fmt::Debug;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    name: String,
    count: u8,
    #[serde(default, alias = "labels")]
    tags: Vec<String>,
    pair: Option<(i64, f64)>,
    shape: Option<Shape>,
    #[serde(flatten)]
    rest: HashMap<String, Value>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i8, i8),
    Box { side: u32 },
}

#[derive(Debug, PartialEq, Deserialize)]
struct Last {
    last: bool,
}

#[track_caller]
fn check<T: DeserializeOwned + Debug + PartialEq>(text: &str) -> bool {
    let ours = from_str::<T>(text).ok();
    assert_eq!(ours, serde_json::from_str::<T>(text).ok(), "{text}");
    ours.is_some()
}

#[track_caller]
fn refusal<T: DeserializeOwned + Debug>(text: &str) -> String {
    from_str::<T>(text).unwrap_err().to_string()
}

#[test]
fn each_form_of_a_type_is_read_and_written() {
    for fields in [
        r#""labels": ["a", "\"é\ud83d\ude00\\"], "other": {"a": [1, {"b": null}]}"#,
        r#""pair": [-9223372036854775808, 1E2], "shape": "Dot""#,
        r#""shape": {"Dot": null}, "pair": null"#,
        r#""shape": {"Circle": 2}"#,
        r#""shape": { "Line" : [ -1 , 1 ] } , "tags" : [ ]"#,
        r#""shape": {"Box": {"skipped": ["]", "}\\"], "side": 3}}"#,
    ] {
        let text = format!(r#" {{ {fields}, "n\u0061me": ":,", "count": 255 }} "#);
        assert!(check::<Row>(&text), "{fields}");
        let row: Row = from_str(&text).unwrap();
        assert_eq!(to_string(&row).unwrap(), serde_json::to_string(&row).unwrap());
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    for fields in [
        r#""count": 1"#,
        r#""tags": "a""#,
        r#""tags": [1]"#,
        r#""tags": ["\ud83d"]"#,
        r#""pair": [1]"#,
        r#""pair": [1, 2, 3]"#,
        r#""pair": [1.5, 2]"#,
        r#""pair": [1, 1e999]"#,
        r#""shape": "Circle""#,
        r#""shape": "Star""#,
        r#""shape": 0"#,
        r#""shape": {}"#,
        r#""shape": {"Dot": 1}"#,
        r#""shape": {"Circle": 1, "Dot": null}"#,
        r#""shape": {"Line": [1, 2, 3]}"#,
        r#""tags": ["a" "b"]"#,
        r#""tags": ["a",]"#,
    ] {
        assert!(!check::<Row>(&format!(r#"{{"name": "", "count": 0, {fields}}}"#)), "{fields}");
    }
    for text in ["", "{", "{} {}", "{}", "null"] {
        assert!(!check::<Row>(text));
    }
}

#[test]
fn an_error_says_what_and_where() {
    assert_eq!(
        refusal::<Last>("{\n  \"last\": \"yes\"\n}"),
        r#"invalid type: string "yes", expected a boolean at line 2 column 15"#
    );
    assert_eq!(refusal::<Last>("{\n}"), "missing field `last` at line 2 column 1");
    assert_eq!(refusal::<Last>("[true]"), "invalid type: sequence, expected an object at line 1 column 1");
    assert_eq!(refusal::<Last>("{\n\"last\": true,\n}"), "trailing comma at line 3 column 1");
    assert_eq!(from_value::<Last>(&json!({})).unwrap_err().to_string(), "missing field `last`");
    assert_eq!(to_string(&HashMap::from([(1, 2)])).unwrap_err().to_string(), "key must be a string");
    assert!(from_slice::<String>(b"\"\xFF\"").is_err());
}

#[test]
fn depth_is_limited_only_where_it_takes_stack() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(check::<Value>(&nested(127)) && !check::<Value>(&nested(128)));
    assert!(check::<Last>(&format!(r#"{{"skipped": {}, "last": true}}"#, nested(100_000))));
}

#[test]
fn numbers_keep_their_kind_and_every_bit() {
    for text in ["0", "-0", "-1", "1.0", "18446744073709551615", "18446744073709551616", "-9223372036854775809"] {
        assert_eq!(from_str::<Value>(text).unwrap().to_string(), text.parse::<Value>().unwrap().to_string());
    }
    for float in [0.1 + 0.2, 1_798_234_567.123_456_7, f64::MAX, f64::MIN_POSITIVE, 5e-324] {
        assert_eq!(from_value::<f64>(&to_value(&float).unwrap()).unwrap(), float);
    }
}

#[test]
fn every_scalar_type_is_written_and_read() {
    type Scalars = ((i8, i16, i32, i64, i128), (u8, u16, u32, u64, u128), (f32, f64, bool, char, ()));
    let scalars: Scalars = ((-1, -2, -3, -4, -5), (1, 2, 3, 4, 5), (0.5, 0.1, true, '"', ()));
    let text = to_string(&scalars).unwrap();
    assert_eq!(text, serde_json::to_string(&scalars).unwrap());
    assert_eq!(from_str::<Scalars>(&text).unwrap(), scalars);
}

/// SplitMix64.
fn below(seed: &mut u64, bound: usize) -> usize {
    *seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*seed ^ *seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 33) as usize % bound
}

fn any_text(seed: &mut u64) -> String {
    let letters = ['a', 'n', '"', '\\', ',', ':', '[', ']', '{', '}', ' ', '\n', '\0', 'é', '😀'];
    (0..below(seed, 5)).map(|_| letters[below(seed, letters.len())]).collect()
}

fn any_value(seed: &mut u64, depth: usize) -> Value {
    match below(seed, if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => json!(below(seed, 2) == 0),
        2 => json!(below(seed, 2000) as i64 - 1000),
        3 => json!((below(seed, 2000) as f64 - 1000.0) / 8.0),
        4 => json!(any_text(seed)),
        5 => (0..below(seed, 4)).map(|_| any_value(seed, depth - 1)).collect(),
        _ => (0..below(seed, 4)).map(|_| (any_text(seed), any_value(seed, depth - 1))).collect(),
    }
}

#[test]
fn any_value_is_read_skipped_or_kept_whole_and_damage_is_judged_alike() {
    for mut seed in 0..3000 {
        let value = any_value(&mut seed, 4);
        assert_eq!(to_string(&value).unwrap(), value.to_string());
        for text in [format!("{value}"), format!("{value:#}")] {
            assert_eq!(from_str::<Value>(&text).unwrap(), value);
            assert!(check::<Last>(&format!(r#"{{"skipped": {text}, "last": true}}"#)));
            let (kept, after) = from_str::<(Raw, u8)>(&format!("[ {text} , 7]")).unwrap();
            assert_eq!((kept.text(), after), (&*text, 7));
            assert_eq!(to_string(&[&kept, &kept]).unwrap(), format!("[{text},{text}]"));
            let mut damaged: Vec<char> = text.chars().collect();
            damaged.remove(below(&mut seed, damaged.len()));
            check::<Value>(&damaged.into_iter().collect::<String>());
        }
    }
}
