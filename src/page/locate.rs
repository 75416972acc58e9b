//! From a target to the element that it means, waiting briefly for it to be ready.

use super::capture::{Extent, Scope};
use super::fault::{Attempt, Fault, optional};
use super::{Filter, Page, Target};
use crate::base::{Error, ErrorKind, Result, after};
use crate::snapshot::{DocumentId, Item, Key, NodeId, Ref};
use crate::{bail, refuse};
use serde::Deserialize;
use std::time::{Duration, Instant};

const MOST_LISTED: usize = 6;
/// How much of a page is searched for closed shadow roots when a selector finds nothing.
const DISCOVERY_CHARS: usize = 100_000;

/// Which of a selector's matches is meant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pick {
    /// The only visible one. A hidden one will do if it is alone: the caller says what is wrong
    /// with it.
    Only,
    LastVisible,
}

/// A selector's matches in one document.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Matches {
    #[serde(skip)]
    pub document: DocumentId,
    pub all: Vec<NodeId>,
    pub visible: Vec<NodeId>,
    pub visible_count: usize,
    last_visible: Option<NodeId>,
    /// The one visible match whose whole text was asked for.
    exact: Option<NodeId>,
}

impl Page<'_> {
    /// Finds the target and runs `work` on it, again while either says "not yet", for the action
    /// timeout at most. `work` must send no input before it can no longer say so.
    pub(super) fn with_target<T>(
        &mut self,
        target: &Target,
        pick: Pick,
        mut work: impl FnMut(&mut Self, Key) -> Attempt<T>,
    ) -> Result<T> {
        let mut deadline = after(self.tabs.options.action_timeout);
        let mut first_try = true;
        loop {
            let found = self.locate(target, pick, std::mem::take(&mut first_try));
            match found.and_then(|key| key.map(|key| work(self, key)).transpose()) {
                Ok(Some(value)) => return Ok(value),
                failed => self.before_next_try(target, failed.err(), &mut deadline)?,
            }
        }
    }

    /// Fails unless another try may do better. With no `fault`, nothing matched.
    fn before_next_try(
        &mut self,
        target: &Target,
        fault: Option<Fault>,
        deadline: &mut Instant,
    ) -> Result<()> {
        match fault {
            Some(Fault::Again) => {
                *deadline = after(self.tabs.options.action_timeout);
                Ok(())
            }
            Some(Fault::Stale(why))
                if target.lone_ref().is_some() || self.root_is_stale(target)? =>
            {
                Err(self.stale(target, &why))
            }
            None | Some(Fault::NotYet(_) | Fault::Stale(_) | Fault::Gone(_))
                if Instant::now() < *deadline =>
            {
                self.pause(*deadline)
            }
            None => Err(self.no_match(target)),
            Some(Fault::Stale(_)) => refuse!("the page keeps replacing {target}."),
            Some(fault) => Err(fault.into()),
        }
    }

    /// Waits for about a frame before something is tried again.
    pub(super) fn pause(&mut self, deadline: Instant) -> Result<()> {
        self.wait_until(deadline.min(after(Duration::from_millis(25))), |_| false).map(drop)
    }

    fn root_is_stale(&mut self, target: &Target) -> Result<bool> {
        let Some(root) = target.root else { return Ok(false) };
        let checked =
            self.key_of(root).and_then(|key| self.js::<Item>(key.document, "check", [key.node]));
        Ok(optional(checked)?.is_none())
    }

    fn stale(&mut self, target: &Target, why: &str) -> Error {
        let name = target.root.map_or_else(|| target.to_string(), |root| root.to_string());
        let since = match self.outcome() {
            Ok(diff) if diff != super::changes::NO_CHANGES => {
                format!("Since you last looked:\n{diff}")
            }
            _ => "Use a ref from the latest view, or snap().".into(),
        };
        ErrorKind::StaleRef.before_input(&format!("{name} is stale: {why}."), &since)
    }

    fn no_match(&mut self, target: &Target) -> Error {
        let words = target.to_string();
        let words = ["text=", "label=", "role=", "name="]
            .iter()
            .fold(words, |words, engine| words.replace(engine, " "));
        let near = self.top_document().and_then(|top| {
            let items: Vec<Item> = self.js(top, "nearMisses", [words])?;
            Ok(items
                .iter()
                .map(|item| format!("\n- {}", self.mention(top, item)))
                .collect::<String>())
        });
        let advice = match near {
            Ok(near) if !near.is_empty() => format!("Near misses:{near}"),
            _ => "Look with snap() or find(), or wait(selector=…) if it is still to come.".into(),
        };
        Error::refusal(format!("nothing matches {target}. {advice}"))
    }

    pub(super) fn key_of(&mut self, name: Ref) -> Attempt<Key> {
        let top = self.top_document()?;
        let Some(key) = self.tabs.refs.key(name) else {
            if self.tabs.refs.was_given(name) {
                return Err(Fault::Stale("its element or its page is gone".into()));
            }
            bail!(StaleRef, "There is no ref {name} in this session. Take refs from snap().");
        };
        let tab_of = |document| {
            self.tabs.worlds.get(&document).and_then(|world| self.tabs.sessions.get(&world.session))
        };
        match tab_of(key.document)
            .filter(|tab| Some(*tab) != tab_of(top))
            .and_then(|tab| self.tabs.index_of(tab))
        {
            Some(index) => refuse!(
                "{name} is in tab {index}, which is not the current one. Call \
                 use({index}) first."
            ),
            None => Ok(key),
        }
    }

    fn locate(&mut self, target: &Target, pick: Pick, discover: bool) -> Attempt<Option<Key>> {
        if let Some(name) = target.lone_ref() {
            return self.key_of(name).map(Some);
        }
        let mut found = self.matches(target, MOST_LISTED)?;
        if discover && found.iter().all(|matches| matches.all.is_empty()) {
            self.discover_closed_roots()?;
            found = self.matches(target, MOST_LISTED)?;
        }
        self.choose(target, &found, pick)
    }

    /// Only a walk finds closed shadow roots, and selectors see into those that are known.
    pub(super) fn discover_closed_roots(&mut self) -> Attempt<()> {
        let top = self.top_document()?;
        self.capture(
            top,
            Scope::default(),
            Extent { prose: true, ..Extent::filling(DISCOVERY_CHARS) },
        )
        .map(drop)
    }

    fn choose(&mut self, target: &Target, found: &[Matches], pick: Pick) -> Attempt<Option<Key>> {
        let each = |read: fn(&Matches) -> Option<NodeId>| {
            found.iter().filter_map(move |matches| Some(Key::new(matches.document, read(matches)?)))
        };
        let visible: usize = found.iter().map(|matches| matches.visible_count).sum();
        let hidden: usize = found.iter().map(|matches| matches.all.len()).sum();
        if visible == 1 || (visible > 0 && pick == Pick::LastVisible) {
            return Ok(each(|matches| matches.last_visible).next_back());
        }
        if visible == 0 && (hidden > 1 || (hidden == 1 && pick == Pick::LastVisible)) {
            return Err(Fault::NotYet(format!("what matches {target} is not visible").into()));
        }
        if visible == 0 {
            return Ok(each(|matches| matches.all.first().copied()).next());
        }
        if let ([exact], 1) = (
            &each(|matches| matches.exact).collect::<Vec<_>>()[..],
            each(|matches| matches.last_visible).count(),
        ) {
            return Ok(Some(*exact));
        }
        let mut listed = String::new();
        for matches in found.iter().filter(|matches| matches.visible_count > 0).take(MOST_LISTED) {
            for item in self.js::<Vec<Item>>(matches.document, "mentionAll", [&matches.visible])? {
                listed += &format!("\n- {}", self.mention(matches.document, &item));
            }
        }
        refuse!(
            "{target} matches {visible} visible elements. Use the ref of the one you \
             mean:{listed}"
        );
    }

    /// The matches in the page; if none is visible there, those in its frames too.
    pub(super) fn matches(&mut self, target: &Target, most: usize) -> Attempt<Vec<Matches>> {
        let found = vec![self.matches_in_place(target, most)?];
        let stays =
            !target.into_frames || target.root.is_some() || target.steps.contains(&Filter::Frame);
        if stays || found[0].visible_count > 0 {
            return Ok(found);
        }
        self.add_matches_in_frames(target, most, found)
    }

    pub(super) fn add_matches_in_frames(
        &mut self,
        target: &Target,
        most: usize,
        mut found: Vec<Matches>,
    ) -> Attempt<Vec<Matches>> {
        for document in self.shown_frames()? {
            let running = self.start_js(document, "query", (&target.steps, (), most));
            let matches = running.and_then(|running| {
                self.finish_js::<Matches>(running, Some(after(self.tabs.frame_patience())))
            });
            found.extend(optional(matches)?.map(|matches| Matches { document, ..matches }));
        }
        Ok(found)
    }

    pub(super) fn matches_in_place(&mut self, target: &Target, most: usize) -> Attempt<Matches> {
        let mut within = target.root.map(|name| self.key_of(name)).transpose()?;
        let mut document = within.map_or_else(|| self.top_document(), |key| Ok(key.document))?;
        let mut stages = target.steps.split(|step| *step == Filter::Frame).peekable();
        while let Some(steps) = stages.next() {
            // A ref of a frame stands for what the frame shows.
            if let Some(inner) = within
                .filter(|_| !steps.is_empty())
                .map(|key| self.document_inside(key))
                .transpose()?
                .flatten()
            {
                (document, within) = (inner, None);
            }
            let matches = Matches {
                document,
                ..self.js(document, "query", (steps, within.map(|key| key.node), most))?
            };
            if stages.peek().is_none() {
                return Ok(matches);
            }
            let Some(frame) = self.choose(target, &[matches], Pick::Only)? else { break };
            let Some(inner) = self.document_inside(frame)? else {
                refuse!("{target} names something that is not a frame.")
            };
            (document, within) = (inner, None);
        }
        Ok(Matches { document, ..Matches::default() })
    }

    /// The documents of the current tab's child frames that answer and can be seen.
    pub(super) fn shown_frames(&mut self) -> Attempt<Vec<DocumentId>> {
        let tab = self.tabs.current.clone().ok_or_else(Fault::gone)?;
        let mut shown = Vec::new();
        for frame in self.tabs.frames_of(&tab).into_iter().skip(1) {
            let Some(document) = self.frame_document(&frame)? else { continue };
            let visible = self.owners_of(document).and_then(|owners| {
                owners.iter().try_fold(true, |visible, owner| {
                    Ok(visible && self.js(owner.document, "isShown", [owner.node])?)
                })
            });
            shown.extend(optional(visible)?.filter(|visible| *visible).map(|_| document));
        }
        Ok(shown)
    }

    /// A child frame's document, unless the frame is not answering.
    pub(super) fn frame_document(
        &mut self,
        frame: &crate::cdp::page::FrameId,
    ) -> Result<Option<DocumentId>> {
        if self
            .tabs
            .frames
            .get(frame)
            .is_none_or(|frame| frame.stalled || frame.navigating().is_some())
        {
            return Ok(None);
        }
        let document = self.document_in(frame, Some(after(self.tabs.frame_patience())));
        if let Some(frame) =
            self.tabs.frames.get_mut(frame).filter(|_| matches!(document, Err(Fault::Slow)))
        {
            frame.stalled = true;
        }
        optional(document)
    }

    /// Whether anything that the target matches can be seen now.
    pub fn is_visible(&mut self, target: &Target) -> Result<bool> {
        self.reading(|page, _| match page.matches(target, 1) {
            Err(Fault::Stale(_)) => Ok(false),
            found => Ok(found?.iter().any(|matches| matches.visible_count > 0)),
        })
    }
}
