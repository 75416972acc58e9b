//! The file of `run --each`: CSV as spreadsheets save it, or JSON lines.

use crate::base::text;
use serde_json::value::RawValue;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many rows of title and remarks may stand above the header.
const MOST_TITLE_ROWS: usize = 30;
const TOTALS: &[&str] = &["total", "totals", "grandtotal", "sum", "summe", "합계", "총계", "合計"];
/// A last row of our own, which an open quote would swallow with the rest of the file.
const END_MARK: &str = "\u{1}end";

#[derive(Debug, Default, PartialEq)]
pub struct RowFile {
    /// A column that is one of the wanted names is spelled as that name.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// Where it starts in the file.
    pub line: usize,
    /// One for each column. `None` where the row stops short, or JSON has no value.
    pub cells: Vec<Option<String>>,
}

impl RowFile {
    /// `wanted` are the columns to look for; they tell the header from a title, and the separator.
    /// An error is the cause, in words that follow "Cannot read FILE: ".
    pub fn parse(bytes: &[u8], encoding: Option<&str>, wanted: &[&str]) -> Result<Self, String> {
        let text = decode(bytes, encoding)?;
        let start = text.trim_start();
        let is_json = |open: char, next: &[char]| {
            start.strip_prefix(open).is_some_and(|rest| rest.trim_start().starts_with(next))
        };
        let mut file = match is_json('{', &['"', '}']) || is_json('[', &['{']) {
            true => read_json(&text, wanted)?,
            false => read_csv(&text, wanted)?,
        };
        // A remark above JSON lines makes them look like a table of nonsense.
        if file.columns.first().is_some_and(|column| column.starts_with("{\"")) {
            file = read_json(&text, wanted)?;
        }
        file.rows.retain(|row| row.filled().next().is_some());
        file.refuse_summary_rows()?;
        Ok(file)
    }

    /// A spreadsheet's units or totals would be sent to the site like any row.
    fn refuse_summary_rows(&self) -> Result<(), String> {
        let [first, .., last] = &self.rows[..] else { return Ok(()) };
        let is_unit =
            |cell: &str| !cell.contains(char::is_alphanumeric) || cell.starts_with(['(', '[']);
        let is_total = |cell: &str| TOTALS.contains(&plain(cell).as_str());
        let (line, kind) = if first.has_gap() && first.filled().all(is_unit) {
            (first.line, "units")
        } else if last.filled().next().is_some_and(is_total) && last.filled().count() > 1 {
            (last.line, "totals")
        } else {
            return Ok(());
        };
        Err(format!(
            "line {line} looks like a row of {kind}. Remove it, or if it is data, move it between \
             other rows"
        ))
    }
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().flatten().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    fn has_gap(&self) -> bool {
        self.filled().count() < self.cells.len()
    }
}

fn decode(bytes: &[u8], encoding: Option<&str>) -> Result<String, String> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("it is a spreadsheet's own format. Save it as CSV UTF-8".into());
    }
    let label = match encoding.map_or("utf-8".into(), str::to_lowercase).as_str() {
        "cp949" => "euc-kr".into(),
        "cp932" => "shift_jis".into(),
        other => other.to_owned(),
    };
    let Some(encoding) = encoding_rs::Encoding::for_label(label.as_bytes()) else {
        return Err(format!("there is no encoding {label:?}. Try cp1252, cp949 or shift_jis"));
    };
    let (text, used, is_malformed) = encoding.decode(bytes);
    if text.contains('\0') {
        return Err("it holds NUL characters. If it is UTF-16 with no byte order mark, add --encoding utf-16le".into());
    }
    if is_malformed {
        return Err(format!(
            "it is not {} text. Save it as CSV UTF-8, or name its encoding, as in --encoding cp1252, \
             cp949 or shift_jis",
            used.name()
        ));
    }
    Ok(if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") })
}

/// "First Name" is `first_name`.
fn plain(name: &str) -> String {
    name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

fn wanted_name<'a>(column: &str, wanted: &[&'a str]) -> Option<&'a str> {
    let alike = || wanted.iter().find(|name| !name.is_empty() && plain(name) == plain(column));
    wanted.iter().find(|name| **name == column).or_else(alike).copied()
}

fn column_name(column: &str, wanted: &[&str]) -> String {
    wanted_name(column, wanted).unwrap_or(column.trim()).into()
}

fn read_csv(text: &str, wanted: &[&str]) -> Result<RowFile, String> {
    let text = format!("{text}\n{END_MARK}");
    let fits = SEPARATORS.map(|separator| find_header(&text, separator, wanted));
    // Of two headers with the wanted columns, the later one is text in a cell.
    let rank = |&((found, width), at): &((usize, usize), usize)| {
        (found, Reverse(if found > 1 { at } else { 0 }), width)
    };
    let best = fits.iter().map(rank).max();
    // A single column fits each separator, and its values may hold some of them.
    let readings = SEPARATORS.iter().zip(&fits).filter(|(_, fit)| Some(rank(fit)) == best);
    let readings = readings.map(|(separator, (_, at))| read_rows(&text, *separator, *at, wanted));
    readings
        .reduce(|first, next| first.or_else(|cause| next.map_err(|_| cause)))
        .unwrap_or(Ok(RowFile::default()))
}

/// How well the likeliest header fits (its wanted columns, then its width), and its place.
fn find_header(text: &str, separator: u8, wanted: &[&str]) -> ((usize, usize), usize) {
    let mut best = ((0, 0), 0);
    for (place, (_, cells)) in records(text, separator).take(MOST_TITLE_ROWS).enumerate() {
        let has = |name: &&&str| cells.iter().any(|cell| wanted_name(cell, wanted) == Some(name));
        let width = cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        let fit = (wanted.iter().filter(has).count(), width);
        // A row of data may be wider than its header, and may hold a column's name.
        let is_better = fit.0 > best.0.0
            || (fit.0 == best.0.0 && best.0.1 < 2 && fit.0 > 0 && width > best.0.1);
        if cells != [END_MARK] && (is_better || (best.0.0 == 0 && width > best.0.1)) {
            best = (fit, place);
        }
    }
    best
}

/// Each with the line on which it starts.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    // Text in memory, of any row length, gives the reader nothing to fail on.
    builder.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        let (byte, line) = record.position().map_or((0, 1), |at| (at.byte(), at.line()));
        let after = text.as_bytes().get(byte as usize..).unwrap_or_default();
        let empty_lines = after.iter().take_while(|byte| **byte == b'\n').count();
        (line as usize + empty_lines, record.iter().map(String::from).collect())
    })
}

fn read_rows(
    text: &str,
    separator: u8,
    header_at: usize,
    wanted: &[&str],
) -> Result<RowFile, String> {
    let mut records: Vec<_> = records(text, separator).skip(header_at).collect();
    if let Some((line, _)) = records.pop().filter(|(_, cells)| *cells != [END_MARK]) {
        return Err(format!("the row at line {line} opens a quote that is never closed"));
    }
    let mut records = records.into_iter();
    let Some((_, header)) = records.next() else { return Ok(RowFile::default()) };
    let columns: Vec<String> = header.iter().map(|column| column_name(column, wanted)).collect();
    let is_doubled = |name: &&&str| columns.iter().filter(|column| column == *name).count() > 1;
    if let Some(name) = wanted.iter().find(is_doubled) {
        return Err(format!("two columns are named {name}. Remove or rename one"));
    }
    // Typed by hand, with a space after each separator.
    let is_padded = header.len() > 1 && header[1..].iter().all(|cell| cell.starts_with(' '));
    let mut rows = Vec::new();
    for (line, cells) in records.filter(|(_, cells)| *cells != header || header.len() == 1) {
        if cells.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "line {line} has {} values, and the header has {}. Put a value that holds {:?} in \
                 double quotes",
                cells.len(),
                columns.len(),
                char::from(separator)
            ));
        }
        let cell = |place| {
            cells.get(place).map(|it: &String| if is_padded { it.trim() } else { it }.into())
        };
        rows.push(Row { line, cells: (0..columns.len()).map(cell).collect() });
    }
    Ok(RowFile { columns, rows })
}

/// One object after another, or one list of them. A number keeps the digits that it was written in.
fn read_json(text: &str, wanted: &[&str]) -> Result<RowFile, String> {
    let objects: Result<Vec<&RawValue>, _> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let (mut file, mut line, mut counted) = (RowFile::default(), 1, 0);
    for object in objects.map_err(|cause| format!("it is not JSON lines: {cause}"))? {
        let start = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(object.get()).map_err(|_| {
                format!("line {line} holds {}, which is no object", text::clip(object.get(), 40))
            })?;
        let mut cells = vec![None; file.columns.len()];
        for (name, value) in fields {
            let name = column_name(&name, wanted);
            let place = file.columns.iter().position(|known| *known == name).unwrap_or_else(|| {
                file.columns.push(name.clone());
                cells.push(None);
                cells.len() - 1
            });
            let value = match value.get() {
                quoted if quoted.starts_with('"') => serde_json::from_str(quoted)
                    .map_err(|cause| format!("{name} in line {line} is not text: {cause}"))?,
                "null" => None,
                written => Some(written.to_owned()),
            };
            if std::mem::replace(&mut cells[place], value).is_some() {
                return Err(format!("line {line} has two fields named {name}. Remove one"));
            }
        }
        file.rows.push(Row { line, cells });
    }
    for row in &mut file.rows {
        row.cells.resize(file.columns.len(), None);
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WANTED: &[&str] = &["first_name", "note"];

    fn values(bytes: &[u8], encoding: Option<&str>) -> Vec<[String; 2]> {
        let file = RowFile::parse(bytes, encoding, WANTED).unwrap();
        let place = |name| file.columns.iter().position(|column| column == name).unwrap();
        let row =
            |row: &Row| [WANTED[0], WANTED[1]].map(|it| row.cells[place(it)].clone().unwrap());
        file.rows.iter().map(row).collect()
    }

    #[test]
    fn every_saved_form_gives_the_same_rows() {
        let expected =
            [["민지", "a, \"b\"; c\nd"], ["007", "1.10"]].map(|row| row.map(String::from));
        let clean = "first_name,note\n민지,\"a, \"\"b\"\"; c\nd\"\n007,1.10\n";
        let forms = [
            clean.to_owned(),
            format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
            clean.replace('\n', "\r"),
            format!("Note\nExported, by Ann, today\n\n{clean},\n\n"),
            "sep=;\nFirst Name;NOTE;\n민지;\"a, \"\"b\"\"; c\nd\";\n;;\n007;1.10;".into(),
            "id\tNote\tfirst-name\n1\t\"a, \"\"b\"\"; c\nd\"\t민지\n2\t1.10\t007".into(),
            r#"{"First name": "민지", "note": "a, \"b\"; c\nd"}

               {"note": 1.10, "first_name": "007", "more": [1]}"#
                .into(),
            r#"[{"first_name": "민지", "note": "a, \"b\"; c\nd"}, {"note": 1.10, "first_name": "007"}]"#
                .into(),
        ];
        for form in &forms {
            assert_eq!(values(form.as_bytes(), None), expected, "{form}");
        }
        let wide = format!("\u{FEFF}{clean}");
        let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(values(&wide, None), expected);
        assert_eq!(values(&encoding_rs::EUC_KR.encode(clean).0, Some("CP949")), expected);
    }

    #[test]
    fn a_single_column_keeps_its_commas_and_rows_know_their_lines() {
        let file = RowFile::parse(b"Note\n\nLee, Ann\n\"x\ny\"\n\n\nnote", None, WANTED).unwrap();
        let rows: Vec<_> = file.rows.iter().map(|it| (it.line, it.cells[0].as_deref())).collect();
        assert_eq!(rows, [(3, Some("Lee, Ann")), (4, Some("x\ny")), (8, Some("note"))]);
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_cause() {
        let cases: [(&[u8], &str); 10] = [
            (b"first_name,note\na,b\nc,d,e", "line 3 has 3 values"),
            (b"first_name,note\na,\"b\nc,d", "line 2 opens a quote"),
            (b"first_name,note,Note\na,b,c", "two columns are named note"),
            (b"first_name,note\ncaf\xE9,b", "--encoding"),
            (b"first_name,note\na,1\nTotal:,1", "line 3 looks like a row of totals"),
            (b"first_name,note\n,(kg)\na,1", "line 2 looks like a row of units"),
            (b"# rows\n{\"a\": 1, \"note\": 1}", "not JSON lines: expected value at line 1"),
            (b"PK\x03\x04", "Save it as CSV"),
            (b"{\"note\": 1}\n{\"note\": ", "at line 2"),
            (b"{\"note\": 1}\n\n[2]", "line 3 holds [2]"),
        ];
        for (bytes, words) in cases {
            let cause = RowFile::parse(bytes, None, WANTED).unwrap_err();
            assert!(cause.contains(words), "{cause}");
        }
    }
}
