//! Single facts about elements and about a page's loading, for locators.

use super::fault::{Attempt, Fault};
use super::frame::main_frame_of;
use super::locate::{Matches, Pick};
use super::world::NO_ARGS;
use super::{Page, Point, Target};
use crate::base::Result;
use crate::snapshot::Key;
use serde::Serialize;
use serde_json::Value;

/// What `js/inspect.js` can tell of an element.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "is", content = "name", rename_all = "snake_case")]
pub enum Property<'a> {
    InnerText,
    TextContent,
    /// The text that `text=` matches against.
    ShownText,
    InnerHtml,
    /// The element's own markup, after its document's doctype.
    Markup,
    /// The title of its document.
    Title,
    /// The size of its document's view.
    Viewport,
    Attribute(&'a str),
    Value,
    Visible,
    Enabled,
    Editable,
    Checked,
    Focused,
    Empty,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum LoadState {
    Loading,
    Parsed,
    Loaded,
    /// Loaded, with no request open.
    Idle,
}

impl Page<'_> {
    /// Waits for the target as an action does, but a hidden one will do.
    pub fn property(&mut self, target: &Target, property: Property) -> Result<Value> {
        self.with_target(target, Pick::Only, |page, key| {
            page.allow_reading(property)?;
            let values: Vec<Value> =
                page.js(key.document, "propertiesOf", ([key.node], property))?;
            Ok(values.into_iter().next().unwrap_or_default())
        })
    }

    /// One value for each present match.
    pub fn properties(&mut self, target: &Target, property: Property) -> Result<Vec<Value>> {
        self.with_matches(target, |page, found| {
            page.allow_reading(property)?;
            let mut values = Vec::new();
            for matches in found {
                values.extend(page.js::<Vec<Value>>(
                    matches.document,
                    "propertiesOf",
                    (&matches.all, property),
                )?);
            }
            Ok(values)
        })
    }

    fn allow_reading(&mut self, property: Property) -> Attempt<()> {
        if property == Property::Value { self.refuse_near_secrets() } else { Ok(()) }
    }

    pub fn count(&mut self, target: &Target) -> Result<usize> {
        self.with_matches(target, |_, found| {
            Ok(found.iter().map(|matches| matches.all.len()).sum())
        })
    }

    /// The present matches, each by a ref of its own.
    pub fn elements(&mut self, target: &Target) -> Result<Vec<Target>> {
        self.with_matches(target, |page, found| {
            let keys = found.iter().flat_map(|matches| {
                matches.all.iter().map(|node| Key::new(matches.document, *node))
            });
            Ok(keys.map(|key| Target::of_ref(page.tabs.refs.name(key))).collect())
        })
    }

    /// Runs `read` on all the matches, afresh if the page replaces one of them meanwhile.
    pub(super) fn with_matches<T>(
        &mut self,
        target: &Target,
        mut read: impl FnMut(&mut Self, &[Matches]) -> Attempt<T>,
    ) -> Result<T> {
        const TRIES: usize = 5;
        self.reading(|page, _| {
            let mut once = || {
                let found = match target.lone_ref() {
                    Some(name) => {
                        let key = page.key_of(name)?;
                        page.js::<Value>(
                            key.document,
                            "propertiesOf",
                            ([key.node], Property::Visible),
                        )?;
                        vec![Matches::only(key)]
                    }
                    None => page.matches(target, u32::MAX as usize)?,
                };
                read(page, &found)
            };
            (1..TRIES)
                .map(|_| once())
                .find(|attempt| !matches!(attempt, Err(Fault::Stale(_))))
                .unwrap_or_else(once)
        })
    }

    /// The top left and bottom right corners in the tab, unless the element is not drawn.
    pub fn bounding_box(&mut self, target: &Target) -> Result<Option<(Point, Point)>> {
        self.with_target(target, Pick::Only, |page, key| {
            let corners = page.js(key.document, "visibleCorners", [key.node])?;
            let corners = page.points_in_tab(key.document, corners)?;
            let extreme = |pick: fn(f64, f64) -> f64| {
                corners
                    .iter()
                    .copied()
                    .reduce(|a, b| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) })
            };
            Ok(extreme(f64::min).zip(extreme(f64::max)))
        })
    }

    pub fn load_state(&mut self) -> Result<LoadState> {
        let tab = self.current_tab()?;
        if self.tabs.frames.get(&main_frame_of(&tab)).is_some_and(|top| top.is_loading()) {
            return Ok(LoadState::Loading);
        }
        if !self.reading(|page, top| page.js::<bool>(top, "isLoaded", NO_ARGS))? {
            return Ok(LoadState::Parsed);
        }
        let frames = self.tabs.frames_of(&tab);
        let is_busy = self.tabs.requests.values().any(|request| frames.contains(&request.frame));
        Ok(if is_busy { LoadState::Loaded } else { LoadState::Idle })
    }
}

impl Matches {
    fn only(key: Key) -> Self {
        let mut matches = Self::default();
        (matches.document, matches.all) = (key.document, vec![key.node]);
        matches
    }
}
