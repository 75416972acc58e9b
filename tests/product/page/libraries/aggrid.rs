//! AG Grid.

use super::{case, play};

#[test]
fn cases() {
    play(&[
        case("aggrid/short table", "table(<<- grid>>)[:2]")
            .says(&["'Name': 'Person 2'", "'City': 'Canada'"]),
        case("aggrid/pinned table", "table(<<- grid>>)[:2]")
            .says(&["'Name': 'Person 2'", "'City': 'Canada'"]),
        case("aggrid/long all rows", "print(len(table(<<- grid>>)), 'rows')").says(&["500 rows"]),
        case("aggrid/wide all columns", "table(<<- grid>>)[0]").says(&["Q16"]),
        case("aggrid/short sort", "click(<<columnheader(?=[^|]*Age)>>)").holds("age"),
        case("aggrid/short table after sort", "click(<<columnheader(?=[^|]*Age)>>)")
            .then("[row['Age'] for row in table(<<- grid>>)]")
            .says(&["'20', '22', '33', '35', '46', '59'"]),
        case("aggrid/short snap after sort", "click(<<columnheader(?=[^|]*Age)>>)")
            .then(r"re.findall(r'Person (\d)', str(snap()))")
            .says(&["'1', '5', '2', '6', '3', '4'"]),
        case("aggrid/short tick", r"set_checked(<<checkbox(?=[^|]*\|[^|]*Person 3 )>>)").holds([3]),
        case(
            "aggrid/short tick after sort",
            r"box = <<checkbox(?=[^|]*\|[^|]*Person 3 )>>; click(<<columnheader(?=[^|]*Age)>>)",
        )
        .then("set_checked(box)")
        .holds([3]),
        case(
            "aggrid/short edit",
            r"fill(<<gridcell(?= \[ref=e\d+\] France)>>, 'Oslo'); press('Enter')",
        )
        .holds("3:Oslo"),
        case("aggrid/long scroll", "scroll(<<- grid>>, to='bottom')").says(&["Person 500"]),
    ]);
}
