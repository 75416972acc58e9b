//! Tables and lists that are split, moved about, or drawn only in part.

use super::{Bench, has, lacks};

/// `grid(options)` draws the rows in view of a 300 px box, in an order that is not the screen's.
const VIRTUAL_GRID: &str = "<script>function grid({count, indexed, stated = count, delay, wide}) {
    const columns = wide ? 30 : 2, box = $('#box'), body = $('#body');
    if (indexed) box.ariaRowCount = stated + 1;
    body.style.cssText = `position:relative;height:${count * 30}px;width:${columns * 100}px`;
    const row = (at, role, text) => `<div role=row ${indexed ? `aria-rowindex=${at + 2}` : ''}
        style='position:absolute;top:${Math.max(at, 0) * 30}px;height:30px'>` +
        [...Array(columns).keys()].filter((c) => Math.abs(c * 100 - box.scrollLeft - 200) < 400)
        .map((c) => `<div role=${role} style='position:absolute;left:${c * 100}px;width:100px'>
        ${text(c)}</div>`).reverse().join('') + '</div>';
    const draw = () => {
        $('#head').innerHTML = row(-1, 'columnheader', (c) => 'C' + c);
        const first = Math.max(0, Math.floor(box.scrollTop / 30) - 3);
        body.innerHTML = [...Array(16).keys()].map((n) => first + n).filter((at) => at < count)
            .map((at) => row(at, 'gridcell', (c) => at > 20 && at < 27 ? 'same' : `r${at}c${c}`))
            .reverse().join('');
    };
    box.onscroll = () => delay ? setTimeout(draw, delay) : draw();
    draw();
}</script><div id=box role=grid style='height:300px;width:400px;overflow:auto'>
<div id=head style='position:sticky;top:0;height:30px'></div><div id=body></div></div>";

fn open_grid(bench: &Bench, options: &str) -> String {
    bench.open(&format!("{VIRTUAL_GRID}<script>grid({{{options}}})</script>"))
}

#[test]
fn a_virtual_grid_is_read_whole_and_put_back() {
    let bench = Bench::new();
    for options in ["indexed: true", "indexed: false", "delay: 80"] {
        let view = open_grid(&bench, &format!("count: 90, {options}"));
        has(&view, &["row: C0 | C1\n", "row: r0c0 | r0c1\n  - row: r1c0"]);
        let answer = bench.exec(
            "scroll('#box', to=600); rows = table('#box')
expected = ['same' if 20 < n < 27 else f'r{n}c1' for n in range(90)]
print([row['C1'] for row in rows] == expected, page.evaluate('box.scrollTop'))",
        );
        has(&answer, &["True 600"]);
        lacks(&answer, &["table() gives"]);
    }
    open_grid(&bench, "count: 20, wide: true");
    let last = "list(table('#box')[19].items()) == [(f'C{c}', f'r19c{c}') for c in range(30)]";
    assert_eq!(bench.sandbox.output(last), "True");
}

#[test]
fn a_partial_table_says_so_with_the_counts() {
    let bench = Bench::new();
    has(&open_grid(&bench, "count: 500, indexed: true"), &["grid [500 rows]"]);
    has(&bench.exec("len(table('#box', limit=40))"), &["40\n", "first 40 of 500 rows"]);
    open_grid(&bench, "count: 30, stated: 75, indexed: true");
    has(&bench.exec("len(table('#box'))"), &["30\n", "gives 30 of 75 rows"]);
    bench.open("<div><table><tr><th>A<tr><td>1</table><button>Next</button></div>");
    has(&bench.exec("table('table')"), &["[{'A': '1'}]", "next page"]);
}

#[test]
fn a_table_is_saved_for_a_spreadsheet_with_formulas_as_text() {
    let bench = Bench::new();
    bench.open("<table><tr><th>이름<th>Sum<tr><td>=1+1<td>-5<tr><td>a, \"b\"<td>@x</table>");
    has(&bench.exec("table('table', csv='out.csv')"), &["out.csv"]);
    let saved = std::fs::read_to_string(bench.sandbox.path("out.csv")).unwrap();
    assert_eq!(saved, "\u{FEFF}이름,Sum\n'=1+1,-5\n\"a, \"\"b\"\"\",'@x\n");
}

#[test]
fn the_parts_of_a_table_are_one_table() {
    let bench = Bench::new();
    let part = |name: &str, age: &str| {
        format!(
            "<div><div role=row><div role=columnheader {name}</div></div>
            <div role=row><div role=gridcell>{age}</div></div></div>"
        )
    };
    let view = bench.open(&format!(
        "<section><table id=head width=300><tr><td><input type=checkbox><th>Item</table>
        <div><table id=rest width=300><tr><td><input type=checkbox checked><td>Tea</table></div>
        </section><div id=pinned role=grid style=display:flex>{}{}</div>
        <canvas><table><tr><th>Drawn<tr><td>7</table></canvas><canvas>No canvas here</canvas>",
        part(">Name", "Ann"),
        part("aria-sort=descending>Age", "41"),
    ));
    has(&view, &["row: Name | columnheader [sorted descending]", "row: Ann | 41", "row: 7"]);
    lacks(&view, &["No canvas here"]);
    for (target, rows) in [
        ("#head", "[{'column 1': 'checked', 'Item': 'Tea'}]"),
        ("#rest", "[{'column 1': 'checked', 'Item': 'Tea'}]"),
        ("#pinned", "[{'Name': 'Ann', 'Age': '41'}]"),
        ("canvas:has(table)", "[{'Drawn': '7'}]"),
    ] {
        assert_eq!(bench.sandbox.output(&format!("table('{target}')")), rows);
    }
}

#[test]
fn find_says_when_a_list_is_drawn_in_part_and_can_scroll_through_it() {
    let bench = Bench::new();
    open_grid(&bench, "count: 200");
    has(&bench.exec("find('r150c1')"), &["Nothing visible", "scroll=True"]);
    let missing = bench.exec("print(find('r999', scroll=True)); page.evaluate('box.scrollTop')");
    has(&missing, &["matches \"r999\".)\n0\n"]);
    has(&bench.exec("find('r150c1', scroll=True)"), &["row: r150c0 | r150c1"]);
    bench.open(&format!("<div style=height:99px;overflow:auto>{}</div>", "<p>Row".repeat(99)));
    lacks(&bench.exec("find('r150c1')"), &["scroll=True"]);
}
