//! `docs/helpers.md`, written from the tables of helpers and objects.

use super::helpers::{self, Helper};
use super::playwright::{GLOBALS, KINDS, ObjectMember};

const OPENING: &str = "\
# Helpers and objects

<!-- Written from the tables in src/session/bindings/. To renew it: BLESS=1 cargo test --lib \
reference -->

All of these are ready to use in a [script](scripts.md). `help('click')` and `help('Page.goto')` \
print the same words.
A target `t` is a ref such as `'e12'`, a selector (CSS, `text=`, `role=`, `xpath=`) or a locator.
";

const DIFFERENCES: &str = "\
Timeouts are in milliseconds here, and 0 is none. These objects act as the helpers do, so a few \
things differ from Playwright:

- An action waits for what it causes, whatever `no_wait_after` says. As a script's last \
expression it prints what changed.
- An element has 3 s to become ready, not 30; waits have 30 s. When that time runs out the error \
is `TimeoutError`,
  where a helper raises `Refused`. Either way nothing was sent.
- Of several matches, the only visible one is taken, or the only one whose whole name was asked \
for. Otherwise the call is
  refused and lists them. That holds for `page.click(selector)` too, while \
`page.inner_text(selector)` reads the first.
- `force` skips the checks of a click only. `fill`, `check` and `select_option` fail if the page \
does not keep the value.
- A `confirm` or `prompt` that no handler answers stays open for `dialog()`. One that `evaluate` \
itself opens makes it return `None`.
- `query_selector` gives a locator that holds one element by its ref. It goes stale as a ref does.
- A locator's `is_visible` with several matches asks whether any is visible, where Playwright raises.
- What `page.on` gives for console, pageerror, request and requestfailed is text with a few attributes: `type` and `text`;
  `name` and `message`; `url`, `method`, `resource_type` and `failure`. Redirects give no response event.
- Using a page makes its tab the current one, which is where helpers work.
- JavaScript's results come back as JSON data, never as handles. A date is its ISO text, and \
`NaN` is `None`.
";

fn row(signature: &str, doc: &str) -> String {
    format!("| `{signature}` | {} |\n", doc.replace('|', "\\|"))
}

fn table(title: &str, rows: impl Iterator<Item = String>) -> String {
    format!("\n{title}\n\n| Name | What it does |\n|---|---|\n{}", rows.collect::<String>())
}

/// A helper's description, and then a line for each parameter.
fn helper_row(helper: &Helper) -> String {
    let mut doc = helper.doc.to_owned();
    for param in helper.params {
        doc += &format!("<br>`{}`: {}", param.name, param.help);
    }
    row(&helper.to_string(), &doc)
}

fn markdown() -> String {
    let mut page = OPENING.to_owned();
    let helpers: Vec<&Helper> = helpers::all().collect();
    for group in helpers.chunk_by(|a, b| a.group == b.group) {
        page += &table(&format!("## {:?}", group[0].group), group.iter().copied().map(helper_row));
    }
    page += &table(
        "## Playwright's objects",
        GLOBALS.iter().map(|global| row(&global.form(), global.doc)),
    );
    page += &format!("\n{DIFFERENCES}");
    for (kind, name, about) in KINDS {
        let (by_selector, own): (Vec<_>, Vec<_>) =
            ObjectMember::all_of(*kind).partition(ObjectMember::takes_selector);
        page += &table(
            &format!("### {name}\n\n{about}"),
            own.iter().map(|found| row(&found.to_string(), found.member.doc)),
        );
        if !by_selector.is_empty() {
            let names: Vec<_> = by_selector.iter().map(|found| found.member.name).collect();
            page += &format!(
                "\nIt also has a locator's `{}`, each with a selector first.\n",
                names.join(" ")
            );
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/helpers.md");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, markdown()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        written == markdown(),
        "docs/helpers.md is out of date: run BLESS=1 cargo test --lib reference"
    );
}
