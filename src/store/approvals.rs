//! `_approvals/`: a file for each question that waits for a person. No script can reach the data
//! home to answer one.

use super::disk;
use super::{FileLock, Home, ProfileName};
use crate::base::{Error, ErrorKind, Pending, Result, id, text};
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

/// How long a question, and the yes to it, stand.
pub const APPROVAL_LIFETIME: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    pub profile: ProfileName,
    pub session: String,
    /// Completes "The agent wants to".
    pub what: String,
    /// A script waits at the action. Otherwise the call is made again.
    pub is_parked: bool,
    pub approved: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub denied: bool,
    pub asked_at: f64,
}

impl Approval {
    /// What the agent is told.
    pub fn required(&self, trusts_agent: bool) -> Error {
        let Self { id, what, .. } = self;
        let resume = format!("`exec --resume {id}` (MCP: exec with resume=\"{id}\")");
        let then = match (self.is_parked, trusts_agent) {
            (true, false) => {
                format!(", then go on from this step with {resume}. Any other call drops it")
            }
            (true, true) => format!(
                ", then go on from this step with {resume}. Any other call drops it. If they say \
                 yes in chat, resume with `confirmed`"
            ),
            (false, false) => ", then repeat this call".into(),
            (false, true) => {
                format!(
                    ", then repeat this call. If they say yes in chat, first run {resume} with \
                     `confirmed`"
                )
            }
        };
        let mut error = ErrorKind::ConfirmationRequired.error(format!(
            "CONFIRMATION_REQUIRED {id}: it takes a person's yes to {what}. That was not done. \
             Ask them to run `novi-browser approve {id}`{then}."
        ));
        error.approval = Some(Pending { id: id.clone(), what: what.clone() });
        error
    }

    pub fn declined(&self) -> Error {
        Error::refusal(format!(
            "the person said no to this: {}. Do not try another way.",
            self.what
        ))
    }

    /// For an agent that says that the person agreed, where its word does not count.
    pub fn untrusted(&self) -> Error {
        let mut error = self.required(false);
        error.message += " `confirmed` counts only where the policy has trust_confirmed.";
        error
    }
}

pub struct Approvals {
    folder: PathBuf,
}

impl Home {
    pub fn approvals(&self) -> Approvals {
        Approvals { folder: self.root().join("_approvals") }
    }
}

impl Approvals {
    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    pub fn ask(
        &self,
        profile: &ProfileName,
        session: &str,
        what: &str,
        is_parked: bool,
    ) -> Result<Approval> {
        // The letter keeps an id from being read as a number.
        let (id, asked_at) = (format!("a{}", id::random_hex(4)?), clock::now());
        let (profile, session, what) = (profile.clone(), session.into(), what.into());
        let approval = Approval {
            id,
            profile,
            session,
            what,
            is_parked,
            approved: false,
            denied: false,
            asked_at,
        };
        self.write(&approval).map(|()| approval)
    }

    fn write(&self, approval: &Approval) -> Result<()> {
        disk::write_json_unsynced(&self.path(&approval.id), approval)
    }

    /// Oldest first. Those that have lapsed are removed, and one that cannot be read approves
    /// nothing.
    pub fn waiting(&self) -> Vec<Approval> {
        let files = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let read = |path: PathBuf| {
            disk::read_json::<Approval>(&path).ok()?.filter(|it| self.path(&it.id) == path)
        };
        let mut all: Vec<_> = files.filter_map(read).collect();
        let oldest = clock::now() - APPROVAL_LIFETIME.as_secs_f64();
        all.extract_if(.., |approval| approval.asked_at < oldest)
            .for_each(|lapsed| self.withdraw(&lapsed.id));
        all.sort_by(|a, b| a.asked_at.total_cmp(&b.asked_at));
        all
    }

    pub fn get(&self, id: &str) -> Result<Approval> {
        self.waiting()
            .into_iter()
            .find(|approval| approval.id == id)
            .ok_or_else(|| nothing_waits(id))
    }

    pub fn approve(&self, id: &str) -> Result<Approval> {
        let _lock = FileLock::for_edit(&self.folder)?;
        let approval = Approval { approved: true, denied: false, ..self.get(id)? };
        self.write(&approval).map(|()| approval)
    }

    /// The question stays, so that the agent hears the no when it comes back.
    pub fn deny(&self, id: &str) -> Result<Approval> {
        let _lock = FileLock::for_edit(&self.folder)?;
        let approval = Approval { approved: false, denied: true, ..self.get(id)? };
        self.write(&approval).map(|()| approval)
    }

    /// Uses up a yes. Of callers that race for one, only one gets `true`. A no is an error.
    pub fn spend(&self, id: &str) -> Result<bool> {
        let _lock = FileLock::for_edit(&self.folder)?;
        let approval = self.get(id)?;
        if approval.denied {
            return Err(approval.declined());
        }
        if !approval.approved {
            return Ok(false);
        }
        disk::remove(&self.path(id)).map(|()| true)
    }

    /// For an id that this store gave out.
    pub fn withdraw(&self, id: &str) {
        // One that stays behind lapses by itself.
        let _ = disk::remove(&self.path(id));
    }
}

pub fn nothing_waits(id: &str) -> Error {
    ErrorKind::Refused.error(format!(
        "Nothing waits under {:?}: it was used already, dropped by another call, or left for 30 \
         minutes. Look at the page, and ask for that step again if it is still wanted.",
        text::clip(id, 40)
    ))
}
