//! React Aria Components.

use super::{SAVE, case, choose, play};

#[test]
fn cases() {
    play(&[
        case("aria/select", r#"select(<<button "[^"]*Country>>, 'Sweden')"#).holds("Sweden"),
        case("aria/select held", r#"select(<<button "[^"]*Country>>, 'Chile')"#).holds("Chile"),
        case("aria/combo", choose(&["Sweden"])).holds("Sweden"),
        case("aria/combo missing option", choose(&["Atlantis"])).fails().holds("Chile"),
        case("aria/dialog missing option", choose(&["Atlantis"])).fails().holds("open"),
        case("aria/search", r#"select(<<button "[^"]*Country>>, 'Sweden')"#).holds("Sweden"),
        case("aria/listbox", "select(<<listbox>>, 'Chile', 'Peru')").holds(["Chile", "Peru"]),
        case("aria/menu", r#"select(<<"Columns">>, 'Alpha', 'Delta')"#).holds(["Alpha", "Delta"]),
        case("aria/submenu", r#"select(<<"File">>, 'Export', 'PDF')"#).holds("pdf"),
        case("aria/date", "fill(<<spinbutton>>, '2026-03-15')").holds("2026-03-15"),
        case("aria/german", "fill(<<spinbutton>>, '2026-03-04')").holds("2026-03-04"),
        case("aria/time", "fill(<<spinbutton>>, '21:30')").holds("21:30:00"),
        case("aria/range", "fill_form({'role=group >> nth=0': ['2026-03-15', '2026-03-20']})")
            .holds("2026-03-15 2026-03-20"),
        case("aria/slider", "fill(<<slider>>, '65')").holds(65),
        case("aria/number", r#"fill(<<"Price">>, '1234.5')"#).then(SAVE).holds(1234.5),
        case("aria/switch", "set_checked(<<switch>>)").holds(true),
        case("aria/radio", r#"set_checked(<<radio "Pro">>)"#).holds("pro"),
        case("aria/file", r#"upload(<<"Attach">>, 'note.txt')"#).holds("note.txt"),
    ]);
}
