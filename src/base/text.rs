//! Text as people save it, and small measures on strings.

/// Why bytes are not text.
#[derive(Debug, PartialEq, Eq)]
pub struct NotText;

impl std::fmt::Display for NotText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8")
    }
}

/// Reads a file that a person edited or piped in: UTF-8, or UTF-16 by its byte order mark, with
/// CRLF made LF.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(NotText);
    }
    Ok(text.replace("\r\n", "\n"))
}

/// The first `most` characters.
pub fn prefix(text: &str, most: usize) -> &str {
    text.char_indices().nth(most).map_or(text, |(end, _)| &text[..end])
}

/// The first `most` characters, with an ellipsis if there were more.
pub fn clip(text: &str, most: usize) -> String {
    let kept = prefix(text, most);
    if kept.len() == text.len() { kept.to_owned() } else { format!("{}…", kept.trim_end()) }
}

/// With each run of white space as one space, and none at the ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Splits at spaces that are outside single or double quotes. A backslash is itself, as Windows
/// paths need. `None` if a quote is left open.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in line.chars() {
        match quote {
            Some(open) if character == open => quote = None,
            None if character == '"' || character == '\'' => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            None if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: Vec<char> = prefix(word, 64).to_lowercase().chars().collect();
    let tolerated = (word.len() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| {
            (edit_distance(&word, &candidate.to_lowercase().chars().collect::<Vec<_>>()), candidate)
        })
        .filter(|(distance, _)| *distance <= tolerated)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Edits between two words, where swapping two neighbours is one edit.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut rows = vec![(0..=b.len()).collect::<Vec<_>>()];
    for i in 1..=a.len() {
        let mut row = vec![i];
        for j in 1..=b.len() {
            let replaced = rows[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let mut best = replaced.min(rows[i - 1][j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(rows[i - 2][j - 2] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}

/// A `%` that starts no escape stays as it is.
pub fn percent_decode(encoded: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(encoded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_reads_as_the_clean_one() {
        let windows = "\u{FEFF}가 😀\r\nb";
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [windows.as_bytes(), &little, &big, "가 😀\nb".as_bytes()] {
            assert_eq!(decode(bytes).as_deref(), Ok("가 😀\nb"));
        }
        assert_eq!(decode(b"caf\xE9"), Err(NotText));
        assert_eq!(decode(b"\xFF\xFEa"), Err(NotText));
    }

    #[test]
    fn quotes_keep_words_together() {
        assert_eq!(
            split_words(r#" a --b="c 'd'" '' e\f"#).unwrap(),
            ["a", "--b=c 'd'", "", r"e\f"]
        );
        assert_eq!(split_words("a 'b"), None);
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("가나다라", 2), "가나…");
        assert_eq!(clip("가나", 2), "가나");
    }

    #[test]
    fn near_words_are_suggested_and_far_ones_are_not() {
        let names = ["click", "fill", "snap"];
        assert_eq!(nearest("clcik", names), Some("click"));
        assert_eq!(nearest("Snp", names), Some("snap"));
        assert_eq!(nearest("teleport", names), None);
    }
}
