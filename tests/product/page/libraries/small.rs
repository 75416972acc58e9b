//! dnd-kit, react-window, react-dropzone, sonner and input-otp.

use super::{MOVED, SAVE, case, play};
use serde_json::Value;

#[test]
fn cases() {
    play(&[
        case("small/dnd", r#"drag(<<"Alpha">>, <<"Delta">>)"#).holds(MOVED),
        case("small/dnd-delay", r#"drag(<<"Alpha">>, <<"Delta">>)"#).holds(MOVED),
        case("small/window find", "find('Order 640')").says(&["scroll"]),
        case("small/window row below the fold", r#"click(<<button "Open"(?=.*Order 11")>>)"#)
            .holds(11),
        case("small/window scroll then click", "scroll(<<scrolled>>, to=19200)")
            .then(r#"click(<<button "Open"(?=.*Order 640")>>)"#)
            .holds(640),
        case("small/dropzone", "upload(<<(?=.*Drop files here)|button|input>>, 'note.txt')")
            .holds(["note.txt"]),
        case("small/dropzone-images wrong type", "upload('text=Drop files here', 'note.txt')")
            .fails()
            .holds(Value::Null),
        case("small/sonner error", SAVE).says(&["Quota exceeded"]),
        case("small/sonner undo", r#"click(<<"Archive">>)"#)
            .then(r#"click(<<"Undo">>)"#)
            .holds("undone"),
        case("small/otp", r#"fill(<<"Code">>, '482913')"#).holds("482913"),
    ]);
}
