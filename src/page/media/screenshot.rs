//! Screenshots, with what must not be seen painted out in every frame.

use super::image::{Image, Rect, from_base64};
use super::whole_page;
use crate::base::{Result, after};
use crate::cdp::page::{BringToFront, CaptureScreenshot, Clip};
use crate::page::fault::{Attempt, Fault};
use crate::page::input::mouse::Point;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::read::capture::{self, Extent, Scope};
use crate::page::read::view::VisiblePlace;
use crate::page::runtime::calls;
use crate::page::runtime::documents::{self, DocumentState};
use crate::page::runtime::operations::NO_ARGS;
use crate::page::{Page, input};
use crate::snapshot::{DocumentId, Key, Line, NodeId, Style, render};
use crate::{bail, refuse};
use serde::Deserialize;
use std::time::Duration;

/// Chrome cannot draw a larger picture.
pub(super) const LARGEST_SIDE: f64 = 16_000.0;
/// Below this, text cannot be read, so a tall page is cut rather than scaled further.
const SMALLEST_SCALE: f64 = 0.5;
const FRAMES_TO_DRAW: usize = 4;
/// A frame may really be of one colour, so not many.
const BLANK_RETRIES: usize = 3;
/// Enough of a walk to cover what one picture can show.
const ANNOTATED_CHARS: usize = 30_000;

#[derive(Debug, Clone, Default)]
pub struct ScreenshotOptions {
    pub full_page: bool,
    /// With `full_page`: have the page draw what is lazy or scrolls in a box. Playwright does not.
    pub unfolds: bool,
    pub target: Option<Target>,
    /// Draw each control's ref.
    pub annotate: bool,
    pub mask: Vec<Target>,
    /// In pixels. A larger picture is scaled or cut, with a notice.
    pub longest_side: Option<u32>,
}

pub struct Screenshot {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
}

impl Screenshot {
    pub const USUAL_QUALITY: u8 = 80;

    /// Whether a file of this name is expected to be a JPEG.
    pub fn is_jpeg_name(name: &str) -> bool {
        [".jpg", ".jpeg"].iter().any(|ending| name.to_lowercase().ends_with(ending))
    }

    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        Image::decode(&self.png)?.encode_jpeg(quality)
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metrics {
    x: f64,
    y: f64,
    pub width: f64,
    pub height: f64,
    full_width: f64,
    pub full_height: f64,
    pub pixel_ratio: f64,
    scroll_bar: f64,
}

pub fn screenshot(page: &mut Page, shot: &ScreenshotOptions) -> Result<Screenshot> {
    let subject = match &shot.target {
        Some(target) => Some(locate::with_target(page, target, MatchRule::Only, |page, key| {
            page.js::<Vec<Point>>(key.document, "locate", (key.node, true))?;
            Ok(key)
        })?),
        None => None,
    };
    documents::with_document(page, |page, top| {
        capture::discover_closed_roots(page)?;
        let take = |page: &mut Page| take_masked(page, top, shot, subject);
        if shot.full_page && shot.unfolds && subject.is_none() {
            whole_page::while_unfolded(page, top, take)
        } else {
            take(page)
        }
    })
}

fn take_masked(
    page: &mut Page,
    top: DocumentId,
    shot: &ScreenshotOptions,
    subject: Option<Key>,
) -> Attempt<Screenshot> {
    // A frame that has only just come into view is still blank.
    for document in documents::shown_frames(page)?.into_iter().take(FRAMES_TO_DRAW) {
        for _ in 0..3 {
            page.js::<()>(document, "nextFrame", NO_ARGS)?;
        }
    }
    let labels = if shot.annotate { ref_labels(page, top, shot.full_page)? } else { Vec::new() };
    // The zones are located before and after, so that a page that moves meanwhile cannot
    // slip out from under them.
    for _ in 0..3 {
        let metrics: Metrics = page.js(top, "pageMetrics", NO_ARGS)?;
        let zones = hidden_zones(page, top, &shot.mask)?;
        let (clip, beyond) = capture_area(page, shot, subject, &metrics)?;
        let taken = take_drawn_picture(page, clip, beyond, &metrics)?;
        if zones.is_empty()
            || (page.js::<Metrics>(top, "pageMetrics", NO_ARGS)?.y == metrics.y
                && hidden_zones(page, top, &shot.mask)? == zones)
        {
            // For a picture beyond the viewport Chrome takes the scroll bar away, which
            // shifts the layout.
            let shift = if beyond { metrics.scroll_bar } else { 0.0 };
            let zones: Vec<Rect> =
                zones.iter().map(|zone| Rect { right: zone.right + shift, ..*zone }).collect();
            return Ok(paint(taken, clip, &metrics, &zones, &labels)?);
        }
    }
    bail!(
        Failed,
        "No screenshot was taken: the fields that must be masked keep moving. Try again when \
             the page is still."
    )
}

/// A picture beyond the viewport resizes the tab, so a frame can be late for several in a row.
fn take_drawn_picture(
    page: &mut Page,
    clip: Clip,
    beyond: bool,
    metrics: &Metrics,
) -> Attempt<Vec<u8>> {
    let frames = if beyond { filled_frames(page)? } else { Vec::new() };
    let mut taken = take_steady_picture(page, clip, beyond)?;
    if frames.is_empty() {
        return Ok(taken);
    }
    for _ in 0..BLANK_RETRIES {
        let image = Image::decode(&taken)?;
        if !frames.iter().any(|frame| image.is_flat(in_picture(frame, &image, clip, metrics))) {
            break;
        }
        taken = take_picture(page, clip, beyond)?;
    }
    Ok(taken)
}

/// The insides of the shown frames that hold something, less a margin for a layout that shifts.
fn filled_frames(page: &mut Page) -> Attempt<Vec<Rect>> {
    const MARGIN: f64 = 16.0;
    let mut insides = Vec::new();
    for document in documents::shown_frames(page)?.into_iter().take(FRAMES_TO_DRAW) {
        let Metrics { width, height, .. } = page.js(document, "pageMetrics", NO_ARGS)?;
        if width.min(height) > 4.0 * MARGIN
            && !page.js::<DocumentState>(document, "pageState", NO_ARGS)?.empty
        {
            let (right, bottom) = (width - MARGIN, height - MARGIN);
            let corners = [(MARGIN, MARGIN), (right, MARGIN), (right, bottom), (MARGIN, bottom)];
            insides.extend(rects_in_tab(
                page,
                document,
                corners.map(|(x, y)| Point { x, y }).into(),
            )?);
        }
    }
    Ok(insides)
}

/// Frames are drawn by processes of their own, which may be late. Two pictures alike show that
/// they were not.
fn take_steady_picture(page: &mut Page, clip: Clip, beyond: bool) -> Attempt<Vec<u8>> {
    let mut last = take_picture(page, clip, beyond)?;
    if documents::shown_frames(page)?.is_empty() {
        return Ok(last);
    }
    for _ in 0..2 {
        let next = take_picture(page, clip, beyond)?;
        if next == last {
            break;
        }
        last = next;
    }
    Ok(last)
}

/// Chrome draws a picture only of the tab in front, and another session may take the front
/// meanwhile.
fn take_picture(page: &mut Page, clip: Clip, capture_beyond_viewport: bool) -> Attempt<Vec<u8>> {
    let session = input::input_session(page)?;
    for seconds in [5, 15, 40] {
        if !page.tabs.is_borrowed() {
            calls::call_browser(page, Some(&session), &BringToFront {})?;
        }
        let taking =
            calls::send(page, &session, &CaptureScreenshot { clip, capture_beyond_viewport });
        match calls::receive(page, taking, Some(after(Duration::from_secs(seconds)))) {
            Err(Fault::Slow) => {}
            taken => return Ok(from_base64(&taken?.data)?),
        }
    }
    Err(Fault::Slow)
}

/// The part of the document to capture, and whether it reaches beyond the viewport.
fn capture_area(
    page: &mut Page,
    shot: &ScreenshotOptions,
    subject: Option<Key>,
    metrics: &Metrics,
) -> Attempt<(Clip, bool)> {
    let viewport = Rect { left: 0.0, top: 0.0, right: metrics.width, bottom: metrics.height };
    let area = match subject {
        Some(key) => {
            let corners = page.js(key.document, "locate", (key.node, false))?;
            rects_in_tab(page, key.document, corners)?.pop().ok_or_else(Fault::gone)?
        }
        None if shot.full_page => Rect {
            left: -metrics.x,
            top: -metrics.y,
            right: metrics.full_width - metrics.x,
            bottom: metrics.full_height - metrics.y,
        },
        None => viewport,
    };
    let beyond = area.left < 0.0
        || area.top < 0.0
        || area.right > viewport.right
        || area.bottom > viewport.bottom;
    let (width, height) = ((area.right - area.left).max(1.0), (area.bottom - area.top).max(1.0));
    let side = shot.longest_side.map_or(LARGEST_SIDE, f64::from) / metrics.pixel_ratio;
    let least = if shot.longest_side.is_some() { SMALLEST_SCALE } else { 1.0 };
    let scale = (side / height).max(least).min(side / width).min(1.0);
    let clip = Clip {
        x: area.left + metrics.x,
        y: area.top + metrics.y,
        width,
        height: height.min(side / scale).floor(),
        scale,
    };
    if clip.height < height.floor() {
        page.notice(format!(
            "The screenshot was cut to the top {:.0} of {height:.0} px. Scroll, or give a target, \
             for the rest.",
            clip.height
        ));
    }
    if scale < 1.0 {
        page.notice(format!("The screenshot was scaled to {:.0}%.", scale * 100.0));
    }
    Ok((clip, beyond))
}

/// Every zone to paint out, in the viewport's coordinates. A frame that cannot be asked is
/// painted out whole.
fn hidden_zones(page: &mut Page, top: DocumentId, masks: &[Target]) -> Attempt<Vec<Rect>> {
    let mut zones = Vec::new();
    let documents: Vec<DocumentId> =
        std::iter::once(top).chain(documents::shown_frames(page)?).collect();
    for document in &documents {
        let mut asked = Vec::new();
        for inner in &documents {
            asked.extend(
                documents::owner_of(page, *inner)?
                    .filter(|owner| owner.document == *document)
                    .map(|owner| owner.node),
            );
        }
        let corners = page.js(*document, "sensitiveZones", [asked])?;
        zones.extend(rects_in_tab(page, *document, corners)?);
        if page.guard.has_secrets() {
            let texts: Vec<(NodeId, String)> = page.js(*document, "shownTexts", NO_ARGS)?;
            let revealing = texts.iter().filter(|(_, text)| page.guard.holds_secret(text));
            let nodes: Vec<NodeId> = revealing.map(|(node, _)| *node).collect();
            let corners = page.js(*document, "textZones", [nodes])?;
            zones.extend(rects_in_tab(page, *document, corners)?);
        }
    }
    for mask in masks {
        let in_page = vec![locate::matches_in_place(page, mask, usize::MAX >> 12)?];
        let found = if mask.root.is_some() {
            in_page
        } else {
            locate::add_matches_in_frames(page, mask, usize::MAX >> 12, in_page)?
        };
        if found.iter().all(|matches| matches.all.is_empty()) {
            refuse!("no screenshot was taken, because nothing matches the mask {mask}.");
        }
        for matches in found {
            let corners: Vec<Vec<Point>> = page.js(matches.document, "zonesOf", [matches.all])?;
            zones.extend(rects_in_tab(page, matches.document, corners.concat())?);
        }
    }
    Ok(zones)
}

/// Each four corners in a frame as a rectangle in the tab.
fn rects_in_tab(page: &mut Page, document: DocumentId, corners: Vec<Point>) -> Attempt<Vec<Rect>> {
    let corners = documents::points_in_tab(page, document, corners)?;
    let bounds = |four: &[Point]| {
        let (xs, ys) = (four.iter().map(|corner| corner.x), four.iter().map(|corner| corner.y));
        Rect {
            left: xs.clone().fold(f64::MAX, f64::min),
            top: ys.clone().fold(f64::MAX, f64::min),
            right: xs.fold(f64::MIN, f64::max),
            bottom: ys.fold(f64::MIN, f64::max),
        }
    };
    Ok(corners.chunks_exact(4).map(bounds).collect())
}

/// The controls from the top of the picture onward, with their refs.
fn ref_labels(page: &mut Page, top: DocumentId, full_page: bool) -> Attempt<Vec<(Rect, String)>> {
    let attention: VisiblePlace = page.js(top, "attention", NO_ARGS)?;
    let key = |node| Key::new(top, node);
    let scope = Scope {
        root: attention.modal.map(key),
        start: if full_page { None } else { attention.start.map(key) },
    };
    let tree = capture::capture(page, top, scope, Extent::filling(ANNOTATED_CHARS))?.tree;
    let lines = render(&tree, scope.start, Style { wrap: 1500, interactive: true, urls: false });
    let keys: Vec<Key> = lines.iter().flat_map(Line::refs).collect();
    let mut labels = Vec::new();
    for group in keys.chunk_by(|a, b| a.document == b.document) {
        let corners: Vec<Vec<Point>> = page.js(
            group[0].document,
            "zonesOf",
            [group.iter().map(|key| key.node).collect::<Vec<_>>()],
        )?;
        let seen = group
            .iter()
            .zip(&corners)
            .filter(|(_, corners)| !corners.is_empty())
            .map(|(key, _)| *key);
        let rects = rects_in_tab(page, group[0].document, corners.concat())?;
        labels.extend(
            rects
                .into_iter()
                .zip(seen)
                .map(|(rect, key)| (rect, page.tabs.refs.name(key).to_string())),
        );
    }
    Ok(labels)
}

/// From the viewport's coordinates to the picture's pixels.
fn in_picture(zone: &Rect, image: &Image, clip: Clip, metrics: &Metrics) -> Rect {
    let factor = image.width() / clip.width;
    let (across, down) =
        (|x: f64| (x + metrics.x - clip.x) * factor, |y: f64| (y + metrics.y - clip.y) * factor);
    Rect {
        left: across(zone.left),
        top: down(zone.top),
        right: across(zone.right),
        bottom: down(zone.bottom),
    }
}

fn paint(
    mut png: Vec<u8>,
    clip: Clip,
    metrics: &Metrics,
    zones: &[Rect],
    labels: &[(Rect, String)],
) -> Result<Screenshot> {
    if !zones.is_empty() || !labels.is_empty() {
        let mut image = Image::decode(&png)?;
        for zone in zones {
            image.mask(in_picture(zone, &image, clip, metrics));
        }
        for (zone, name) in labels {
            let zone = in_picture(zone, &image, clip, metrics);
            if zone.bottom > 0.0 {
                image.label(zone, name);
            }
        }
        png = image.encode()?;
    }
    // The size is the first thing in a PNG's header.
    let number_at = |at: usize| {
        png.get(at..)
            .and_then(|rest| rest.first_chunk())
            .map_or(0, |bytes| u32::from_be_bytes(*bytes))
    };
    Ok(Screenshot { width: number_at(16), height: number_at(20), png })
}
