//! Element Plus, for Vue.

use super::{SAVE, case, choose, play};
use serde_json::Value;

#[test]
fn cases() {
    play(&[
        case("element/select", choose(&["Sweden"])).holds("sweden"),
        case("element/select held", choose(&["Chile"])).holds("chile"),
        case("element/search", choose(&["Niger"])).holds("niger"),
        case("element/search missing option", choose(&["Atlantis"])).fails().holds("chile"),
        case("element/multi", choose(&["Korea", "Peru"]))
            .then(choose(&["Peru"]))
            .holds(["chile", "korea", "peru"]),
        case("element/remote", choose(&["Sweden"])).holds("sweden"),
        case("element/create unasked", choose(&["Atlantis"])).fails().holds(Value::Null),
        case("element/create", "select(<<combobox>>, 'Atlantis', create=True)").holds("Atlantis"),
        case("element/virtual", choose(&["Sweden"])).holds("sweden"),
        case("element/dialog missing option", choose(&["Atlantis"])).fails().holds(Value::Null),
        case("element/cascader", r#"select(<<"Place">>, 'Asia', 'Korea', 'Busan')"#)
            .holds(["Asia", "Korea", "Busan"]),
        case("element/tree", "select(<<combobox>>, 'Asia', 'Korea', 'Busan')").holds("Busan"),
        case("element/suggest", r#"select(<<"Country">>, 'Sweden')"#).holds("Sweden"),
        case("element/suggest free text", r#"fill_form({<<"Country">>: 'Atlantis'})"#)
            .holds("Atlantis"),
        case("element/date", r#"fill(<<"Due">>, '2026-03-04')"#).then(SAVE).holds("2026-03-04"),
        case("element/calendar", r#"fill(<<"Due">>, '2024-03-15')"#).holds("2024-03-15"),
        case(
            "element/range",
            r#"fill_form({<<combobox "Stay>>: '2026-03-15', <<"To">>: '2026-03-20'}, submit=<<"Save">>)"#,
        )
        .holds(["2026-03-15", "2026-03-20"]),
        case("element/slider", "fill(<<slider>>, '65')").holds(65),
        case("element/slider between steps", "fill(<<slider>>, '63')").fails().holds(20),
        case("element/rate", "fill(<<slider>>, '4')").holds(4),
        case("element/number", "fill(<<spinbutton>>, '7')").then(SAVE).holds(7),
        case("element/switch that is on", "set_checked(<<switch>>)").holds(true),
        case("element/switch", "set_checked(<<switch>>, False)").holds(false),
        case("element/checkbox", r#"set_checked(<<"Terms">>)"#).holds(true),
        case("element/tags", r#"fill(<<"Tags">>, 'red,blue,')"#).holds(["red", "blue"]),
        case("element/menu", r#"select(<<"Actions">>, 'Move')"#).holds("move"),
        case("element/upload", r#"upload(<<"Attach">>, 'note.txt')"#).holds("note.txt"),
    ]);
}
