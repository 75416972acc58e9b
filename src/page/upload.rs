//! Handing files to a page: through its input, its chooser or its drop zone.

use super::action::after_input;
use super::fault::{Attempt, Fault, optional};
use super::permit::Means;
use super::pointer::AimOrder;
use super::world::NO_ARGS;
use super::{FieldKind, Page, Target};
use crate::base::Result;
use crate::cdp::dom::{BackendNodeId, SetFileInputFiles};
use crate::cdp::input::DragData;
use crate::cdp::page::SetInterceptFileChooserDialog;
use crate::snapshot::{DocumentId, Key};
use crate::store::Action;
use crate::{bail, refuse};
use std::path::PathBuf;

/// Lets the page copy, link or move what is dropped, as it prefers.
const ANY_DRAG_OPERATION: i32 = 1 | 2 | 16;

impl Page<'_> {
    /// `paths` are absolute.
    pub fn upload(&mut self, target: &Target, paths: &[PathBuf]) -> Result<()> {
        let files = readable_files(paths)?;
        let (key, field, name) = self.prepare(target, |page, key| {
            let field = page.field_of(key, &["file"])?;
            let key = field.key(key);
            page.js::<()>(key.document, "checkUpload", [key.node])?;
            page.permit(Action::Upload, key, Means::Files(&files))?;
            Ok((key, field, page.name_of(key)?))
        })?;
        let document = match field.kind {
            FieldKind::File if files.len() > 1 && !field.multiple => {
                refuse!("{name} takes one file, not {}.", files.len())
            }
            FieldKind::File => {
                let input = self.summary(key)?.backend_node_id;
                self.set_files(key, input, &files)?
            }
            _ => self.choose_files(key, &name, &files)?,
        };
        if self.turned_down(document, &files)? {
            bail!(Failed, "{name} did not take the files.");
        }
        Ok(())
    }

    /// Whether the page is known not to have taken all the files.
    pub(super) fn turned_down(&mut self, document: DocumentId, files: &[String]) -> Result<bool> {
        let taken = optional(self.js::<Option<Vec<String>>>(document, "takenFiles", NO_ARGS))
            .map_err(after_input)?;
        Ok(taken.is_some_and(|taken| taken.is_none_or(|names| names.len() != files.len())))
    }

    pub(super) fn set_files(
        &mut self,
        beside: Key,
        input: BackendNodeId,
        files: &[String],
    ) -> Result<DocumentId> {
        let session = self.world(beside.document)?.session.clone();
        self.js_on_nodes::<()>(beside.document, "watchFileInput", &[input])?;
        if self.tabs.is_borrowed() {
            self.send_files(beside.document, files)?;
            self.act(Some(beside), |page| {
                page.js_on_nodes::<()>(beside.document, "giveFiles", &[input])
            })?;
        } else {
            self.act(Some(beside), |page| {
                page.call(&session, &SetFileInputFiles { files, backend_node_id: input })
            })?;
        }
        Ok(beside.document)
    }

    /// Says whether the target took the drop. One that does not is left as it was.
    fn drop_files(&mut self, key: Key, files: &[String]) -> Result<bool> {
        // A page may take drops anywhere, so a button is never tried as a zone.
        if !self.js::<bool>(key.document, "mayBeDropZone", [key.node])? {
            return Ok(false);
        }
        let point = self.aim(key, AimOrder::default())?.point;
        let data = DragData {
            items: Vec::new(),
            files: files.to_vec(),
            drag_operations_mask: ANY_DRAG_OPERATION,
        };
        if self.tabs.is_borrowed() {
            self.send_files(key.document, files)?;
        }
        let hold_over = |page: &mut Self| -> Attempt<bool> {
            if page.tabs.is_borrowed() {
                return page.js(key.document, "dropFiles", [key.node]);
            }
            for kind in ["dragEnter", "dragOver"] {
                page.drag_event(kind, point, &data)?;
                page.js::<()>(key.document, "nextFrame", NO_ARGS)?;
            }
            let accepted = page.js(key.document, "acceptsDrop", NO_ARGS)?;
            page.drag_event(if accepted { "drop" } else { "dragCancel" }, point, &data)?;
            Ok(accepted)
        };
        // Pages also accept drops only so that the browser does not open the file, and then do
        // nothing.
        let accepted = self.act(Some(key), hold_over)?.unwrap_or(true);
        Ok(accepted && optional(self.js(key.document, "pageReacted", NO_ARGS))?.unwrap_or(true))
    }

    fn choose_files(&mut self, key: Key, name: &str, files: &[String]) -> Result<DocumentId> {
        // With a window, the chooser is a person's at all other times.
        let session = self.world(key.document)?.session.clone();
        self.call(&session, &SetInterceptFileChooserDialog { enabled: true })?;
        let clicked = self.click_when_ready(key);
        self.tabs.link.notify(
            Some(&session),
            &SetInterceptFileChooserDialog { enabled: !self.tabs.options.headed },
        );
        clicked?;
        let Some(chooser) = self.tabs.chooser.take() else {
            if self.drop_files(key, files).map_err(after_input)? {
                return Ok(key.document);
            }
            bail!(
                Failed,
                "{name} was clicked, but it opened no file chooser and takes no drop. Nothing was \
                 uploaded; name the file input."
            );
        };
        if files.len() > 1 && chooser.mode != "selectMultiple" {
            bail!(
                Failed,
                "The chooser of {name} takes one file, not {}. Nothing was uploaded.",
                files.len()
            );
        }
        let filled = self.document_in(&chooser.frame_id, None).and_then(|document| {
            let input = chooser
                .backend_node_id
                .ok_or_else(|| Fault::Gone("the chooser belongs to no input".into()))?;
            Ok(self.set_files(
                if document == key.document { key } else { Key::new(document, 0) },
                input,
                files,
            )?)
        });
        filled.map_err(|fault| after_input(fault.into()))
    }
}

pub(super) fn readable_files(paths: &[PathBuf]) -> Result<Vec<String>> {
    if paths.is_empty() {
        bail!(Usage, "upload() needs at least one path.");
    }
    let mut files = Vec::new();
    for path in paths {
        match (std::fs::File::open(path).and_then(|file| file.metadata()), path.to_str()) {
            (Ok(metadata), Some(text)) if metadata.is_file() => files.push(text.to_owned()),
            (Ok(_), _) => {
                refuse!("{} is not a file that can be uploaded.", path.display())
            }
            (Err(cause), _) => refuse!("cannot read {}: {cause}.", path.display()),
        }
    }
    Ok(files)
}
