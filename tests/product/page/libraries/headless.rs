//! Radix, Headless UI, react-select and cmdk.

use super::{case, choose, play};
use serde_json::Value;

#[test]
fn cases() {
    play(&[
        case("headless/radix-select", choose(&["Sweden"])).holds("sweden"),
        case("headless/radix-slider", "fill(<<- slider>>, '65')").holds(65),
        case("headless/radix-switch", "set_checked(<<switch>>)").holds(true),
        case("headless/radix-menu", r#"click(<<"File">>)"#)
            .then(r#"click(<<"Export">>)"#)
            .then(r#"click(<<"PDF">>)"#)
            .holds("PDF"),
        case("headless/radix-context", "click(<<generic(?=.*report.txt)>>, button='right')")
            .then(r#"click(<<"Rename">>)"#)
            .holds("Rename"),
        case("headless/radix-tabs", r#"click(<<tab "Billing">>)"#).holds("Billing"),
        case("headless/radix-dialog", "dismiss()").holds(false),
        case("headless/radix-otp", r#"fill(<<"Character 1>>, '482913')"#).holds("482913"),
        case("headless/cmdk", choose(&["Sweden"])).holds("Sweden"),
        case("headless/hui-listbox", r#"select(<<button "Country>>, 'Sweden')"#).holds("Sweden"),
        case("headless/hui-multi", r#"select(<<button "Country>>, 'Chile', 'Korea')"#)
            .holds(["Chile", "Korea"]),
        case("headless/hui-combo", choose(&["Sweden"])).holds("Sweden"),
        case("headless/hui-combo missing option", choose(&["Atlantis"])).fails().holds("Chile"),
        case("headless/rs-held", choose(&["Chile", "Korea"])).holds(["chile", "korea"]),
        case("headless/rs-single", choose(&["Sweden"])).holds("sweden"),
        case("headless/rs-stubborn app ignores it", choose(&["Sweden"])).fails().holds(Value::Null),
        case("headless/rs-fixed", choose(&["Sweden"])).holds("sweden"),
        case("headless/rs-multi", choose(&["Korea", "Niger"])).holds(["korea", "niger"]),
        case("headless/rs-async", choose(&["Sweden"])).holds("sweden"),
        case("headless/rs-create", r#"select(<<combobox "Country>>, 'Atlantis', create=True)"#)
            .holds("Atlantis"),
    ]);
}
