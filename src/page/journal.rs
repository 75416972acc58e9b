//! What happened in the tabs, kept for scripts that expect it: dialogs, responses, downloads and
//! file choosers.

use super::fault::{Fault, optional};
use super::permit::Means;
use super::{Dialog, Page, Tabs};
use crate::base::Result;
use crate::cdp::dom::BackendNodeId;
use crate::cdp::network::{GetResponseBody, RequestId};
use crate::cdp::page::{FrameId, SetInterceptFileChooserDialog};
use crate::cdp::{Event, SessionId, TargetId};
use crate::snapshot::Key;
use crate::store::Action;
use crate::{bail, refuse};
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

const MOST_DIALOGS: usize = 50;
const MOST_ENTRIES: usize = 5000;

#[derive(Default)]
pub(super) struct Journal {
    dialogs: VecDeque<(TargetId, Dialog)>,
    /// All but dialogs is kept only while somebody listens.
    listeners: usize,
    entries: Vec<Happening>,
}

#[derive(Debug, Clone)]
pub enum Happening {
    Response(Response),
    Download(Download),
    Chooser(Chooser),
    /// A tab's top frame went to another address.
    Navigation(TargetId),
}

#[derive(Debug, Clone)]
pub struct Response {
    pub tab: TargetId,
    pub url: String,
    pub method: String,
    pub status: u16,
    /// By lower-case name. Chrome leaves cookies out.
    pub headers: BTreeMap<String, String>,
    pub(super) session: SessionId,
    pub(super) id: RequestId,
}

#[derive(Debug, Clone)]
pub struct Download {
    pub url: String,
    guid: String,
}

#[derive(Debug, Clone)]
pub struct Chooser {
    pub tab: TargetId,
    pub multiple: bool,
    frame: FrameId,
    input: Option<BackendNodeId>,
}

impl Journal {
    pub fn is_heard(&self) -> bool {
        self.listeners > 0
    }
}

impl Tabs {
    pub(super) fn record(&mut self, session: Option<&SessionId>, event: &Event) {
        let (journal, tab) =
            (&mut self.journal, session.and_then(|session| self.sessions.get(session)));
        let happening = match (event, session.zip(tab)) {
            (Event::DialogOpening(opening), Some((_, tab))) => {
                journal.dialogs.drain(..journal.dialogs.len().saturating_sub(MOST_DIALOGS));
                let (message, default_text) =
                    (opening.message.clone(), opening.default_prompt.clone());
                return journal.dialogs.push_back((
                    tab.clone(),
                    Dialog { kind: opening.r#type, message, default_text },
                ));
            }
            _ if !journal.is_heard() || journal.entries.len() >= MOST_ENTRIES => return,
            (Event::ResponseReceived(got), Some((session, tab)))
                if !got.response.url.starts_with("data:") =>
            {
                let log = self.list.iter_mut().find(|own| own.id == *tab).map(|own| &mut own.log);
                Happening::Response(Response {
                    tab: tab.clone(),
                    url: got.response.url.clone(),
                    method: log.and_then(|log| log.method_of(&got.request_id)).unwrap_or_default(),
                    status: got.response.status,
                    headers: got
                        .response
                        .headers
                        .iter()
                        .map(|(name, it)| (name.to_lowercase(), it.clone()))
                        .collect(),
                    session: session.clone(),
                    id: got.request_id.clone(),
                })
            }
            (Event::DownloadWillBegin(began), _) => {
                Happening::Download(Download { url: began.url.clone(), guid: began.guid.clone() })
            }
            (Event::FileChooserOpened(opened), Some((_, tab))) => Happening::Chooser(Chooser {
                tab: tab.clone(),
                multiple: opened.mode == "selectMultiple",
                frame: opened.frame_id.clone(),
                input: opened.backend_node_id,
            }),
            (Event::FrameNavigated(went), Some((_, tab))) if went.frame.id.0 == tab.0 => {
                Happening::Navigation(tab.clone())
            }
            (Event::NavigatedWithinDocument(went), Some((_, tab))) if went.frame_id.0 == tab.0 => {
                Happening::Navigation(tab.clone())
            }
            _ => return,
        };
        journal.entries.push(happening);
    }

    /// The dialogs that opened since this was last asked, each with its tab.
    pub fn take_dialogs(&mut self) -> VecDeque<(TargetId, Dialog)> {
        self.drain();
        std::mem::take(&mut self.journal.dialogs)
    }

    /// Gives the position of what happens next. Every call needs a [`Tabs::stop_listening`].
    pub fn listen(&mut self) -> usize {
        self.drain();
        self.journal.listeners += 1;
        self.journal.entries.len()
    }

    pub fn stop_listening(&mut self) {
        self.journal.listeners = self.journal.listeners.saturating_sub(1);
        if !self.journal.is_heard() {
            self.journal.entries = Vec::new();
        }
    }

    pub fn happening(&self, position: usize) -> Option<Happening> {
        self.journal.entries.get(position).cloned()
    }

    /// Its name and, once it has ended, where it landed or why it did not. `None` for another
    /// session's.
    pub fn fate_of(
        &self,
        download: &Download,
    ) -> Option<(String, Option<Result<PathBuf, String>>)> {
        let own = self.downloads.iter().find(|own| own.guid == download.guid)?;
        Some((own.name.clone(), own.saved.clone()))
    }

    /// With a window, the chooser is a person's unless a script expects it.
    pub fn expect_chooser(&mut self, expected: bool) {
        let enabled = expected || !self.options.headed;
        self.sessions.keys().for_each(|session| {
            self.link.notify(Some(session), &SetInterceptFileChooserDialog { enabled })
        });
    }
}

impl Page<'_> {
    /// `None` until it has all arrived, and once Chrome has let go of it.
    pub fn body_of(&mut self, response: &Response) -> Result<Option<Vec<u8>>> {
        let Some(body) =
            optional(self.call(&response.session, &GetResponseBody { request_id: &response.id }))?
        else {
            return Ok(None);
        };
        Ok(Some(if body.base64_encoded {
            super::image::from_base64(&body.body)?
        } else {
            as_utf8(body.body)
        }))
    }

    /// `paths` are absolute.
    pub fn answer_chooser(&mut self, chooser: &Chooser, paths: &[PathBuf]) -> Result<()> {
        let files = super::upload::readable_files(paths)?;
        if files.len() > 1 && !chooser.multiple {
            refuse!("the chooser takes one file, not {}.", files.len());
        }
        let input =
            chooser.input.ok_or_else(|| Fault::Gone("the chooser belongs to no input".into()))?;
        let document = Key::new(self.document_in(&chooser.frame, None)?, 0);
        self.until_cleared(|page| page.permit(Action::Upload, document, Means::Files(&files)))?;
        self.set_files(document, input, &files)?;
        if self.turned_down(document.document, &files)? {
            bail!(Failed, "The chooser's input did not take the files.");
        }
        Ok(())
    }
}

/// Chrome reads text that names no charset as Windows-1252, though the page's `fetch` read it as
/// UTF-8.
fn as_utf8(text: String) -> Vec<u8> {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    let byte = |c: char| {
        u8::try_from(c)
            .ok()
            .or_else(|| Some(0x80 + FROM_0X80.chars().position(|it| it == c)? as u8))
    };
    let sent: Option<Vec<u8>> = text.chars().map(byte).collect();
    sent.filter(|bytes| str::from_utf8(bytes).is_ok()).unwrap_or(text.into_bytes())
}
