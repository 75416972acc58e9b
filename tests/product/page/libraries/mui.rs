//! Material UI, with its date pickers, tree view and data grid.

use super::{SAVE, case, choose, play};

#[test]
fn cases() {
    play(&[
        case("mui/select", choose(&["Sweden"])).holds("sweden"),
        case("mui/select by fill_form", r#"fill_form({<<combobox "Country">>: 'Niger'})"#)
            .holds("niger"),
        case("mui/multi", choose(&["Chile", "Korea", "Peru"])).holds(["chile", "korea", "peru"]),
        case("mui/auto", choose(&["Sweden"])).holds("Sweden"),
        case("mui/held missing option", choose(&["Atlantis"])).fails().holds("Chile"),
        case("mui/form fill then save", "fill(<<combobox>>, 'Sweden')")
            .then(SAVE)
            .says(&["dropped its text"]),
        case("mui/tags", choose(&["Chile", "Korea", "Peru"])).holds(["Chile", "Korea", "Peru"]),
        case("mui/async", choose(&["Sweden"])).holds("Sweden"),
        case("mui/date", r#"fill(<<group "Due">>, '03/15/2026')"#).holds("2026-03-15"),
        case("mui/date as ISO", r#"fill(<<group "Due">>, '2026-03-15')"#).holds("2026-03-15"),
        case(
            "mui/date by parts",
            r#"fill_form({<<"Month">>: '03', <<"Day">>: '15', <<"Year">>: '2026'})"#,
        )
        .holds("2026-03-15"),
        case("mui/date by calendar", r#"click(<<"Choose date">>)"#)
            .then(r"click(<<gridcell(?= \[ref=e\d+\] 15 )>>)")
            .holds("2026-03-15"),
        case("mui/slider", r#"fill(<<slider "Volume">>, '65')"#).holds(65),
        case("mui/switch", r#"set_checked(<<switch "Alerts">>)"#).holds(true),
        case("mui/rating", r#"set_checked(<<radio "4 Stars">>)"#).holds(4),
        case("mui/dialog select", choose(&["Sweden"])).holds("sweden"),
        case("mui/dialog dismiss", "dismiss()").holds("closed"),
        case("mui/dialog-rs missing option", choose(&["Atlantis"])).fails().holds("open"),
        case("mui/drawer", r#"click(<<button "Trash">>)"#).holds("Trash"),
        case("mui/tree leaf", r#"click(<<treeitem "Taxes">>)"#).holds("b"),
        case("mui/tree open parent", r#"click(<<treeitem "Documents">>)"#).holds("docs"),
        case("mui/grid table", "table(<<- grid>>)[:2]").says(&[
            "'Name': 'Person 2'",
            "'City': 'Canada'",
            "'Age': '33'",
        ]),
        case("mui/grid all rows", "print(len(table(<<- grid>>)), 'rows')").says(&["100 rows"]),
        case("mui/wide all columns", "table(<<- grid>>)[0]").says(&["Q19"]),
        case("mui/grid sort", r#"click(<<columnheader(?= "Age| \[ref=e\d+\] Age)>>)"#).holds("age"),
        case("mui/grid tick", r#"set_checked(<<checkbox "Select row"(?=[^|]*\|[^|]*Person 3 )>>)"#)
            .holds([3]),
        case(
            "mui/grid edit",
            r"fill(<<gridcell(?= \[ref=e\d+\] France)>>, 'Oslo'); press('Enter')",
        )
        .holds("3:Oslo"),
    ]);
}
