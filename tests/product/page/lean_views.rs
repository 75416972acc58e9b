//! What a view leaves out, and what it must not.

use super::files::Pixels;
use super::{Bench, EVERYWHERE, has, lacks};

#[test]
fn one_control_is_one_line_and_one_ref() {
    let bench = Bench::new();
    let view = bench.open(
        "<div role=toolbar aria-label=Tools onclick=1><div style=cursor:pointer title=Save>
        <button>Save</button></div><div onclick=1 style=height:9px></div></div>
        <div><p id=country onclick=1>Country</p>
        <div role=combobox aria-labelledby=country tabindex=0>Peru</div>
        <input aria-hidden=true tabindex=-1 value=pe style=opacity:0>
        <fieldset aria-hidden=true></fieldset></div>
        <button aria-hidden=true style='width:1px;height:0;padding:0;border:0'></button>
        <div style=font-family:monospace><div aria-hidden=true><div>1</div><div>2</div></div>
        <textarea aria-label=Code>a</textarea></div><p aria-hidden=true>42</p>
        <ul><li>Report <button style=opacity:0>Delete</button></ul>
        <div style=cursor:pointer;height:200px><button>Like</button></div>",
    );
    let expected = r#"- button "Save" [ref=e1]
- combobox "Country" [ref=e2]: Peru
- textbox "Code" [ref=e3]: a
- paragraph: 42
- listitem: Report (on hover: button "Delete" [ref=e4] (in "Report"))
- generic [ref=e5]
  - button "Like" [ref=e6]
"#;
    assert_eq!(view.rsplit_once("[http").unwrap().0, expected);
}

#[test]
fn controls_that_are_drawn_in_odd_ways_have_refs_and_their_printed_names_match() {
    let bench = Bench::impatient();
    let view = bench.open(
        "<style>.clipped {position:absolute;width:1px;height:1px;overflow:hidden}
        #starred::before {content:'Top '}</style>
        <div class=clipped><input type=range aria-label=Zoom></div>
        <div role=slider aria-label=Heat aria-valuemin=5 aria-valuemax=30 aria-valuenow=9>.</div>
        <input type=checkbox aria-label=Wifi aria-checked=true style=opacity:0>
        <div onclick=1><input type=file hidden><p>Drop files here</p></div>
        <table role=treegrid><tr aria-expanded=false><td>Folder</table>
        <div><div style=overflow:hidden;width:3px;height:0><textarea aria-label=Source></textarea>
        </div></div><img usemap=#m width=30 height=30 alt=Plan>
        <map name=m><area href=#hall alt=Hall coords=0,0,9,9></map>
        <button style=display:contents>Bare</button><input type=file>
        <button id=starred>pick</button>",
    );
    has(
        &view,
        &[
            "slider \"Zoom\" [0 to 100] [ref=",
            "slider \"Heat\" [5 to 30] [ref=",
            "checkbox \"Wifi\" [checked]",
            "]: Drop files here",
            "row [collapsed] [ref=",
            "textbox \"Source\" [ref=",
        ],
    );
    for (role, name) in
        [("link", "Hall"), ("button", "Bare"), ("button", "Choose File"), ("button", "Top pick")]
    {
        has(&view, &[&format!("{role} \"{name}\"")]);
        let count = format!("page.locator('role={role}[name=\"{name}\"]').count()");
        assert_eq!(bench.sandbox.output(&count), "1", "{name}");
    }
}

#[test]
fn a_closed_drawer_is_not_shown_and_a_modal_with_no_role_is_marked() {
    let bench = Bench::new();
    let view = bench.open(
        "<button onclick=\"drawer.style.transform = 'none'\">Menu</button>
        <button onclick='sheet.hidden = false'>Ask</button>
        <div id=drawer style='position:fixed;inset:0 0 0 auto;width:300px;\
         transform:translateX(100%)'><a href=/out>Sign out</a></div>
        <div id=sheet hidden style='position:fixed;inset:0;background:rgba(0,0,0,.5)'>
        <p>Sure?</p><button onclick='sheet.hidden = true'>Cancel</button></div>",
    );
    lacks(&view, &["Sign out", "dialog"]);
    has(&bench.exec("click('<Menu>')"), &["+ link \"Sign out\""]);
    has(&bench.exec("click('<Ask>')"), &["+ dialog [modal] [ref=", "Sure?"]);
    has(&bench.exec("dismiss()"), &["- dialog [modal]"]);
}

#[test]
fn a_carousel_shows_its_present_slide_however_wide_its_track_is() {
    let bench = Bench::new();
    let slides = String::from_iter(["One", "Two", "Three"].map(|name| {
        format!(
            "<div style='flex:0 0 300px;text-align:center'><button
                onclick=\"note('{name}')\">Buy {name}</button></div>"
        )
    }));
    for (width, direction, shift) in [(300, "ltr", -300), (900, "ltr", -300), (300, "rtl", 300)] {
        let markup = format!(
            "<button onclick=\"this.nextSibling.firstChild.style.translate = '{shift}px'\"
                >Next</button><div dir={direction} style='width:300px;overflow:hidden'><div
                style='display:flex;width:{width}px'>{slides}</div></div>"
        );
        for place in EVERYWHERE {
            lacks(&bench.open_in(place, &markup, ""), &["Buy Two"]);
            let moved = bench.exec("click('<Next>')");
            has(&moved, &["Buy One", "Buy Two"]);
            lacks(&moved, &["Buy Three"]);
            bench.exec("click('text=Buy Two')");
            bench.noted(&["Two"]);
        }
    }
}

#[test]
fn a_landmark_that_the_next_page_repeats_is_one_line() {
    let bench = Bench::new();
    let links: String = (0..6).map(|n| format!("<a href=/{n}>Part {n}</a>")).collect();
    let next = bench.serve(&format!("<nav>{links}</nav><aside>{links}New</aside><h1>Next</h1>"));
    bench.open(&format!("<nav>{links}</nav><aside>{links}</aside><a href={next}>On</a>"));
    let view = bench.exec("click('<On>')");
    has(&view, &["(as on the last page)\n- complementary", "New", "heading \"Next\""]);
    assert_eq!(view.matches("Part 5").count(), 1, "{view}");
    has(&bench.exec("snap(ref='<navigation>')"), &["link \"Part 5\""]);
}

#[test]
fn reading_an_article_leaves_out_what_lies_beside_it_and_says_so() {
    let bench = Bench::new();
    bench.open(
        "<article><h1>Tea</h1><div class=share-bar><a href=/s>Post it</a></div>
        <p>See <a href=/leaves>leaves</a>.</p>
        <section id=related-work><p>Earlier studies of brewing are few, and none is recent.</section>
        <section id=comments><article>First!</article></section></article>",
    );
    assert_eq!(
        bench.sandbox.output("read(urls=False)"),
        "# Tea\n\nSee leaves.\n\nEarlier studies of brewing are few, and none is recent.\n\
         (Left out: share buttons, comments. read('body') gives all.)"
    );
    has(&bench.exec("read('body')"), &["Post it", "First!", "/leaves)"]);
    bench.open("<main style=height:9px></main><p>Outside</p>");
    has(&bench.exec("read()"), &["No text to read", "read('body')"]);
}

#[test]
fn a_code_that_the_page_draws_in_boxes_is_not_shown() {
    let bench = Bench::impatient();
    let plain_boxes = "<input maxlength=1 size=1>".repeat(3);
    bench.open(&format!(
        "<label>Code <input id=one autocomplete=one-time-code oninput=\"boxes.innerHTML = \
         [...value].map((c) => `<b style=background:#0f0>${{c}}</b>`).join('')\">
        <span id=boxes></span></label>
        <label id=split>Pin <input maxlength=1 size=1 autocomplete=one-time-code>{plain_boxes}</label>"
    ));
    let said = bench.exec(
        "fill('#one', 'ЖЩЮЯ')
for n in range(4): page.locator('#split input').nth(n).fill('ЖЩЮЯ'[n])
shot('page.png'); print(diff(), snap(), text(), read(), find('Code'))",
    );
    has(&said, &["textbox \"Code\"", "(hidden)"]);
    lacks(&said, &["Ж", "Щ", "Ю", "Я"]);
    bench.fails("page.locator('#boxes').inner_text()", "never given out");
    assert_eq!(Pixels::of(&bench, "page.png").count([0, 255, 0]), 0);
}

#[test]
fn reading_a_very_long_page_whole_is_not_taken_for_a_hang() {
    let bench = Bench::new();
    let rows: String = (0..20_000)
        .map(|row| format!("<tr><td>Order {row}.<td>{}<td><button>Open</button>", row * 7))
        .collect();
    let url =
        bench.server.url(&bench.serve(&format!(
            "<table style=table-layout:fixed;width:600px>{rows}</table><p>The end"
        )));
    let slow = |code: &str| bench.ok(&["exec", "--timeout", "600", "-c", code]);
    slow(&format!("goto({url:?}); wait(text='The end', timeout=200)"));
    let answer = slow("print(snap(limit=0).count('row: Order'), len(table('table')))");
    has(&answer, &["20000 20000"]);
    lacks(&answer, &["interrupted"]);
}
