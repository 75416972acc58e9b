//! The data home: its permissions, its files, its providers, its workers and their locks.

use super::{Check, Finding};
use crate::base::{Error, ErrorKind, Result};
use crate::ops::profiles::describe;
use crate::ops::workers::{running_browser, title};
use crate::ops::{Context, counted};
use crate::store::{self, HeldLease, Home, Profile, ProfileName};
use crate::sys::{confinement, files, process};
use crate::worker::{self, Address};
use crate::{browser, client};
use std::path::{Path, PathBuf};

/// The home, its profiles' folders, and their files. What lies deeper is covered by those folders.
const LEVELS: usize = 2;

pub(super) fn files(home: &Home, repair: bool) -> Vec<Finding> {
    let (check, root) = (Check("home"), home.root());
    let shown = root.display();
    let nearest = root.ancestors().find(|folder| folder.exists()).unwrap_or(root);
    let elsewhere = "Set NOVI_BROWSER_HOME to another folder.";
    if !nearest.is_dir() {
        let detail =
            format!("{shown} cannot be made: a file is in the way at {}.", nearest.display());
        return vec![check.problem(detail, elsewhere)];
    }
    if !files::may_write(nearest) {
        if confinement::in_codex_sandbox() {
            let detail = format!("Codex's sandbox keeps {shown} read-only.");
            return vec![check.problem(detail, confinement::USE_MCP)];
        }
        if nearest != root {
            let detail = format!(
                "{shown} cannot be made: this user may not write in {}.",
                nearest.display()
            );
            return vec![check.problem(detail, elsewhere)];
        }
        // A wrong owner or mode is named below, with its own fix.
        if files::is_ours(root) && files::is_private(root) {
            return vec![check.problem(format!("{shown} is read-only."), elsewhere)];
        }
    }
    let all = entries(root, LEVELS);
    let mut findings = Vec::new();
    let (ours, foreign): (Vec<_>, Vec<_>) = all.into_iter().partition(|path| files::is_ours(path));
    if !foreign.is_empty() {
        let detail = format!("Another user owns {}.", some_of(&foreign));
        findings.push(check.problem(
            detail,
            format!("Run as that user, or take it back: sudo chown -R \"$USER\" {shown:?}"),
        ));
    }
    let exposed: Vec<_> = ours.into_iter().filter(|path| !files::is_private(path)).collect();
    if !exposed.is_empty() {
        let detail =
            format!("Folders must have mode 700 and files 600, unlike {}.", some_of(&exposed));
        findings.push(check.mendable(detail, repair, || make_private(root, LEVELS)));
    }
    let profiles =
        home.profiles().map_err(|error| findings.push(check.failed(&error))).unwrap_or_default();
    let broken = profiles.iter().flat_map(|profile| describe(profile).errors);
    findings.extend(broken.map(|message| check.failed(&ErrorKind::File.error(message))));
    if findings.is_empty() {
        findings.push(check.ok(format!("{shown}, with {}", counted(profiles.len(), "profile"))));
    }
    findings
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // A link leads to something that the user keeps elsewhere.
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| !path.is_symlink())
}

fn entries(path: &Path, levels: usize) -> Vec<PathBuf> {
    if !path.exists() {
        return Vec::new();
    }
    let mut found = vec![path.to_owned()];
    if levels > 0 {
        found.extend(children(path).flat_map(|child| entries(&child, levels - 1)));
    }
    found
}

/// From the top, because a folder may not be readable before.
fn make_private(path: &Path, levels: usize) -> Result<()> {
    if files::is_ours(path) && !files::is_private(path) {
        files::make_private(path)
            .map_err(|cause| store::file_error("change the mode of", path, &cause))?;
    }
    if levels == 0 {
        return Ok(());
    }
    children(path).try_for_each(|child| make_private(&child, levels - 1))
}

fn some_of(paths: &[PathBuf]) -> String {
    let more =
        if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
    format!("{}{more}", paths[0].display())
}

fn profiles_and_guest(home: &Home) -> impl Iterator<Item = Profile> {
    home.profiles().unwrap_or_default().into_iter().chain([home.profile(&ProfileName::guest())])
}

/// Connecting may raise a prompt in the user's browser, or start one that is paid for, so it needs
/// `live`.
pub(super) fn providers(context: &Context, live: bool) -> Vec<Finding> {
    let check = Check("providers");
    let finding = |profile: Profile| {
        let name = title(profile.name());
        let failed = |error: Error| check.failed(&error.kind.error(format!("{name}: {error}")));
        let provider = match client::provider_of(&profile, &context.session) {
            Ok(provider) => Some(provider).filter(|provider| !provider.kind.is_managed())?,
            // A broken file has been named already.
            Err(error) => return (error.kind != ErrorKind::File).then(|| failed(error)),
        };
        let uses = format!("{name} uses {}", browser::describe_provider(&provider));
        Some(match (worker::is_running(&profile), live) {
            (true, _) => check.ok(format!("{uses}, and is connected")),
            (false, false) => check
                .note(format!("{uses}, which was not tried."), "Run: novi-browser doctor --live"),
            (false, true) => browser::probe_provider(&context.home, &provider)
                .map_or_else(failed, |()| check.ok(format!("{uses}, which answered"))),
        })
    };
    let findings: Vec<_> = profiles_and_guest(&context.home).filter_map(finding).collect();
    if findings.is_empty() {
        vec![check.ok("Every profile starts its own browser")]
    } else {
        findings
    }
}

/// Slots on a Grid that killed workers have left taken.
pub(super) fn leases(home: &Home, repair: bool) -> Vec<Finding> {
    let finding = |held: HeldLease| {
        let record = &held.record;
        // With no session's id, the Grid was asked and most likely gave none.
        if record.session.is_none() {
            let _ = repair.then(|| browser::give_back(held));
            return None;
        }
        let name = title(&record.profile);
        let detail = format!("{name} has no worker, but a browser that is leased from a Grid.");
        Some(Check("leases").mendable(detail, repair, || browser::give_back(held)))
    };
    home.abandoned_leases().into_iter().filter_map(finding).collect()
}

pub(super) fn workers(home: &Home, repair: bool) -> Vec<Finding> {
    let findings: Vec<_> =
        profiles_and_guest(home).filter_map(|profile| worker(&profile, repair)).collect();
    if findings.is_empty() { vec![Check("workers").ok("None is running")] } else { findings }
}

fn worker(profile: &Profile, repair: bool) -> Option<Finding> {
    let (check, name) = (Check("workers"), title(profile.name()));
    if let Some(running) = running_browser(profile) {
        return Some(match running.error {
            Some(message) => check.failed(&ErrorKind::Busy.error(message)),
            None => check.ok(format!("{name} is {}", running.summary())),
        });
    }
    let holder = Address::of(profile).and_then(|address| process::inspect(address.pid));
    // The Python tool's workers write the same file, and take no lock of the system's.
    if let Some(other) = holder.filter(|it| it.arguments.concat().contains("python")) {
        let detail = format!("The Python tool (process {}) seems to have {name} open.", other.pid);
        return Some(check.problem(detail, "Close it with that tool, or end that process."));
    }
    let (address, browser_lock) =
        (worker::address_path(profile), profile.chrome_dir().join("SingletonLock"));
    let stale =
        [&address, &browser_lock].into_iter().find(|lock| lock.symlink_metadata().is_ok())?;
    let clear = || {
        browser::clear_lock(&profile.chrome_dir())?;
        store::remove(&address)
    };
    let detail = format!("{name} has no worker, but a stale lock: {}.", stale.display());
    Some(check.mendable(detail, repair, || client::while_stopped(profile, clear)))
}
