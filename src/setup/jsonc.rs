//! Setting one value in JSON that may have comments and trailing commas. Every other byte stays.

use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

/// The value at `path`. An error says why the text cannot be read.
pub fn get(text: &str, path: &[&str]) -> Result<Option<Value>, String> {
    let plain = without_trailing_commas(&without_comments(text));
    let (span, rest) = descend(&plain, path)?;
    Ok(if rest.is_empty() { serde_json::from_str(&plain[span]).ok() } else { None })
}

/// Objects on the way are made as needed.
pub fn set(text: &str, path: &[&str], value: &Value, newline: &str) -> Result<String, String> {
    let bare = without_comments(text);
    let plain = without_trailing_commas(&bare);
    let (span, rest) = descend(&plain, path)?;
    let mut text = text.to_owned();
    let Some((name, below)) = rest.split_first() else {
        text.replace_range(span, &value.to_string());
        return Ok(text);
    };
    let step = plain.lines().map(indent_of).find(|indent| !indent.is_empty() && *indent != " ");
    let step = step.map_or("  ", |indent| {
        if indent.starts_with('\t') { "\t" } else { &indent[..indent.len().min(4)] }
    });
    let outer = indent_of(text[..span.start].rsplit('\n').next().unwrap_or_default()).to_owned();
    let value = below.iter().rev().fold(value.clone(), |inner, name| json!({ *name: inner }));
    let member =
        format!("{}: {}", json!(name), spread(&value, &format!("{newline}{outer}{step}"), step));

    // The new member comes last, after any comment, and the one before it gets its comma.
    let closing = span.end - 1;
    // Any other kind of space is the end of a comment.
    let end = text[..closing].trim_end_matches([' ', '\t', '\r', '\n']).len();
    let own_line =
        if text[end..closing].contains('\n') { String::new() } else { format!("{newline}{outer}") };
    text.insert_str(end, &format!("{newline}{outer}{step}{member}{own_line}"));
    let before = bare[..closing].trim_end();
    if !before.ends_with(['{', ',']) {
        text.insert(before.len(), ',');
    }
    // A comma that follows nothing passes for a trailing one until a member comes after it.
    get(&text, path).map(|_| text)
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Objects get a line for each member.
fn spread(value: &Value, margin: &str, step: &str) -> String {
    let Some(members) = value.as_object().filter(|members| !members.is_empty()) else {
        return value.to_string();
    };
    let inner = format!("{margin}{step}");
    let lines = members
        .iter()
        .map(|(name, value)| format!("{inner}{}: {}", json!(name), spread(value, &inner, step)));
    format!("{{{}{margin}}}", lines.collect::<Vec<_>>().join(","))
}

/// The span of the deepest value that exists on `path`, and the names that are left.
fn descend<'a>(
    plain: &str,
    mut path: &'a [&'a str],
) -> Result<(Range<usize>, &'a [&'a str]), String> {
    let mut value: &RawValue =
        serde_json::from_str(plain).map_err(|cause| format!("it is not JSON ({cause})"))?;
    let mut called = "the whole";
    while let Some((name, below)) = path.split_first() {
        let members: BTreeMap<String, &RawValue> =
            serde_json::from_str(value.get()).map_err(|_| format!("{called} is not an object"))?;
        let Some(member) = members.get(*name) else { break };
        value = member;
        called = name;
        path = below;
    }
    let start = value.get().as_ptr().addr() - plain.as_ptr().addr();
    Ok((start..start + value.get().len(), path))
}

fn without_comments(text: &str) -> String {
    blank_outside_strings(text, |rest| match rest.as_bytes() {
        [b'/', b'/', ..] => rest.find(['\r', '\n']).unwrap_or(rest.len()),
        [b'/', b'*', ..] => rest[2..].find("*/").map_or(0, |end| end + 4),
        _ => 0,
    })
}

fn without_trailing_commas(text: &str) -> String {
    blank_outside_strings(text, |rest| {
        rest.strip_prefix(',')
            .is_some_and(|after| after.trim_start().starts_with(['}', ']']))
            .into()
    })
}

/// Turns into spaces as many bytes as `unwanted` finds at each place, so that offsets and line
/// numbers still hold.
fn blank_outside_strings(text: &str, unwanted: fn(&str) -> usize) -> String {
    let (mut kept, mut in_string, mut escaped) = (String::with_capacity(text.len()), false, false);
    while let Some(letter) = text[kept.len()..].chars().next() {
        let rest = &text[kept.len()..];
        match if in_string { 0 } else { unwanted(rest) } {
            0 => {
                in_string ^= letter == '"' && !escaped;
                escaped = in_string && letter == '\\' && !escaped;
                kept.push(letter);
            }
            count => kept.extend(
                rest.bytes().take(count).map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            ),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let changed = set(before, &["a", "b"], &json!([1]), "\n").unwrap();
        assert_eq!(changed, after);
        assert_eq!(get(&changed, &["a", "b"]), Ok(Some(json!([1]))));
    }

    #[test]
    fn a_value_is_added_or_replaced_and_all_else_stays() {
        check("{}", "{\n  \"a\": {\n    \"b\": [1]\n  }\n}");
        check("{\"a\": {\"b\": /* 가 */ 0, }}", "{\"a\": {\"b\": /* 가 */ [1], }}");
        check(
            "{\n\t\"a\": {\n\t\t\"x\": 1 // }, \"\n\t}\n}",
            "{\n\t\"a\": {\n\t\t\"x\": 1, // }, \"\n\t\t\"b\": [1]\n\t}\n}",
        );
        check(
            r#"{"a":{"u":"h://\\","v":"\ud800,}",}}"#,
            "{\"a\":{\"u\":\"h://\\\\\",\"v\":\"\\ud800,}\",\n  \"b\": [1]\n}}",
        );
        check("{\"a\": { // 注\u{3000}\n}}", "{\"a\": { // 注\u{3000}\n  \"b\": [1]\n}}");
        check(r#"{"a": {"b": 2}, "a": {"b": 3}}"#, r#"{"a": {"b": 2}, "a": {"b": [1]}}"#);
    }

    #[test]
    fn what_cannot_be_read_says_why() {
        for (text, why) in [
            ("{\n/* x */ a}", "line 2 column 9"),
            ("{\"a\": []}", "a is not an"),
            ("{} /*", "trailing"),
        ] {
            assert!(get(text, &["a", "b"]).unwrap_err().contains(why), "{text}");
        }
    }
}
