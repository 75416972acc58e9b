//! Frames that share a process with the page around them.

use super::files::Pixels;
use super::{Bench, has};

#[test]
fn controls_that_listen_are_shown_and_masked_in_frames_of_the_pages_own_origin() {
    let bench = Bench::new();
    let many: String = (0..20)
        .map(|n| format!("<iframe height=30 srcdoc='<button onclick=1>B{n}</button>'></iframe>"))
        .collect();
    let late = bench.serve("<button onclick=\"note('late')\">Late</button>");
    bench.open(&format!(
        "<iframe srcdoc='<div onclick=1><button>Send</button><input autocomplete=cc-number \
         value=4111 style=background:#0f0></div>'></iframe>{many}
        <button onclick=\"document.body.append(Object.assign(document.createElement('iframe'), \
         {{src: '{late}'}}))\">Add</button>"
    ));
    let view = bench.exec("page.wait_for_load_state(); snap()");
    has(&view, &["button \"Send\"", "(hidden)", "button \"B15\"", "button \"B19\""]);
    has(&bench.exec("click('<Add>')"), &["button \"Late\""]);
    bench.exec("click('<Late>'); shot('page.png')");
    bench.noted(&["late"]);
    assert_eq!(Pixels::of(&bench, "page.png").count([0, 255, 0]), 0);
}
