//! The data home and the profiles in it.

use super::disk::{self, failure};
use super::{Account, FileLock, ProfileName};
use crate::bail;
use crate::base::{ErrorKind, Origin, Result, text};
use crate::sys::files;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const LOG_LIMIT: u64 = 1 << 20;

/// A place, not a handle: nothing is created until something is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    /// The configured folder, else `~/.novi-browser`.
    pub fn locate(configured: Option<&Path>) -> Result<Self> {
        let configured = configured.filter(|path| !path.as_os_str().is_empty());
        let root = match (configured.unwrap_or(Path::new("~/.novi-browser")), std::env::home_dir())
        {
            (path, _) if !path.starts_with("~") => path.to_owned(),
            // MCP clients pass variables with no shell to expand them.
            (path, Some(user)) => user.join(path.iter().skip(1).collect::<PathBuf>()),
            (_, None) => bail!(File, "This user has no home folder. Set NOVI_BROWSER_HOME."),
        };
        Ok(Self {
            root: std::path::absolute(&root).map_err(|cause| failure("find", &root, &cause))?,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// No profile's name starts with an underscore.
    pub fn downloaded_browser_dir(&self) -> PathBuf {
        self.root.join("_browsers").join("chrome")
    }

    /// Where Chrome for Testing's program is, once it has been downloaded.
    pub fn downloaded_browser(&self) -> PathBuf {
        self.downloaded_browser_dir().join(match std::env::consts::OS {
            "macos" => "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
            "windows" => "chrome.exe",
            _ => "chrome",
        })
    }

    /// The profile's place, whether it is registered or not.
    pub fn profile(&self, name: &ProfileName) -> Profile {
        Profile {
            name: name.clone(),
            dir: self.root.join(name.as_str()),
            home: self.clone(),
            elsewhere: None,
            worker: 0,
        }
    }

    /// The guest or a registered profile; else `NotFound`.
    pub fn existing(&self, name: &ProfileName) -> Result<Profile> {
        let profile = self.profile(name);
        if name.is_guest() || profile.is_registered() {
            Ok(profile)
        } else {
            Err(profile.not_registered())
        }
    }

    /// The registered profiles in order, broken ones too. The guest is not among them.
    pub fn profiles(&self) -> Result<Vec<Profile>> {
        let entries = match fs::read_dir(&self.root) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| failure("read", &self.root, &cause))?,
        };
        let mut names: Vec<_> = entries
            .flatten()
            .filter_map(|entry| ProfileName::parse(entry.file_name().to_str()?).ok())
            .collect();
        names.sort();
        names.dedup();
        Ok(names.iter().map(|name| self.profile(name)).filter(Profile::is_registered).collect())
    }

    /// The first `No` name that is neither in use nor `other_than`.
    pub(super) fn next_free_name(&self, other_than: &ProfileName) -> ProfileName {
        let mut names = (1..).map(ProfileName::numbered);
        names
            .find(|name| name != other_than && !self.profile(name).dir.exists())
            .unwrap_or_else(ProfileName::guest)
    }

    /// The one profile that has this site: a name, or a URL with exactly the site's origin. Else
    /// `NotFound`.
    pub fn profile_with_site(&self, site: &str) -> Result<Profile> {
        let origin = Origin::of(site);
        let mut found = self.profiles_where(|account| {
            account.named(site).is_some()
                || origin.as_ref().is_some_and(|origin| account.has_origin(origin))
        })?;
        if found.len() > 1 {
            bail!(
                NotFound,
                "Several profiles have the site {site:?}: {}. Name one with --profile.",
                names(&found)
            );
        }
        if let Some(profile) = found.pop() {
            return Ok(profile);
        }
        let (mut known, mut unread) = (Vec::new(), String::new());
        for profile in self.profiles()? {
            match profile.account() {
                Ok(account) => known.extend(account.sites.into_iter().map(|site| site.name)),
                Err(error) => unread += &format!(" {error}"),
            }
        }
        let hint = text::nearest(site, known.iter().map(String::as_str))
            .map(|near| format!(" Did you mean {near:?}?"));
        bail!(
            NotFound,
            "No profile has the site {site:?}.{} `list` shows them all.{unread}",
            hint.unwrap_or_default()
        )
    }

    /// The profiles that have a site of this origin.
    pub fn profiles_with_origin(&self, origin: &Origin) -> Result<Vec<Profile>> {
        self.profiles_where(|account| account.has_origin(origin))
    }

    fn profiles_where(&self, wanted: impl Fn(&Account) -> bool) -> Result<Vec<Profile>> {
        Ok(self
            .profiles()?
            .into_iter()
            .filter(|profile| profile.account().is_ok_and(|it| wanted(&it)))
            .collect())
    }

    pub fn worker_log_path(&self) -> PathBuf {
        self.root.join("worker.log")
    }

    /// Opens `worker.log` for appending. Past 1 MB it first becomes `worker.log.1`.
    pub fn worker_log(&self) -> Result<File> {
        self.capped_log(self.worker_log_path())
    }

    pub(super) fn capped_log(&self, path: PathBuf) -> Result<File> {
        disk::create_dir(&self.root)?;
        if path.metadata().is_ok_and(|file| file.len() > LOG_LIMIT) {
            // Another worker may have been quicker.
            let _ = fs::rename(&path, path.with_extension("log.1"));
        }
        files::private_options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(|cause| failure("open", &path, &cause))
    }
}

fn names(profiles: &[Profile]) -> String {
    profiles.iter().map(|profile| profile.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// One profile's folder. The files in it each add their methods: account, state, cookies and
/// ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    name: ProfileName,
    dir: PathBuf,
    home: Home,
    /// A user data folder that is not the profile's own.
    pub(super) elsewhere: Option<PathBuf>,
    /// Which of its workers is meant. Only leased browsers have any but 0.
    worker: u32,
}

impl Profile {
    pub fn name(&self) -> &ProfileName {
        &self.name
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Chrome's user data folder.
    pub fn chrome_dir(&self) -> PathBuf {
        self.elsewhere.clone().unwrap_or_else(|| self.dir.join("profile"))
    }

    /// The profile with its browser in a folder that another Chrome made, and may use again.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { elsewhere: Some(folder.into()), ..self.clone() }
    }

    /// The same profile, served by another worker with a browser of its own.
    pub fn with_worker(&self, worker: u32) -> Self {
        Self { worker, ..self.clone() }
    }

    pub fn worker(&self) -> u32 {
        self.worker
    }

    /// The profile with each worker that it has ever had, running or not.
    pub fn with_each_worker(&self) -> Vec<Self> {
        let folders = self.dir.join("workers").read_dir().into_iter().flatten().flatten();
        let further = folders.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let numbers: std::collections::BTreeSet<u32> = further.chain([0]).collect();
        numbers.into_iter().map(|worker| self.with_worker(worker)).collect()
    }

    /// Where the worker's locks and address are.
    pub fn worker_dir(&self) -> PathBuf {
        match self.worker {
            0 => self.dir.clone(),
            worker => self.dir.join("workers").join(worker.to_string()),
        }
    }

    pub fn is_in_other_folder(&self) -> bool {
        self.elsewhere.is_some()
    }

    pub fn downloads_dir(&self) -> PathBuf {
        self.dir.join("downloads")
    }

    pub(super) fn account_path(&self) -> PathBuf {
        self.dir.join("account.json")
    }

    /// A folder that cannot be looked into counts, so that its error is shown.
    pub fn is_registered(&self) -> bool {
        !self.name.is_guest()
            && self.dir.is_dir()
            && self.account_path().try_exists().unwrap_or(true)
    }

    pub(super) fn not_registered(&self) -> crate::base::Error {
        let others = self.home.profiles().unwrap_or_default();
        let known = if others.is_empty() {
            String::new()
        } else {
            format!(" Profiles: {}.", names(&others))
        };
        ErrorKind::NotFound.error(format!(
            "There is no profile {0}.{known} Register it: \
             novi-browser add {0} --site NAME --check URL --signed-out /login",
            self.name
        ))
    }

    /// Makes a new profile out of sight, and keeps it only if `fill` succeeds.
    pub fn create_whole<T>(&self, fill: impl FnOnce(&Profile) -> Result<T>) -> Result<T> {
        let workshop = self.dir.with_file_name("_import");
        let _lock = FileLock::for_edit(&workshop)?;
        let draft = Profile { dir: workshop.join("draft"), ..self.clone() };
        // An import that was killed has left its own.
        if draft.dir.exists() {
            fs::remove_dir_all(&draft.dir)
                .map_err(|cause| failure("remove", &draft.dir, &cause))?;
        }
        let keep = |made| {
            fs::rename(&draft.dir, &self.dir)
                .map(|()| made)
                .map_err(|it| failure("make", &self.dir, &it))
        };
        fill(&draft).and_then(keep).inspect_err(|_| _ = fs::remove_dir_all(&draft.dir))
    }

    /// Deletes everything of the profile. Its worker must not be running.
    pub fn delete(&self) -> Result<()> {
        let doomed =
            self.dir.with_file_name(format!(".removed-{}", crate::base::id::random_hex(8)?));
        // Renamed first, so that a failure half-way leaves no half of a profile.
        fs::rename(&self.dir, &doomed).map_err(|cause| failure("remove", &self.dir, &cause))?;
        fs::remove_dir_all(&doomed).map_err(|cause| failure("remove", &doomed, &cause))
    }
}
