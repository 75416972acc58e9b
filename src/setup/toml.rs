//! Setting one value in TOML. Every other byte stays.
//!
//! It reads just enough to know where each key's value starts and ends.

use serde_json::Value;
use std::ops::Range;

/// The value at `path`, if it is there. Null stands for one that is not a plain scalar or an array
/// of plain strings.
pub fn get(text: &str, path: &[&str]) -> Result<Option<Value>, String> {
    let value = |place: Place| {
        let mut reader = Reader { text: &text[place.value], at: 0, places: Vec::new() };
        if reader.eat("[") {
            let mut items = Vec::new();
            reader
                .items("]", &mut |reader| reader.plain_string().map(|item| items.push(item)))
                .map(|()| items.into())
        } else {
            reader.plain_string().or_else(|| serde_json::from_str(reader.text).ok())
        }
    };
    Ok(read(text)?
        .into_iter()
        .find(|place| place.path == path)
        .map(|place| value(place).unwrap_or_default()))
}

/// The names of `path` must be bare keys. `value` is a string, a number, a boolean or an array of
/// those.
pub fn set(text: &str, path: &[&str], value: &Value, newline: &str) -> Result<String, String> {
    let (places, mut changed) = (read(text)?, text.to_owned());
    let parent = &path[..path.len() - 1];
    let pair = |known: usize| format!("{} = {value}", path[known..].join("."));
    let leads_here =
        |place: &&Place| path.get(..place.path.len()).is_some_and(|start| place.path == start);
    let is_beside = |place: &&Place| {
        place.table <= parent.len()
            && place.path.get(..parent.len()).is_some_and(|start| start == parent)
    };
    let holder = places
        .iter()
        .filter(|place| !place.value.is_empty())
        .filter(leads_here)
        .max_by_key(|it| it.path.len());
    if let Some(holder) = holder {
        let written = &text[holder.value.clone()];
        if holder.path.len() == path.len() {
            changed.replace_range(holder.value.clone(), &value.to_string());
        } else if let Some(inside) = written.strip_prefix('{') {
            let comma = if inside.trim() == "}" { " " } else { "," };
            changed.insert_str(
                holder.value.start + 1,
                &format!(" {}{comma}", pair(holder.path.len())),
            );
        } else {
            return Err(format!("{} is not a table", holder.path.join(".")));
        }
    } else if let Some(last) = places.iter().rfind(is_beside) {
        changed.insert_str(last.line_end, &format!("{newline}{}", pair(last.table)));
    } else {
        let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
        changed += &format!(
            "{}[{}]{newline}{}{newline}",
            newline.repeat(gap),
            parent.join("."),
            pair(parent.len())
        );
    }
    Ok(changed)
}

/// A key, or a table's header, which has an empty `value`.
struct Place {
    path: Vec<String>,
    /// How many of the names are those of the header that it stands under.
    table: usize,
    value: Range<usize>,
    line_end: usize,
}

fn read(text: &str) -> Result<Vec<Place>, String> {
    let mut reader = Reader { text, at: 0, places: Vec::new() };
    match reader.document() {
        Some(()) => Ok(reader.places),
        None => Err(format!("line {} is not TOML", text[..reader.at].matches('\n').count() + 1)),
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    places: Vec<Place>,
}

/// Far deeper than any configuration, and far from the end of the stack.
const DEEPEST: usize = 100;

impl<'a> Reader<'a> {
    fn document(&mut self) -> Option<()> {
        let mut table = Vec::new();
        while !self.skip_blank_lines().is_empty() {
            let first = self.places.len();
            if self.eat("[") {
                let is_array = self.eat("[");
                table = self.key()?;
                self.eat(if is_array { "]]" } else { "]" }).then_some(())?;
                self.places.push(Place { path: table.clone(), table: 0, value: 0..0, line_end: 0 });
            } else {
                self.pair(&table)?;
            }
            self.skip_comment();
            for place in &mut self.places[first..] {
                (place.table, place.line_end) = (table.len(), self.at);
            }
            (self.rest().is_empty() || self.eat("\n") || self.eat("\r\n")).then_some(())?;
        }
        Some(())
    }

    fn pair(&mut self, under: &[String]) -> Option<()> {
        let path = [under, &self.key()?].concat();
        self.eat("=").then_some(())?;
        self.skip_spaces();
        let start = self.at;
        self.value(&path)?;
        self.places.push(Place { path, table: 0, value: start..self.at, line_end: 0 });
        Some(())
    }

    fn key(&mut self) -> Option<Vec<String>> {
        let mut names = Vec::new();
        while names.is_empty() || self.eat(".") {
            self.skip_spaces();
            names.push(match self.rest().starts_with(['"', '\'']) {
                true => self.string()?.to_owned(),
                false => Some(self.take(|c| c.is_alphanumeric() || "_-".contains(c)))
                    .filter(|it| !it.is_empty())?
                    .into(),
            });
            self.skip_spaces();
        }
        Some(names)
    }

    fn value(&mut self, path: &[String]) -> Option<()> {
        if self.rest().starts_with(['"', '\'']) {
            self.string().map(drop)
        } else if path.len() > DEEPEST {
            None
        } else if self.eat("{") {
            self.items("}", &mut |reader| reader.pair(path))
        } else if self.eat("[") {
            // No path of bare keys leads into an array.
            self.items("]", &mut |reader| reader.value(&[path, &["[]".into()]].concat()))
        } else {
            let word = self.take(|c| c.is_ascii_alphanumeric() || "+-_.: ".contains(c));
            self.at -= word.len() - word.trim_end().len();
            (!word.is_empty()).then_some(())
        }
    }

    fn items(
        &mut self,
        closing: &str,
        item: &mut dyn FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        while !self.skip_blank_lines().starts_with(closing) {
            item(self)?;
            (self.skip_blank_lines().starts_with(closing) || self.eat(",")).then_some(())?;
        }
        self.eat(closing).then_some(())
    }

    /// What is between the quotes, as it is written.
    fn string(&mut self) -> Option<&'a str> {
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| self.eat(quote))?;
        let (rest, mut escaped) = (self.rest(), false);
        let (end, _) = rest.char_indices().find(|&(index, letter)| {
            let ends =
                !escaped && rest[index..].starts_with(quote) || letter == '\n' && quote.len() == 1;
            escaped = !escaped && letter == '\\' && quote.starts_with('"');
            ends
        })?;
        self.at += end;
        self.eat(quote).then_some(())?;
        // A long string may end in quotes of its own.
        self.take(|letter| quote.len() == 3 && quote.starts_with(letter));
        Some(&rest[..end])
    }

    /// A string on one line, with only the escapes that JSON has too.
    fn plain_string(&mut self) -> Option<Value> {
        let is_literal = self.rest().starts_with('\'');
        let written = self.string().filter(|written| !written.contains('\n'))?;
        if is_literal {
            Some(written.into())
        } else {
            serde_json::from_str(&format!("\"{written}\"")).ok()
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken = self.rest().split(|letter| !wanted(letter)).next().unwrap_or_default();
        self.at += taken.len();
        taken
    }

    fn skip_spaces(&mut self) {
        self.take(|letter| letter == ' ' || letter == '\t');
    }

    fn skip_comment(&mut self) {
        self.skip_spaces();
        if self.eat("#") {
            self.take(|letter| letter != '\n' && letter != '\r');
        }
    }

    fn skip_blank_lines(&mut self) -> &'a str {
        self.skip_comment();
        while self.eat("\n") || self.eat("\r\n") {
            self.skip_comment();
        }
        self.rest()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let changed = set(before, &["a", "b", "c"], &json!("x\\"), "\n").unwrap();
        assert_eq!(changed, after.replace('@', r#""x\\""#));
        assert_eq!(get(&changed, &["a", "b", "c"]), Ok(Some(json!("x\\"))));
    }

    #[test]
    fn a_value_lands_in_its_table_however_that_is_written() {
        check("", "[a.b]\nc = @\n");
        check("[a.z] # 가", "[a.z] # 가\n\n[a.b]\nc = @\n");
        check("[ a . \"b\" ]\nc = [\n 1, # ]\n] # kept\n", "[ a . \"b\" ]\nc = @ # kept\n");
        check(
            "[a.b]\nd = 1 # d\n\n# e\n[a.b.e]\nc = 2\n",
            "[a.b]\nd = 1 # d\nc = @\n\n# e\n[a.b.e]\nc = 2\n",
        );
        check("[a]\nb.d = 'C:\\'\nz = 1", "[a]\nb.d = 'C:\\'\nb.c = @\nz = 1");
        check("a = { z = [{ c = 1 }] }", "a = { b.c = @, z = [{ c = 1 }] }");
        check("[a]\nb = {}", "[a]\nb = { c = @ }");
        check(
            "s = \"\"\"\n[a.b]\n\\\"\"\"\"\"\n",
            "s = \"\"\"\n[a.b]\n\\\"\"\"\"\"\n\n[a.b]\nc = @\n",
        );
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
