//! The table of Playwright's objects and their members. It feeds argument binding, `help()` and the
//! reference page.

use Owner::*;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Page,
    Locator,
    Frame,
    FrameLocator,
    BrowserContext,
    Keyboard,
    Mouse,
    EventInfo,
    Dialog,
    Download,
    FileChooser,
    Response,
    Request,
    LocatorAssertions,
    PageAssertions,
}

/// Each with its name in scripts, and where it comes from.
pub const OWNERS: &[(Owner, &str, &str)] = &[
    (Page, "Page", "`page`, a popup, or one of `ctx.pages`."),
    (
        Locator,
        "Locator",
        "From `locator`, `get_by_*`, `query_selector` or `ref(t)`. Any helper takes one as its \
         target.",
    ),
    (Frame, "Frame", "From `page.frames` or `page.frame()`."),
    (FrameLocator, "FrameLocator", "From `frame_locator` or a locator's `content_frame`."),
    (BrowserContext, "BrowserContext", "`ctx`: the session's tabs and cookies."),
    (Keyboard, "Keyboard", "`page.keyboard`. Keys go where the focus is."),
    (
        Mouse,
        "Mouse",
        "`page.mouse`. Places are CSS pixels from the top left of the view, and nothing checks \
         what is there.",
    ),
    (EventInfo, "EventInfo", "What `with page.expect_download() as info:` and its kin give."),
    (Dialog, "Dialog", "What a handler of `page.on('dialog', handler)` is given."),
    (Download, "Download", "The value of `expect_download`."),
    (FileChooser, "FileChooser", "The value of `expect_file_chooser`."),
    (
        Response,
        "Response",
        "From `expect_response`. `page.goto` gives one too, with only `url`, `status` and `ok`.",
    ),
    (Request, "Request", "A response's `request`."),
    (
        LocatorAssertions,
        "LocatorAssertions",
        "`expect(locator)`. Each waits 5 s at most, then raises `AssertionError`, and has a \
         `not_` form.",
    ),
    (PageAssertions, "PageAssertions", "`expect(page)`. Each has a `not_` form."),
];

/// The names that scripts start from, with their signatures.
pub const GLOBALS: &[(&str, &str, &str)] = &[
    (
        "page",
        "page",
        "The tab that was current when this script first used it, or that use() or new_tab() \
         chose since.",
    ),
    ("ctx", "ctx", "The session's tabs and cookies."),
    ("context", "context", "The same as ctx."),
    ("ref", "ref(t)", "A ref or a selector as a locator, as in ref('e12').inner_text()."),
    (
        "expect",
        "expect(actual, message=None)",
        "Assertions about a locator or a page, which wait until they hold.",
    ),
];

#[derive(Debug)]
pub struct Member {
    owners: &'static [Owner],
    pub name: &'static str,
    /// As Python writes them; `None` for a property.
    params: Option<&'static str>,
    /// Pages and frames have it too, with a selector first.
    by_selector: bool,
    pub doc: &'static str,
}

const fn method(
    owners: &'static [Owner],
    name: &'static str,
    params: &'static str,
    doc: &'static str,
) -> Member {
    Member { owners, name, params: Some(params), by_selector: false, doc }
}

const fn property(owners: &'static [Owner], name: &'static str, doc: &'static str) -> Member {
    Member { owners, name, params: None, by_selector: false, doc }
}

const fn on_element(name: &'static str, params: &'static str, doc: &'static str) -> Member {
    Member { owners: &[Locator], name, params: Some(params), by_selector: true, doc }
}

const fn assertion(name: &'static str, params: &'static str, doc: &'static str) -> Member {
    method(&[LocatorAssertions], name, params, doc)
}

const DOCUMENTS: &[Owner] = &[Page, Frame];
const SCOPES: &[Owner] = &[Page, Locator, Frame, FrameLocator];
const SEARCHABLE: &[Owner] = &[Page, Locator, Frame];
const LISTS: &[Owner] = &[Locator, FrameLocator];
const TIMEOUT: &str = "*, timeout=None";
const BY_TEXT: &str = "text, *, exact=False";
const LOADING: &str = "*, wait_until=None, timeout=None";
const FORCED: &str = "*, force=False, no_wait_after=None, timeout=None";
const TYPING: &str = "text, *, delay=0, no_wait_after=None, timeout=None";
const TEXT_IS: &str = "expected, *, ignore_case=False, use_inner_text=False, timeout=None";

#[rustfmt::skip]
pub const MEMBERS: &[Member] = &[
    property(DOCUMENTS, "url", "The present address."),
    method(DOCUMENTS, "title", "", "The document's title."),
    method(DOCUMENTS, "content", "", "The document as HTML, without the values of password fields."),
    method(&[Page], "goto", "url, *, wait_until=None, timeout=None",
        "Go to a URL and wait for its first content, then for wait_until. Returns a Response."),
    method(&[Page], "reload", LOADING, "Load the page again, unless that would send a form twice."),
    method(&[Page], "go_back", LOADING, "Go back one page."),
    method(&[Page], "go_forward", LOADING, "Go forward one page."),
    method(DOCUMENTS, "evaluate", "expression, arg=None",
        "Run JavaScript with the page's globals. A function is called with arg: JSON data, or one \
         element."),
    method(&[Page], "screenshot", "*, path=None, full_page=False, mask=None, type='png', timeout=None",
        "A PNG's bytes, also saved to path. Password and payment fields are masked."),
    method(&[Page], "set_viewport_size", "viewport_size", "Resize the page to {'width': w, 'height': h}."),
    property(&[Page], "viewport_size", "The view's width and height."),
    method(&[Page], "set_default_timeout", "timeout", "The timeout of later actions and waits in this session."),
    method(&[Page], "bring_to_front", "", "Make its tab the current one."),
    method(&[Page], "close", "", "Close its tab."),
    method(&[Page], "is_closed", "", "Whether its tab is closed."),
    property(&[Page], "context", "The same as ctx."),
    property(&[Page], "keyboard", "The Keyboard."),
    property(&[Page], "mouse", "The Mouse."),
    property(&[Page], "frames", "The main frame, then the frames that can be seen."),
    property(&[Page], "main_frame", "The page itself, as a Frame."),
    method(&[Page], "frame", "name=None, *, url=None", "The frame with this name or address, or None."),
    property(&[Frame], "name", "The frame's name."),
    method(DOCUMENTS, "drag_and_drop", "source, target, *, timeout=None",
        "Drag one selector's element onto another's."),

    method(SEARCHABLE, "wait_for_selector", "selector, *, state='visible', timeout=None",
        "Wait for a match to be visible, attached, hidden or detached. Returns the element, if \
         there is one."),
    method(&[Page], "wait_for_url", "url, *, wait_until=None, timeout=None",
        "Wait for the address to fit a glob, a pattern or a function."),
    method(DOCUMENTS, "wait_for_load_state", "state='load', *, timeout=None",
        "Wait for the page's domcontentloaded, load or networkidle (100 ms with no request)."),
    method(DOCUMENTS, "wait_for_function", "expression, *, arg=None, polling=None, timeout=None",
        "Wait for JavaScript to give a true value, and return that."),
    method(DOCUMENTS, "wait_for_timeout", "timeout", "Sleep, as time.sleep does, but in milliseconds."),
    method(&[Page], "expect_download", "predicate=None, *, timeout=None",
        "For `with`: wait for the download that the block starts."),
    method(&[Page], "expect_popup", "predicate=None, *, timeout=None",
        "For `with`: wait for the tab that the block opens."),
    method(&[Page], "expect_file_chooser", "predicate=None, *, timeout=None",
        "For `with`: wait for the file chooser that the block opens."),
    method(&[Page], "expect_response", "url_or_predicate, *, timeout=None",
        "For `with`: wait for a response that fits a glob, a pattern or a function."),
    method(&[Page], "expect_navigation", "*, url=None, wait_until=None, timeout=None",
        "For `with`: wait for the navigation that the block starts."),
    method(&[Page], "on", "event, f",
        "Call f with each 'dialog' of this tab. It replaces the handlers that earlier calls left."),
    method(&[Page], "once", "event, f", "As on, for the next dialog only."),
    method(&[Page], "remove_listener", "event, f", "Stop calling f."),

    method(SCOPES, "locator", "selector, *, has_text=None, has_not_text=None, has=None, has_not=None",
        "What a selector matches: CSS, text=, role= or XPath."),
    method(SCOPES, "get_by_role", "role, *, name=None, exact=False, checked=None, disabled=None, expanded=None, level=None, \
         pressed=None, selected=None",
        "Elements by role, name and state."),
    method(SCOPES, "get_by_text", BY_TEXT, "The smallest elements that hold the text or match the pattern."),
    method(SCOPES, "get_by_label", BY_TEXT, "Controls by their label."),
    method(SCOPES, "get_by_placeholder", BY_TEXT, "Fields by their placeholder."),
    method(SCOPES, "get_by_title", BY_TEXT, "Elements by their title attribute."),
    method(SCOPES, "get_by_alt_text", BY_TEXT, "Pictures by their alt text."),
    method(SCOPES, "get_by_test_id", "test_id", "Elements by data-testid."),
    method(SCOPES, "frame_locator", "selector", "The inside of the iframe that the selector matches."),
    method(SEARCHABLE, "query_selector", "selector", "The first present match, held by a ref; or None."),
    method(SEARCHABLE, "query_selector_all", "selector", "Every present match, each held by a ref."),
    method(SEARCHABLE, "eval_on_selector", "selector, expression, arg=None",
        "Call a JavaScript function with the first match."),
    method(SEARCHABLE, "eval_on_selector_all", "selector, expression, arg=None",
        "Call a JavaScript function with the array of matches."),

    method(&[Locator], "filter", "*, has_text=None, has_not_text=None, has=None, has_not=None, visible=None",
        "The matches that pass every test."),
    property(LISTS, "first", "The first match."),
    property(LISTS, "last", "The last match."),
    method(LISTS, "nth", "index", "One match, from 0; from the end if negative."),
    method(&[Locator], "count", "", "How many elements match now."),
    method(&[Locator], "all", "", "A locator for each present match."),
    property(&[Locator], "content_frame", "The inside of this iframe."),
    property(&[Locator], "page", "The Page that it belongs to."),
    on_element("click", "*, button='left', click_count=1, modifiers=None, position=None, delay=0, force=False, \
         no_wait_after=None, timeout=None",
        "As the helper click."),
    on_element("dblclick", "*, button='left', modifiers=None, position=None, delay=0, force=False, \
         no_wait_after=None, timeout=None",
        "Click twice."),
    on_element("fill", "value, *, force=False, no_wait_after=None, timeout=None",
        "As the helper fill. It takes a secret() too."),
    method(&[Locator], "clear", FORCED, "Empty the field."),
    on_element("type", TYPING, "Type key by key, after what the field holds."),
    method(&[Locator], "press_sequentially", TYPING, "The same as type."),
    on_element("press", "key, *, no_wait_after=None, timeout=None", "Focus it, and press a key or a chord."),
    on_element("check", FORCED, "Check a box, switch or radio button."),
    on_element("uncheck", FORCED, "Uncheck it."),
    on_element("set_checked", "checked, *, force=False, no_wait_after=None, timeout=None", "Check or uncheck it."),
    on_element("select_option", "value=None, *, label=None, index=None, force=False, no_wait_after=None, timeout=None",
        "Choose one option or a list of them. Returns their values."),
    on_element("hover", FORCED, "Move the pointer onto it."),
    on_element("focus", TIMEOUT, "Give it the focus."),
    method(&[Locator], "blur", TIMEOUT, "Take the focus from it."),
    method(&[Locator], "drag_to", "target, *, force=False, no_wait_after=None, timeout=None",
        "Drag it onto another locator."),
    on_element("set_input_files", "files, *, no_wait_after=None, timeout=None",
        "As the helper upload, with a path or a list of paths."),
    method(&[Locator], "scroll_into_view_if_needed", TIMEOUT, "Bring it into view."),
    method(&[Locator], "wait_for", "*, state='visible', timeout=None",
        "Wait for it to be visible, attached, hidden or detached."),
    method(&[Locator], "screenshot", "*, path=None, mask=None, type='png', timeout=None", "A PNG of the element."),
    method(&[Locator], "evaluate", "expression, arg=None, *, timeout=None",
        "Call a JavaScript function with the element and arg."),
    method(&[Locator], "evaluate_all", "expression, arg=None",
        "Call a JavaScript function with the array of matches and arg."),
    on_element("inner_text", TIMEOUT, "Its text as it is drawn."),
    on_element("text_content", TIMEOUT, "All its text, hidden parts too."),
    on_element("inner_html", TIMEOUT, "Its markup, without the values of password fields."),
    on_element("input_value", TIMEOUT, "A field's value. Refused for a password or payment field, and while a field holds a \
         secret."),
    on_element("get_attribute", "name, *, timeout=None", "An attribute, or None."),
    method(&[Locator], "all_inner_texts", "", "inner_text of each present match."),
    method(&[Locator], "all_text_contents", "", "text_content of each present match."),
    method(&[Locator], "bounding_box", TIMEOUT, "x, y, width and height in the view; None if it is not drawn."),
    on_element("is_visible", TIMEOUT, "Whether a match is visible now. It never waits."),
    on_element("is_hidden", TIMEOUT, "Whether no match is visible now. It never waits."),
    on_element("is_enabled", TIMEOUT, "Whether it is enabled."),
    on_element("is_disabled", TIMEOUT, "Whether it is disabled."),
    on_element("is_editable", TIMEOUT, "Whether it is a field that is neither disabled nor read-only."),
    on_element("is_checked", TIMEOUT, "Whether it is checked."),

    property(&[BrowserContext], "pages", "This session's tabs."),
    method(&[BrowserContext], "new_page", "", "Open a tab."),
    method(&[BrowserContext], "expect_page", "predicate=None, *, timeout=None",
        "For `with`: wait for the tab that the block opens."),
    method(&[BrowserContext], "cookies", "urls=None",
        "The cookies, as dicts. A profile's values are hidden; the guest's are not."),
    method(&[BrowserContext], "add_cookies", "cookies", "Set cookies: dicts with name, value, and url or domain."),
    method(&[BrowserContext], "clear_cookies", "*, name=None, domain=None, path=None",
        "Delete the cookies that fit. Where a profile's logins live, one filter is needed."),

    method(&[Keyboard], "press", "key", "Press a key or a chord."),
    method(&[Keyboard], "type", "text, *, delay=0", "Type key by key."),
    method(&[Keyboard], "insert_text", "text", "Insert text whole."),
    method(&[Keyboard], "down", "key", "Hold a key. A modifier applies to these objects' later presses and clicks."),
    method(&[Keyboard], "up", "key", "Let a key go."),
    method(&[Mouse], "click", "x, y, *, button='left', click_count=1", "Click at a place."),
    method(&[Mouse], "dblclick", "x, y, *, button='left'", "Click twice at a place."),
    method(&[Mouse], "move", "x, y, *, steps=1", "Move the pointer."),
    method(&[Mouse], "down", "*, button='left'", "Hold a button."),
    method(&[Mouse], "up", "*, button='left'", "Let a button go."),
    method(&[Mouse], "wheel", "delta_x, delta_y", "Turn the wheel where the pointer is."),

    property(&[EventInfo], "value", "What was expected."),
    property(&[Dialog], "type", "alert, confirm, prompt or beforeunload."),
    property(&[Dialog], "message", "What it says."),
    property(&[Dialog], "default_value", "What a prompt offers."),
    method(&[Dialog], "accept", "prompt_text=None", "Answer yes. An alert has been accepted already."),
    method(&[Dialog], "dismiss", "", "Answer no."),
    property(&[Download, Response, Request], "url", "Its address."),
    property(&[Download], "suggested_filename", "The page's name for the file, made safe."),
    method(&[Download], "path", "", "Wait for it to end, and give the path where it landed."),
    method(&[Download], "save_as", "path", "Wait for it to end, and copy it to path."),
    method(&[Download], "failure", "", "Wait for it to end, and give why it failed, or None."),
    method(&[FileChooser], "set_files", "files, *, no_wait_after=None, timeout=None",
        "Give it a path or a list of paths."),
    method(&[FileChooser], "is_multiple", "", "Whether it takes several files."),
    property(&[Response], "status", "The HTTP status."),
    property(&[Response], "ok", "Whether the status is from 200 to 299."),
    property(&[Response], "headers", "The headers by lower-case name, without cookies."),
    property(&[Response], "request", "The Request."),
    method(&[Response], "text", "", "The body, up to 1 MB, if it came from the page's own site."),
    method(&[Response], "json", "", "The same, read as JSON."),
    property(&[Request], "method", "GET, POST and so on."),

    assertion("to_be_visible", TIMEOUT, "A match is visible."),
    assertion("to_be_hidden", TIMEOUT, "No match is visible."),
    assertion("to_be_attached", TIMEOUT, "Something matches."),
    assertion("to_be_enabled", TIMEOUT, "It is enabled."),
    assertion("to_be_disabled", TIMEOUT, "It is disabled."),
    assertion("to_be_editable", TIMEOUT, "It can be typed into."),
    assertion("to_be_checked", "*, checked=True, timeout=None", "It is checked."),
    assertion("to_be_focused", TIMEOUT, "It has the focus."),
    assertion("to_be_empty", TIMEOUT, "It has no text or value."),
    assertion("to_have_count", "count, *, timeout=None", "So many elements match."),
    assertion("to_have_text", TEXT_IS, "Its text is this, or matches the pattern. A list has one for each match."),
    assertion("to_contain_text", TEXT_IS, "Its text holds this. A list must be found among the matches, in order."),
    assertion("to_have_value", "value, *, timeout=None", "The field's value is this."),
    assertion("to_have_attribute", "name, value, *, timeout=None", "The attribute is this."),
    assertion("to_have_class", "expected, *, timeout=None", "The whole class attribute is this."),
    method(&[PageAssertions], "to_have_url", "url_or_reg_exp, *, timeout=None", "The address is this."),
    method(&[PageAssertions], "to_have_title", "title_or_reg_exp, *, timeout=None", "The title is this."),
];

/// Members of Playwright's that are missing here, with what to do instead.
#[rustfmt::skip]
const WAYS_ROUND: &[(&str, &str)] = &[
    ("route unroute route_from_har", "Requests cannot be intercepted. expect_response() reads an answer."),
    ("request", "Use download(url), or fetch in page.evaluate()."),
    ("wait_for_event expect_event wait_for_response wait_for_request expect_request",
        "Use `with page.expect_response(url):`, or expect_download, expect_popup or \
         expect_file_chooser."),
    ("wait_for_navigation", "Actions wait for the navigation that they cause. Otherwise use wait_for_url()."),
    ("set_content", "Use page.goto('data:text/html,…')."),
    ("add_init_script add_script_tag add_style_tag expose_function dispatch_event \
         evaluate_handle get_property select_text",
        "Use evaluate()."),
    ("element_handle element_handles", "A locator does all that a handle does. query_selector() holds one element."),
    ("or_ and_", "Use a CSS list such as 'a, b', or filter()."),
    ("accessibility aria_snapshot", "Use snap()."),
    ("pdf", "Use the helper pdf(name)."),
    ("tap touchscreen", "Use click()."),
    ("storage_state", "A profile keeps its logins by itself. The command `cookies export` writes them out."),
];

pub fn way_round(name: &str) -> Option<&'static str> {
    WAYS_ROUND
        .iter()
        .find(|(names, _)| names.split(' ').any(|missing| missing == name))
        .map(|(_, way)| *way)
}

impl Owner {
    pub fn name(self) -> &'static str {
        OWNERS.iter().find(|(owner, ..)| *owner == self).map_or("", |(_, name, _)| name)
    }

    pub fn members(self) -> impl Iterator<Item = Owned> {
        let has = move |member: &&Member| {
            member.owners.contains(&self) || (member.by_selector && DOCUMENTS.contains(&self))
        };
        MEMBERS.iter().filter(has).map(move |member| Owned { owner: self, member })
    }

    pub fn member(self, name: &str) -> Option<Owned> {
        self.members().find(|owned| owned.member.name == name)
    }
}

/// A member as one kind of object has it.
#[derive(Debug, Clone, Copy)]
pub struct Owned {
    pub owner: Owner,
    pub member: &'static Member,
}

impl Owned {
    pub fn is_property(&self) -> bool {
        self.member.params.is_none()
    }

    /// Whether it is a locator's method, reached through a selector.
    pub fn takes_selector(&self) -> bool {
        self.member.by_selector && self.owner != Locator
    }

    /// Each as it is written: `key`, `*`, `timeout=None`.
    pub fn params(&self) -> impl Iterator<Item = &'static str> {
        let own =
            self.member.params.unwrap_or_default().split(", ").filter(|param| !param.is_empty());
        self.takes_selector().then_some("selector").into_iter().chain(own)
    }
}

/// The signature, as Python would write it.
impl fmt::Display for Owned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.member.name)?;
        if self.is_property() {
            Ok(())
        } else {
            write!(f, "({})", self.params().collect::<Vec<_>>().join(", "))
        }
    }
}

/// The answer to `help('Page.goto')`, `help('locator')` or `help('ref')`.
pub fn help(topic: &str) -> Option<String> {
    let (object, name) =
        topic.rsplit_once('.').map_or((topic, None), |(object, name)| (object, Some(name)));
    let object = match object.rsplit('.').next()? {
        "ctx" | "context" => BrowserContext.name(),
        other => other,
    };
    let owner = OWNERS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(object));
    let explain = |owned: Owned| format!("{}.{owned}\n{}", owned.owner.name(), owned.member.doc);
    match (owner, name) {
        (Some((owner, ..)), Some(name)) if let Some(owned) = owner.member(name) => {
            Some(explain(owned))
        }
        (Some((owner, known, about)), _) => {
            let names: Vec<_> = owner.members().map(|owned| owned.member.name).collect();
            let lack = name.map(|name| format!("{known} has no {name}. ")).unwrap_or_default();
            Some(format!(
                "{lack}{known}: {about}\n{}\nhelp('{known}.{}') explains one.",
                names.join(" "),
                names[0]
            ))
        }
        (None, _) => GLOBALS
            .iter()
            .find(|(name, ..)| *name == topic)
            .map(|(_, form, doc)| format!("{form}\n{doc}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_object_has_a_name_twice() {
        for (owner, ..) in OWNERS {
            let mut seen = std::collections::HashSet::new();
            owner
                .members()
                .for_each(|owned| assert!(seen.insert(owned.member.name), "{owner:?}.{owned}"));
            assert!(!seen.is_empty(), "{owner:?}");
        }
    }
}
