//! What may keep a browser from working here: a sandbox that cannot be had, a snap's confinement, a
//! policy, an agent's sandbox around us.

use super::{os, process, spawn};
use crate::base::text;
use std::env::consts::OS;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const POLICY: &str = "RemoteDebuggingAllowed";

/// The next step for whatever an agent's sandbox denies.
pub const USE_MCP: &str = "Use the MCP server, which runs outside the sandbox: ask the user to run \
     `novi-browser install codex` and restart Codex.";

/// Whether Codex runs this command in its sandbox.
pub fn in_codex_sandbox() -> bool {
    let marks = ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"];
    marks.iter().any(|name| std::env::var_os(name).is_some()) || ends_with_command()
}

/// Whether all that we start is killed when this command ends. On Linux, Codex gives each command
/// a process namespace of its own.
pub fn ends_with_command() -> bool {
    let is_codex = |word: &String| word.ends_with("codex-linux-sandbox");
    OS == "linux" && process::inspect(1).is_some_and(|first| first.arguments.iter().any(is_codex))
}

/// Why Chrome's sandbox cannot start for an ordinary user. Only Linux can lack it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoSandbox {
    NoUserNamespaces,
    AppArmor,
}

pub fn sandbox_obstacle(browser: &Path) -> Option<NoSandbox> {
    if OS != "linux" {
        return None;
    }
    let real = browser.canonicalize().unwrap_or_else(|_| browser.into());
    let helpers = ["chrome-sandbox", "chrome_sandbox", "msedge-sandbox"]
        .map(|name| real.with_file_name(name));
    if is_snap(browser) || helpers.iter().any(|helper| os::machine::runs_as_root(helper)) {
        return None;
    }
    if !os::machine::allows_user_namespaces() {
        return Some(NoSandbox::NoUserNamespaces);
    }
    let restricts = fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    let mut profiles = fs::read_dir("/etc/apparmor.d").into_iter().flatten().flatten();
    let allows =
        |profile: String| profile.contains(&*real.to_string_lossy()) && profile.contains("userns");
    (restricts.is_ok_and(|it| it.trim() == "1")
        && !profiles.any(|it| fs::read_to_string(it.path()).is_ok_and(allows)))
    .then_some(NoSandbox::AppArmor)
}

/// A snap's command is a link to `snap`, and Ubuntu's `chromium-browser` is a script that runs one.
pub fn is_snap(browser: &Path) -> bool {
    let real = browser.canonicalize().unwrap_or_else(|_| browser.into());
    let is_short = real.metadata().is_ok_and(|file| file.len() < 16_384);
    real.starts_with("/snap")
        || real.ends_with("bin/snap")
        || is_short && fs::read_to_string(&real).is_ok_and(|script| script.contains("/snap/bin/"))
}

/// Where one browser reads its administrator's policies.
pub struct Policies {
    /// On Linux.
    folders: &'static [&'static str],
    /// On macOS.
    domain: &'static str,
    /// On Windows, under `SOFTWARE\Policies`.
    key: &'static str,
}

impl Policies {
    pub const CHROME: Self =
        Self { folders: &["/etc/opt/chrome"], domain: "com.google.Chrome", key: r"Google\Chrome" };
    pub const CHROMIUM: Self = Self {
        folders: &["/etc/chromium", "/etc/chromium-browser"],
        domain: "org.chromium.Chromium",
        key: "Chromium",
    };
    pub const EDGE: Self =
        Self { folders: &["/etc/opt/edge"], domain: "com.microsoft.Edge", key: r"Microsoft\Edge" };
    pub const FOR_TESTING: Self = Self {
        folders: &["/etc/opt/chrome_for_testing"],
        domain: "com.google.chrome.for.testing",
        key: r"Google\Chrome for Testing",
    };

    /// The file or registry key that forbids remote debugging, if one does.
    pub fn debugging_forbidden_by(&self) -> Option<String> {
        let last_word_is = |wanted: &str, program: &str, arguments: &[&str]| {
            let answer =
                spawn::ask(Command::new(program).args(arguments), "", Duration::from_secs(10));
            answer.is_ok_and(|answer| answer.stdout.split_whitespace().next_back() == Some(wanted))
        };
        match OS {
            "windows" => ["HKLM", "HKCU"]
                .map(|hive| format!(r"{hive}\SOFTWARE\Policies\{}", self.key))
                .into_iter()
                .find(|key| last_word_is("0x0", "reg", &["query", key, "/v", POLICY])),
            "macos" => [String::new(), std::env::var("USER").unwrap_or_default() + "/"]
                .map(|user| format!("/Library/Managed Preferences/{user}{}.plist", self.domain))
                .into_iter()
                .find(|file| last_word_is("0", "defaults", &["read", file, POLICY])),
            _ => self
                .folders
                .iter()
                .find_map(|folder| forbidding_file(&Path::new(folder).join("policies/managed"))),
        }
    }
}

/// Of the files that set the policy, the last by name counts.
fn forbidding_file(folder: &Path) -> Option<String> {
    let setting = |path: &Path| {
        // These files may hold comments, so they are not read as JSON.
        let text = text::decode(&fs::read(path).ok()?).ok()?;
        let code: String =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Some(
            code.split_once(&format!("\"{POLICY}\""))?
                .1
                .trim_start_matches([' ', '\t', ':'])
                .starts_with("false"),
        )
    };
    let files = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    let (file, forbids) =
        files.filter_map(|path| setting(&path).map(|forbids| (path, forbids))).max()?;
    forbids.then(|| file.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_file_that_sets_the_policy_counts() {
        let folder = std::env::temp_dir().join(format!("novi-policies-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        let files = [
            ("a.json", "{\n  // \"RemoteDebuggingAllowed\": false\n}"),
            ("b.json", "\u{FEFF}{\"RemoteDebuggingAllowed\" :\r\n false}"),
            ("c.json", "{\"RemoteDebuggingAllowed\": true}"),
        ];
        let found = files.map(|(name, text)| {
            fs::write(folder.join(name), text).ok().and_then(|()| forbidding_file(&folder))
        });
        fs::remove_dir_all(&folder).unwrap();
        assert_eq!(found, [None, Some(folder.join("b.json").display().to_string()), None]);
    }
}
