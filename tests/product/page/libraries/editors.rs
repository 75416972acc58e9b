//! Tiptap, Quill, CodeMirror and Monaco.

use super::{case, play};

#[test]
fn cases() {
    play(&[
        case("editors/tiptap", r"fill(<<textbox>>, 'First line\nSecond line')")
            .holds("First line\nSecond line"),
        case("editors/quill", r"fill(<<textbox>>, 'First line\nSecond line')")
            .holds("First line\nSecond line"),
        case("editors/quill-heading", r#"click(<<"Normal">>)"#)
            .then("click(<<Heading 2>>)")
            .holds(2),
        case(
            "editors/codemirror",
            r"fill(<<textbox>>, 'function f(a) {\n  if (a) {\n    return [1, 2];\n  }\n}')",
        )
        .holds("function f(a) {\n  if (a) {\n    return [1, 2];\n  }\n}"),
        case(
            "monaco/code",
            r"fill(<<textbox>>, 'function f(a) {\n  if (a) {\n    return [1, 2];\n  }\n}')",
        )
        .holds("function f(a) {\n  if (a) {\n    return [1, 2];\n  }\n}"),
        case("monaco/python", r"fill(<<textbox>>, 'if a:\n    b()\nc()')")
            .holds("if a:\n    b()\nc()"),
        case("monaco/line", "fill(<<textbox>>, 'let a = 1;')").holds("let a = 1;"),
    ]);
}
