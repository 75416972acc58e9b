//! Pages that do not fit: bounded views, reading on, and changes outside the view.

use super::{Bench, OUT_OF_THE_WAY, has, lacks};
use crate::harness::Response;
use std::path::Path;

fn article(sections: usize) -> String {
    let section = |number: usize| {
        let paragraph = |at: usize| {
            format!(
                "<p>Sentence {number}.{at} has <a href='/after?ms=0&say=Arrived+{number}'>link \
                 {number}.{at}</a> and {}</p>",
                "words ".repeat(40)
            )
        };
        format!("<h2>Section {number}.</h2>{}", (0..5).map(paragraph).collect::<String>())
    };
    (0..sections).map(section).collect()
}

/// A view's text without its layout: no roles, refs, punctuation or spaces.
fn content(view: &str) -> String {
    let lines = view
        .lines()
        .take_while(|line| !line.starts_with("Outline of the rest"))
        .filter(|line| line.trim_start().starts_with("- "));
    let without_roles = lines
        .map(|line| line.trim_start()[2..].trim_start_matches(|c: char| c.is_ascii_lowercase()));
    // Whether a control needs its row's text depends on what else is shown.
    let text: String = without_roles.map(|line| line.split(" (in \"").next().unwrap()).collect();
    let mut parts = text.split("[ref=");
    let bare: String = parts
        .next()
        .into_iter()
        .chain(parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)))
        .collect();
    letters(&bare.replace("\\n", "").replace("\\t", ""))
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Where `part`, taken letter by letter in order, stops being found in `whole`.
fn first_loss(part: &str, whole: &str) -> Option<String> {
    let mut letters = whole.chars();
    let lost = part.char_indices().find(|(_, wanted)| !letters.any(|letter| letter == *wanted))?.0;
    Some(part[lost..].chars().take(80).collect())
}

fn read_page_by_page(bench: &Bench, limit: usize) -> Vec<String> {
    let script = format!(
        "import json\nviews = []\nwhile not views or 'More follows' in views[-1]: \
         views.append(snap(limit={limit}, page=len(views) + 1).tree)\njson.dump(views, \
         open('views.json', 'w'))"
    );
    bench.ok(&["exec", "--timeout", "300", "-c", &script]);
    let views: Vec<String> =
        serde_json::from_slice(&std::fs::read(bench.sandbox.path("views.json")).unwrap()).unwrap();
    assert!(views.iter().all(|view| view.chars().count() <= limit));
    views
}

#[test]
fn a_long_page_shows_what_is_in_view_then_an_outline() {
    let bench = Bench::new();
    let view = bench.open(&format!(
        "<main>{}</main><nav aria-label=Footer><a href=/>Top</a></nav>",
        article(40)
    ));
    assert!(view.len() < 10_100, "{}", view.len());
    has(
        &view,
        &["Sentence 0.0", "Outline of the rest:", "heading \"Section 30.\" [ref=", "snap(page=2)"],
    );
    has(&bench.exec("snap(ref='<Section 30.>')"), &["Sentence 30.0", "Sentence 31.4"]);
    has(&bench.exec("snap()\nscroll('text=Section 20.')"), &["Sentence 20.0"]);
    let scrolled = bench.ok(&["snap", "--full"]);
    has(
        &scrolled,
        &["Sentence 20.0", "where the page is scrolled to", "heading \"Section 0.\" [ref="],
    );
    lacks(&scrolled, &["Sentence 10.0"]);
    has(&bench.exec("find('link 38.2')"), &["Sentence 38.2 has [link 38.2][ref="]);
    has(&bench.exec("click('<link 38.2>')"), &["Arrived 38"]);
    bench.try_exec("snap(page=3)").fails(2, "ends on page 1");
}

#[test]
fn reading_on_gives_the_same_content_as_reading_all() {
    let bench = Bench::new();
    let inner = bench.server.url_on("other.test", &bench.serve(&article(3)));
    let long_text: String = (0..1500).map(|number| format!("w{number}😀 ")).collect();
    bench.open(&format!(
        "{}<iframe src='{inner}'></iframe><pre>{long_text}</pre><ul><li>{}</ul>",
        article(3),
        article(2)
    ));
    let whole = content(&bench.sandbox.output("snap(limit=0)"));
    has(&whole, &["w1499", "sentence24"]);
    for limit in [700, 3000] {
        assert_eq!(
            read_page_by_page(&bench, limit).iter().map(|view| content(view)).collect::<String>(),
            whole,
            "limit {limit}"
        );
    }
    assert_eq!(
        content(&bench.sandbox.output("snap(limit=3000); snap(limit=3000, page=4)")),
        content(&read_page_by_page(&bench, 3000)[3])
    );
}

#[test]
fn changes_outside_the_view_are_shown_or_counted() {
    let bench = Bench::new();
    bench.open(&format!(
        "<button onclick=\"far.textContent = 'Total 9'; near.textContent = 'Saved'\">Update</button>\
        <button onclick='doomed.remove()'>Remove</button>
        <button onclick=\"$('dialog').showModal()\">Open</button><p id=near>Draft</p>{}<p id=doomed>Doomed</p>\
        <p id=far>Total 1</p><input aria-label=Coupon>
        <dialog aria-label=Confirm><p>Really?</p><button onclick='this.parentNode.close()'>Yes</button></dialog>",
        article(30)
    ));
    let diff = bench.exec("click('<Update>')");
    has(&diff, &["~ paragraph: Saved", "Changed elsewhere", "paragraph: Total 9"]);
    lacks(&diff, &["Sentence"]);
    has(&bench.exec("click('<Remove>')"), &["1 more change"]);
    has(&bench.exec("click('<Remove>')"), &["(no changes)"]);
    has(&bench.exec("fill('label=Coupon', 'FREE')"), &["textbox \"Coupon\"", "FREE"]);
    has(&bench.exec("click('<Open>')"), &["dialog \"Confirm\"", "Really?"]);
    let modal = bench.ok(&["snap"]);
    has(&modal, &["Really?", "Only the open dialog is shown"]);
    lacks(&modal, &["Sentence"]);
    has(&bench.exec("click('<Yes>')"), &["Sentence"]);
}

#[test]
fn huge_and_deep_pages_give_a_normal_bounded_snapshot() {
    let bench = Bench::new();
    let bounded = |view: String, words: &[&str]| {
        assert!(view.len() < 11_000, "{}", view.len());
        has(&view, words);
    };
    let nest = "let at = $('#nest');
        for (let i = 0; i < 1000; i++) {
            at = at.appendChild(document.createElement('div'));
            if (i % 2) Object.assign(at, {role: 'group', ariaLabel: 'g'});
        }
        at.innerHTML = '<button onclick=note(1)>Bottom</button>'";
    let fill = "$('p').append('\\ud83d half');
        $('table').innerHTML = Array.from({length: 1000}, (_, row) => `<tr><td>Order ${row}.<td><button>Open</button>`).join('');
        $('table').onclick = (event) => note(event.target.closest('tr').cells[0].textContent)";
    for place in OUT_OF_THE_WAY {
        bounded(bench.open_in(place, "<div id=nest></div>", nest), &["group \"g\""]);
        bench.exec("click('text=Bottom')");
        bench.noted(&["1"]);
        bounded(
            bench.open_in(place, "<p></p><table></table>", fill),
            &["half", "row: Order 0.", "page=2"],
        );
        bounded(bench.exec("find('Order 998.')"), &["Order 998."]);
        bounded(bench.exec("click('<Order 998.>')"), &[]);
        bounded(bench.exec("snap()"), &["Order 998."]);
        bench.noted(&["Order 998."]);
    }

    bench.server.route("/huge", |_| {
        Response::new("text/plain", format!("{}\n", "0123456789".repeat(100)).repeat(50_000))
    });
    bench.ok(&[
        "exec",
        "--timeout",
        "300",
        "-c",
        &format!("goto({:?})", bench.server.url("/huge")),
    ]);
    bounded(bench.ok(&["snap", "--timeout", "300"]), &["0123456789", "page=2"]);

    bench.open(
        "<p>Small</p><script>fetch('/huge').then((r) => r.text()).then((text) => $('p').append(' \
         ' + text.length))</script>",
    );
    bounded(bench.exec("wait(text='50050000', timeout=60); snap()"), &["Small 50050000"]);
}

#[test]
fn a_table_of_50_000_rows_stays_bounded() {
    let bench = Bench::new();
    let rows: String = (0..50_000)
        .map(|row| format!("<tr><td>Order {row}.<td>{}<td><button>Open</button>", row * 7))
        .collect();
    let url = bench.server.url(&bench.serve(&format!(
        "<table style='table-layout:fixed;width:600px' \
        onclick=\"note(event.target.closest('tr').cells[0].textContent); \
        event.target.closest('tr').cells[1].append(' seen')\">{rows}</table><p>The end</p>"
    )));
    let slow = |code: &str| bench.ok(&["exec", "--timeout", "600", "-c", code]);
    let view = slow(&format!("goto({url:?}); wait(text='The end', timeout=500); snap()"));
    assert!(view.len() < 11_000, "{}", view.len());
    has(&view, &["row: Order 0. | 0 | button \"Open\" [ref=", "page=2"]);
    slow("find('Order 49998.')");
    has(&slow(&format!("click('{}')", bench.ref_of("Order 49998."))), &["349986 seen"]);
    bench.noted(&["Order 49998."]);
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", bench.sandbox.worker_pid("-"))).unwrap();
    let peak_kb: u64 =
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak_kb < 60_000, "the worker peaked at {peak_kb} kB");
}

#[test]
#[ignore = "needs a folder of saved articles in NOVI_BROWSER_TEST_PAGES"]
fn saved_articles_are_read_whole_and_start_with_a_short_useful_view() {
    let folder = std::env::var_os("NOVI_BROWSER_TEST_PAGES").expect("it names no folder");
    let bench = Bench::new();
    let files: Vec<_> =
        std::fs::read_dir(Path::new(&folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let html = std::fs::read_to_string(&file).unwrap();
        let report = "<script>{ const r = new XMLHttpRequest(); r.open('POST', '/note', false); \
            r.send(document.body.innerText); }</script>";
        let view = bench.ok(&["goto", &bench.server.page("/article", &format!("{html}{report}"))]);
        let visible = bench.notes().remove(0);
        assert!(
            crate::mcp::count_tokens(&bench.sandbox, &view) <= 3500,
            "{}: {} tokens",
            file.display(),
            crate::mcp::count_tokens(&bench.sandbox, &view)
        );
        has(&view, &["[level=1]", "- paragraph: ", "page=2"]);

        let whole = bench.sandbox.output("snap(limit=0)");
        let shown = content(&whole);
        for line in visible.split(['\n', '\t']).map(letters) {
            // A picture's name may come between the words of a line.
            assert!(
                shown.contains(&line) || near(&line, &shown),
                "{}: {line} is missing",
                file.display()
            );
        }
        let paged: String =
            read_page_by_page(&bench, 10_000).iter().map(|view| content(view)).collect();
        assert_eq!(first_loss(&shown, &paged), None, "{}", file.display());
        assert!(
            paged.len() < shown.len() + shown.len() / 50,
            "only the headers of open containers repeat"
        );

        let link = view
            .split("[ref=")
            .skip(1)
            .zip(view.split("[ref="))
            .filter(|(_, before)| before.ends_with(']'))
            .nth(12)
            .unwrap()
            .0;
        let answer = bench.ok(&["click", link.split(']').next().unwrap()]);
        lacks(&answer, &[&format!("[{}]", bench.server.url("/article"))]);
    }
}

/// Whether the line's letters all follow closely, in order, after some place where it begins.
fn near(line: &str, shown: &str) -> bool {
    let start: String = line.chars().take(3).collect();
    let within = |at: usize| &shown[at..shown.floor_char_boundary(at + 2 * line.len() + 300)];
    shown.match_indices(&start).any(|(at, _)| first_loss(line, within(at)).is_none())
}
