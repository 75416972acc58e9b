//! Documents where scripts may not run, and pages that replace the built-ins.

use super::{Bench, Place, has, lacks};
use crate::harness::{Response, Sandbox};

const FORM: &str = "<h1>Mail</h1><input aria-label=Reply><input type=checkbox aria-label=Keep>\
    <details><summary>More</summary>Hidden words</details>";

/// With a settle timeout of an hour, a wait that only a timer would end outlasts the script.
#[test]
fn a_document_without_scripts_holds_nothing_up() {
    let bench = Bench::of(Sandbox::new().with("NOVI_BROWSER_SETTLE_TIMEOUT_MS", "3600000"));
    bench
        .server
        .route("/raw", |_| Response::html(FORM).header("Content-Security-Policy", "sandbox"));
    let button = "<button onclick=\"note('pressed')\">Press</button>";
    let pages = [
        "/raw".to_owned(),
        bench.serve(&format!("{button}<iframe sandbox srcdoc='{FORM}'></iframe>")),
        bench.serve(&format!(
            "{button}<iframe sandbox=allow-same-origin srcdoc='{FORM}'></iframe><iframe sandbox></iframe>"
        )),
    ];
    for page in pages {
        has(&bench.ok(&["goto", &bench.server.url(&page)]), &["heading \"Mail\""]);
        if page != "/raw" {
            bench.exec("click('<Press>')");
            bench.noted(&["pressed"]);
        }
        let answer = bench.exec(
            "fill('<Reply>', 'Thanks'); set_checked('<Keep>', True); shot('page.png', \
             full_page=True); scroll(); click('<More>')",
        );
        has(&answer, &["Thanks", "[checked]", "Hidden words"]);
        bench.exec("wait(stable=0.2)");
        bench.fails("wait(text='Never', timeout=0.3)", "Waited 0.3 s");
        has(&bench.exec("ref('<Reply>').evaluate('(field) => field.value')"), &["Thanks"]);
    }
}

#[test]
fn work_is_followed_in_a_sandbox_that_allows_scripts() {
    let bench = Bench::new();
    bench.open(
        "<iframe sandbox=allow-scripts srcdoc=\"<button onclick='setTimeout(() => \
         this.after(`Finished`), 400)'>Go</button>\"></iframe>",
    );
    has(&bench.exec("click('<Go>')"), &["Finished"]);
    lacks(&bench.exec("errors()"), &["exception"]);
}

/// Makes every method of the language's built-ins throw, and takes their globals away.
const REPLACE_EVERYTHING: &str = "{
    const { defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
    const classes = [Object, Function, Array, String, Number, RegExp, Date, Map, Set, WeakMap,
        WeakSet, Promise, Error];
    const owners = [...classes, ...classes.map((it) => it.prototype), JSON, Math, Reflect,
        EventTarget.prototype, Performance.prototype, console];
    const methods = owners.flatMap((owner) => ownKeys(owner)
        .filter((key) => key != 'constructor' && key != 'prototype')
        .filter((key) => typeof getOwnPropertyDescriptor(owner, key).value == 'function')
        .map((key) => ({ owner, key })));
    const names = [...classes.map((it) => it.name), 'Node', 'Window', 'URL', 'Request', 'Proxy',
        'CustomEvent', 'UIEvent', 'JSON', 'Math', 'Reflect', 'Symbol', 'eval', 'parseFloat'];
    const broken = () => { throw 'replaced'; }, everything = Object.prototype;
    for (let at = 0; at < methods.length; at++)
        defineProperty(methods[at].owner, methods[at].key, { value: broken });
    for (let at = 0; at < names.length; at++) window[names[at]] = function () {};
    everything.toJSON = everything.get = broken;
}";

#[test]
fn nothing_leans_on_what_a_page_can_replace() {
    let bench = Bench::new();
    bench.server.socket("/socket", |_, send| _ = send("reply"));
    let work = "const out = $('#out'), ws = new WebSocket(`ws://${location.host}/socket`);
        ws.onmessage = () => requestAnimationFrame(() => { out.textContent = 'Finished'; null.x; });
        $('#go').onclick = () => setTimeout(async () => {
            await (await fetch('/after?ms=100&say=x')).body.getReader().read();
            const request = new XMLHttpRequest();
            request.open('GET', '/after?ms=100');
            request.onload = () => ws.send('go');
            request.send();
        }, 100);";
    // An object's keys reach the extension sorted.
    let evaluated = if bench.is_through_extension() {
        "{'all': [7, {'id': 'go'}], 'p': 'ref: <Node>'}"
    } else {
        "{'p': 'ref: <Node>', 'all': [7, {'id': 'go'}]}"
    };
    for replacement in [
        "Array.prototype.toJSON = function () { return '[]' }",
        "function Set() {} function Node() {} window.eval = () => {}",
        REPLACE_EVERYTHING,
    ] {
        for place in [Place::Page, Place::CrossSiteFrame] {
            let markup = format!(
                "<button id=go>Go</button><p id=out>Waiting</p><script>{replacement}</script>"
            );
            has(&bench.open_in(place, &markup, work), &["Waiting"]);
            let answer = bench.exec("click('#go')");
            has(&answer, &["Finished", "Page error: Uncaught TypeError"]);
            lacks(&answer, &["replaced"]);
            let value =
                bench.exec("ref('<Go>').evaluate('(p, n) => ({p, all: [n, {id: p.id}]})', 7)");
            has(&value, &[evaluated]);
            has(&bench.exec("page.evaluate('let a = 20; a + 22')"), &["42"]);
        }
    }
    bench.open("<p>Plain</p>");
    has(&bench.exec("page.evaluate('Object.entries({b: 1, a: 2})')"), &["[['b', 1], ['a', 2]]"]);
}
