//! Reading and setting one value in a TOML file. Its comments and layout stay.

use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

/// The value at `path`, if it is there. Null stands for a table, a date or a fraction.
pub fn get(text: &str, path: &[&str]) -> Result<Option<Value>, String> {
    let document = parse(text)?;
    let item = path.iter().try_fold(document.as_item(), |item, name| item.get(name));
    Ok(item.map(|item| item.as_value().map_or(Value::Null, to_json)))
}

/// `value` is a string, a number, a boolean or an array of those.
pub fn set(text: &str, path: &[&str], value: &Value, newline: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let item = place(&mut document, path)?;
    // JSON and TOML spell these values alike.
    let mut new: toml_edit::Value =
        value.to_string().parse().map_err(|cause| format!("{cause}"))?;
    if let Some(old) = item.as_value() {
        *new.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(new);
    Ok(print(&document, newline))
}

/// Adds to the array at `path` the `words` that it lacks. What it holds stays as it is written.
pub fn include(text: &str, path: &[&str], words: &[&str], newline: &str) -> Result<String, String> {
    if get(text, path)?.is_none() {
        return set(text, path, &words.into(), newline);
    }
    let mut document = parse(text)?;
    let Some(array) = place(&mut document, path)?.as_array_mut() else {
        return Err(format!("{} is not an array", path.join(".")));
    };
    let length = array.len();
    for word in words {
        if !array.iter().any(|held| held.as_str() == Some(word)) {
            array.push(*word);
        }
    }
    Ok(if array.len() == length { text.into() } else { print(&document, newline) })
}

/// The item at `path`, with the tables that lead to it made as needed.
fn place<'a>(document: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut Item, String> {
    let mut item = document.as_item_mut();
    for (depth, name) in path.iter().enumerate() {
        let is_inline = item.is_inline_table();
        let Some(table) = item.as_table_like_mut() else {
            return Err(format!("{} is not a table", path[..depth].join(".")));
        };
        item = table.entry(name).or_insert(new_table(is_inline));
    }
    Ok(item)
}

fn print(document: &DocumentMut, newline: &str) -> String {
    document.to_string().replace("\r\n", "\n").replace('\n', newline)
}

fn new_table(is_inline: bool) -> Item {
    if is_inline {
        return toml_edit::value(InlineTable::new());
    }
    let mut table = Table::new();
    // It gets a header only once it holds a value.
    table.set_implicit(true);
    Item::Table(table)
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|cause: toml_edit::TomlError| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {} is not TOML ({})", before.matches('\n').count() + 1, cause.message())
    })
}

fn to_json(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Array(items) => items.iter().map(to_json).collect(),
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_value_lands_in_its_table_however_that_is_written() {
        let (path, value) = (["a", "b", "c"], json!("x\\"));
        for (before, kept) in [
            ("", ""),
            ("[a.z] # 가", "[a.z] # 가"),
            ("[ a . \"b\" ]\nc = [\n 1, # ]\n] # kept\n", "# kept"),
            ("[a.b]\nd = 1 # d\n\n# e\n[a.b.e]\nc = 2\n", "# e\n[a.b.e]\nc = 2"),
            ("[a]\nb.d = 'C:\\'\nz = 1", "b.d = 'C:\\'"),
            ("a = { z = [{ c = 1 }] }", "z = [{ c = 1 }]"),
            ("[a]\nb = {}", "[a]"),
        ] {
            let after = set(before, &path, &value, "\n").unwrap();
            assert_eq!(get(&after, &path), Ok(Some(value.clone())), "{after}");
            assert!(after.contains(kept), "{after}");
        }
    }

    #[test]
    fn what_cannot_be_read_says_why() {
        let deep = format!("a = {}", "[".repeat(100_000));
        for (text, why) in [
            ("x = 1\ny = \"open\n", "line 2"),
            ("[a\n", "line 1"),
            ("a = 1", "a is not a"),
            (&deep, "line"),
        ] {
            assert!(set(text, &["a", "b"], &json!(1), "\n").unwrap_err().contains(why));
        }
    }
}
