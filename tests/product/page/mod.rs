//! Reading and acting on pages. Pages tell the server what happened to them, by `note(what)`, and
//! that is what the tests believe.

mod bounds;
mod clicks;
mod controls;
mod debugging;
mod documents;
mod environment;
mod fields;
mod files;
mod frames;
mod keys;
mod lean_views;
mod libraries;
mod long_pages;
mod navigation;
mod network;
mod older_widgets;
mod providers;
mod pushed;
mod reading;
mod refs;
mod settling;
mod tables;
mod tabs;
mod tools;
mod unusual;
mod widgets;

use crate::harness::{Outside, PROVIDER_VARIABLE, Ran, Response, Sandbox, Server};
use std::cell::{Cell, RefCell};
use std::time::Duration;

/// `$` finds an element wherever the markup was put.
const PRELUDE: &str = "<!doctype html><meta charset=utf-8><script>
    var root = document, $ = (selector) => root.querySelector(selector);
    function note(what) { const r = new XMLHttpRequest(); r.open('POST', '/note', false); r.send(String(what)); }
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
</script>";

/// Where a case's markup is put.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Place {
    Page,
    CrossSiteFrame,
    /// It shares a process with the page.
    SameOriginFrame,
    /// Far down the page, too.
    ClosedShadowRoot,
}

impl Place {
    fn is_frame(self) -> bool {
        matches!(self, Self::CrossSiteFrame | Self::SameOriginFrame)
    }
}

const EVERYWHERE: [Place; 4] =
    [Place::Page, Place::CrossSiteFrame, Place::SameOriginFrame, Place::ClosedShadowRoot];
/// For costly cases, whose plain form another test covers.
const OUT_OF_THE_WAY: [Place; 2] = [Place::CrossSiteFrame, Place::ClosedShadowRoot];

/// The headless shell has no PDF viewer, and gives a page no permission unasked.
fn is_headless_shell() -> bool {
    std::env::var("NOVI_BROWSER_CHROME").is_ok_and(|program| program.ends_with("headless-shell"))
}

/// Chromium 150 records no video, and makes no click of a tap in a cross-site frame.
fn is_chromium_150() -> bool {
    std::env::var("NOVI_BROWSER_CHROME").is_ok_and(|program| program.contains("chromium-150."))
}

struct Bench {
    /// The browser that the test borrows, with the flags that lead to it.
    borrowed: Option<(Outside, [String; 2])>,
    is_on_grid: bool,
    sandbox: Sandbox,
    server: Server,
    pages: Cell<usize>,
    notes_read: Cell<usize>,
    /// All that has been printed since the page was opened.
    seen: RefCell<String>,
}

impl Bench {
    fn new() -> Self {
        Self::of(Sandbox::new())
    }

    /// For tests of refusals, which would otherwise wait three seconds each.
    fn impatient() -> Self {
        Self::of(Sandbox::new().with("NOVI_BROWSER_ACTION_TIMEOUT_MS", "1000"))
    }

    /// On the provider that the environment names.
    fn of(sandbox: Sandbox) -> Self {
        if std::env::var(PROVIDER_VARIABLE).is_ok_and(|provider| provider == "grid") {
            let sandbox = sandbox.with("NOVI_BROWSER_GRID_URL", crate::grid::url());
            return Self { is_on_grid: true, ..Self::as_it_is(sandbox) };
        }
        let borrowed =
            std::env::var(PROVIDER_VARIABLE).ok().map(|provider| match provider.as_str() {
                "cdp" => {
                    let outside = Outside::start(&sandbox, &["about:blank"]);
                    let flags = ["--cdp".into(), outside.http()];
                    (outside, flags)
                }
                "extension" => (
                    Outside::with_extension(&sandbox, &["about:blank"]),
                    ["--provider".into(), provider],
                ),
                _ => panic!("{PROVIDER_VARIABLE} is cdp, extension or grid"),
            });
        if let Some((_, [flag, value])) = &borrowed {
            sandbox.ok(&["tabs", flag, value]);
        }
        Self { borrowed, ..Self::as_it_is(sandbox) }
    }

    /// For a test that chooses its provider itself.
    fn as_it_is(sandbox: Sandbox) -> Self {
        let server = Server::new();
        server.route("/note", |_| Response::html(""));
        server.route("/after", |request| {
            std::thread::sleep(Duration::from_millis(
                request.field("ms").unwrap().parse().unwrap(),
            ));
            Response::new("text/plain", request.field("say").unwrap_or_default())
        });
        server.route("/never", |_| {
            loop {
                std::thread::park();
            }
        });
        Self {
            borrowed: None,
            is_on_grid: false,
            sandbox,
            server,
            pages: Cell::new(0),
            notes_read: Cell::new(0),
            seen: RefCell::default(),
        }
    }

    fn is_through_extension(&self) -> bool {
        self.borrowed.as_ref().is_some_and(|(_, [_, value])| value == "extension")
    }

    /// Serves markup after the prelude, and gives its path.
    fn serve(&self, markup: &str) -> String {
        let path = format!("/page{}", self.pages.replace(self.pages.get() + 1));
        self.server.page(&path, &format!("{PRELUDE}{markup}"));
        path
    }

    /// Opens a page, and gives its first view.
    #[track_caller]
    fn open(&self, markup: &str) -> String {
        self.open_in(Place::Page, markup, "")
    }

    #[track_caller]
    fn open_in(&self, place: Place, markup: &str, script: &str) -> String {
        let plain = format!("<body>{markup}<script>{script}</script>");
        let page = match place {
            Place::Page => plain,
            Place::CrossSiteFrame | Place::SameOriginFrame => {
                let mut inner = self.serve(&plain);
                if place == Place::CrossSiteFrame {
                    inner = self.server.url_on("other.test", &inner);
                }
                format!(
                    "<div style='height:1200px'></div><iframe src='{inner}' \
                    style='width:900px;height:600px;border:9px solid;padding:5px'></iframe>"
                )
            }
            Place::ClosedShadowRoot => {
                let quoted = serde_json::to_string(markup).unwrap().replace("</", "<\\/");
                format!(
                    "<div id=host style='margin:3000px 0'></div><script>root = \
                     host.attachShadow({{mode: 'closed'}}); root.innerHTML = \
                     {quoted};</script><script>{script}</script>"
                )
            }
        };
        println!("--- {place:?}");
        self.seen.take();
        self.notes();
        self.ok(&["goto", &self.server.url(&self.serve(&page))])
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        // A profile gets the guest's provider.
        let provider = match &self.borrowed {
            _ if arguments[0] != "add" => &[][..],
            Some((_, [flag, value])) => &[flag.as_str(), value],
            None if self.is_on_grid => &["--provider", "grid"],
            None => &[],
        };
        let ran = self.sandbox.run(&[arguments, provider].concat());
        println!("$ {}\n{}{}", arguments.join(" "), clipped(&ran.stdout), clipped(&ran.stderr));
        self.seen.borrow_mut().extend([ran.stdout.as_str(), ran.stderr.as_str()]);
        ran
    }

    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    /// Runs a script in which `<words>` stands for the ref after those words.
    #[track_caller]
    fn exec(&self, code: &str) -> String {
        self.try_exec(code).ok()
    }

    #[track_caller]
    fn try_exec(&self, code: &str) -> Ran {
        let mut parts = code.split("'<");
        let mut script = parts.next().unwrap().to_owned();
        for part in parts {
            let (words, rest) = part.split_once(">'").unwrap();
            script += &format!("'{}'{rest}", self.ref_of(words));
        }
        self.run(&["exec", "-c", &script])
    }

    /// The script must fail with these words. Gives all that it printed.
    #[track_caller]
    fn fails(&self, code: &str, words: &str) -> String {
        let ran = self.try_exec(code).fails(1, words);
        ran.stdout + &ran.stderr
    }

    /// The first ref after `words`, on the latest line that has both.
    #[track_caller]
    fn ref_of(&self, words: &str) -> String {
        let seen = self.seen.borrow();
        let found = seen
            .lines()
            .rev()
            .find_map(|line| line.split_once(words)?.1.split_once("[ref=")?.1.split(']').next());
        found.unwrap_or_else(|| panic!("no ref after {words:?} in:\n{}", clipped(&seen))).to_owned()
    }

    /// What pages have noted since this was last asked.
    fn notes(&self) -> Vec<String> {
        let all = self.server.requests("POST", "/note");
        let from = self.notes_read.replace(all.len());
        all.into_iter().skip(from).map(|request| request.body).collect()
    }

    #[track_caller]
    fn noted(&self, expected: &[&str]) {
        assert_eq!(self.notes(), expected);
    }
}

fn clipped(text: &str) -> String {
    novi_browser::base::text::clip(text, 3000)
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{}", clipped(text));
    }
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} should not be in:\n{}", clipped(text));
    }
}
