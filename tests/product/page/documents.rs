//! PDFs, whole-page pictures, video and evidence.

use super::files::Pixels;
use super::{Bench, has, lacks};
use crate::harness::{Response, Sandbox};
use novi_browser::sys::process;
use std::fs;

const BLUE: [u8; 3] = [0, 0, 255];

impl Bench {
    /// Prints markup to a PDF, and serves that at `path` to any request. Gives its bytes.
    fn serve_pdf(&self, path: &str, markup: &str) -> Vec<u8> {
        self.open(markup);
        self.exec("pdf('made.pdf')");
        let bytes = self.file("made.pdf");
        let served = bytes.clone();
        self.server.route(path, move |_| Response::new("application/pdf", served.clone()));
        bytes
    }

    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.sandbox.path(name)).unwrap()
    }
}

#[test]
fn a_pdf_is_read_in_a_tab_in_an_embed_and_by_its_address() {
    let bench = Bench::new();
    if bench.is_through_extension() {
        return; // providers.rs has its refusal.
    }
    let bytes = bench.serve_pdf(
        "/invoice.pdf",
        "<h1>Invoice 17</h1><p style='break-before:page'>Total due: 4,200 euros",
    );
    let url = bench.server.url("/invoice.pdf");
    has(&bench.ok(&["goto", &url]), &["is a PDF", "read()"]);
    for code in ["read()", "text()", "text('body')", "read('body')"] {
        let text = bench.exec(code);
        has(&text, &["Invoice 17", "Total due: 4,200 euros"]);
        lacks(&text, &["Toggle sidebar", "Zoom"]);
    }
    has(&bench.exec("find('total due')"), &["4,200 euros"]);

    let foreign = bench.server.url_on("other.test", "/invoice.pdf");
    for (tag, attribute, source) in
        [("embed", "src", &url), ("object", "data", &url), ("iframe", "src", &foreign)]
    {
        bench.open(&format!(
            "<main><p>Before it</p><{tag} {attribute}='{source}' width=600 height=400></{tag}>\
             <p>After it</p></main>"
        ));
        has(&bench.exec("read()"), &["Before it", "Total due: 4,200 euros", "After it"]);
        bench.exec(&format!("download('{tag}', '{tag}.pdf')"));
        assert!(bench.file(&format!("{tag}.pdf")) == bytes, "{tag}");
    }

    bench.open("<h1>Elsewhere</h1>");
    let on_disk = url::Url::from_file_path(bench.sandbox.path("made.pdf")).unwrap();
    for address in [url, on_disk.into()] {
        has(&bench.exec(&format!("read('{address}')")), &["Total due: 4,200 euros"]);
    }
}

#[test]
fn a_pdf_that_answered_a_post_is_saved_with_nothing_sent_again() {
    let bench = Bench::new();
    if bench.is_through_extension() {
        return;
    }
    let bytes = bench.serve_pdf("/made", "<h1>Receipt 9</h1>");
    let served = bytes.clone();
    bench.server.route("/pay", move |request| match request.method.as_str() {
        "POST" => {
            Response::new("application/pdf", served.clone()).header("Cache-Control", "no-store")
        }
        _ => Response::html("Use the form"),
    });
    bench.open("<form method=post action=/pay><button>Pay</button></form>");
    bench.exec("click('button')");
    has(&bench.exec("read()"), &["Receipt 9"]);
    bench.exec(&format!(
        "download(name='a.pdf'); download('{}', 'b.pdf')",
        bench.server.url("/pay")
    ));
    assert!(bench.file("a.pdf") == bytes && bench.file("b.pdf") == bytes);
    assert_eq!(["POST", "GET"].map(|method| bench.server.requests(method, "/pay").len()), [1, 0]);

    bench.serve_pdf("/scan", "<div style='border:40px solid #00f'></div>");
    has(&bench.exec(&format!("goto('{}'); read()", bench.server.url("/scan"))), &["has no text"]);
    bench.server.route("/broken", |_| Response::new("application/pdf", "%PDF-1.1 and no more"));
    has(&bench.exec(&format!("goto('{}'); read()", bench.server.url("/broken"))), &["damaged"]);
}

#[test]
fn a_whole_page_shot_has_what_scrolls_inside_and_what_is_drawn_late() {
    let bench = Bench::new();
    let end = "<div style='height:100px;width:100px;background:#00f'></div>";
    bench.open(&format!(
        "<body style='margin:0;height:100vh;overflow:hidden'><main style='height:100vh;\
         overflow:auto'><div style='height:2900px'></div>{end}</main>"
    ));
    bench.exec("page.evaluate('$(\"main\").scrollTop = 700'); shot('box.png', full_page=True)");
    let whole = Pixels::of(&bench, "box.png");
    assert_eq!((whole.height, whole.count(BLUE)), (3000, 100 * 100));
    bench.exec("page.evaluate('note([$(\"main\").scrollTop, $(\"main\").clientHeight])')");
    bench.noted(&["700,900"]);

    let square = "<svg xmlns='http://www.w3.org/2000/svg' width='100' height='100'>\
        <rect width='100' height='100' fill='#00f'/></svg>";
    bench.server.route("/square.svg", move |_| Response::new("image/svg+xml", square));
    bench.open(&format!(
        "<div style='height:6000px'></div><img loading=lazy src=/square.svg width=100 height=100>\
         <div style='content-visibility:auto'>{end}</div>"
    ));
    bench.exec("shot('late.png', full_page=True); shot('a.jpg'); page.screenshot(path='b.jpeg')");
    assert_eq!(Pixels::of(&bench, "late.png").count(BLUE), 2 * 100 * 100);
    assert!(["a.jpg", "b.jpeg"].iter().all(|name| bench.file(name).starts_with(b"\xFF\xD8\xFF")));

    let pane = "<div style='height:400px;width:45%;float:left;overflow:auto'>\
        <div style='height:3000px'>Long</div></div>";
    bench.open(&pane.repeat(2));
    has(&bench.exec("shot('two.png', full_page=True)"), &["! ", "scroll"]);
}

#[test]
fn a_video_is_kept_through_a_kill_and_refused_by_the_strict_policy() {
    let bench = Bench::new();
    bench.open("<button onclick='this.textContent++'>0</button>");
    if bench.is_through_extension() || super::is_chromium_150() {
        bench.fails("video('a.mp4')", "cannot record video");
        return;
    }
    let has_frames = |name: &str| {
        let file = bench.file(name);
        file.get(4..8) == Some(b"ftyp") && file.windows(4).any(|box_type| box_type == b"mdat")
    };
    bench.try_exec("video('a.webm')").fails(2, ".mp4");
    bench.try_exec("video(stop=True)").fails(2, "No video");
    bench.exec("video('a.mp4'); click('button'); click('button')");
    bench.try_exec("video('b.mp4')").fails(2, "already");
    has(&bench.exec("video(stop=True)"), &["a.mp4"]);
    assert!(has_frames("a.mp4"));

    bench.exec("video('c.mp4')");
    crate::harness::wait_until("the file has frames", || {
        bench.exec("click('button')");
        has_frames("c.mp4")
    });
    process::kill(bench.sandbox.worker_pid("-"));
    has(&bench.exec("snap()"), &["c.mp4 holds what was recorded before"]);

    bench.ok(&["policy", "--preset", "strict"]);
    assert_ne!(bench.try_exec("video('d.mp4')").code, Some(0));
    assert!(!bench.sandbox.path("d.mp4").exists());
}

#[test]
fn captures_follow_a_popup_and_its_frame_after_a_kill_and_hold_nothing_of_another_session() {
    let bench = Bench::as_it_is(Sandbox::new());
    bench.serve_pdf("/terms.pdf", "<h1>Terms of sale</h1>");
    let square = |colour| {
        bench.serve(&format!("<div style='height:100px;width:100px;background:{colour}'></div>"))
    };
    let (frame, others) = (square("#00f"), square("#00f"));
    let popup = bench.serve(&format!(
        "<input><a href=/terms.pdf target=_blank>Terms</a><iframe src='{}'></iframe>",
        bench.server.url_on("other.test", &frame)
    ));
    bench.open(&format!("<button onclick=\"window.open('{popup}')\">Open</button>"));
    process::kill(bench.sandbox.worker_pid("-"));
    let records = !super::is_chromium_150();
    bench.exec(if records { "click('button'); video('popup.mp4')" } else { "click('button')" });

    let other = |code: &str| bench.run(&["exec", "-c", code, "--session", "other"]);
    other(&format!("goto('{}')", bench.server.url(&others))).ok();
    other("video(stop=True)").fails(2, "No video");

    bench.exec("clipboard('pasted'); press('Control+v', 'input')");
    assert_eq!(bench.sandbox.output("text('input')"), "pasted");
    if records {
        bench.exec("video(stop=True)");
        assert!(bench.file("popup.mp4").windows(4).any(|box_type| box_type == b"mdat"));
    }
    bench.exec("shot('popup.png', full_page=True); har(); evidence('proof')");
    assert_eq!(Pixels::of(&bench, "popup.png").count(BLUE), 100 * 100);
    assert_eq!(Pixels::of(&bench, "proof/screenshot.png").count(BLUE), 100 * 100);
    let text = |name: &str| String::from_utf8(bench.file(name)).unwrap();
    for har in ["page.har", "proof/page.har"] {
        has(&text(har), &[&frame]);
        lacks(&text(har), &[&others]);
    }
    has(&text("proof/steps.txt"), &[&popup]);
    lacks(&text("proof/steps.txt"), &[&others]);

    if super::is_headless_shell() {
        return has(&bench.exec("click('text=Terms')"), &["Downloaded ", "terms.pdf"]);
    }
    has(&bench.exec("click('text=Terms'); read()"), &["Terms of sale"]);
    has(&other("len(pages()), page.url").ok(), &["(1, ", &others]);

    // Captures and reading need nothing that the strict policy denies, except for bodies.
    bench.ok(&["policy", "--preset", "strict"]);
    has(&bench.exec("read()"), &["Terms of sale"]);
    other("shot('strict.png', full_page=True); har('strict.har'); evidence('strict')").ok();
    assert_eq!(Pixels::of(&bench, "strict.png").count(BLUE), 100 * 100);
    has(&text("strict.har"), &[&others]);
    has(&text("strict/steps.txt"), &[&others]);
    other("har('bodies.har', bodies=True)").fails(1, "bodies");
}

#[test]
fn evidence_has_the_steps_and_a_page_in_which_the_sites_text_stays_text() {
    let bench = Bench::new();
    bench.open(
        "<label>Password <input type=password></label>\
         <button onclick=\"console.error('<script>note(1)<' + '/script>')\">Save</button>",
    );
    bench.exec("fill('input', 'hunter2hunter2'); click('button'); evidence('proof')");
    let text = |name: &str| String::from_utf8(bench.file(&format!("proof/{name}"))).unwrap();
    has(&text("steps.txt"), &["goto(", "click('role=button \"Save\"')", "-> http://"]);
    has(&text("page.har"), &["\"1.2\"", "/page0"]);
    has(&text("index.html"), &["screenshot.png", "page.har", "&lt;script>note(1)"]);
    for name in ["steps.txt", "index.html", "snapshot.txt"] {
        lacks(&text(name), &["hunter2"]);
    }
}
