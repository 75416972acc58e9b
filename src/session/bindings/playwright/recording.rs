//! Which calls of Playwright's members are steps of the history.

use super::objects::{Locator, PlaywrightObject};
use crate::cdp::TargetId;
use crate::cdp::page::DialogKind;
use crate::script::{Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::recording::{arguments_of, files};
use crate::session::history::{self, Invocation, Part, Purpose, Receiver};
use crate::session::request::Request;

const ON_ELEMENTS: &str = "blur check clear click dblclick dispatch_event drag_to evaluate fill focus \
     hover press press_sequentially scroll_into_view_if_needed select_option set_checked \
     set_input_files type uncheck";
const ON_PAGES: &str = "drag_and_drop emulate_media evaluate pdf set_content set_viewport_size";
const WAITS: &str = "wait_for_function wait_for_load_state wait_for_selector wait_for_url";

/// Does `work`, which is the call of a member. `takes_selector` is as `ObjectMember` says.
pub fn record_member(
    request: &mut Request,
    this: &PlaywrightObject,
    args: &Arguments,
    takes_selector: bool,
    work: impl FnOnce(&mut Request) -> Outcome<Value>,
) -> Outcome<Value> {
    let (call, tab) = step_of(request, this, args, takes_selector).unzip();
    let value = history::record(request, call, tab.flatten(), work)?;
    // One helper does the click, and what the script did about its outcome.
    match (this, args.name()) {
        (PlaywrightObject::FileChooser(_), "set_files") => {
            let files = files(request, args.get("files")?);
            request.session.history.extend_last_click("upload", vec![files]);
        }
        (PlaywrightObject::Download(_), "save_as") => {
            let path = Part::Text(args.get::<&str>("path")?.into());
            request.session.history.extend_last_click("download", vec![path]);
        }
        _ => {}
    }
    Ok(value)
}

fn step_of(
    request: &Request,
    this: &PlaywrightObject,
    args: &Arguments,
    takes_selector: bool,
) -> Option<(Invocation, Option<TargetId>)> {
    use PlaywrightObject as This;
    let name = args.name();
    let is_among = |names: &str| names.split(' ').any(|listed| listed == name);
    let method = |receiver, purpose| Invocation {
        receiver,
        name,
        arguments: arguments_of(request, args, purpose),
        purpose,
    };
    let helper = |name, kept: usize| {
        let arguments = arguments_of(request, args, Purpose::Act);
        Invocation::helper(name, arguments.into_iter().take(kept).map(|(_, part)| part))
    };
    let element = |Locator { target, .. }: &Locator| {
        Receiver::Locator(Part::Target { target: Box::new(target.clone()), written: None })
    };
    let (call, tab) = match (this, name) {
        (This::Context | This::Browser, "new_page") => return Some((helper("new_tab", 0), None)),
        (This::Dialog(dialog), "accept" | "dismiss")
            if matches!(dialog.kind, DialogKind::Confirm | DialogKind::Prompt) =>
        {
            let mut call = helper("dialog", 1);
            let accepts = if name == "accept" { "True" } else { "False" };
            call.arguments.insert(0, (None, Part::Code(accepts.into())));
            return Some((call, None));
        }
        (This::Page(tab), "goto") => (helper("goto", 1), tab),
        (This::Page(tab), "reload") => (helper("reload", 0), tab),
        (This::Page(tab), "go_back") => (helper("back", 0), tab),
        (This::Page(tab), "go_forward") => (helper("forward", 0), tab),
        (This::Page(tab), "close") => (helper("close_tab", 0), tab),
        (This::Keyboard(tab), _) => (method(Receiver::Page(".keyboard"), Purpose::Act), tab),
        (This::Mouse(tab), _) => (method(Receiver::Page(".mouse"), Purpose::Act), tab),
        (This::Page(tab) | This::Frame(Locator { tab, .. }), _)
            if takes_selector && is_among(ON_ELEMENTS) =>
        {
            let within = this.scope()?.within(args, "selector").ok()?;
            let mut call = method(element(&within), Purpose::Act);
            call.arguments.remove(0);
            (call, tab)
        }
        (This::Locator(locator), _) if is_among(ON_ELEMENTS) => {
            (method(element(locator), Purpose::Act), &locator.tab)
        }
        (This::Page(tab), _) if is_among(ON_PAGES) => {
            (method(Receiver::Page(""), Purpose::Act), tab)
        }
        (This::Page(tab), _) if is_among(WAITS) => (method(Receiver::Page(""), Purpose::Wait), tab),
        (This::Frame(frame), _) if is_among(ON_PAGES) => {
            let unknown = Part::Unknown(format!("the frame of {name}()"));
            let receiver = if frame.target.is_page() {
                Receiver::Page("")
            } else {
                Receiver::Locator(unknown)
            };
            (method(receiver, Purpose::Act), &frame.tab)
        }
        (This::Locator(locator), "wait_for") => {
            (method(element(locator), Purpose::Wait), &locator.tab)
        }
        _ => return None,
    };
    Some((call, Some(tab.clone())))
}
