//! The helpers that read and drive pages.

use super::Group::{Act, Capture, Debug, Navigate, Read, Tabs, Wait};
use super::Kind::{Any, Bool, Count, Map, Number, Pattern, Target, Text, Texts, Typed};
use super::{Group, Helper, Param};

const T: Param = Param::required("t", Target);
const MAYBE_T: Param = Param::optional("t", Target);
const SINCE: Param = Param::optional("since", Count);
const NEWEST: Param = Param::count("limit", 50);

/// A helper that is also a command, with the arguments of its example there.
const fn helper(
    group: Group,
    name: &'static str,
    params: &'static [Param],
    doc: &'static str,
    example: &'static str,
    command: &'static str,
) -> Helper {
    Helper { name, group, params, doc, example, command: Some(command) }
}

#[rustfmt::skip]
pub const HELPERS: &[Helper] = &[
    helper(Navigate, "goto", &[Param::required("url", Text)],
        "Go to a URL and wait for its first content. Returns the final URL; the command prints \
         the first view.",
        "goto('example.com')", "example.com"),
    helper(Navigate, "back", &[], "Go back one page. Returns what is there.", "back()", ""),
    helper(Navigate, "forward", &[], "Go forward one page. Returns what is there.", "forward()", ""),
    helper(Navigate, "reload", &[], "Load the page again, unless that would send a form twice. Returns what is there.", "reload()", ""),

    helper(Read, "snap",
        &[Param::optional("selector", Any), Param::flag("interactive", false), Param::optional("ref", Target), Param::count("limit", 10_000),
          Param::count("page", 1), Param::flag("urls", false), Param::flag("full", false)],
        "The page as lines with refs. limit=0 shows all; the command answers in one line if \
         nothing changed, unless full.",
        "snap(interactive=True)", "--interactive"),
    helper(Read, "diff", &[], "What changed since the last view or diff that was printed.", "diff()", ""),
    helper(Read, "find", &[Param::required("text", Pattern), Param::optional("role", Text)],
        "Search the whole page, frames included, for text or a /pattern/. Returns the matching \
         lines with refs.",
        "find('Invoice 17')", "'Invoice 17'"),
    helper(Read, "text", &[Param::text("selector", "body"), Param::count("limit", 3000)],
        "An element's visible text, or a field's value.", "text('#total')", "'#total'"),
    helper(Read, "read", &[MAYBE_T, Param::count("page", 1), Param::flag("follow", false)],
        "The main content as Markdown. follow gives only what was added since the last such call.", "read()", "--page 2"),
    helper(Read, "table", &[T], "A table's rows, as dicts by column name.", "table('e12')", "e12"),
    helper(Read, "frames", &[], "The page and its visible frames: url, name and ref.", "frames()", ""),

    helper(Act, "click",
        &[T, Param::text("button", "left"), Param::count("count", 1), Param::optional("modifiers", Texts), Param::optional("position", Any),
          Param::flag("force", false)],
        "Click once the target is visible, enabled, still and on top. Returns what changed.", "click('e12')", "e12"),
    helper(Act, "fill", &[T, Param::required("value", Typed)],
        "Replace the text of a field or editor, and check that it was kept. The focus stays in it.", "fill('e3', 'hello')", "e3 hello"),
    helper(Act, "fill_form", &[Param::required("fields", Map), Param::optional("submit", Any)],
        "Set several controls, each by its kind. submit is a target to click, or True for Enter.",
        "fill_form({'e3': 'Ann', 'e4': True, 'e5': ['a', 'b']}, submit='e9')", r#"'{"e3": "Ann", "e4": true}' --submit e9"#),
    helper(Act, "type_text", &[Param::required("text", Typed), MAYBE_T],
        "Type key by key at the end of the target, or where the focus is. A line break is Enter.", "type_text('4111', 'e3')", "4111 e3"),
    helper(Act, "press", &[Param::required("key", Text), Param::optional("target", Target)],
        "Press a key or a chord, such as Enter or Control+a.", "press('Enter')", "Enter"),
    helper(Act, "select", &[T, Param::rest("value", Texts), Param::optional("label", Texts), Param::flag("by_value", false)],
        "Choose options of a list or combobox by label or value. label= and by_value settle an \
         ambiguity.", "select('e5', 'Korea')", "e5 Korea"),
    helper(Act, "set_checked", &[T, Param::flag("on", true)],
        "Check or uncheck a box, switch or radio button, and check that it took.", "set_checked('e4', True)", "e4 true"),
    helper(Act, "hover", &[T], "Move the pointer onto the target.", "hover('e7')", "e7"),
    helper(Act, "drag", &[Param::required("a", Target), Param::required("b", Target)], "Drag a onto b.", "drag('e3', 'e8')", "e3 e8"),
    helper(Act, "scroll", &[MAYBE_T, Param::optional("by", Any), Param::optional("to", Any)],
        "Scroll the page or t's box: by pixels or 'up', 'down', 'left', 'right'; to 'top', \
         'bottom' or a pixel. t alone is brought into view.",
        "scroll(to='bottom')", "--to bottom"),
    helper(Act, "upload", &[T, Param::rest("paths", Texts)],
        "Give files to a file input, a button that opens a chooser, or a drop zone.", "upload('e6', 'photo.png')", "e6 photo.png"),
    helper(Act, "dialog", &[Param::required("accept", Bool), Param::optional("text", Text)],
        "Answer the open confirm or prompt.", "dialog(True)", "true"),
    helper(Act, "dismiss", &[], "Close the banner or modal in front, choosing reject over accept.", "dismiss()", ""),
    helper(Act, "human_click", &[T], "Click after moving the pointer along a path.", "human_click('e12')", "e12"),
    helper(Act, "human_type", &[Param::required("text", Typed)],
        "Type where the focus is, with uneven pauses between the keys.", "human_type('hello')", "hello"),

    helper(Wait, "wait",
        &[Param::optional("text", Any), Param::optional("gone", Pattern), Param::optional("url", Pattern), Param::optional("selector", Target),
          Param::optional("stable", Any), Param::optional("timeout", Number), Param::optional("seconds", Number)],
        "Wait, 10 seconds at most by default, for text, for text or a ref to be gone, a URL, a \
         selector, or stable seconds of no change. Actions already wait for what they cause.",
        "wait(text='Done', timeout=30)", "--text Done"),

    helper(Capture, "shot",
        &[Param::text("name", "browser.png"), Param::flag("full_page", false), Param::optional("target", Target), Param::flag("annotate", false),
          Param::optional("mask", Texts), Param::count("max_side", 0)],
        "Save a PNG, with password and payment fields masked. annotate draws the refs. Returns \
         the path.",
        "shot('page.png', full_page=True)", "page.png --full-page"),
    helper(Capture, "pdf", &[Param::text("name", "page.pdf")], "Save the page as a PDF. Returns the path.", "pdf('page.pdf')", "page.pdf"),
    helper(Capture, "download", &[Param::required("t_or_url", Target), Param::optional("name", Text)],
        "Save a URL, a picture or a link, or click t and wait for its download. Returns the path.", "download('e12')", "e12 report.csv"),
    helper(Capture, "viewport", &[Param::required("w", Count), Param::required("h", Count)],
        "Resize the page.", "viewport(390, 844)", "390 844"),

    helper(Tabs, "pages", &[], "This session's tabs, then the other sessions'.", "pages()", ""),
    helper(Tabs, "use", &[Param::required("index", Count), Param::flag("force", false)],
        "Make a tab current. force takes another session's.", "use(0)", "0"),
    helper(Tabs, "new_tab", &[Param::optional("url", Text)], "Open a tab and make it current.", "new_tab('example.com')", "example.com"),
    helper(Tabs, "close_tab", &[Param::optional("index", Count)], "Close a tab; by default the current one.", "close_tab()", ""),

    helper(Debug, "console", &[SINCE, NEWEST],
        "What the tab and its frames printed since the last call. since=0 gives all; limit keeps \
         the newest.", "console()", "--since 0"),
    helper(Debug, "errors", &[SINCE, NEWEST],
        "Exceptions, console errors and failed requests since the last call, in one list.", "errors()", ""),
    helper(Debug, "network", &[Param::optional("filter", Text), SINCE, NEWEST],
        "Requests since the last call, without headers or tokens. filter is text in the method, \
         status, URL or type.",
        "network('/api/')", "/api/"),
    helper(Debug, "body", &[Param::required("seq", Count), Param::count("limit", 10_000)],
        "The text of a response from the page's own site, by its number in network() or errors().", "body(12)", "12"),
    helper(Debug, "perf", &[], "FCP, LCP, CLS, INP, load timings and the five slowest resources.", "perf()", ""),
    helper(Debug, "evidence", &[Param::optional("name", Text)],
        "Save the snapshot, a screenshot, the errors, the console and the requests in one folder. \
         Returns its path.",
        "evidence('bug-17')", "bug-17"),
];
