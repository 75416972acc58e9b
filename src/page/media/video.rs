//! Video of one tab, through Chrome's own recorder. The file is MP4 in fragments, so whatever has
//! been written of it can be played.

use super::image::from_base64;
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::SessionId;
use crate::cdp::network::{CloseStream, ReadStream, StreamHandle};
use crate::cdp::page::{StartScreenRecording, StopScreenRecording};
use crate::page::runtime::{calls, documents};
use crate::page::{Page, input};
use std::io::Write;

const CHUNK_BYTES: u32 = 1 << 20;

pub struct Recording {
    session: SessionId,
    stream: StreamHandle,
}

impl Recording {
    /// Of the current tab, across its navigations.
    pub fn start(page: &mut Page) -> Result<Self> {
        documents::top_document(page)?;
        let session = input::input_session(page)?;
        match calls::call_browser(page, Some(&session), &StartScreenRecording {}) {
            Ok(started) => Ok(Self { session, stream: started.stream }),
            Err(error) if error.kind.ends_request() => Err(error),
            Err(error) => bail!(
                Failed,
                "This browser cannot record video, which Chromium 156 can. shot() takes pictures. \
                 {error}"
            ),
        }
    }

    /// Whether the tab is still open.
    pub fn is_running(&self, page: &Page) -> bool {
        page.tabs.targets.tab_id_of(&self.session).is_some()
    }

    pub fn is_of_current_tab(&self, page: &Page) -> bool {
        page.tabs.targets.current().is_some_and(|tab| tab.session == self.session)
    }

    /// Writes what has been recorded since the last call.
    pub fn copy_so_far(&self, page: &mut Page, file: &mut impl Write) -> Result<()> {
        while self.copy_chunk(page, file)?.is_some_and(|length| length > 0) {}
        Ok(())
    }

    pub fn stop(self, page: &mut Page, file: &mut impl Write) -> Result<()> {
        calls::call_browser(page, Some(&self.session), &StopScreenRecording {})?;
        while self.copy_chunk(page, file)?.is_some() {}
        page.tabs.link.notify(Some(&self.session), &CloseStream { handle: &self.stream });
        Ok(())
    }

    /// How many bytes it was. `None` after the last.
    fn copy_chunk(&self, page: &mut Page, file: &mut impl Write) -> Result<Option<usize>> {
        let read = ReadStream { handle: &self.stream, size: CHUNK_BYTES };
        let chunk = calls::call_browser(page, Some(&self.session), &read)?;
        let bytes = from_base64(&chunk.data)?;
        file.write_all(&bytes)
            .map_err(|cause| ErrorKind::File.error(format!("Cannot write the video: {cause}.")))?;
        Ok((!chunk.eof).then_some(bytes.len()))
    }
}
