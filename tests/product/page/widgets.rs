//! Real widgets from npm, driven by refs and checked through their own state.

use super::files::Pixels;
use super::{Bench, EVERYWHERE, Place, has};
use crate::harness::{Response, tool};
use serde_json::{Value, json};
use std::process::Command;
use std::sync::LazyLock;

/// The script and the style sheet.
static BUNDLE: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/page/widgets.jsx");
    let mut esbuild = Command::new(tool("node_modules/node/bin/node"));
    esbuild.arg(tool("node_modules/esbuild/bin/esbuild")).args([
        source,
        "--bundle",
        "--minify",
        "--jsx=automatic",
    ]);
    let built = esbuild
        .arg(format!("--outdir={}", folder.display()))
        .env("NODE_PATH", tool("node_modules"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    ["widgets.js", "widgets.css"].map(|name| std::fs::read(folder.join(name)).unwrap())
});

fn open(bench: &Bench, widget: &str, place: Place) -> String {
    let bundle = &*BUNDLE;
    bench.server.route("/widgets.js", |_| Response::new("text/javascript", bundle[0].clone()));
    bench.server.route("/widgets.css", |_| Response::new("text/css", bundle[1].clone()));
    let markup = "<link rel=stylesheet href=/widgets.css>
        <button onclick='note(JSON.stringify(state()))'>Report</button><div id=app></div>";
    bench.open_in(
        place,
        markup,
        &format!("var widget = '{widget}'</script><script src=/widgets.js>"),
    )
}

#[track_caller]
fn state(bench: &Bench) -> Value {
    bench.exec("click('<Report>')");
    serde_json::from_str(&bench.notes().pop().unwrap()).unwrap()
}

const TEXT: &str = "안녕하세요 😀\n\n  if (a) {\n끝 <b>\"x\"";

#[test]
fn react_and_react_select() {
    let bench = Bench::new();
    for place in EVERYWHERE {
        open(&bench, "react", place);
        bench.exec(
            "fill_form({'<name>': '가을', '<day>': '2026-03-04', '<level>': 70, '<colour>': '#ff8800',
            '<agreed>': True, '<Flavour>': 'Vanilla', '<Toppings>': ['Jam', 'Nuts'], '<City>': 'Busan'})",
        );
        bench.fails("fill('<fixed>', 'other')", "it holds \"same\"");
        has(&bench.fails("select('<Flavour>', 'Durian')", "has no option"), &["Vanilla bean"]);
        let expected = json!({"name": "가을", "day": "2026-03-04", "level": "70", "colour": "#ff8800",
"agreed": true, "fixed": "same",         "flavour": "vanilla", "toppings": ["jam", "nuts"], "city": "busan"});
        assert_eq!(state(&bench), expected);
        has(&bench.exec("fill('<name>', 'tea'); click('text=Search')"), &["Found tea"]);
    }
}

#[test]
fn imask() {
    let bench = Bench::new();
    for place in EVERYWHERE {
        open(&bench, "imask", place);
        has(
            &bench.exec("fill('<Phone>', '5551234567'); fill('<Price>', '1234.5')"),
            &["+1 (555) 123-4567", "1,234.5"],
        );
        assert_eq!(state(&bench), json!(["5551234567", "1234.5"]));
        bench.fails("fill('<Phone>', '555123456789')", "did not keep the text");
    }
}

#[test]
fn flatpickr() {
    let bench = Bench::new();
    open(&bench, "flatpickr", Place::Page);
    bench.fails("fill('<Arrival>', '14 March')", "is read-only");
    bench.exec("click('<Arrival>')");
    bench.exec("click('<March 14, 2026>'); fill('<Typed>', '2026-07-01'); press('Enter')");
    assert_eq!(state(&bench), json!(["2026-03-14", "2026-07-01"]));
}

#[test]
fn quill_and_codemirror() {
    let bench = Bench::new();
    for place in [Place::Page, Place::CrossSiteFrame] {
        for (widget, ending) in [("quill", "\n"), ("codemirror", "")] {
            open(&bench, widget, place);
            bench.exec(&format!("fill('<textbox>', {TEXT:?})"));
            assert_eq!(state(&bench), format!("{TEXT}{ending}"));
            let long: String =
                (0..300).map(|line| format!("line {line}\n")).collect::<String>() + "end";
            bench.exec(&format!("fill('<textbox>', {long:?})"));
            assert_eq!(state(&bench), format!("{long}{ending}"));
            bench.exec("fill('<textbox>', '')");
            assert_eq!(state(&bench), ending);
        }
    }
}

#[test]
fn sortablejs() {
    let bench = Bench::new();
    let view = open(&bench, "sortable", Place::Page);
    let item = |name: &str| {
        view.lines().find(|line| line.ends_with(name)).unwrap().split(['=', ']']).nth(1).unwrap()
    };
    bench.exec(&format!(
        "drag('{}', '{}'); drag('{}', '{}')",
        item("Ant"),
        item("Cat"),
        item("Gnu"),
        item("Elk")
    ));
    assert_eq!(state(&bench), json!(["Bee,Cat,Ant,Dog", "Gnu,Elk,Fox"]));
}

#[test]
fn shoelace() {
    let bench = Bench::new();
    open(&bench, "shoelace", Place::Page);
    bench.exec(
        "fill_form({'<Name>': 'Ann', '<Remember>': True, '<Alerts>': True, '<Plan>': 'Pro', \
         '<Days>': ['Monday', 'Tuesday']})",
    );
    has(&bench.exec("click('<Review>')"), &["dialog \"Summary\"", "All set"]);
    bench.exec("click('<Finish>')");
    assert_eq!(state(&bench), json!(["Ann", true, true, "pro", ["mon", "tue"], true]));
}

#[test]
fn a_post_is_composed_end_to_end() {
    let bench = Bench::new();
    bench.server.route("/posts", |_| Response::html(""));
    open(&bench, "composer", Place::Page);
    bench.exec("shot('photo.png')");
    let size = std::fs::metadata(bench.sandbox.path("photo.png")).unwrap().len();
    bench.exec(&format!("fill('<What is new>', {TEXT:?}); upload('<Add image>', 'photo.png')"));
    bench.exec("click('<Describe photo.png>')");
    bench.exec("fill('<Description>', '바다 🌊'); click('<Done>')");
    bench.exec(
        "fill_form({'<Tags>': ['Food', 'Travel'], '<Public>': True, '<From>': '2026-03-02'}); \
         click('<Until>')",
    );
    has(
        &bench.exec("click('<March 20, 2026>'); shot('post.png'); click('<Publish>')"),
        &["status: Published"],
    );
    let posts = bench.server.requests("POST", "/posts");
    let expected = json!({"text": TEXT, "alt": "바다 🌊", "tags": ["food", "travel"], "public": true, "from": "2026-03-02",
        "until": "2026-03-20", "picture": format!("photo.png {size}")});
    assert_eq!(
        posts.iter().map(|post| serde_json::from_str(&post.body).unwrap()).collect::<Vec<Value>>(),
        [expected]
    );
    assert!(
        Pixels::of(&bench, "post.png").count([255; 3])
            < Pixels::of(&bench, "photo.png").count([255; 3])
    );
}
