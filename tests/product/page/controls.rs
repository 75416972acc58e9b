//! Kinds of control that the libraries of `libraries/` do not cover, and what a failure leaves.

use super::{Bench, has, lacks};
use std::fs;

#[test]
fn what_has_no_box_of_its_own_is_clicked() {
    let bench = Bench::impatient();
    bench.server.route("/map.svg", |_| {
        let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='100'/>";
        crate::harness::Response::new("image/svg+xml", svg)
    });
    bench.open(
        "<p>Much text before it <button style=display:contents onclick=note('bare')>Bare</button>
        <p><img src=/map.svg usemap=#map><map name=map>
        <area href=# alt=West coords=0,0,40,40 onclick=note('west')>
        <area href=# alt=East shape=circle coords=170,70,20 onclick=note('east')></map>
        <button style='position:fixed;left:-1px;top:-1px;width:1px;height:1px;padding:0;border:0'
            aria-label=Accessibility onclick=note('forced')></button>
        <div style='position:relative;width:40px;height:20px' onclick=\"$('#on').checked = true\">
        <input type=checkbox id=on aria-label=Drawn><i style=position:absolute;inset:0></i></div>
        <div id=shut style=height:0;overflow:hidden><input></div>",
    );
    bench.exec("click('<Bare>')");
    bench.fails("click('<Accessibility>')", "force=True");
    has(&bench.exec("click('<Accessibility>', force=True)"), &["was sent a click event"]);
    bench.exec("click('<West>'); click('<East>')");
    bench.noted(&["bare", "forced", "west", "east"]);
    has(&bench.exec("set_checked('<Drawn>')"), &["[checked]"]);
    bench.fails("fill('#shut input', 'x')", "not visible");
}

#[test]
fn folders_and_the_file_pickers_of_scripts() {
    let bench = Bench::impatient();
    fs::create_dir_all(bench.sandbox.path("album/old")).unwrap();
    for name in ["album/a.txt", "album/old/b.txt"] {
        fs::write(bench.sandbox.path(name), "text").unwrap();
    }
    bench.open(
        "<input type=file webkitdirectory aria-label=Album
            onchange='note([...this.files].map((file) => file.webkitRelativePath).sort())'>
        <div style='position:relative;width:90px'><button>Covered</button><input type=file
            style='position:absolute;inset:0;width:90px;opacity:0' onchange=note('under')></div>
        <label>Photo<input type=file accept=image/* hidden></label>
        <button onclick=load()>Open</button><button onclick=save()>Save</button><script>
        async function load() {
            const [handle] = await showOpenFilePicker();
            note(handle.name + '=' + await (await handle.getFile()).text());
        }
        async function save() {
            const stream = await (await showSaveFilePicker({suggestedName: 'plan.txt'})).createWritable();
            await stream.write('one two');
            await stream.write({type: 'write', position: 4, data: new Blob(['six'])});
            await stream.close();
        }</script>",
    );
    bench.exec("upload('<Covered>', 'album/a.txt'); upload('<Open>', 'album/a.txt')");
    bench.noted(&["under", "a.txt=text"]);
    has(&bench.exec("click('<Covered>')"), &["file chooser opened"]);
    bench.fails("upload('text=Photo', 'album/a.txt')", "The page ignored the file");
    bench.exec("download('<Save>', 'plan.txt')");
    assert_eq!(fs::read_to_string(bench.sandbox.path("plan.txt")).unwrap(), "one six");
    bench.fails("upload('<Album>', 'album/a.txt')", "takes one folder");
    if bench.borrowed.is_none() && !bench.is_on_grid {
        bench.exec("upload('<Album>', 'album')");
        bench.noted(&["album/a.txt,album/old/b.txt"]);
    }
}

#[test]
fn a_fill_is_kept_in_some_form_or_undone_and_never_used_twice() {
    let bench = Bench::new();
    bench.open(
        "<input aria-label=Digits id=digits value=7 oninput=\"value = value.replace(/\\D/g, '')\">
        <div><span id=chips></span><input aria-label=Tags onblur=\"if (value) chips.append(
            Object.assign(document.createElement('div'), {textContent: value})); value = ''\"></div>
        <p><input aria-label=Scanner oninput=\"if (value.length > 3) { note(value); value = '' }\">
        <p><input aria-label=Born placeholder=DD.MM.YYYY id=born>
        <p id=code><input maxlength=1 size=1 aria-label=Code><input maxlength=1 size=1><input
            maxlength=1 size=1></p>
        <div role=grid><div role=row><div role=gridcell id=fixed>Oslo</div></div></div>
        <button onclick=\"note([digits.value, chips.textContent, born.value,
            [...code.children].map((box) => box.value).join('')])\">Report</button>",
    );
    bench.fails("fill('<Digits>', 'a1b2')", "What it held was put back");
    bench.fails("fill('<Scanner>', '4006')", "may have used it");
    bench.fails("fill('#fixed', 'Rome')", "opened no editor");
    bench.exec("fill_form({'<Tags>': 'red', '<Born>': '1990-03-04', '<Code>': '482'}, '<Report>')");
    bench.noted(&["4006", "7,red,04.03.1990,482"]);
}

#[test]
fn a_question_that_a_menu_item_brings_up_is_left_open() {
    let bench = Bench::new();
    bench.open(
        "<button aria-haspopup=menu onclick='menu.hidden = false'>Delete</button>
        <div id=menu role=menu hidden style=position:absolute>
        <div role=menuitem onclick='menu.hidden = true; question.showModal()'>Delete</div></div>
        <dialog id=question onclose=note('closed')>Really? <input type=checkbox>
        <button onclick=note('confirmed')>OK</button></dialog>
        <button onclick=note('sent')>Send</button>",
    );
    bench.fails("select('<Send>', 'Now')", "is not a list of options");
    let answer = bench.exec("select('<Delete>', 'Delete')");
    has(&answer, &["Really?"]);
    lacks(&answer, &["already"]);
    bench.noted(&[]);
}
