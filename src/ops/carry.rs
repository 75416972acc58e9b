//! Local storage that follows a profile to a Grid and back. Its own Chrome keeps that in its
//! folder, and for leased browsers it is in `storage.json`.

use super::Context;
use crate::api::wire::{Reply, Request, StopWhen};
use crate::base::Result;
use crate::client::{self, Launch};
use crate::store::Profile;

/// Call while the profile still uses its own Chrome.
pub(super) fn out_of_own_chrome(context: &Context, profile: &Profile) -> Result<()> {
    // A file that never reached that Chrome is the newer.
    if !profile.chrome_dir().exists() || !profile.saved_storage()?.is_empty() {
        return Ok(());
    }
    let request = Request::GetStorage(profile.known_origins()?);
    let Reply::Storage(storage) = ask(context, profile, &request)? else {
        return Err(client::unexpected_reply());
    };
    let _ = client::ask_if_running(profile, &Request::Stop(StopWhen::Unused));
    profile.save_storage_changes(&[], &storage)
}

/// Call once the profile uses its own Chrome again.
pub(super) fn into_own_chrome(context: &Context, profile: &Profile) -> Result<()> {
    if profile.saved_storage()?.is_empty() {
        return Ok(());
    }
    // A leased browser saves its last changes as it closes, and so does Chrome.
    let stop = |worker: &Profile| client::ask_if_running(worker, &Request::Stop(StopWhen::Idle));
    profile.with_each_worker().iter().try_for_each(|worker| stop(worker).map(drop))?;
    ask(context, profile, &Request::ReplaceStorage(profile.saved_storage()?))?;
    stop(profile)?;
    profile.discard_saved_storage()
}

fn ask(context: &Context, profile: &Profile, request: &Request) -> Result<Reply> {
    let launch = Launch { session: &context.session, ..Launch::default() };
    client::ask(profile, request, &launch, &context.conversation())
}
