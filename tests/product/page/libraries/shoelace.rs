//! Shoelace, whose controls are web components.

use super::{case, choose, play};

#[test]
fn cases() {
    play(&[
        case("shoelace/select", choose(&["Sweden"])).holds("sweden"),
        case("shoelace/multi", choose(&["Chile", "Korea"])).holds(["chile", "korea"]),
        case("shoelace/input", r#"fill(<<"Title">>, 'Plan')"#).holds("Plan"),
        case("shoelace/switch", "set_checked(<<switch>>)").holds(true),
        case("shoelace/range", "fill(<<slider>>, '65')").holds(65),
        case("shoelace/rating", "fill(<<slider>>, '4')").holds(4),
        case("shoelace/radio", r#"set_checked(<<radio "Pro">>)"#).holds("pro"),
        case("shoelace/tree leaf", r#"click(<<treeitem "Taxes">>)"#).holds("b"),
        // Chromium 150 adds the children's names to the parent's.
        case("shoelace/tree open parent", r#"click(<<treeitem "Documents>>)"#).holds("docs"),
    ]);
}
