//! Libraries with no framework: flatpickr, Bootstrap, Select2, Tom Select, SortableJS and IMask.

use super::{MOVED, case, choose, play};

#[test]
fn cases() {
    play(&[
        case("plain/flatpickr", r#"fill(<<"Due">>, '2026-03-15')"#).holds("2026-03-15"),
        case("plain/flatpickr-typed", r#"fill(<<"Due">>, '2026-03-15'); press('Tab')"#)
            .holds("2026-03-15"),
        case("plain/bs-modal", r#"click(<<"Rename">>)"#)
            .then(r#"fill_form({<<"Title">>: 'Plan'}, submit=<<"Save">>)"#)
            .holds("Plan"),
        case("plain/bs-toggle", r#"set_checked(<<"Bold">>)"#).holds(true),
        case("plain/bs-dropdown", r#"select(<<"Actions">>, 'Move')"#).holds("Move"),
        case("plain/select2 native", "select('select', 'Sweden')").holds("sweden"),
        case("plain/select2 drawn", r#"select(<<combobox "Choose">>, 'Sweden')"#).holds("sweden"),
        case("plain/select2-multi", "select(<<combobox>>, 'Korea', 'Peru')")
            .holds(["korea", "peru"]),
        case("plain/select2-ajax", r#"select(<<combobox "Choose">>, 'Sweden')"#).holds("sweden"),
        case("plain/tom", choose(&["Sweden"])).holds("sweden"),
        case("plain/tom native", "select('select', 'Sweden')").holds("sweden"),
        case("plain/tom-multi", choose(&["Korea", "Peru"])).holds(["korea", "peru"]),
        case("plain/tom-remote", choose(&["Sweden"])).holds("sweden"),
        case("plain/sortable", "drag(<<listitem(?=.*Alpha)>>, <<listitem(?=.*Delta)>>)")
            .holds(MOVED),
        case("plain/sortable upward", "drag(<<listitem(?=.*Delta)>>, <<listitem(?=.*Alpha)>>)")
            .holds(["Delta", "Alpha", "Bravo", "Charlie", "Echo"]),
        case("plain/sortable-fallback", "drag(<<listitem(?=.*Alpha)>>, <<listitem(?=.*Delta)>>)")
            .holds(MOVED),
        case("plain/sortable-across", "drag(<<listitem(?=.*Bravo)>>, <<listitem(?=.*Echo)>>)")
            .holds(["Bravo", "Delta", "Echo"]),
        case("plain/mask-phone", r#"fill(<<"Phone">>, '5551234567')"#).holds("15551234567"),
        case("plain/mask-money", r#"fill(<<"Price">>, '1234,5')"#).holds(1234.5),
    ]);
}
