//! Shortcuts that edit text.

use super::Bench;

/// Chrome is told the edit on every system, so a Mac's shortcuts can be tried on any.
#[test]
fn a_macs_shortcuts_move_select_delete_and_redo() {
    let bench = Bench::new();
    bench.open("<textarea id=text onkeyup=\"event.key == 'F2' && note(value)\"></textarea>");
    // The caret starts between `c` and `d`.
    for (keys, wanted) in [
        ("ControlOrMeta+a x", "x"),
        ("Meta+ArrowLeft x", "ab\nxcd\nef"),
        ("Meta+ArrowRight x", "ab\ncdx\nef"),
        ("Meta+ArrowUp x", "xab\ncd\nef"),
        ("Meta+ArrowDown x", "ab\ncd\nefx"),
        ("Meta+Shift+ArrowLeft x", "ab\nxd\nef"),
        ("Meta+Shift+ArrowRight x", "ab\ncx\nef"),
        ("Meta+Shift+ArrowUp x", "xd\nef"),
        ("Meta+Shift+ArrowDown x", "ab\ncx"),
        ("Meta+Backspace", "ab\nd\nef"),
        ("x Meta+z", "ab\ncd\nef"),
        ("x Meta+z Meta+Shift+z", "ab\ncxd\nef"),
    ] {
        bench.exec(&format!(
            r#"page.evaluate("text.value = 'ab\\ncd\\nef'; text.focus(); text.setSelectionRange(4, 4)")
for key in '{keys} F2'.split(): press(key)"#
        ));
        bench.noted(&[wanted]);
    }
}
