//! A connection may drop between calls, when nobody hears of it. Its worker leaves word for the
//! next one, whose first answer passes it on.

use crate::base::Error;
use crate::store::{self, Profile, Provider};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
struct Dropped {
    /// The provider's mark.
    provider: String,
    notice: String,
}

fn path(profile: &Profile) -> PathBuf {
    profile.worker_dir().join("dropped.json")
}

pub(super) fn remember(profile: &Profile, provider: &Provider, farewell: &Error) {
    // Its last sentence is about the next call, which is the one that will read this.
    let notice = farewell.message.rsplit_once(". ").map_or("", |(what, _)| what);
    let dropped = Dropped { provider: provider.mark(), notice: format!("{notice}.") };
    let _ = store::write_json(&path(profile), &dropped);
}

pub(super) fn take_notice(profile: &Profile, provider: &Provider) -> Option<String> {
    let dropped: Dropped = store::read_json(&path(profile)).ok()??;
    let _ = store::remove(&path(profile));
    (dropped.provider == provider.mark()).then(|| format!("Before this call: {}", dropped.notice))
}
