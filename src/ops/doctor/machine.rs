//! The browser, and what it needs of the machine.

use super::{Check, Finding};
use crate::api::settings;
use crate::browser::{self, Brand, Version};
use crate::client;
use crate::setup;
use crate::store::Home;
use crate::sys::confinement::{self, NoSandbox, Policies};
use crate::sys::{machine, memory};
use std::path::Path;

pub(super) fn findings(home: &Home) -> Vec<Finding> {
    let mut findings = match browser::find(home, None) {
        Err(error) => vec![Check("browser").failed(&error)],
        Ok(found) => {
            let (path, version) = (&found.path, Version::of(&found.path, home));
            let brand = found.brand.or_else(|| Some(version.as_ref()?.brand(path)));
            vec![runs(path, version), sandbox(path), snap(path, home), policy(path, brand, home)]
        }
    };
    findings.extend(agent_sandbox());
    findings.extend(shared_memory());
    findings.extend(free_memory(home));
    findings.push(display());
    findings
}

fn agent_sandbox() -> Vec<Finding> {
    let check = Check("agent sandbox");
    let mut findings = Vec::new();
    if let Err(error) = client::sandbox::check_sockets() {
        findings.push(check.failed(&error));
    }
    if confinement::ends_with_command() {
        findings.push(check.problem(client::sandbox::SHORT_LIFE, confinement::USE_MCP));
    }
    findings
}

fn runs(program: &Path, version: Option<Version>) -> Finding {
    let (check, shown) = (Check("browser"), program.display());
    if let Some(version) = version {
        if version.major < Version::OLDEST_SUPPORTED {
            let oldest = Version::OLDEST_SUPPORTED;
            return check.problem(
                format!(
                    "{version} at {shown} is older than {oldest}, the oldest that is supported."
                ),
                "Update it. Or run `novi-browser setup --download`, and set NOVI_BROWSER_CHROME to \
                 the program in _browsers/chrome of the data home.",
            );
        }
        return check.ok(format!("{version} at {shown}"));
    }
    match &setup::missing_libraries(program)[..] {
        [] => check.problem(
            format!("{shown} does not say its version."),
            "Run `novi-browser doctor --live` to see its own error, or set NOVI_BROWSER_CHROME to \
             another browser.",
        ),
        missing => check.problem(
            format!("{shown} needs libraries that are not installed: {}.", missing.join(", ")),
            "Install the packages that hold them. The system's chromium package brings them all.",
        ),
    }
}

fn sandbox(program: &Path) -> Finding {
    const OR_WITHOUT: &str = "or give up its protection with NOVI_BROWSER_CHROME_ARGS=--no-sandbox";
    let check = Check("sandbox");
    if machine::is_root() {
        return check
            .note("Off, because Chrome has none as root.", "Run as an ordinary user to have it.");
    }
    if settings::CHROME_ARGS.text().is_some_and(|arguments| arguments.contains("--no-sandbox")) {
        return check.note(
            "Off, as you asked.",
            "To have it, take --no-sandbox out of NOVI_BROWSER_CHROME_ARGS.",
        );
    }
    match confinement::sandbox_obstacle(program) {
        None => check.ok("On"),
        Some(NoSandbox::NoUserNamespaces) => check.problem(
            "Chrome's sandbox needs user namespaces, which this kernel or container refuses.",
            format!(
                "Allow them (the sysctls user.max_user_namespaces and \
                 kernel.unprivileged_userns_clone, or the container's seccomp profile), \
                 {OR_WITHOUT}"
            ),
        ),
        Some(NoSandbox::AppArmor) => check.problem(
            "AppArmor keeps user namespaces, which Chrome's sandbox needs, from this browser.",
            format!(
                "Install Google Chrome's package, or give it a profile with `userns,` in \
                 /etc/apparmor.d, {OR_WITHOUT}"
            ),
        ),
    }
}

/// A snap sees the user's folder, but for the names at its top that start with a dot.
fn snap(program: &Path, home: &Home) -> Finding {
    let check = Check("snap");
    let inside = std::env::home_dir().and_then(|user| home.root().strip_prefix(user).ok());
    if !confinement::is_snap(program) {
        check.ok("The browser is not a snap")
    } else if inside.is_some_and(|path| !path.to_string_lossy().starts_with('.')) {
        check.ok("The browser is a snap, and can reach the data home")
    } else {
        check.problem(
            format!("The browser is a snap, which cannot reach {}.", home.root().display()),
            "Install Google Chrome, or move that folder to ~/novi-browser and set \
             NOVI_BROWSER_HOME to it.",
        )
    }
}

fn policy(program: &Path, brand: Option<Brand>, home: &Home) -> Finding {
    let policies = match brand {
        _ if program == home.downloaded_browser() => Policies::FOR_TESTING,
        Some(Brand::Chrome) => Policies::CHROME,
        Some(Brand::Edge) => Policies::EDGE,
        _ => Policies::CHROMIUM,
    };
    match policies.debugging_forbidden_by() {
        None => Check("policy").ok("No RemoteDebuggingAllowed policy forbids driving it"),
        Some(place) => Check("policy").problem(
            format!(
                "RemoteDebuggingAllowed is false in {place}, so this browser cannot be driven."
            ),
            "Ask the machine's administrator to allow it.",
        ),
    }
}

fn shared_memory() -> Option<Finding> {
    let (check, free) = (Check("shared memory"), machine::shared_memory_mb()?);
    Some(match free < browser::ENOUGH_SHARED_MB {
        false => check.ok(format!("{free} MB free in /dev/shm")),
        true => check.note(
            format!(
                "/dev/shm has only {free} MB free, so the browser uses the temporary folder, \
                 which is slower."
            ),
            "In a container, give it more: --shm-size=1g",
        ),
    })
}

fn free_memory(home: &Home) -> Option<Finding> {
    let (check, available) = (Check("memory"), memory::measure()?.available_mb);
    let is_running = client::running(home).is_ok_and(|profiles| !profiles.is_empty());
    Some(match available < client::BROWSER_MB && !is_running {
        false => check.ok(format!("{available} MB available")),
        true => check.problem(
            format!("{available} MB are available, and a browser needs {}.", client::BROWSER_MB),
            "Close other programs, or raise the container's limit.",
        ),
    })
}

fn display() -> Finding {
    let check = Check("display");
    match (machine::has_display(), settings::HEADED.is_on()) {
        (_, Err(error)) => check.failed(&error),
        (true, _) => check.ok("Windows can be opened"),
        (false, Ok(true)) => check.problem(
            "NOVI_BROWSER_HEADED asks for a window, and neither DISPLAY nor WAYLAND_DISPLAY is \
             set.",
            "Unset it, or set DISPLAY to a running display.",
        ),
        (false, Ok(false)) => check.note(
            "There is none, so browsers run without a window.",
            "To sign in by hand: novi-browser open P --view",
        ),
    }
}
