//! Telling the documents that an action begins, and running an operation in all of them.

use super::activity::{self, Cause};
use crate::base::{Result, after};
use crate::page::Page;
use crate::page::fault::{Attempt, Fault, optional};
use crate::page::runtime::documents;
use crate::page::runtime::operations::{self, NO_ARGS, PendingOperation};
use crate::page::runtime::world::{self, World};
use crate::page::targets::frame::{Frame, main_frame_of};
use crate::snapshot::{DocumentId, Key};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::time::Duration;

/// Pages with more frames than this are pages of adverts.
const MOST_FOLLOWED_FRAMES: usize = 16;

pub fn begin_tracking(page: &mut Page, target: Option<Key>) -> Result<()> {
    documents::top_document(page)?;
    begin_in_every_frame(page, target)?;
    track_opener(page)?;
    activity::begin(page.tabs, Cause::Input);
    Ok(())
}

/// A popup may answer its opener and close. What the opener then does is the action's outcome.
fn track_opener(page: &mut Page) -> Result<()> {
    let Some(opener) = page.tabs.targets.current().and_then(|tab| tab.opener.clone()) else {
        return Ok(());
    };
    let mut running = Vec::new();
    for frame in page.tabs.targets.frames_of(&opener).iter().take(1 + MOST_FOLLOWED_FRAMES) {
        let can_answer = |frame: &&Frame| {
            !frame.stalled && page.tabs.targets.awaited_url(&frame.session).is_none()
        };
        let Some(document) =
            page.tabs.targets.frame(frame).filter(can_answer).and_then(|it| it.document)
        else {
            continue;
        };
        running.extend(optional(operations::start_js(page, document, "expectAnswer", NO_ARGS))?);
    }
    let patience = Some(after(documents::frame_patience(page.tabs) / 4));
    for running in running {
        optional(operations::finish_js::<()>(page, running, patience))?;
    }
    Ok(())
}

pub fn begin_in_every_frame(page: &mut Page, target: Option<Key>) -> Result<()> {
    let node_in = |document| [target.filter(|key| key.document == document).map(|key| key.node)];
    in_every_frame::<(), _>(page, "beginAction", node_in, Duration::ZERO, target)?;
    Ok(())
}

/// The documents go on with the last action.
pub fn resume_in_every_frame(page: &mut Page, target: Option<Key>) -> Result<()> {
    let is_loading = page.tabs.targets.top_frame().is_some_and(|top| top.is_loading());
    if !is_loading {
        in_every_frame::<(), _>(page, "resumeAction", |_| NO_ARGS, Duration::ZERO, target)?;
    }
    Ok(())
}

/// The pointer is about to move onto the target. What that starts is the coming action's work.
pub fn begin_approach(page: &mut Page, target: Key) -> Attempt<()> {
    page.js(target.document, "beginApproach", NO_ARGS)
}

/// Lets text into this field and into no other, in any frame, until the action ends.
pub fn confine_typing(page: &mut Page, field: Key, secret: bool) -> Result<()> {
    let args = |document| ((document == field.document).then_some(field.node), secret);
    in_every_frame::<(), _>(page, "beginTyping", args, Duration::ZERO, Some(field))?;
    Ok(())
}

/// Runs an operation in the current tab's frames side by side. Only the top document and the
/// target's are waited for without limit; the others get `allowance` and a little more.
pub fn in_every_frame<T: DeserializeOwned, A: Serialize>(
    page: &mut Page,
    operation: &str,
    args: impl Fn(DocumentId) -> A,
    allowance: Duration,
    target: Option<Key>,
) -> Result<Vec<(DocumentId, Result<T, Fault>)>> {
    let mut running: Vec<PendingOperation> = Vec::new();
    let documents = tracked_documents(page, target)?;
    for document in &documents {
        running.extend(optional(operations::start_js(
            page,
            *document,
            operation,
            args(*document),
        ))?);
    }
    let patience = after(allowance + documents::frame_patience(page.tabs) / 4);
    let mut results = Vec::new();
    for running in running {
        let document = running.document;
        let essential = documents.first() == Some(&document)
            || target.is_some_and(|key| key.document == document);
        let result = operations::finish_js(page, running, (!essential).then_some(patience));
        if matches!(result, Err(Fault::Slow))
            && let Some(world) = page.tabs.worlds.get(document)
            && let Some(frame) = page.tabs.targets.frame_mut(&world.frame)
        {
            frame.stalled = true;
        }
        results.push((document, result));
    }
    for (_, result) in &results {
        if let Err(Fault::Error(error)) = result {
            return Err(error.clone());
        }
    }
    Ok(results)
}

pub fn tracked_documents(page: &mut Page, target: Option<Key>) -> Result<Vec<DocumentId>> {
    let Some(tab) = page.tabs.current_id() else { return Ok(Vec::new()) };
    let Some(top) = optional(world::document_in(page, &main_frame_of(&tab), None))? else {
        return Ok(Vec::new());
    };
    let mut documents = vec![top];
    for frame in page.tabs.targets.frames_of(&tab).iter().skip(1).take(MOST_FOLLOWED_FRAMES) {
        documents.extend(documents::frame_document(page, frame)?);
    }
    let can_answer = |world: &World| page.tabs.targets.awaited_url(&world.session).is_none();
    let targets = target
        .map(|key| key.document)
        .filter(|it| page.tabs.worlds.get(*it).is_some_and(can_answer));
    documents.extend(targets.filter(|document| !documents.contains(document)));
    Ok(documents)
}
