//! The addresses that we never load by ourselves, because loading one may do something again.
//!
//! They are all that a tab goes to from a POST, from guarded input or under an open intent, until
//! the agent's next ordinary input or navigation. That covers redirects by the server, by a script
//! and by a timer.

use crate::base::Origin;
use std::collections::VecDeque;

const MOST_ADDRESSES: usize = 500;

#[derive(Default)]
pub struct OneTimeAddresses {
    /// Oldest first.
    addresses: VecDeque<String>,
    /// A POST or a guarded step came last, so it is the cause of wherever a tab goes next.
    is_collecting: bool,
    /// The site of the page that was last left unloaded.
    skipped_origin: Option<Origin>,
}

impl OneTimeAddresses {
    pub fn start_collecting(&mut self) {
        self.is_collecting = true;
    }

    pub fn stop_collecting(&mut self) {
        self.is_collecting = false;
    }

    /// Call for each address that a tab requests, or moves to within its document.
    pub fn note_visit(&mut self, url: &str) {
        if !self.is_collecting {
            return;
        }
        self.addresses.retain(|known| known != url);
        self.addresses.push_back(url.into());
        if self.addresses.len() > MOST_ADDRESSES {
            self.addresses.pop_front();
        }
    }

    /// An address that the agent goes to by name is an ordinary one.
    pub fn forget(&mut self, url: &str) {
        self.addresses.retain(|known| known != url);
    }

    pub fn contains(&self, url: &str) -> bool {
        let document = url.split_once('#').map_or(url, |(document, _)| document);
        self.addresses.iter().any(|known| known == url || known == document)
    }

    /// A blank tab stands in for this page, and `goto('/path')` still means its site.
    pub fn note_skipped(&mut self, url: &str) {
        self.skipped_origin = Origin::of(url);
    }

    pub fn skipped_origin(&self) -> Option<Origin> {
        self.skipped_origin.clone()
    }
}
