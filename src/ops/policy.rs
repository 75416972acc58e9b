//! `policy`, `approve` and `deny`, and asking for a person's yes outside a session.

use super::{Context, Report, lines_or};
use crate::base::Result;
use crate::store::{self, Approval, Policy, ProfileName};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

#[derive(Debug, Serialize)]
pub struct InForce {
    /// `None` for the data home's own.
    pub profile: Option<ProfileName>,
    /// Those that exist; a later one overrides an earlier one.
    pub files: Vec<PathBuf>,
    pub policy: Policy,
}

pub fn policy(context: &Context, profile: Option<&str>, preset: Option<&str>) -> Result<InForce> {
    let home = &context.home;
    let profile = profile.map(|name| home.existing(&ProfileName::parse(name)?)).transpose()?;
    let mut files: Vec<_> =
        [home.policy_path()].into_iter().chain(profile.iter().map(|it| it.policy_path())).collect();
    if let (Some(preset), Some(file)) = (preset, files.last()) {
        store::write_preset(file, preset)?;
    }
    files.retain(|file| file.exists());
    let policy = profile.as_ref().map_or_else(|| home.policy(), |profile| profile.policy())?;
    Ok(InForce { profile: profile.map(|profile| profile.name().clone()), files, policy })
}

impl Report for InForce {}

impl fmt::Display for InForce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files: Vec<_> = self.files.iter().map(|file| file.display().to_string()).collect();
        let source = if files.is_empty() {
            "the default; there is no policy.json".into()
        } else {
            files.join(", then ")
        };
        let whose = self.profile.as_ref().map_or("the data home", super::workers::title);
        write!(f, "Policy of {whose} ({source}):")?;
        let keys = serde_json::to_value(&self.policy).map_err(|_| fmt::Error)?;
        keys.as_object().into_iter().flatten().try_for_each(|(key, value)| match value.as_str() {
            Some(word) => write!(f, "\n{key:16} {word}"),
            None => write!(f, "\n{key:16} {value}"),
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Questions {
    pub approvals: Vec<Approval>,
}

/// With no id, lists what waits.
pub fn approve(context: &Context, id: Option<&str>) -> Result<Questions> {
    let store = context.home.approvals();
    Ok(Questions {
        approvals: id
            .map_or_else(|| Ok(store.waiting()), |id| store.approve(id).map(|one| vec![one]))?,
    })
}

pub fn deny(context: &Context, id: &str) -> Result<Questions> {
    Ok(Questions { approvals: vec![context.home.approvals().deny(id)?] })
}

impl Report for Questions {}

impl fmt::Display for Questions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Approval { id, profile, what, is_parked, approved, denied, .. }: &Approval| {
            let whose = super::workers::title(profile);
            match (approved, is_parked) {
                _ if *denied => format!("{id} is denied, in {whose}: {what}"),
                (false, _) => format!("{id} waits, in {whose}: {what}"),
                (true, true) => {
                    format!("{id} is approved once, in {whose}: {what}\n  Next: exec --resume {id}")
                }
                (true, false) => {
                    format!("{id} is approved once, in {whose}: {what}\n  Next: repeat the call")
                }
            }
        };
        f.write_str(&lines_or(self.approvals.iter().map(line), "Nothing waits for approval."))
    }
}

/// Uses up a person's yes to exactly `what`, which completes "The agent wants to". Without one it
/// asks for it, and the call has to be made again: so call this before doing anything.
pub fn require_yes(context: &Context, profile: &ProfileName, what: &str) -> Result<()> {
    let store = context.home.approvals();
    let asked = store
        .waiting()
        .into_iter()
        .find(|it| !it.is_parked && it.profile == *profile && it.what == what);
    let approval = match asked {
        Some(asked) if store.spend(&asked.id)? => return Ok(()),
        Some(asked) => asked,
        None => store.ask(profile, &context.session, what, false)?,
    };
    Err(approval.required(context.home.profile(profile).policy()?.trust_confirmed))
}

/// Applies the `manage` key, and says whether a person agreed.
pub(super) fn may_manage(context: &Context, profile: &ProfileName, what: &str) -> Result<bool> {
    let needs_yes = context.home.profile(profile).policy()?.manage.needs_yes("manage", what)?;
    if needs_yes { require_yes(context, profile, what).map(|()| true) } else { Ok(false) }
}
