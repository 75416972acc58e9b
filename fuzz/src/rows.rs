//! The file of `run --each`.

use novi_browser::store::RowFile;

const WANTED: &[&str] = &["title", "body"];

pub fn check(bytes: &[u8]) {
    let read = RowFile::parse(bytes, None, WANTED);
    if let Ok(file) = &read {
        assert!(file.rows.iter().all(|row| row.cells.len() == file.columns.len()));
        assert!(file.rows.is_sorted_by_key(|row| row.line));
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    if text.contains(['\0', '\r', '\u{FEFF}']) || text.starts_with("PK") {
        return;
    }
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(RowFile::parse(&wide, None, WANTED), read);

    // Whatever a quoted cell holds, it stays that cell.
    let quoted = format!("title,body\nx,\"{}\"\n", text.replace('"', "\"\""));
    let rows = RowFile::parse(quoted.as_bytes(), None, WANTED).unwrap().rows;
    let cells: Vec<_> = rows.into_iter().map(|row| row.cells).collect();
    assert_eq!(cells, [[Some("x".into()), Some(text.into())]]);
}
