//! Single facts about elements, frames and a page's loading, for locators.

use crate::base::Result;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault};
use crate::page::guard::permit;
use crate::page::input::mouse::Point;
use crate::page::locate::selector::{Filter, Target};
use crate::page::locate::{self, MatchRule};
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::targets::switch;
use crate::snapshot::{Key, clean};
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
    /// The computed value of a CSS property.
    Style(&'a str),
    InViewport,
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

/// Waits for the target as an action does, but a hidden one will do.
pub fn property(page: &mut Page, target: &Target, property: Property) -> Result<Value> {
    if let Some(value) = read_sole_match(page, target, property)? {
        return Ok(value);
    }
    locate::with_target(page, target, MatchRule::Only, |page, key| {
        allow_reading(page, property)?;
        let values: Vec<Value> = page.js(key.document, "propertiesOf", ([key.node], property))?;
        Ok(values.into_iter().next().unwrap_or_default())
    })
}

/// Finds and reads in one call. `None` unless one element of the top document matches and is seen.
fn read_sole_match(page: &mut Page, target: &Target, property: Property) -> Result<Option<Value>> {
    let leaves_document = target.root.is_some() || target.steps.contains(&Filter::Frame);
    if leaves_document || may_be_secret(property) || page.tabs.step_facts.wants(target) {
        return Ok(None);
    }
    let read = documents::top_document(page).and_then(|top| {
        page.js::<Vec<Value>>(top, "propertyOfSoleMatch", (&target.steps, property))
    });
    match read {
        Err(Fault::Gone(_) | Fault::Stale(_) | Fault::NotYet(_)) => Ok(None),
        read => Ok(read?.pop()),
    }
}

/// One value for each present match.
pub fn properties(page: &mut Page, target: &Target, property: Property) -> Result<Vec<Value>> {
    locate::with_matches(page, target, |page, found| {
        allow_reading(page, property)?;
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

fn may_be_secret(property: Property) -> bool {
    property == Property::Value
}

fn allow_reading(page: &mut Page, property: Property) -> Attempt<()> {
    if may_be_secret(property) { permit::refuse_near_secrets(page) } else { Ok(()) }
}

pub fn count(page: &mut Page, target: &Target) -> Result<usize> {
    locate::with_matches(page, target, |_, found| {
        Ok(found.iter().map(|matches| matches.all.len()).sum())
    })
}

/// The present matches, each by a ref of its own.
pub fn elements(page: &mut Page, target: &Target) -> Result<Vec<Target>> {
    locate::with_matches(page, target, |page, found| {
        let keys = found
            .iter()
            .flat_map(|matches| matches.all.iter().map(|node| Key::new(matches.document, *node)));
        Ok(keys.map(|key| Target::of_ref(page.tabs.refs.name(key))).collect())
    })
}

/// The top left and bottom right corners in the tab, unless the element is not drawn.
pub fn bounding_box(page: &mut Page, target: &Target) -> Result<Option<(Point, Point)>> {
    locate::with_target(page, target, MatchRule::Only, |page, key| {
        let corners = page.js(key.document, "visibleCorners", [key.node])?;
        let corners = documents::points_in_tab(page, key.document, corners)?;
        let extreme = |pick: fn(f64, f64) -> f64| {
            corners.iter().copied().reduce(|a, b| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) })
        };
        Ok(extreme(f64::min).zip(extreme(f64::max)))
    })
}

pub fn load_state(page: &mut Page) -> Result<LoadState> {
    let tab = switch::current_tab(page)?;
    if page.tabs.targets.main_frame(&tab).is_some_and(|top| top.is_loading()) {
        return Ok(LoadState::Loading);
    }
    if !documents::with_document(page, |page, top| page.js::<bool>(top, "isLoaded", NO_ARGS))? {
        return Ok(LoadState::Parsed);
    }
    let frames = page.tabs.targets.frames_of(&tab);
    let is_busy = page.tabs.requests.iter().any(|request| frames.contains(&request.frame));
    Ok(if is_busy { LoadState::Loaded } else { LoadState::Idle })
}

/// Whether anything that the target matches can be seen now.
pub fn is_visible(page: &mut Page, target: &Target) -> Result<bool> {
    documents::with_document(page, |page, _| match locate::find_matches(page, target, 1) {
        Err(Fault::Stale(_)) => Ok(false),
        found => Ok(found?.iter().any(|matches| matches.visible_count > 0)),
    })
}

#[derive(Debug, Clone, PartialEq)]
pub struct FrameInfo {
    pub url: String,
    pub name: String,
    /// The `iframe` element; `None` for the page itself.
    pub element: Option<String>,
}

/// The page, then its frames that can be seen.
pub fn frames(page: &mut Page) -> Result<Vec<FrameInfo>> {
    documents::with_document(page, |page, top| {
        let mut frames = Vec::new();
        for document in std::iter::once(top).chain(documents::shown_frames(page)?) {
            let element = documents::owner_of(page, document)?
                .map(|owner| page.tabs.refs.name(owner).to_string());
            let frame = page
                .tabs
                .worlds
                .get(document)
                .and_then(|world| page.tabs.targets.frame(&world.frame));
            frames.extend(frame.map(|frame| FrameInfo {
                url: frame.url.clone(),
                name: clean(&frame.name),
                element,
            }));
        }
        Ok(frames)
    })
}
