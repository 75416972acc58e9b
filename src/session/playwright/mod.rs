//! Playwright's `page`, `ctx` and locators, on the same engine as the helpers. `api::objects` lists
//! their members.

mod actions;
mod assertions;
mod context;
mod dialogs;
mod events;
mod finding;
mod given;
mod pages;
mod reading;
mod waiting;

use super::job::Job;
use crate::api::helpers::{Group, Helper};
use crate::api::objects::{self, Owner};
use crate::bail;
use crate::base::{Error, ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{self, Holding, Page, Target};
use crate::script::{Args, Class, Object, Outcome, Raise, Value};
use given::{Given, locator_in};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What these objects keep between requests.
#[derive(Default)]
pub(super) struct Lasting {
    default_timeout: Option<Duration>,
    holding: Holding,
    handlers: Vec<dialogs::Handler>,
}

/// What they keep during one request.
#[derive(Default)]
pub(super) struct Passing {
    /// The tab that `page` stands for. It stays while popups come and become current.
    page: Option<TargetId>,
    in_handler: bool,
}

#[derive(Clone)]
struct Locator {
    tab: TargetId,
    target: Target,
}

/// The payload of every object.
#[derive(Clone)]
enum Thing {
    Page(TargetId),
    Locator(Locator),
    /// By its `iframe` element. The main frame has the page itself as its target.
    Frame(Locator),
    FrameLocator(Locator),
    Context,
    Keyboard(TargetId),
    Mouse(TargetId),
    Expected(Rc<events::Expected>),
    Dialog(page::Dialog),
    Download(page::Download),
    Chooser(page::Chooser),
    Response(page::Response),
    Landing(page::Landing),
    Request(page::Response),
    /// With the script's own message for a failure.
    Assertions(Locator, Option<String>),
}

impl Thing {
    fn owner(&self) -> Owner {
        match self {
            Self::Page(_) => Owner::Page,
            Self::Locator(_) => Owner::Locator,
            Self::Frame(_) => Owner::Frame,
            Self::FrameLocator(_) => Owner::FrameLocator,
            Self::Context => Owner::BrowserContext,
            Self::Keyboard(_) => Owner::Keyboard,
            Self::Mouse(_) => Owner::Mouse,
            Self::Expected(_) => Owner::EventInfo,
            Self::Dialog(_) => Owner::Dialog,
            Self::Download(_) => Owner::Download,
            Self::Chooser(_) => Owner::FileChooser,
            Self::Response(_) | Self::Landing(_) => Owner::Response,
            Self::Request(_) => Owner::Request,
            Self::Assertions(about, _) if about.target.is_page() => Owner::PageAssertions,
            Self::Assertions(..) => Owner::LocatorAssertions,
        }
    }

    /// The error for a name that it does not have.
    fn lacks(&self, object: &Object, name: &str) -> Raise {
        let owner = self.owner();
        let snake: String = name
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
            .collect();
        let instead = match owner.member(&snake) {
            Some(owned) => Some(format!("Use {owned}.")),
            None => objects::way_round(&snake).map(String::from),
        };
        match instead {
            Some(instead) => Class::AttributeError
                .raise(format!("'{}' object has no attribute '{name}'. {instead}", owner.name())),
            None => object.lacks(name, owner.members().map(|owned| owned.member.name)),
        }
    }
}

/// Objects are equal when they print alike, so a page prints what never changes.
impl From<Thing> for Value {
    fn from(thing: Thing) -> Self {
        let detail = match &thing {
            Thing::Page(tab) => crate::base::text::prefix(&tab.0, 8).to_owned(),
            Thing::Locator(it) | Thing::Frame(it) | Thing::FrameLocator(it) => {
                it.target.source().to_owned()
            }
            Thing::Dialog(dialog) => dialog.to_string(),
            Thing::Download(download) => download.url.clone(),
            Thing::Response(it) => format!("{} {}", it.status, it.url),
            Thing::Landing(it) => format!("{} {}", it.status.unwrap_or(200), it.url),
            Thing::Request(it) => format!("{} {}", it.method, it.url),
            _ => String::new(),
        };
        let name = thing.owner().name();
        Self::object(name, format!("<{}>", format!("{name} {detail}").trim_end()), thing)
    }
}

/// A locator as the text that a helper takes for a target.
pub(super) fn packed(value: &Value) -> Option<String> {
    locator_in(value).map(|locator| locator.target.pack())
}

impl Job<'_> {
    pub(super) fn global_object(&mut self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "page" => Some(Thing::Page(self.own_tab()?).into()),
            "ctx" | "context" => Some(Thing::Context.into()),
            _ => None,
        })
    }

    fn own_tab(&mut self) -> Result<TargetId> {
        let kept = self.objects.page.take().filter(|tab| self.desk.tabs.url_of(tab).is_some());
        let tab = kept
            .or_else(|| self.desk.tabs.current_id())
            .map_or_else(|| self.page().tab_id(), Ok)?;
        Ok(self.objects.page.insert(tab).clone())
    }

    /// `ref(t)`.
    pub(super) fn ref_object(&mut self, args: Args) -> Outcome<Value> {
        let ([t], []) = args.bind("ref", ["t"], [])?;
        if locator_in(&t).is_some() {
            return Ok(t);
        }
        Ok(Thing::Locator(Locator {
            target: Target::parse(t.text()?)?,
            tab: self.page().tab_id()?,
        })
        .into())
    }

    pub(super) fn member(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        let Some(thing) = object.payload::<Thing>() else { return Err(object.lacks(name, [])) };
        match thing.owner().member(thing.plain_name(name)) {
            Some(owned) if owned.is_property() => self.call_member(object, name, Args::default()),
            Some(_) => Ok(Value::method(thing.clone().into(), name)),
            None => Err(thing.lacks(object, name)),
        }
    }

    /// A property may be called too, as Playwright for JavaScript has it.
    pub(super) fn call_member(
        &mut self,
        object: &Object,
        name: &str,
        args: Args,
    ) -> Outcome<Value> {
        let Some(thing) = object.payload::<Thing>() else { return Err(object.lacks(name, [])) };
        let owned = thing
            .owner()
            .member(thing.plain_name(name))
            .ok_or_else(|| thing.lacks(object, name))?;
        let given = &Given::bind(owned, args)?;
        self.caller.budget.check()?;
        if let Some(found) = finding::narrow(thing, given)? {
            return Ok(found.into());
        }
        self.gate.trail.used(given.name());
        self.answer_dialogs()?;
        match thing {
            Thing::Page(tab) => self.page_member(tab, given),
            Thing::Frame(frame) => self.frame_member(frame, given),
            Thing::Locator(locator) => self.locator_member(locator, given),
            Thing::FrameLocator(_) => given.unbound(),
            Thing::Context => self.context_member(given),
            Thing::Keyboard(tab) => self.keyboard_member(tab, given),
            Thing::Mouse(tab) => self.mouse_member(tab, given),
            Thing::Expected(expected) => self.expected_value(expected),
            Thing::Dialog(dialog) => self.dialog_member(dialog, given),
            Thing::Download(download) => self.download_member(download, given),
            Thing::Chooser(chooser) => self.chooser_member(chooser, given),
            Thing::Response(response) | Thing::Request(response) => {
                self.response_member(response, given)
            }
            Thing::Landing(landing) => Ok(events::landing_member(landing, given)?),
            Thing::Assertions(about, message) => {
                self.assert(about, given, name != given.name(), message.as_deref())
            }
        }
    }

    /// Runs a helper so that it works in the tab of the locators that it was given, and dialogs
    /// reach their handlers.
    pub(super) fn among_objects(
        &mut self,
        helper: &Helper,
        args: &Args,
        run: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Outcome<Value> {
        let mut passed: Vec<Value> =
            args.positional.iter().chain(args.keywords.iter().map(|(_, it)| it)).cloned().collect();
        let keys = passed
            .iter()
            .filter_map(Value::entries)
            .flatten()
            .map(|(key, _)| key)
            .collect::<Vec<_>>();
        passed.extend(keys);
        let tabs: Vec<&TargetId> =
            passed.iter().filter_map(locator_in).map(|locator| &locator.tab).collect();
        if tabs.iter().any(|tab| *tab != tabs[0]) {
            bail!(Usage, "{}() was given locators of different tabs.", helper.name);
        }
        self.answer_dialogs()?;
        tabs.first().map_or(Ok(()), |tab| self.page().turn_to(tab))?;
        let value = run(self)?;
        if matches!(helper.name, "use" | "new_tab") {
            self.objects.page = None;
        }
        let was_frozen = self.desk.tabs.open_dialog().is_some();
        if self.answer_dialogs()? && was_frozen && helper.group == Group::Act {
            return Ok(self.page().outcome()?.into());
        }
        Ok(value)
    }

    /// Does `work` in a tab, which becomes the current one.
    fn on_tab<T>(
        &mut self,
        tab: &TargetId,
        work: impl FnOnce(&mut Page) -> Result<T>,
    ) -> Result<T> {
        self.page().turn_to(tab)?;
        self.reopen_page()?;
        let value = work(&mut self.page());
        self.just_settled = self.desk.tabs.take_settled();
        value
    }

    /// As `on_tab`, for work that waits for an element. Scripts expect a `TimeoutError` when that
    /// wait runs out.
    fn on_element<T>(
        &mut self,
        tab: &TargetId,
        given: &Given,
        work: impl FnOnce(&mut Page) -> Result<T>,
    ) -> Result<T> {
        let wanted = given.timeout()?.or(self.desk.objects.default_timeout);
        let usual = self.desk.tabs.replace_action_timeout(wanted);
        let began = Instant::now();
        let value = self.on_tab(tab, work);
        let allowed = self.desk.tabs.replace_action_timeout(Some(usual));
        value.map_err(|error| as_timeout(error, began, allowed))
    }

    /// Ends an action: with what changed if that will be printed, and else with Playwright's own
    /// `value`.
    fn acted(&mut self, given: &Given, value: impl Into<Value>) -> Outcome<Value> {
        self.answer_dialogs()?;
        self.show_notes_here();
        Ok(if given.is_final { self.page().outcome()?.into() } else { value.into() })
    }
}

/// A refusal that took all the time allowed is a wait that ran out.
fn as_timeout(error: Error, began: Instant, allowed: Duration) -> Error {
    match error.kind {
        ErrorKind::Refused if began.elapsed() >= allowed => {
            ErrorKind::Timeout.error(format!("Timeout {}ms exceeded. {error}", allowed.as_millis()))
        }
        _ => error,
    }
}
