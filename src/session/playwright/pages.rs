//! The members of a page and of a frame.

use super::given::{Given, locator_in};
use super::waiting::{fits_url, load_state};
use super::{Locator, Thing};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{self, FrameInfo, Landing, Page, Property, Subject, Target};
use crate::script::{Host, Outcome, Value};
use crate::session::job::Job;

impl Job<'_> {
    pub(super) fn page_member(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let this = Locator::page(tab);
        Ok(match given.name() {
            "goto" | "reload" | "go_back" | "go_forward" => return self.navigate(tab, given),
            "url" => self.url_in(tab)?.into(),
            "screenshot" => return self.screenshot(&this, given),
            "set_viewport_size" => {
                let (width, height) =
                    given.pair("viewport_size", ["width", "height"])?.unwrap_or_default();
                self.on_tab(tab, |page| page.viewport(width as u32, height as u32))?;
                return self.acted(given, ());
            }
            "viewport_size" => {
                self.on_tab(tab, |page| page.property(&this.root(), Property::Viewport))?.into()
            }
            "set_default_timeout" => {
                self.desk.objects.default_timeout = given.timeout()?;
                Value::None
            }
            "bring_to_front" => self.page().turn_to(tab)?.into(),
            "close" => self.page().close_by_id(tab)?.into(),
            "is_closed" => self.desk.tabs.url_of(tab).is_none().into(),
            "frames" => {
                Value::list(self.frames_in(tab)?.into_iter().map(|(frame, _)| Thing::Frame(frame)))
            }
            "frame" => return self.find_frame(tab, given),
            "wait_for_url" => return self.wait_for_url(tab, given),
            "on" | "once" | "remove_listener" => self.set_handler(tab, given)?.into(),
            name if name.starts_with("expect_") => self.expect_event(Some(tab), given)?,
            _ => return self.document_member(&this, given),
        })
    }

    pub(super) fn frame_member(&mut self, frame: &Locator, given: &Given) -> Outcome<Value> {
        if !matches!(given.name(), "url" | "name") {
            return self.document_member(&frame.inside(), given);
        }
        let Some((_, info)) =
            self.frames_in(&frame.tab)?.into_iter().find(|(it, _)| it.target == frame.target)
        else {
            bail!(
                StaleRef,
                "The frame {} is gone or hidden. Take it from page.frames again.",
                frame.target
            );
        };
        Ok(if given.name() == "url" { info.url } else { info.name }.into())
    }

    /// What pages and frames have in common.
    fn document_member(&mut self, document: &Locator, given: &Given) -> Outcome<Value> {
        let tab = &document.tab;
        Ok(match given.name() {
            "title" => {
                self.on_tab(tab, |page| page.property(&document.root(), Property::Title))?.into()
            }
            "content" => {
                self.on_tab(tab, |page| page.property(&document.root(), Property::Markup))?.into()
            }
            "evaluate" => {
                let value = self.evaluate_in(document, given)?;
                self.answer_dialogs()?;
                value.into()
            }
            "wait_for_function" => return self.wait_for_function(document, given),
            "wait_for_load_state" => {
                self.wait_for_load(
                    tab,
                    load_state(given, "state")?.unwrap_or(page::LoadState::Loaded),
                    given,
                )?;
                return self.acted(given, ());
            }
            "wait_for_timeout" => {
                self.sleep(given.milliseconds("timeout")?.unwrap_or_default(), given.in_loop)?;
                return self.acted(given, ());
            }
            "drag_and_drop" => {
                let (source, end) =
                    (document.within(given, "source")?, document.within(given, "target")?);
                self.perform(tab, given, &mut |page| page.drag(&source.target, &end.target))?;
                return self.acted(given, ());
            }
            _ if given.takes_selector() => {
                return self.locator_member(&document.within(given, "selector")?, given);
            }
            _ => return self.locator_member(document, given),
        })
    }

    /// Runs `expression` in a document, with `arg`.
    pub(super) fn evaluate_in(
        &mut self,
        document: &Locator,
        given: &Given,
    ) -> Outcome<serde_json::Value> {
        let (source, argument, root) =
            (given.text("expression")?, given.value("arg"), document.root());
        let (argument, subject) = match locator_in(&argument) {
            Some(element) => (serde_json::Value::Null, Subject::One(&element.target)),
            None if document.target.is_page() => (argument.to_json()?, Subject::Page),
            None => (argument.to_json()?, Subject::Beside(&root)),
        };
        Ok(self.on_tab(&document.tab, |page| page.evaluate(source, &argument, subject))?)
    }

    /// Unlike all else, this leaves the current tab as it is.
    pub(in crate::session) fn url_in(&mut self, tab: &TargetId) -> Result<String> {
        self.reopen_page()?;
        self.desk.tabs.drain();
        match self.desk.tabs.url_of(tab) {
            Some(url) => Ok(url.into()),
            None => self.page().turn_to(tab).map(|()| String::new()),
        }
    }

    fn navigate(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let (url, until) = (given.maybe_text("url")?, load_state(given, "wait_until")?);
        self.progress(given.name());
        self.page().turn_to(tab)?;
        self.prepare_to_browse(url)?;
        let allowed = given.timeout()?;
        let budget = allowed
            .map_or(self.caller.budget.clone(), |allowed| self.caller.budget.within(allowed));
        let page: &mut Page = &mut self.desk.tabs.page(&budget, &mut self.gate);
        let landed: Result<Landing> = match given.name() {
            "goto" => page.goto(url.unwrap_or_default()),
            "reload" => page.reload(),
            name => page.go(if name == "go_back" { -1 } else { 1 }),
        };
        self.just_settled = self.desk.tabs.take_settled();
        let landing = match (landed, allowed) {
            (Err(error), Some(allowed))
                if error.kind == ErrorKind::Deadline && self.caller.budget.check().is_ok() =>
            {
                bail!(
                    Timeout,
                    "Timeout {}ms exceeded. The page is still loading.",
                    allowed.as_millis()
                )
            }
            (landed, _) => landed?,
        };
        until.map_or(Ok(()), |state| self.wait_for_load(tab, state, given))?;
        self.acted(given, Thing::Landing(landing))
    }

    fn frames_in(&mut self, tab: &TargetId) -> Result<Vec<(Locator, FrameInfo)>> {
        let page = Locator::page(tab);
        let located = |info: FrameInfo| {
            let element = info
                .element
                .as_deref()
                .map(|name| Target::page().descend(&Target::parse(name)?))
                .transpose()?;
            Ok((element.map_or(page.clone(), |element| page.with(element)), info))
        };
        self.on_tab(tab, |page| page.frames())?.into_iter().map(located).collect()
    }

    fn find_frame(&mut self, tab: &TargetId, given: &Given) -> Outcome<Value> {
        let (name, url) = (given.maybe_text("name")?, given.get("url"));
        if name.is_none() && url.is_none() {
            bail!(Usage, "frame() needs a name or url=.");
        }
        for (frame, info) in self.frames_in(tab)? {
            if name.is_none_or(|name| name == info.name)
                && url.map_or(Ok(true), |url| fits_url(self, url, &info.url))?
            {
                return Ok(Thing::Frame(frame).into());
            }
        }
        Ok(Value::None)
    }
}
