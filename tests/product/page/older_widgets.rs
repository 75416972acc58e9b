//! Widgets as libraries built them before roles were common: plain elements, classes and mouse
//! listeners.

use super::{Bench, has, lacks};

const SUGGESTIONS: &str = "<input aria-label=From id=from><input aria-label=To oninput=note(from.value)>
    <ul id=list style=position:absolute></ul><div id=spoken role=status aria-live=assertive></div><script>
    from.oninput = () => { list.innerHTML = '<li>Rosario, WA</li>'; spoken.textContent = '1 result is available' };
    list.onmousedown = (event) => { event.preventDefault(); from.value = list.textContent; list.innerHTML = '' };
    </script>";

const CONTROLS: &str = "<div><p>See <span style=cursor:pointer>the terms</span> first.</p></div>
    <div><span tabindex=0 class=thumb style='display:block;width:9px;height:9px' onkeydown='note(++level.textContent)'></span>
        <div id=level>-1</div></div>
    <div><i tabindex=0 class=guard></i><input type=radio><input type=radio> Pick one</div>
    <section><a role=button class='ui-button ui-spinner-up ui-button-icon-only' style='display:block;height:9px'></a></section>
    <ul role=menu onclick=;><li><div role=menuitem aria-haspopup=true>File</div><li><div role=menuitem>Quit</div></ul>";

/// An item gives way once the pointer has passed its middle, in the direction of travel.
const SORTABLE: &str = "<ul id=row style=display:flex><li>A<li>B<li>C</ul><style>li {display: block; width: 60px; cursor: move}</style>
    <script>let held, last;
    row.onmousedown = (event) => { held = event.target; last = event.clientX; event.preventDefault() };
    row.onmousemove = ({target, clientX}) => {
        const way = Math.sign(clientX - last), {left, width} = target.getBoundingClientRect();
        last = clientX;
        if (held && way && target !== held && Math.sign(clientX - left - width / 2) === way) target[way > 0 ? 'after' : 'before'](held);
    };
    row.onmouseup = () => { held = null; note(row.textContent) };</script>";

#[test]
fn they_are_shown_plainly_and_work_by_ref() {
    let bench = Bench::new();
    bench.open(SUGGESTIONS);
    lacks(&bench.exec("fill('<From>', 'Ros')"), &["Alert"]);
    bench.exec("click('text=Rosario'); fill('<To>', 'Long Beach')");
    bench.noted(&["Rosario, WA"]);

    let view = bench.open(CONTROLS);
    has(&view, &["See [the terms][ref=", "hint=\"ui-spinner-up\"", "menuitem \"File\" [submenu]"]);
    lacks(&view, &["guard", "(in ", "listitem"]);
    bench.exec("press('ArrowRight', '<thumb>'); press('ArrowRight', '<thumb>')");
    bench.noted(&["0", "1"]);

    bench.open(SORTABLE);
    bench.exec("drag('text=C', 'text=A'); drag('text=C', 'text=B')");
    bench.noted(&["CAB", "ABC"]);
}
