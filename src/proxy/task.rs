//! What a client needs from the session's thread, which owns the tab list.

use crate::base::Result;
use crate::cdp::TargetId;
use std::path::PathBuf;

pub enum Task {
    OpenTab {
        url: Option<String>,
        /// It is in a context that the client made.
        is_programs_own: bool,
        opened: Promise<TargetId>,
    },
    CloseTab {
        tab: TargetId,
        closed: Promise<()>,
    },
    /// The client has finished with these tabs of its own making: it closed their context, or left.
    ReleaseTabs {
        tabs: Vec<TargetId>,
        released: Promise<()>,
    },
    /// Once the download has ended, copy it to `copy`. Gives false if it is another session's.
    AwaitDownload {
        guid: String,
        copy: Option<PathBuf>,
        ended: Promise<bool>,
    },
    /// A client's session has left these tabs, and Chrome has dropped their emulation with it.
    RestoreTabs(Vec<TargetId>),
    Notice(&'static str),
}

/// Takes a task's result back to the client's thread.
pub struct Promise<T>(pub(super) Box<dyn FnOnce(Result<T>) + Send>);

impl<T> Promise<T> {
    pub fn settle(self, result: Result<T>) {
        (self.0)(result);
    }
}
