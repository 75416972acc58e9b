//! Ant Design 5 and 6.

use super::{case, choose, play};
use serde_json::json;

#[test]
fn cases() {
    play(&[
        case("antd/select", choose(&["Austria"])).holds("austria"),
        case("antd/select below the fold", choose(&["Sweden"])).holds("sweden"),
        case("antd/select scroll the list", "click(<<combobox>>)")
            .then("scroll(<<generic(?=.*Austria)>>, to='bottom')")
            .says(&["Zambia"]),
        case("antd6/select", choose(&["Austria"])).holds("austria"),
        case("antd/plain", choose(&["Sweden"])).holds("sweden"),
        case("antd/search", choose(&["Sweden"])).holds("sweden"),
        case("antd/multi", choose(&["Korea", "Peru"])).holds(["korea", "peru"]),
        case("antd/async", choose(&["Sweden"])).holds("sweden"),
        case("antd/cascader", "select(<<combobox>>, 'Asia', 'Korea', 'Busan')")
            .holds("Asia/Korea/Busan"),
        case("antd/treeselect", "select(<<combobox>>, 'Busan')").holds("Busan"),
        case("antd/date", r#"fill(<<textbox "Due>>, '2026-03-15'); press('Enter')"#)
            .holds("2026-03-15"),
        case("antd/dateform", r#"fill_form({<<textbox "Due>>: '2026-03-15'}, submit=<<"Save">>)"#)
            .holds("2026-03-15"),
        case(
            "antd/range",
            r#"fill_form({<<"Stay>>: '2026-03-15', <<"End date">>: '2026-03-20'},
                submit=<<"Save">>)"#,
        )
        .holds("03-15,03-20"),
        case("antd/time", r#"fill_form({<<textbox "Start>>: '09:30:00'}, submit=<<"Save">>)"#)
            .holds("09:30:00"),
        case("antd/number", "fill(<<spinbutton>>, '7')").holds(7),
        case("antd/slider", "fill(<<slider>>, '65')").holds(65),
        case("antd/switch", "set_checked(<<switch>>)").holds(true),
        case("antd/rate", "set_checked('role=radio >> nth=3')").holds(4),
        case("antd/segmented", r#"set_checked(<<radio "Weekly">>)"#).holds("Weekly"),
        case("antd/otp", r#"fill(<<"OTP Input 1">>, '482913')"#).holds("482913"),
        case("antd/otp typed", r#"type_text('482913', <<"OTP Input 1">>)"#).holds("482913"),
        case("antd/menu", r#"click(<<"Places">>)"#)
            .then(r#"click(<<menuitem "Asia>>)"#)
            .then(r#"click(<<menuitem "Korea>>)"#)
            .then(r#"click(<<menuitem "Busan>>)"#)
            .holds("Busan"),
        case("antd/tree", r#"set_checked(<<checkbox "Select Busan">>)"#).holds(["Busan"]),
        case("antd/modal", "dismiss()").holds("closed"),
        case("antd/tabs overflowing", r#"click(<<tab "Sweden">>)"#).holds("sweden"),
        case("antd/popconfirm", r#"click(<<"Delete">>)"#)
            .then(r#"click(<<"OK">>)"#)
            .holds("deleted")
            .says(&["Could not delete"]),
        case("antd/upload", r#"upload(<<"Attach">>, 'note.txt')"#).holds("note.txt"),
        case("antd/table read", r"table(<<scrolled[\s\S]*?- table>>)[:2]")
            .says(&["'Name': 'Person 2'", "'City': 'Canada'"]),
        case("antd/table sort", r#"click(<<columnheader "Age">>)"#).holds("age"),
        case("antd/table tick", r"set_checked(<<checkbox(?=[^|]*\|[^|]*Person 9 )>>)").holds([9]),
        case(
            "antd/form",
            r#"fill_form({<<"Email>>: 'a@b.co', <<"Pro">>: True, <<"Terms">>: True},
                submit=<<"Save">>)"#,
        )
        .holds(json!({"email": "a@b.co", "plan": "Pro", "terms": true})),
        case("antd/form rejected", r#"fill_form({<<"Email>>: 'nope'}, submit=<<"Save">>)"#)
            .says(&["! ", "not a valid email"]),
    ]);
}
