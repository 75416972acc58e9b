//! Which paths a caller may use by itself, which fall under the `files` policy, and which are never
//! open.

use super::{Permission, Policy, Profile};
use crate::bail;
use crate::base::Result;
use std::path::{Component, Path, PathBuf};

#[derive(Debug, Clone)]
pub struct FileAccess {
    permission: Permission,
    /// Where relative paths start from.
    folder: PathBuf,
    /// Open although they may lie in the data home: the downloads, and a relayed caller's folder.
    own: Vec<PathBuf>,
    free: Vec<PathBuf>,
    /// The data home, and those of its files that may lie elsewhere.
    closed: Vec<PathBuf>,
}

/// The caller's own places.
pub struct Places<'a> {
    pub folder: &'a Path,
    pub temporary: &'a Path,
    pub downloads: &'a Path,
    pub audit_log: &'a Path,
}

#[derive(Debug, PartialEq)]
pub struct Checked {
    /// As the caller knows it.
    pub path: PathBuf,
    /// With links resolved.
    pub target: PathBuf,
    pub needs_yes: bool,
}

impl FileAccess {
    pub fn new(policy: &Policy, profile: &Profile, places: &Places) -> Self {
        let mut free = policy.file_roots.clone();
        free.extend([places.temporary, places.downloads].map(PathBuf::from));
        // There the system's own is a folder for each user, which agents do not think of.
        free.extend((std::env::consts::OS == "macos").then(|| "/tmp".into()));
        let home = profile.home();
        let relayed = Some(places.folder)
            .filter(|it| without_links(it).parent() == Some(&without_links(&home.relay_root())));
        let logs = [places.audit_log.into(), super::audit::older(places.audit_log)];
        let closed = [home.root().into(), home.policy_path(), profile.policy_path()]
            .into_iter()
            .chain(logs)
            .collect();
        Self {
            permission: policy.files,
            folder: places.folder.into(),
            own: [places.downloads].into_iter().chain(relayed).map(PathBuf::from).collect(),
            free,
            closed,
        }
    }

    pub fn check(&self, name: &Path) -> Result<Checked> {
        let path = self.folder.join(name);
        if path.is_symlink() && !path.exists() {
            bail!(
                File,
                "{} is a link to nothing. Remove it, or name another file.",
                path.display()
            );
        }
        let target = without_links(&path);
        if target.components().any(|part| part == Component::ParentDir) {
            bail!(File, "{} goes through a folder that does not exist.", path.display());
        }
        let is_own_in = |closed: &Path| {
            let mut own = self.own.iter().map(|folder| without_links(folder));
            own.any(|own| {
                target.starts_with(&own)
                    && own.parent().is_some_and(|above| above.starts_with(closed))
            })
        };
        if self
            .closed
            .iter()
            .map(|it| without_links(it))
            .any(|it| target.starts_with(&it) && !is_own_in(&it))
        {
            bail!(
                Refused,
                "{} lies in novi-browser's data home, where scripts can use only downloads.",
                path.display()
            );
        }
        let folder = Some(without_links(&self.folder)).filter(|folder| {
            folder.parent().is_some()
                && std::env::home_dir().is_none_or(|user| !without_links(&user).starts_with(folder))
        });
        let is_plain =
            |below: &Path| below.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        let mut roots = folder.into_iter().chain(self.free.iter().map(|root| without_links(root)));
        let needs_yes = !roots.any(|root| target.strip_prefix(root).is_ok_and(is_plain))
            && self
                .permission
                .needs_yes("files", &format!("use {} (not in a free folder)", target.display()))?;
        Ok(Checked { path, target, needs_yes })
    }
}

/// Resolves as much of the path as exists.
fn without_links(path: &Path) -> PathBuf {
    let resolved = |part: &Path| {
        let mut whole = part.canonicalize().ok()?;
        whole.extend(path.strip_prefix(part).ok()?);
        Some(whole)
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}
