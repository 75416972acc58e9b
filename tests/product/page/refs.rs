//! A ref means one thing for as long as it lives, and then nothing.

use super::{Bench, EVERYWHERE, has, lacks};

/// Draws `names` into the rows that are there, as a list with index keys does.
const RECYCLING: &str = "var names = ['Invoice 17', 'Invoice 18', 'Invoice 19', 'Invoice 20'];
    function draw() { [...$('#list').children].forEach((row, at) => names[at] ? row.querySelector('span').textContent \
        = names[at] : row.remove()); }
    function drop(button) { const name = button.parentNode.querySelector('span').textContent; note(name); \
        names = names.filter((n) => n !== name); draw(); }
    draw();";

/// The ref on the line that ends with the given row's text.
#[track_caller]
fn ref_in_row(text: &str, row: &str) -> String {
    let line = text
        .lines()
        .rfind(|line| line.ends_with(&format!("(in \"{row}\")")) && !line.starts_with("- …"));
    line.and_then(|line| line.split_once("[ref=")?.1.split(']').next())
        .unwrap_or_else(|| panic!("no row {row} in:\n{text}"))
        .into()
}

#[test]
fn a_recycled_row_is_stale_and_never_another_row() {
    let bench = Bench::new();
    for place in EVERYWHERE {
        for (list, row) in [("ul", "li"), ("div", "div")] {
            let rows = format!(
                "<{row}><span></span> <button onclick='drop(this)'>Delete</button></{row}>"
            )
            .repeat(4);
            let view = bench.open_in(place, &format!("<{list} id=list>{rows}</{list}>"), RECYCLING);
            let (first, second) =
                (ref_in_row(&view, "Invoice 17"), ref_in_row(&view, "Invoice 18"));
            bench.fails(
                &format!("click('{first}'); click('{first}')"),
                &format!("{first} is stale"),
            );
            has(
                &bench.fails(&format!("click('{second}')"), "is stale"),
                &["Invoice 18", "Invoice 19"],
            );
            bench.noted(&["Invoice 17"]);
            bench.exec(&format!(
                "click('{}')",
                ref_in_row(&bench.ok(&["snap", "--full"]), "Invoice 19")
            ));
            bench.noted(&["Invoice 19"]);
        }
    }
}

#[test]
fn a_row_that_changes_unseen_is_stale_too() {
    let bench = Bench::new();
    let rows: String = ["Ann", "Bo", "Cy"]
        .map(|name| format!("<tr><td>1<td>{name}<td><a href=# onclick=\"note('edit')\">Edit</a>"))
        .concat();
    bench.server.page("/name", "Ann");
    let follow = "setInterval(async () => $('td + td').firstChild.data = await (await \
         fetch('/name')).text(), 200)";
    bench.open(&format!("<table>{rows}</table><script>{follow}</script>"));
    bench.server.page("/name", "Zed");
    bench.fails("while 'Zed' not in text('table'): wait(seconds=0.05)\nclick('<Ann>')", "is stale");
    bench.noted(&[]);
}

#[test]
fn a_redrawn_element_and_a_left_page_are_stale() {
    let bench = Bench::new();
    let markup = "<div id=app><button onclick=\"note('go')\">Go</button></div>\
        <button onclick=\"$('#app').innerHTML += ''\">Redraw</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        let old = bench.ref_of("Go");
        let error = bench
            .fails("click('<Redraw>'); click('<Go>')", "button \"Go\" is no longer on the page");
        let new = error.split_once(&format!("{old} is now ")).unwrap().1;
        bench.exec("snap()");
        has(&error, &["Nothing was sent"]);
        assert!(new.starts_with(&format!("{}.", bench.ref_of("Go"))), "{error}");
        assert_ne!(bench.ref_of("Go"), old);
        let last = bench.ref_of("Go");
        lacks(
            &bench.open_in(place, markup, ""),
            &[&format!("[ref={last}]"), &format!("[ref={old}]")],
        );
        bench.fails(&format!("click('{last}')"), "is stale");
        bench.noted(&[]);
    }
}

#[test]
fn a_ref_outlives_changes_that_leave_it_the_same_thing() {
    let bench = Bench::new();
    let row = |name: &str| {
        format!(
            "<li><span>{name}: 0</span> <i>open</i> <button onclick=\"bump(this)\">Add</button>\
            <input aria-label=Title value={name}x><input aria-label=Count>"
        )
    };
    let view = bench.open(&format!(
        "<button onclick=\"this.textContent = this.textContent === 'Play' ? 'Pause' : 'Play'; note(this.textContent)\">Play</button>
        <ul>{}{}{}</ul>
        <script>function bump(button) {{ const [label, state] = button.parentNode.children;
        label.textContent = label.textContent.replace(/\\d+/, (n) => +n + 1); state.textContent = 'busy'; \
            note(label.textContent); }}</script>",
        row("Apples"), row("Pears"), row("Plums")
    ));
    let add = view.lines().find(|line| line.contains("\"Add\"") && line.contains("Pears")).unwrap();
    let add = add.split_once("[ref=").unwrap().1.split(']').next().unwrap();
    bench.exec(&format!("click('<Play>'); click('<Play>'); click('@{add}'); click('ref={add}')"));
    bench.noted(&["Pause", "Play", "Pears: 1", "Pears: 2"]);
    bench.exec("fill('<Title>', 'New'); fill('<Count>', '3')");
    assert_eq!(bench.ok(&["snap"]).matches("[ref=").count(), 10);
    lacks(&bench.ok(&["snap", "--full"]), &["e11"]);
}

#[test]
fn the_only_row_of_a_table_can_be_recycled_too() {
    let bench = Bench::new();
    bench.open(
        "<button onclick=\"who.textContent = 'Ann'\">Clear</button><table><tr><td>\
        <input type=checkbox aria-label=Pick onclick=note(1)><td id=who>Kim</table>",
    );
    bench.fails("click('<Clear>'); set_checked('<Pick>', True)", "is stale");
    bench.noted(&[]);
}
