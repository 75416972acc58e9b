//! The pointer: it hits what was meant, or nothing.

use super::{Bench, EVERYWHERE, Place, has, lacks};

const BUY: &str = "<button id=buy onclick=\"note('buy')\">Buy</button>";

#[test]
fn a_covered_target_is_refused_and_its_cover_is_named() {
    let bench = Bench::impatient();
    let banner = "<div role=dialog aria-label=Cookies style='position:fixed;inset:0;background:#0008' onclick=\"note('cover')\">
        We use cookies <button onclick=\"event.stopPropagation(); note('accept'); this.parentNode.remove()\">Accept all</button>
        <button onclick=\"event.stopPropagation(); note('reject'); this.parentNode.remove()\">Reject all</button></div>";
    for place in EVERYWHERE {
        bench.open_in(
            place,
            &format!("{BUY}<input aria-label=Name oninput=\"note('typed')\">{banner}"),
            "",
        );
        let cover = format!("covered by dialog \"Cookies\" [ref={}]", bench.ref_of("Cookies"));
        bench.fails("click('<Buy>')", &cover);
        bench.fails("fill('<Name>', 'x')", &cover);
        bench.noted(&[]);
        bench.exec("dismiss(); click('<Buy>')");
        bench.noted(&["reject", "buy"]);
    }
}

#[test]
fn a_press_waits_for_the_frame_that_the_pointers_arrival_asks_for() {
    let bench = Bench::new();
    let button = |number| {
        format!(
            "<button onpointerover=\"requestAnimationFrame(() => this.value = 'drawn')\"
                onpointerdown='note(this.value)'>Step {number}.</button>"
        )
    };
    for place in EVERYWHERE {
        bench.open_in(place, &String::from_iter((0..8).map(button)), "");
        bench.exec("for number in range(8): click(f'text=Step {number}.')");
        bench.noted(&["drawn"; 8]);
    }
}

#[test]
fn a_target_in_a_box_that_scrolls_smoothly_is_pressed_only_once_it_has_stopped() {
    let bench = Bench::new();
    let markup = "<div id=box style='height:400px;overflow:auto'><div style=height:900px><button
        style='margin-top:300px;height:80px' onpointerdown='note(this.closest(\"#box\").scrollTop)'
        >Buy</button></div></div>";
    let scroll = "(box) => new Promise((moving) => {
        box.onscroll = () => box.scrollTop > 20 && moving();
        box.scrollTo({top: 290, behavior: 'smooth'});
    })";
    for place in EVERYWHERE.into_iter().filter(|place| !place.is_frame()) {
        bench.open_in(place, markup, "");
        // The pause lets the window's own scroll lapse, which would hold the click up too.
        bench.exec(&format!(
            "box = page.locator('#box'); box.scroll_into_view_if_needed(); import time; \
             time.sleep(0.3); box.evaluate({scroll:?}); click('role=button \"Buy\"')"
        ));
        let pressed_at: f64 = bench.notes()[0].parse().unwrap();
        assert!(pressed_at > 280.0, "pressed at {pressed_at}");
    }
}

#[test]
fn a_modal_or_a_cover_in_the_outer_page_refuses_too() {
    let bench = Bench::impatient();
    bench.open(&format!(
        "{BUY}<dialog aria-label=Offer><p>Delete it?</p><button onclick=\"note('ok')\">OK</button>\
        </dialog><script>$('dialog').showModal()</script>"
    ));
    bench.fails("click('<Buy>')", "covered by dialog \"Offer\"");
    has(&bench.exec("dismiss()"), &["Dismissed with Escape", "- dialog"]);
    bench.noted(&[]);

    let inner = bench.server.url_on("other.test", &bench.serve(BUY));
    bench.open(&format!(
        "<iframe src='{inner}'></iframe><div style='position:fixed;inset:0'>Subscribe now</div>"
    ));
    bench.fails("click('<Buy>')", "covered by generic \"Subscribe now\"");
    bench.fails("press('Enter', '<Buy>')", "covered by generic \"Subscribe now\"");
    bench.noted(&[]);
}

#[test]
fn a_cover_that_comes_at_the_last_moment_gets_no_click() {
    let bench = Bench::impatient();
    let cover = "<div id=c hidden style='position:fixed;inset:0' onmousedown=\"note('cover')\" \
         onclick=\"note('cover')\">Wait</div>";
    for place in EVERYWHERE {
        bench.open_in(
            place,
            &format!("{BUY}{cover}"),
            "$('#buy').onmouseenter = () => $('#c').hidden = false",
        );
        bench.fails("click('<Buy>')", "covered by");
        bench.noted(&[]);
    }
}

#[test]
fn disabled_hidden_and_ambiguous_targets_are_refused() {
    let bench = Bench::impatient();
    bench.open(
        "<button disabled onclick=note(1)>Off</button><button hidden id=h onclick=note(2)>Hidden</button>
        <div role=button aria-disabled=true onclick=note(3)>Soft</div>
        <ul><li>Ann <button onclick=note(4)>Remove</button><li>Bo <button onclick=note(5)>Remove</button></ul>
        <button onclick=note('save')>Save</button><button onclick=note(6)>Save and close</button>",
    );
    bench.fails("click('<Off>')", "is disabled");
    bench.fails("click('<Soft>')", "is disabled");
    bench.fails("click('#h')", "is not visible");
    has(
        &bench.fails("click('text=Remove')", "matches 2 visible elements"),
        &["(in \"Ann\")", "(in \"Bo\")"],
    );
    has(
        &bench.fails("click('text=Svae and close')", "Near misses"),
        &["button \"Save and close\" [ref="],
    );
    bench.fails("click('e999')", "There is no ref e999");
    bench.try_exec("click('div[')").fails(2, "valid CSS");
    bench.noted(&[]);
    bench.exec(
        "click('text=Save'); click('li:has-text(\"Bo\") button'); click('role=button[name=\"and \
         close\"]'); click('xpath=//li[1]/button')",
    );
    bench.noted(&["save", "5", "6", "4"]);
}

#[test]
fn targets_out_of_sight_or_on_the_move_are_awaited_and_hit() {
    let bench = Bench::new();
    let bar = "<div style='position:fixed;top:0;left:0;right:0;height:120px;background:#eee;z-index:9' \
         onclick=\"note('bar')\">Bar</div>";
    let boxed = format!(
        "<div style='height:130px'></div><div style='height:100px;overflow:auto'><div \
         style='height:900px'></div>{BUY}</div>"
    );
    let cases = [
        (format!("<div style='height:2500px'></div>{BUY}"), ""),
        (boxed, ""),
        (
            format!("{bar}<div style='height:1500px'></div>{BUY}<div style='height:2500px'></div>"),
            "$('#buy').scrollIntoView()",
        ),
        (
            "<button id=buy onclick=\"note(this.getAnimations().length ? 'moving' : \
             'buy')\">Buy</button>"
                .into(),
            "setTimeout(() => $('#buy').animate({transform: ['none', 'translateX(500px)']}, \
             1500), 0)",
        ),
        (
            "<button id=buy disabled onclick=\"note('buy')\">Buy</button>".into(),
            "setTimeout(() => $('#buy').disabled = false, 1500)",
        ),
    ];
    for place in EVERYWHERE {
        for (markup, script) in &cases {
            bench.open_in(place, markup, script);
            bench.exec("click('<Buy>')");
            bench.noted(&["buy"]);
        }
    }
}

#[test]
fn awkward_shapes_are_hit() {
    let bench = Bench::new();
    let markup = "<p style='width:30ch;font-family:monospace' onclick=\"event.target === this && note('text')\">aaaaaaaaaaaaaaaaaaaaaaaa
        <a href=# onclick=\"note('link'); return false\">two words</a> bbbbbbbbbbbbbbbbbbbbbb</p>
        <input type=checkbox id=a style='display:none' onchange=\"note('a' + this.checked)\"><label for=a>Gone box</label>
        <label style='position:relative'><input type=checkbox style='position:absolute;opacity:0;z-index:-1' \
        onchange=\"note('b' + this.checked)\">
        <span style='background:#ccc'>Behind box</span></label>
        <div id=card style='width:300px;cursor:pointer;text-align:center' onclick=\"note(event.target.id)\">Card<br>\
        <button id=bin>Bin</button><br>End</div>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        bench.exec(
            "click('<two words>'); set_checked('<Gone box>', True); click('<Behind box>'); \
            set_checked('<Behind box>', True); click('#card')",
        );
        bench.noted(&["link", "atrue", "btrue", "card"]);
    }
}

#[test]
fn transformed_and_nested_frames_are_hit() {
    let bench = Bench::new();
    let tiny = "<body onclick=\"note(event.target.localName)\"><button style='margin:70px \
         150px;padding:0;font-size:8px'>Go</button>";
    for host in ["127.0.0.1", "other.test"] {
        let inner = bench.server.url_on(host, &bench.serve(tiny));
        let middle = bench.serve(&format!(
            "<div style='height:500px'></div><iframe src='{inner}' style='border:20px \
             solid;padding:10px'></iframe>"
        ));
        for style in [
            "border:30px solid",
            "transform:scale(.5);transform-origin:0 0",
            "transform:rotate(20deg);margin:150px",
            "zoom:1.5",
        ] {
            let middle = bench.server.url_on("third.test", &middle);
            bench.open(&format!(
                "<iframe src='{middle}' style='width:500px;height:400px;{style}'></iframe>"
            ));
            bench.exec("click('<Go>')");
            bench.noted(&["button"]);
        }
    }
}

#[test]
fn a_page_that_shifts_within_a_gesture_is_followed_or_owned_up_to() {
    let bench = Bench::impatient();
    let rows = "<div id=gap></div><div id=list>
        <div role=option onclick=\"note('a')\" ondblclick=\"note('aa')\">Apple</div>
        <div role=option onclick=\"note('b')\" ondblclick=\"note('bb')\">Berry</div></div>";
    for place in EVERYWHERE {
        bench.open_in(place, rows, "$('#list').onclick = () => $('#gap').style.height = '18px'");
        bench.exec("click('<Berry>', count=2)");
        bench.noted(&["b", "b", "bb"]);

        bench.open_in(
            place,
            rows,
            "$('#list').onmousedown = () => $('#gap').style.height = '18px'",
        );
        bench.exec("click('<Berry>')");
        bench.noted(&["b"]);

        bench.open_in(place, rows, "$('#list').onclick = (event) => event.target.remove()");
        bench.fails("click('<Apple>', count=2)", "could not be finished");
        bench.noted(&["a"]);

        bench.open_in(place, rows, "$('#list').onmousedown = () => $('#list').innerHTML += ''");
        has(&bench.exec("click('<Apple>')"), &["got no click event"]);
    }
}

#[test]
fn an_option_of_a_half_visible_list_is_double_clicked() {
    let bench = Bench::new();
    let options: String = (1..=40).map(|number| format!("<option>Item {number}.")).collect();
    bench.open(&format!(
        "<div style='height:780px'></div><select multiple size=15 \
         ondblclick=\"note(this.value)\">{options}</select><div style='height:900px'></div>"
    ));
    bench.exec("click('<Item 3.>', count=2); click('<Item 33.>', count=2)");
    bench.noted(&["Item 3.", "Item 33."]);
}

#[test]
fn buttons_modifiers_positions_and_hovering() {
    let bench = Bench::new();
    bench.open(
        "<style>#menu a {display:none} #menu:hover a {display:block}</style><div id=menu>Account<a href=#>Sign out</a></div>
        <button style='width:200px;height:50px;border:0' onclick=\"note([event.shiftKey, event.offsetX, event.isTrusted])\"
        oncontextmenu=\"note('menu'); return false\">Pad</button>",
    );
    has(&bench.exec("hover('#menu')"), &["+ link \"Sign out\""]);
    bench.exec(
        "click('<Pad>', modifiers=['Shift'], position=(10, 5)); click('<Pad>', button='right'); \
         human_click('<Pad>')",
    );
    bench.noted(&["true,10,true", "menu", "false,100,true"]);
}

#[test]
fn both_kinds_of_drag_work_and_no_button_stays_held() {
    let bench = Bench::impatient();
    let markup = "<div id=a draggable=true ondragstart=\"event.dataTransfer.setData('text/plain', 'cargo')\">Cargo</div>
        <div id=dock style='margin:60px 0;height:60px' ondragover='event.preventDefault()' \
        ondrop=\"note(event.dataTransfer.getData('text/plain'))\">Dock</div>
        <div id=wall style='height:40px'>Wall</div><div id=knob style='user-select:none;width:80px'>Knob</div>
        <button onmousemove=\"this.dataset.held = event.buttons\" onclick=\"note('held ' + this.dataset.held)\">After</button>";
    let script = "let held = false, moves = 0; $('#knob').onpointerdown = () => held = true;
        addEventListener('pointermove', (event) => moves += held && event.buttons);
        $('#wall').onpointerup = () => { if (held) note('knob ' + (moves > 2)); held = false; }";
    for place in EVERYWHERE {
        bench.open_in(place, markup, script);
        bench.exec("drag('#a', '#dock'); drag('#knob', '#wall')");
        bench.noted(&["cargo", "knob true"]);
        bench.fails("drag('#a', '#wall')", "did not accept the drop");
        bench.fails("drag('#knob', '#nowhere')", "nothing matches");
        bench.exec("click('<After>')");
        bench.noted(&["held 0"]);
    }
}

#[test]
fn scrolling_moves_the_right_box_and_shows_the_new_rows() {
    let bench = Bench::new();
    let virtual_list = "<div id=box style='height:200px;overflow:auto'><div id=rows \
         style='height:20000px;position:relative'></div></div>";
    let draw = "($('#box').onscroll = () => { const first = Math.floor($('#box').scrollTop / 20);
        $('#rows').innerHTML = Array.from({length: 10}, (_, i) => `<div style='position:absolute;top:${(first + i) * \
            20}px'>Row ${first + i}.</div>`).join(''); })()";
    for place in EVERYWHERE {
        has(&bench.open_in(place, virtual_list, draw), &["[scrolled 0%]", "Row 0."]);
        has(&bench.exec("scroll('<scrolled>', by=2000)"), &["Row 100.", "Row 109."]);
        has(&bench.exec("scroll('#rows', to='bottom')"), &["Row 999."]);
        has(&bench.exec("scroll('<scrolled>')"), &["at the end already"]);
    }
    bench.open_in(Place::Page, virtual_list, draw);
    has(&bench.exec("scroll()"), &["Row 18."]);

    let feed = "let count = 0; const more = () => { for (let i = 0; i < 30; \
        i++) $('#end').insertAdjacentHTML('beforebegin', `<p style='height:90px'>Post ${++count}.</p>`); };
        more(); new IntersectionObserver(([seen]) => seen.isIntersecting && fetch('/after?ms=150').then(more)).observe($('#end'))";
    lacks(&bench.open_in(Place::Page, "<div id=end>End</div>", feed), &["Post 31."]);
    has(&bench.exec("scroll(to='bottom')"), &["Post 31.", "Post 60."]);
}

#[test]
fn an_icon_that_collapses_while_its_hover_picture_loads_is_clicked_once_it_has() {
    let bench = Bench::new();
    bench.server.route("/icon", |request| {
        std::thread::sleep(std::time::Duration::from_millis(
            request.field("ms").unwrap().parse().unwrap(),
        ));
        let picture =
            "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'><circle r='20'/></svg>";
        crate::harness::Response::new("image/svg+xml", picture)
    });
    let icon = |number| {
        format!(
            "<style>#i{number} {{ content: url(/icon?ms=0) }} #i{number}:hover {{ content: url(/icon?ms={number}&hover) }}
            </style><p><span id=i{number} style='height:20px' onclick='note({number})'></span></p>"
        )
    };
    bench.open(&(0..12).map(icon).collect::<String>());
    bench.exec("for number in range(12): click(f'#i{number}')");
    assert_eq!(bench.notes(), (0..12).map(|number| number.to_string()).collect::<Vec<_>>());
}
