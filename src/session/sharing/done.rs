//! The person's Done button, which checks the login before it ends the sharing.

use super::handover::end_share;
use super::{DoneCheck, EndReason, Share};
use crate::api::wire::Run;
use crate::base::{Budget, ErrorKind, Result};
use crate::session::request::Request;
use crate::session::state::SessionState;
use crate::session::{Caller, WorkerState, identity};
use crate::store::Auth;
use std::time::Duration;

/// A person is looking at "Checking…" meanwhile.
const CHECK_TIME: Duration = Duration::from_secs(10);

/// Gives what the agent is to be told. `run` is the request in whose name the login is checked.
pub fn answer(
    worker: &WorkerState,
    session: &mut SessionState,
    share: &Share,
    run: &Run,
) -> String {
    let Some(site) = &share.site else {
        end_share(session, EndReason::Finished);
        return "The person pressed Done.".into();
    };
    share.change(|state| state.check = DoneCheck::Running);
    let caller = Caller::nobody(Budget::new(CHECK_TIME));
    let checked = check(&mut Request::new(worker, session, None, run, &caller), site);
    let (auth, failure, why) = match checked {
        Ok((Auth::Ready, _)) => {
            end_share(session, EndReason::SignedIn);
            return format!("The person pressed Done. {site} is {}.", Auth::Ready);
        }
        Ok((auth @ Auth::AuthExpired, why)) => (auth, DoneCheck::SignedOut, why),
        Ok((auth, why)) => (auth, DoneCheck::Unknown, why),
        Err(error) if error.kind == ErrorKind::Deadline => {
            let why = format!("It did not answer within {} s.", CHECK_TIME.as_secs());
            (Auth::Unknown, DoneCheck::TimedOut, why)
        }
        Err(error) => (Auth::Unknown, DoneCheck::Unknown, error.to_string()),
    };
    share.change(|state| state.check = failure);
    format!("The person pressed Done, but {site} is {auth}. {why}")
}

fn check(request: &mut Request, site: &str) -> Result<(Auth, String)> {
    let site = request.site(Some(site))?;
    let result = identity::check_as_it_is(request, &site)?;
    request.worker.cookies.save()?;
    Ok(result)
}
