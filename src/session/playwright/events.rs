//! `with page.expect_download()` and its kin, and the objects that they give.

use super::Thing;
use super::given::Given;
use super::waiting::{fits_url, load_state};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{Chooser, Download, Happening, Landing, LoadState, Response};
use crate::script::{self, Access, Class, Host, Object, Outcome, Value};
use crate::session::{files, job::Job};
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Download,
    Tab,
    Chooser,
    Response,
    Navigation(LoadState),
}

pub struct Expected {
    kind: Kind,
    tab: Option<TargetId>,
    /// A function of the event, or something that its address must fit.
    test: Value,
    allowed: Duration,
    /// While the block runs: how far the journal has been read.
    position: Cell<Option<usize>>,
    known_tabs: RefCell<Vec<TargetId>>,
    value: RefCell<Option<Value>>,
}

fn expected_in(object: &Object) -> Option<&Rc<Expected>> {
    if let Thing::Expected(expected) = object.payload()? { Some(expected) } else { None }
}

impl Job<'_> {
    pub(super) fn expect_event(&mut self, tab: Option<&TargetId>, given: &Given) -> Result<Value> {
        let (kind, param) = match given.name() {
            "expect_download" => (Kind::Download, "predicate"),
            "expect_popup" | "expect_page" => (Kind::Tab, "predicate"),
            "expect_file_chooser" => (Kind::Chooser, "predicate"),
            "expect_response" => (Kind::Response, "url_or_predicate"),
            "expect_navigation" => (
                Kind::Navigation(load_state(given, "wait_until")?.unwrap_or(LoadState::Parsed)),
                "url",
            ),
            _ => return given.unbound(),
        };
        given.read("predicate", "a function", |value| value.is_callable().then_some(()))?;
        let (position, known_tabs, value) = Default::default();
        let (tab, test, allowed) = (tab.cloned(), given.value(param), self.patience(given)?);
        Ok(Thing::Expected(Rc::new(Expected {
            kind,
            tab,
            test,
            allowed,
            position,
            known_tabs,
            value,
        }))
        .into())
    }

    pub(in crate::session) fn enter_object(&mut self, object: &Object) -> Outcome<Value> {
        let Some(expected) =
            expected_in(object).filter(|expected| expected.position.get().is_none())
        else {
            bail!(
                Usage,
                "`with` takes a new page.expect_download() or one of its kin, not this {}.",
                object.type_name
            );
        };
        self.own_tab()?;
        self.reopen_page()?;
        expected.value.take();
        expected.position.set(Some(self.desk.tabs.listen()));
        expected.known_tabs.replace(self.desk.tabs.ids());
        if expected.kind == Kind::Chooser {
            self.desk.tabs.expect_chooser(true);
        }
        Ok(Thing::Expected(expected.clone()).into())
    }

    pub(in crate::session) fn exit_object(&mut self, object: &Object, failed: bool) -> Outcome<()> {
        let Some(expected) = expected_in(object) else { return Ok(()) };
        let waited = if failed { Ok(()) } else { self.expected_value(expected).map(drop) };
        expected.position.take();
        self.desk.tabs.stop_listening();
        if expected.kind == Kind::Chooser {
            self.desk.tabs.expect_chooser(false);
        }
        waited
    }

    pub(super) fn expected_value(&mut self, expected: &Expected) -> Outcome<Value> {
        if let Some(value) = expected.value.borrow().clone() {
            return Ok(value);
        }
        if expected.position.get().is_none() {
            bail!(
                Usage,
                "Nothing was seen. Do the action inside the block: `with page.expect_download() \
                 as info:`."
            );
        }
        let what = match expected.kind {
            Kind::Download => "a download".into(),
            Kind::Tab => "a new tab".into(),
            Kind::Chooser => "a file chooser".into(),
            Kind::Response => format!("a response that fits {}", expected.test),
            Kind::Navigation(_) => "a navigation".into(),
        };
        let value = self.wait_for(expected.allowed, &what, |job| {
            while let Some(thing) = job.next_candidate(expected) {
                if job.passes(expected, &thing)? {
                    return Ok(Some(thing));
                }
            }
            Ok(None)
        })?;
        if let (Kind::Navigation(state), Some(tab)) = (expected.kind, &expected.tab) {
            self.wait_until_loaded(tab, state, expected.allowed)?;
        }
        Ok(expected.value.borrow_mut().insert(value.into()).clone())
    }

    fn next_candidate(&mut self, expected: &Expected) -> Option<Thing> {
        let tabs = &self.desk.tabs;
        if expected.kind == Kind::Tab {
            let mut known = expected.known_tabs.borrow_mut();
            let new =
                tabs.ids().into_iter().find(|tab| !known.contains(tab) && tabs.has_arrived(tab))?;
            known.push(new.clone());
            return Some(Thing::Page(new));
        }
        let is_ours = |tab: &TargetId| expected.tab.as_ref() == Some(tab);
        loop {
            let position = expected.position.get()?;
            let happening = tabs.happening(position)?;
            expected.position.set(Some(position + 1));
            return Some(match (expected.kind, happening) {
                (Kind::Download, Happening::Download(it)) if tabs.fate_of(&it).is_some() => {
                    Thing::Download(it)
                }
                (Kind::Chooser, Happening::Chooser(it)) if is_ours(&it.tab) => Thing::Chooser(it),
                (Kind::Response, Happening::Response(it)) if is_ours(&it.tab) => {
                    Thing::Response(it)
                }
                (Kind::Navigation(_), Happening::Navigation(tab)) if is_ours(&tab) => {
                    Thing::Landing(tabs.landing_of(&tab)?)
                }
                _ => continue,
            });
        }
    }

    fn passes(&mut self, Expected { test, .. }: &Expected, thing: &Thing) -> Outcome<bool> {
        match thing {
            _ if test.is_none() => Ok(true),
            Thing::Landing(landing) => fits_url(self, test, &landing.url),
            Thing::Response(response) if !test.is_callable() => fits_url(self, test, &response.url),
            _ => Ok(script::call(test, vec![thing.clone().into()], self)?.is_truthy()),
        }
    }

    pub(super) fn download_member(&mut self, download: &Download, given: &Given) -> Outcome<Value> {
        let failed = |why| ErrorKind::Failed.error(format!("The download failed: {why}."));
        let shown = |path: PathBuf| Value::from(path.to_string_lossy().as_ref());
        Ok(match given.name() {
            "url" => download.url.as_str().into(),
            "suggested_filename" => self.desk.tabs.fate_of(download).map(|(name, _)| name).into(),
            "failure" => self.end_of(download)?.err().into(),
            "path" => shown(self.end_of(download)?.map_err(failed)?),
            "save_as" => {
                let saved = self.end_of(download)?.map_err(failed)?;
                let wanted = Host::open(self, given.text("path")?, Access::Write)?;
                files::copy(&saved, &wanted)?;
                if given.is_final { shown(wanted) } else { Value::None }
            }
            _ => return given.unbound(),
        })
    }

    /// Waits for as long as the request allows.
    fn end_of(&mut self, download: &Download) -> Outcome<Result<PathBuf, String>> {
        self.wait_for(Duration::MAX, "the download to end", |job| {
            Ok(job
                .desk
                .tabs
                .fate_of(download)
                .map_or(Some(Err("it is no longer known".into())), |(_, end)| end))
        })
    }

    pub(super) fn chooser_member(&mut self, chooser: &Chooser, given: &Given) -> Outcome<Value> {
        if given.name() == "is_multiple" {
            return Ok(chooser.multiple.into());
        }
        let paths = self.files(given)?;
        self.perform(&chooser.tab, given, &mut |page| page.answer_chooser(chooser, &paths))?;
        self.acted(given, ())
    }

    pub(super) fn response_member(&mut self, response: &Response, given: &Given) -> Outcome<Value> {
        Ok(match given.name() {
            "headers" => Value::dict(
                response.headers.iter().map(|(name, value)| (name, value.as_str().into())),
            ),
            "request" => Thing::Request(response.clone()).into(),
            "method" => response.method.as_str().into(),
            "text" => self.body(response)?.into(),
            "json" => serde_json::from_str::<serde_json::Value>(&self.body(response)?)
                .map_err(|cause| {
                    Class::JSONDecodeError
                        .raise(format!("The body is not JSON: {cause}. text() gives it."))
                })?
                .into(),
            _ => landing_member(
                &Landing { url: response.url.clone(), status: Some(response.status) },
                given,
            )?,
        })
    }
}

pub fn landing_member(landing: &Landing, given: &Given) -> Result<Value> {
    // Only a page that came from no server has no status.
    let status = landing.status.unwrap_or(200);
    Ok(match given.name() {
        "url" => landing.url.as_str().into(),
        "status" => u32::from(status).into(),
        "ok" => (200..300).contains(&status).into(),
        name => {
            bail!(
                Usage,
                "A navigation's response has no {name}. Use page.content(), or expect_response() \
                 around it."
            )
        }
    })
}
