//! The operating guide, kept as a skill in the folders of the agents that this user has.
//!
//! A copy ends in a seal with its version and digest. One that no longer fits its seal is the
//! user's, and stays.

use super::clients::Client;
use crate::base::release::Version;
use crate::base::{Result, text};
use crate::store::{self, short_digest};
use serde::Serialize;
use std::io;
use std::path::{Path, PathBuf};

const SKILL: &str = concat!(
    "---\nname: novi-browser\n",
    "description: Use a real browser that keeps its logins, through the novi-browser command. For \
     opening and reading ",
    "web pages, clicking, filling in forms, signing in, downloading files and testing web \
     apps.\n---\n\n",
    include_str!("../../AGENTS.md"),
);
const SEAL: &str = "\n<!-- Renewed until you edit it, by novi-browser ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Current,
    Missing,
    Outdated,
    Edited,
}

/// Where the guide belongs.
pub fn places() -> Vec<PathBuf> {
    let folders = [Client::Claude, Client::Codex].into_iter().filter_map(Client::folder);
    folders
        .filter(|it| it.is_dir())
        .map(|it| it.join("skills").join("novi-browser").join("SKILL.md"))
        .collect()
}

pub fn state(path: &Path) -> Result<State> {
    match std::fs::read(path) {
        Ok(bytes) => {
            Ok(text::decode(&bytes).map_or(State::Edited, |copy| judge(&copy, Version::own())))
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(State::Missing),
        Err(cause) => Err(store::file_error("read", path, &cause)),
    }
}

/// Writes the guide if it is missing or outdated, and gives the state that it was found in.
pub fn refresh(path: &Path) -> Result<State> {
    let found = state(path)?;
    if matches!(found, State::Missing | State::Outdated) {
        store::write_atomic(path, sealed(SKILL, Version::own()).as_bytes())?;
    }
    Ok(found)
}

fn sealed(body: &str, version: Version) -> String {
    format!("{body}{SEAL}{version} {} -->\n", short_digest(body))
}

fn judge(copy: &str, own: Version) -> State {
    let Some((body, seal)) = copy.rsplit_once(SEAL) else { return State::Edited };
    let [version, digest, "-->"] = seal.split_whitespace().collect::<Vec<_>>()[..] else {
        return State::Edited;
    };
    if body == SKILL {
        State::Current
    } else if short_digest(body) != digest {
        State::Edited
    } else if Version::parse(version) > Some(own) {
        // An older program that is still around must not undo a newer one's work.
        State::Current
    } else {
        State::Outdated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_older_copy_is_outdated() {
        let [old, own, new] =
            ["1.0.0", "1.1.0", "1.2.0"].map(|version| Version::parse(version).unwrap());
        for (copy, state) in [
            (sealed(SKILL, old), State::Current),
            (sealed("other\n", old), State::Outdated),
            (sealed("other\n", own).trim_end().into(), State::Outdated),
            (sealed("other\n", new), State::Current),
            (sealed("other\n", old).replace("other", "mine"), State::Edited),
            (sealed("other\n", old) + "My own rule.\n", State::Edited),
            ("mine".into(), State::Edited),
        ] {
            assert_eq!(judge(&copy, own), state, "{copy}");
        }
    }
}
