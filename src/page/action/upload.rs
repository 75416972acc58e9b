//! Handing files to a page: through its input, its chooser or its drop zone.

use super::field::{self, FieldKind, quote};
use super::{click, dispatch};
use crate::base::{Error, Result};
use crate::cdp::dom::{BackendNodeId, SetFileInputFiles};
use crate::cdp::input::DragData;
use crate::cdp::page::SetInterceptFileChooserDialog;
use crate::page::Page;
use crate::page::fault::{Attempt, Fault, after_input, optional};
use crate::page::files::transfer;
use crate::page::guard::permit::{self, Delivery};
use crate::page::input::aim::{self, AimOptions};
use crate::page::input::mouse;
use crate::page::locate::selector::Target;
use crate::page::logs::event_log::FileChooser;
use crate::page::network::url_policy;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::runtime::world;
use crate::snapshot::{DocumentId, Key, clean};
use crate::store::Action as PolicyAction;
use crate::{bail, refuse};
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// Lets the page copy, link or move what is dropped, as it prefers.
const ANY_DRAG_OPERATION: i32 = 1 | 2 | 16;

/// `paths` are absolute.
pub fn upload(page: &mut Page, target: &Target, paths: &[PathBuf]) -> Result<()> {
    let selection = ChosenFiles::of(page, paths)?;
    let files = &selection.files;
    let (key, field, name) = dispatch::with_action_target(page, target, |page, key| {
        let field = field::field_of(page, key, &[FieldKind::File])?;
        let key = field.key(key);
        page.js::<()>(key.document, "checkUpload", [key.node])?;
        permit::check_input(page, PolicyAction::Upload, key, Delivery::Files(files))?;
        Ok((key, field, operations::name_of(page, key)?))
    })?;
    let document = match field.kind {
        FieldKind::File => {
            if let Some(misfit) = selection.misfit(field.takes_folder, field.multiple) {
                refuse!("{name} {misfit}");
            }
            let input = operations::summary(page, key)?.backend_node_id;
            set_files(page, key, input, selection.paths())?
        }
        _ => choose_files(page, key, &name, &selection)?,
    };
    if files_were_rejected(page, document, files)? {
        bail!(Failed, "{name} did not take the files.");
    }
    let unaccepted: Option<Unaccepted> =
        field::look(page, Key::new(document, 0), "unacceptedFile", NO_ARGS)?;
    let Some(file) = unaccepted else { return Ok(()) };
    let misfit =
        format!("{name} accepts {}, which leaves out {}", clean(&file.accept), quote(&file.name));
    if file.is_ignored {
        bail!(Failed, "{misfit}. The page ignored the file, so nothing was uploaded.");
    }
    page.notice(format!("{misfit}. The page may have turned the file down."));
    Ok(())
}

/// A file that the input's `accept` leaves out.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Unaccepted {
    name: String,
    accept: String,
    is_ignored: bool,
}

/// What was named for an upload: files, or one folder with the files in it.
struct ChosenFiles {
    files: Vec<String>,
    folder: Option<String>,
}

impl ChosenFiles {
    fn of(page: &mut Page, paths: &[PathBuf]) -> Result<Self> {
        match paths {
            [path] if path.is_dir() => {
                if !page.tabs.capabilities.shares_files {
                    refuse!(
                        "{} is not a file, and only a browser that we start here takes a folder.",
                        path.display()
                    );
                }
                let mut inside = Vec::new();
                list_folder(page, path, &mut inside)?;
                if inside.is_empty() {
                    refuse!("the folder {} holds no files.", path.display());
                }
                let folder = Some(path.to_string_lossy().into_owned());
                Ok(Self { files: readable_files(&inside)?, folder })
            }
            _ => Ok(Self { files: readable_files(paths)?, folder: None }),
        }
    }

    /// What Chrome is given.
    fn paths(&self) -> &[String] {
        if self.folder.is_some() { self.folder.as_slice() } else { &self.files }
    }

    /// Why an input cannot take it, to follow the input's name.
    fn misfit(&self, takes_folder: bool, takes_many: bool) -> Option<String> {
        match (&self.folder, takes_folder) {
            (Some(folder), false) => Some(format!("takes files, and {folder} is not a file.")),
            (None, true) => Some("takes one folder, not files.".into()),
            (None, false) if self.files.len() > 1 && !takes_many => {
                Some(format!("takes one file, not {}.", self.files.len()))
            }
            _ => None,
        }
    }
}

/// Chrome reads all that is in a folder, so the policy is asked about each file. Links are refused,
/// since they may lead anywhere, and in circles.
fn list_folder(page: &mut Page, folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable = |cause| Error::refusal(format!("cannot read {}: {cause}.", folder.display()));
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        if path.is_symlink() {
            refuse!("{} is a link, so its folder is not uploaded.", path.display());
        }
        if path.is_dir() {
            list_folder(page, &path, files)?;
        } else {
            files.push(url_policy::file(page, "upload", &path.to_string_lossy())?);
        }
    }
    Ok(())
}

/// Whether the page is known not to have taken all the files.
pub fn files_were_rejected(
    page: &mut Page,
    document: DocumentId,
    files: &[String],
) -> Result<bool> {
    let taken = optional(page.js::<Option<Vec<String>>>(document, "takenFiles", NO_ARGS))
        .map_err(after_input)?;
    Ok(taken.is_some_and(|taken| taken.is_none_or(|names| names.len() != files.len())))
}

pub fn set_files(
    page: &mut Page,
    beside: Key,
    input: BackendNodeId,
    files: &[String],
) -> Result<DocumentId> {
    let session = page.world(beside.document)?.session.clone();
    operations::js_on_nodes::<()>(page, beside.document, "watchFileInput", &[input])?;
    if !page.tabs.capabilities.shares_files {
        transfer::send_files(page, beside.document, files)?;
        dispatch::send_input(page, Some(beside), |page| {
            operations::js_on_nodes::<()>(page, beside.document, "giveFiles", &[input])
        })?;
    } else {
        dispatch::send_input(page, Some(beside), |page| {
            page.call(&session, &SetFileInputFiles { files, backend_node_id: input })
        })?;
    }
    Ok(beside.document)
}

/// Says whether the target took the drop. One that does not is left as it was.
fn drop_files(page: &mut Page, key: Key, files: &[String]) -> Result<bool> {
    // A page may take drops anywhere, so a button is never tried as a zone.
    if !page.js::<bool>(key.document, "mayBeDropZone", [key.node])? {
        return Ok(false);
    }
    let point = aim::aim_at(page, key, AimOptions::default())?.point;
    let data = DragData {
        items: Vec::new(),
        files: files.to_vec(),
        drag_operations_mask: ANY_DRAG_OPERATION,
    };
    if !page.tabs.capabilities.shares_files {
        transfer::send_files(page, key.document, files)?;
    }
    let hold_over = |page: &mut Page| -> Attempt<bool> {
        if !page.tabs.capabilities.shares_files {
            return page.js(key.document, "dropFiles", [key.node]);
        }
        for kind in ["dragEnter", "dragOver"] {
            mouse::drag_event(page, kind, point, &data)?;
            page.js::<()>(key.document, "nextFrame", NO_ARGS)?;
        }
        let accepted = page.js(key.document, "acceptsDrop", NO_ARGS)?;
        mouse::drag_event(page, if accepted { "drop" } else { "dragCancel" }, point, &data)?;
        Ok(accepted)
    };
    // Pages also accept drops only so that the browser does not open the file, and then do
    // nothing.
    let accepted = dispatch::send_input(page, Some(key), hold_over)?.unwrap_or(true);
    Ok(accepted && optional(page.js(key.document, "pageReacted", NO_ARGS))?.unwrap_or(true))
}

fn choose_files(
    page: &mut Page,
    key: Key,
    name: &str,
    selection: &ChosenFiles,
) -> Result<DocumentId> {
    // With a window, the chooser is a person's at all other times.
    let session = page.world(key.document)?.session.clone();
    page.call(&session, &SetInterceptFileChooserDialog { enabled: true })?;
    let clicked = click::click_when_ready(page, key);
    page.tabs.link.notify(
        Some(&session),
        &SetInterceptFileChooserDialog { enabled: !page.tabs.options.headed },
    );
    clicked?;
    let Some(chooser) = page.tabs.activity.take_chooser() else {
        if drop_files(page, key, selection.paths()).map_err(after_input)? {
            return Ok(key.document);
        }
        bail!(
            Failed,
            "{name} was clicked, but it opened no file chooser and takes no drop. Nothing was \
             uploaded; name the file input."
        );
    };
    let filled = world::document_in(page, &chooser.frame_id, None).and_then(|document| {
        let input = chooser
            .backend_node_id
            .ok_or_else(|| Fault::Gone("the chooser belongs to no input".into()))?;
        let takes_folder = operations::js_on_nodes(page, document, "takesFolder", &[input])?;
        if let Some(misfit) = selection.misfit(takes_folder, chooser.mode == "selectMultiple") {
            bail!(Failed, "The chooser of {name} {misfit} Nothing was uploaded.");
        }
        let beside = if document == key.document { key } else { Key::new(document, 0) };
        Ok(set_files(page, beside, input, selection.paths())?)
    });
    filled.map_err(|fault| after_input(fault.into()))
}

pub fn readable_files(paths: &[PathBuf]) -> Result<Vec<String>> {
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

/// `paths` are absolute.
pub fn answer_chooser(page: &mut Page, chooser: &FileChooser, paths: &[PathBuf]) -> Result<()> {
    let files = readable_files(paths)?;
    if files.len() > 1 && !chooser.multiple {
        refuse!("the chooser takes one file, not {}.", files.len());
    }
    let input =
        chooser.input.ok_or_else(|| Fault::Gone("the chooser belongs to no input".into()))?;
    let document = Key::new(world::document_in(page, &chooser.frame, None)?, 0);
    permit::until_permitted(page, |page| {
        permit::check_input(page, PolicyAction::Upload, document, Delivery::Files(&files))
    })?;
    set_files(page, document, input, &files)?;
    if files_were_rejected(page, document.document, &files)? {
        bail!(Failed, "The chooser's input did not take the files.");
    }
    Ok(())
}
