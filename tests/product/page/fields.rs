//! Fields, lists and forms: the application gets exactly what was asked, or the answer says that it
//! did not.

use super::{Bench, EVERYWHERE, has, lacks};

#[test]
fn fields_that_cannot_hold_the_text_are_errors() {
    let bench = Bench::impatient();
    let markup = "<input aria-label=Locked readonly value=kept><input aria-label=Off disabled><input aria-label=Short maxlength=3 value=old>
        <input aria-label=Stubborn value=mine oninput=\"setTimeout(() => this.value = 'mine', 50)\">
        <input aria-label=Digits oninput=\"this.value = this.value.replace(/\\D/g, '')\">\
        <input aria-label=Amount type=number><input aria-label=Day type=date>
        <input aria-label=Upper oninput='this.value = this.value.toUpperCase()'>\
        <input aria-label=Late value=first onchange=\"this.value = 'first'\">
        <input type=checkbox aria-label=Stuck onclick='return false'>
        <button onclick=\"note([...root.querySelectorAll('input')].slice(0, 3).map((field) => field.value))\">Report</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        bench.fails("fill('<Locked>', 'x')", "is read-only");
        bench.fails("type_text('x', '<Locked>')", "is read-only");
        bench.fails("fill('<Off>', 'x')", "is disabled");
        bench.fails("fill('<Short>', 'abcd')", "at most 3 characters");
        bench.fails("fill('<Stubborn>', 'yours')", "it holds \"mine\"");
        bench.fails("fill('<Digits>', 'a1b2')", "it made \"12\" of it. What it held was put");
        bench.fails("fill('<Amount>', 'ten')", "takes a number");
        bench.fails("fill('<Day>', '25/12/2026')", "takes YYYY-MM-DD");
        bench.fails("fill('<Upper>', 'a\\nb')", "holds one line");
        bench.fails("fill('<Stuck>', 'x')", "Use set_checked()");
        bench.fails("set_checked('<Stuck>', True)", "it is not checked");
        has(&bench.exec("set_checked('<Stuck>', False)"), &["was unchecked already"]);
        has(&bench.exec("fill('<Upper>', 'abc')"), &["reformatted the text to \"ABC\""]);
        bench.fails("fill('<Late>', 'second'); click('<Report>')", "changed to \"first\"");
        bench.exec("click('<Report>')");
        bench.noted(&["kept,,old"]);
    }
}

#[test]
fn text_replaces_what_was_there_and_lands_in_no_other_field() {
    let bench = Bench::impatient();
    let markup = "<input id=a aria-label=Name value=old><input id=b aria-label=Other value=safe>
        <input id=c aria-label=Jumpy value=x oninput=\"$('#b').focus()\"><input id=d aria-label=Shy onfocus=\"$('#b').focus()\">
        <input id=e aria-label=Sly onkeydown=\"$('#b').focus()\">
        <button onclick=\"note([...root.querySelectorAll('input')].map((field) => field.value))\">Report</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        bench.exec("fill('<Name>', 'new'); fill('<Jumpy>', 'whole text')");
        bench.fails("fill('<Shy>', 'lost')", "does not keep the focus");
        bench.fails("fill('<Sly>', 'lost')", "was not filled");
        bench.exec("click('<Report>'); fill('<Name>', ''); type_text('!가😀', '<Other>'); click('<Report>')");
        bench.noted(&["new,safe,whole text,,", ",safe!가😀,whole text,,"]);
    }
}

#[test]
fn a_derived_field_is_in_place_before_the_submit() {
    let bench = Bench::new();
    let markup =
        "<form onsubmit=\"note($('#slug').value); return false\"><input id=title aria-label=Title><div id=gap></div>
        <input id=slug aria-label=Slug><button>Save</button></form>";
    let derive = "$('#title').onchange = async () => { await fetch('/after?ms=100'); \
        $('#slug').value = $('#title').value.replace(' ', '-'); $('#gap').style.height = '40px'; }";
    for place in EVERYWHERE {
        bench.open_in(place, markup, derive);
        bench.exec("fill('<Title>', 'my post'); click('<Save>')");
        bench.noted(&["my-post"]);
    }
}

#[test]
fn enter_submits_once_and_suggestions_survive_a_fill() {
    let bench = Bench::new();
    let markup = "<form onsubmit=\"note('sent ' + $('input').value); return false\"><input \
         aria-label=City><button>Go</button></form><ul id=hints></ul>";
    let suggest = "$('input').onkeyup = (event) => event.key !== 'Enter' && setTimeout(() => $('#hints').innerHTML = \
        `<li onmousedown=\"note('picked')\">Seoul</li>`, 200);
        $('input').onblur = () => $('#hints').innerHTML = ''";
    for place in EVERYWHERE {
        bench.open_in(place, markup, suggest);
        bench.exec("fill('<City>', 'Se'); press('Enter')");
        bench.exec(
            "fill('<City>', 'Seo'); click('text=Seoul'); press('Enter', '<City>'); \
             fill_form({'<City>': 7}, submit=True)",
        );
        bench.noted(&["sent Se", "picked", "sent Seo", "sent 7"]);
    }
    bench.server.route("/search", |_| crate::harness::Response::html("<h1>Results</h1>"));
    bench.open("<form method=post action=/search><input name=q aria-label=Query></form>");
    has(&bench.exec("fill('<Query>', 'x'); press('Enter')"), &["heading \"Results\""]);
    assert_eq!(bench.server.requests("POST", "/search").len(), 1);
    bench.fails("reload()", "would send the form again");
    assert_eq!(bench.server.requests("POST", "/search").len(), 1);
}

#[test]
fn every_type_of_input_reaches_the_application() {
    let bench = Bench::new();
    let values = [
        ("number", "-12.5"),
        ("date", "2026-02-28"),
        ("time", "09:30"),
        ("datetime-local", "2026-02-28T09:30"),
        ("month", "2026-02"),
        ("range", "35"),
        ("color", "#12ab34"),
        ("email", "a@b.test"),
        ("password", "hunter two"),
    ];
    let markup: String = values
        .iter()
        .map(|(kind, _)| {
            format!("<input type={kind} aria-label=my-{kind}. oninput='note(this.value)'>")
        })
        .collect();
    for place in EVERYWHERE {
        bench.open_in(place, &markup, "");
        let fields: String =
            values.iter().map(|(kind, value)| format!("'<my-{kind}.>': '{value}', ")).collect();
        let diff = bench.exec(&format!("fill_form({{{fields}}})"));
        has(&diff, &["2026-02-28", "(hidden)"]);
        lacks(&diff, &["hunter"]);
        bench.noted(&values.map(|(_, value)| value));
    }
}

#[test]
fn editors_keep_exact_text_and_line_breaks() {
    let bench = Bench::new();
    let markup = "<textarea aria-label=Plain>old</textarea>\
        <div contenteditable aria-label=Rich style='white-space:pre-wrap'><p>old <b>text</b></p><p>more</p></div>
        <button onclick=\"note($('textarea').value); note([...$('[contenteditable]').children].map((line) => \
        line.textContent).join('\\n'))\">Report</button>";
    let text = "첫 줄 😀\n\n  둘째 줄 👩‍👩‍👧 <b>&amp;";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "");
        let diff = bench.exec(
            &format!("t = {text:?}\nfill('<Plain>', t); fill('<Rich>', t); click('<Report>')")
                .replace("\\u{200d}", "\\u200d"),
        );
        bench.noted(&[text, text]);
        assert_eq!(diff.matches(&text.replace('\n', "\\n")).count(), 2, "{diff}");
    }
    bench.open(
        "<iframe srcdoc='<body contenteditable>old</body>'></iframe>\
        <button onclick=\"note(frames[0].document.body.innerText)\">Report</button>",
    );
    bench.exec("fill('<textbox>', 'one\\ntwo'); click('<Report>')");
    bench.noted(&["one\ntwo"]);
    bench.exec("press('!', '<textbox>'); click('<Report>')");
    assert!(bench.notes()[0].contains('!'));
}

#[test]
fn options_are_picked_by_label_or_value_and_never_by_guess() {
    let bench = Bench::impatient();
    let markup = "<select aria-label=Size onchange='note(this.value)'>\
        <option value=s>Small<option value=2>1<option value=1>Large<option disabled>Huge</select>
        <select aria-label=Tags multiple onchange='note([...this.selectedOptions].map((o) => o.value))'>\
        <option selected>a<option>b<option>c</select>
        <select aria-label=Fixed onchange='this.selectedIndex = 0'><option>x<option>y</select>";
    for place in EVERYWHERE {
        has(&bench.open_in(place, markup, ""), &["Small (options: Small | 1 | Large | Huge)"]);
        has(
            &bench.fails("select('<Size>', '1')", "could mean"),
            &["\"1\" (value \"2\")", "\"Large\" (value \"1\")"],
        );
        has(&bench.fails("select('<Size>', 'Tiny')", "has no option"), &["\"Small\""]);
        bench.fails("select('<Size>', 'Huge')", "is disabled");
        bench.fails("select('<Size>', ['Small', 'Large'])", "takes one option");
        bench.fails("select('<Fixed>', 'y')", "did not keep the choice");
        bench.exec(
            "select('<Size>', 'large'); select('<Size>', 's'); select('<Size>', label='1'); \
            select('<Size>', 1, by_value=True); select('<Tags>', ['b', 'c'])",
        );
        bench.noted(&["1", "s", "2", "1", "b,c"]);
    }
}

#[test]
fn an_aria_combobox_is_opened_picked_and_verified() {
    let bench = Bench::impatient();
    let markup =
        "<div id=box role=combobox aria-label=Fruit aria-expanded=false aria-controls=list tabindex=0>None</div>
        <ul id=list role=listbox hidden><li role=option>Apple<li role=option>Apple pie<li role=option>Pear tart<li \
        role=option>Pear jam<li role=option>Broken</ul>";
    let script = "const show = (on) => { $('#list').hidden = !on; $('#box').ariaExpanded = on; };
        $('#box').onclick = () => setTimeout(show, 100, $('#list').hidden);
        $('#list').onclick = ({target}) => { if (target.textContent !== 'Broken') note($('#box').textContent = \
            target.textContent); show(false); }";
    for place in EVERYWHERE {
        bench.open_in(place, markup, script);
        bench.exec("select('<Fruit>', 'Apple')");
        bench.fails("select('<Fruit>', 'Broken')", "does not show it as chosen");
        has(
            &bench.fails("select('<Fruit>', 'Pear')", "several options"),
            &["Pear tart", "Pear jam"],
        );
        has(&bench.fails("select('<Fruit>', 'Kiwi')", "has no option"), &["Apple pie"]);
        bench.noted(&["Apple"]);
    }

    bench.open(
        "<div role=combobox tabindex=0 aria-label=Labels aria-controls=list onclick='list.hidden = false'>Labels
        <div role=listbox id=list hidden><a href=#>inert</a>
        <a href=# onclick=\"note(this.classList.toggle('checked'))\">urgent</a></div></div>",
    );
    bench.exec("select('<Labels>', 'urgent'); select('<Labels>', 'urgent')");
    bench.fails("select('<Labels>', 'inert')", "does not show it as chosen");
    bench.noted(&["true"]);
}

#[test]
fn a_form_that_its_validation_turns_down_stops_the_script() {
    let bench = Bench::new();
    let view = bench.open(
        "<form onsubmit=\"note('sent'); return false\"><input aria-label=Name><input placeholder=#c320f6 required>
        <button>Save</button></form><label>Format</label><div role=combobox tabindex=0><div>Default</div></div>
        <ul><li><span style='display:none'>No label</span> Tea <button>Open</button><li>Jam <button>Open</button></ul>",
    );
    has(&view, &["\"#c320f6\" [required] [empty]", "combobox [hint=\"Format\"]", "(in \"Tea\")"]);
    for submit in ["'<Save>'", "True"] {
        let code = format!("fill_form({{'<Name>': 'a'}}, submit={submit}); print('went', 'on')");
        let answer = bench.fails(&code, "validation turned it down");
        has(&answer, &["Invalid: textbox \"#c320f6\""]);
        lacks(&answer, &["went on"]);
    }
    bench.noted(&[]);
    bench.exec("fill_form({'<#c320f6>': '#000'}, submit='<Save>')");
    bench.noted(&["sent"]);
    has(
        &bench.exec("find('Default', role='menu')"),
        &["With any role", "combobox [hint=\"Format\"] [ref="],
    );
}

#[test]
fn a_rejected_save_is_never_hidden() {
    let bench = Bench::new();
    bench.server.route("/save", |_| crate::harness::Response::html("no").status(422));
    let markup = "<div id=step><form onsubmit='save(); return false'><input aria-label=Email required aria-describedby=why><p id=why></p>
        <button>Save</button></form><div id=alert role=alert></div></div><button onclick=\"$('#step').hidden = true\">Next</button>";
    let script = "async function save() { await fetch('/save', {method: 'POST'});
        $('#alert').textContent = 'Could not save'; $('input').ariaInvalid = true; $('#why').textContent = 'Address is taken'; }";
    for place in EVERYWHERE {
        bench.open_in(place, markup, script);
        has(&bench.exec("click('<Save>')"), &["Invalid: textbox \"Email\"", "fill out this field"]);
        has(&bench.exec("fill('<Email>', 'a'); click('<Save>')"), &["Alert: Could not save"]);
        let answer = bench.exec("click('<Save>'); click('<Next>')");
        has(&answer, &["Alert: Could not save", "Request failed: POST", "HTTP 422"]);
        lacks(&bench.exec("diff()"), &["Alert"]);
    }
    let filler = "<p>Terms and conditions apply to everything on this page.</p>".repeat(600);
    let refusal = format!(
        "{filler}<p class=errornote>Please correct the error below.</p><input aria-label=Name \
         aria-invalid=true aria-describedby=e><ul id=e class=errorlist><li>Too short</ul>"
    );
    bench.server.route("/form", move |_| crate::harness::Response::html(&refusal));
    bench.open("<form method=post action=/form><button>Save</button></form>");
    has(
        &bench.exec("click('<Save>')"),
        &["Alert: Please correct the error below.", "Invalid: textbox \"Name\"", "Too short"],
    );
}

#[test]
fn a_half_done_form_is_no_refusal_and_enter_goes_to_a_one_line_field() {
    let bench = Bench::impatient();
    bench.open(
        "<form onsubmit=\"note([$('textarea').value, $('#all').checked, $('#all').indeterminate]); return false\"><input aria-label=Title>
        <textarea aria-label=Body></textarea><input type=checkbox id=all aria-label=All><button>Go</button></form>\
        <script>all.indeterminate = true</script>",
    );
    let half = bench.run(&["fill_form", r#"{"textarea": "a", "select": "b"}"#, "--json"]).stdout;
    has(&half, &["\"FAILED\"", "1 of 2 fields set"]);
    bench.fails("fill_form({'<Body>': 'b'}, submit=True)", "Give submit= the button");
    bench.exec("fill_form({'<Title>': 't', '<All>': False, '<Body>': 'text'}, submit=True)");
    bench.noted(&["text,false,false"]);
}

#[test]
fn text_is_kept_from_another_frame_and_hidden_values_from_names() {
    let bench = Bench::new();
    let inner = bench.serve(
        "<input aria-label=Inner onkeydown=\"parent.document.querySelector('#trap').focus()\">",
    );
    let view = bench.open(&format!(
        "<input id=trap oninput='note(this.value)'><iframe src={inner}></iframe>
        <label><input type=radio> New card <input autocomplete=cc-number value=4111222></label>"
    ));
    lacks(&view, &["4111222"]);
    assert_eq!(bench.try_exec("fill('<Inner>', 'private')").code, Some(1));
    bench.noted(&[]);
}

#[test]
fn human_type_presses_each_key_where_the_focus_is() {
    let bench = Bench::new();
    let markup = "<input aria-label=Name onkeydown='keys += event.isTrusted && event.key'>
        <button onclick=\"note(keys + ' ' + $('input').value)\">Report</button>";
    for place in EVERYWHERE {
        bench.open_in(place, markup, "var keys = ''");
        bench.exec("click('<Name>'); human_type('a b'); click('<Report>')");
        bench.noted(&["a b a b"]);
    }
}
