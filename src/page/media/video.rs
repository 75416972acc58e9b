//! Video of one tab, through Chrome's own recorder. The file is MP4 in fragments, so whatever has
//! been written of it can be played.

use super::image::from_base64;
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::network::{ReadStream, StreamHandle};
use crate::cdp::page::{StartScreenRecording, StopScreenRecording};
use crate::cdp::target::{AttachToBrowserTarget, AttachToTarget, DetachFromTarget};
use crate::cdp::{Link, Method, SessionId, TargetId};
use crate::page::runtime::documents;
use crate::page::{Page, input};
use std::io::Write;

const CHUNK_BYTES: u32 = 1 << 20;

pub struct Recording {
    tab: SessionId,
    recorder: Recorder,
    stream: StreamHandle,
}

/// A second CDP session on the tab. One session cannot both record and run a screencast, which the
/// live view and tabs in the background need.
struct Recorder {
    link: Link,
    /// A session on the browser. The router takes those below it for no tab.
    root: SessionId,
    session: SessionId,
}

impl Recorder {
    fn attach(page: &Page, target_id: &TargetId) -> Result<Self> {
        let mut link = page.tabs.link.connection().link();
        let root = link.call(None, &AttachToBrowserTarget {}, page.budget)?.session_id;
        link.pass_through(&root);
        // From here on, dropping it detaches.
        let mut recorder = Self { link, root, session: SessionId(String::new()) };
        let attach = AttachToTarget { target_id, flatten: true };
        recorder.session =
            recorder.link.call(Some(&recorder.root), &attach, page.budget)?.session_id;
        Ok(recorder)
    }

    fn call<M: Method>(&mut self, page: &Page, method: &M) -> Result<M::Reply> {
        self.link.call(Some(&self.session), method, page.budget)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.link.notify(None, &DetachFromTarget { session_id: &self.root });
    }
}

impl Recording {
    /// Of the current tab, across its navigations.
    pub fn start(page: &mut Page) -> Result<Self> {
        documents::top_document(page)?;
        let tab = input::input_session(page)?;
        let Some(target) = page.tabs.targets.tab_id_of(&tab).cloned() else {
            bail!(Failed, "The tab closed before the video could start.");
        };
        let started = Recorder::attach(page, &target).and_then(|mut recorder| {
            let stream = recorder.call(page, &StartScreenRecording {})?.stream;
            Ok(Self { tab, recorder, stream })
        });
        match started {
            Err(error) if !error.kind.ends_request() => bail!(
                Failed,
                "This browser cannot record video, which Chromium 156 can. shot() takes pictures. \
                 {error}"
            ),
            started => started,
        }
    }

    /// Whether the tab is still open.
    pub fn is_running(&self, page: &Page) -> bool {
        page.tabs.targets.tab_id_of(&self.tab).is_some()
    }

    pub fn is_of_current_tab(&self, page: &Page) -> bool {
        page.tabs.targets.current().is_some_and(|tab| tab.session == self.tab)
    }

    /// Writes what has been recorded since the last call.
    pub fn copy_so_far(&mut self, page: &Page, file: &mut impl Write) -> Result<()> {
        while self.copy_chunk(page, file)?.is_some_and(|length| length > 0) {}
        Ok(())
    }

    pub fn stop(mut self, page: &Page, file: &mut impl Write) -> Result<()> {
        self.recorder.call(page, &StopScreenRecording {})?;
        while self.copy_chunk(page, file)?.is_some() {}
        Ok(())
    }

    /// How many bytes it was. `None` after the last.
    fn copy_chunk(&mut self, page: &Page, file: &mut impl Write) -> Result<Option<usize>> {
        let read = ReadStream { handle: &self.stream, size: CHUNK_BYTES };
        let chunk = self.recorder.call(page, &read)?;
        let bytes = from_base64(&chunk.data)?;
        file.write_all(&bytes)
            .map_err(|cause| ErrorKind::File.error(format!("Cannot write the video: {cause}.")))?;
        Ok((!chunk.eof).then_some(bytes.len()))
    }
}
