//! Starting a profile's browser, and ending it with nothing left behind.

use super::version::Version;
use super::{Brand, flags, folder, hints};
use crate::api::settings;
use crate::api::wire::Window;
use crate::bail;
use crate::base::{Budget, Error, ErrorKind, Result, text};
use crate::cdp::Connection;
use crate::cdp::browser::GetVersion;
use crate::store::{Keychain, Profile};
use crate::sys::{memory, process, spawn};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

const START_PATIENCE: Duration = Duration::from_secs(30);
const EXIT_PATIENCE: Duration = Duration::from_secs(10);
const LAST_WORDS_PATIENCE: Duration = Duration::from_secs(1);
const LINES_KEPT: usize = 6;

/// Words in a failed start's output, and the way out. Chrome has no other way of telling.
const FIXES: &[(&str, &str)] = &[
    ("error while loading shared libraries", "Install the library that it names."),
    (
        "No usable sandbox",
        "Allow user namespaces for it, or set NOVI_BROWSER_CHROME_ARGS=--no-sandbox.",
    ),
    ("Missing X server", "Set DISPLAY to a running display."),
    (
        "remote debugging is disallowed",
        "The RemoteDebuggingAllowed policy forbids it; use another browser.",
    ),
];

/// A browser that we started, and control.
pub struct Launched {
    running: Running,
    pub brand: Brand,
    /// Set when the settings moved the profile away from the brand that made it.
    pub earlier_brand: Option<Brand>,
}

impl Launched {
    pub(super) fn start(profile: &Profile, window: Window) -> Result<(Self, Connection)> {
        let plan = Plan::new(profile, window)?;
        let (child, pipe) = spawn::with_debug_pipe(plan.command(profile, window)?)
            .map_err(|it| plan.not_run(&it))?;
        let mut running = Running::watch(child);
        let farewell = "The browser closed or crashed. The next call starts it again.";
        let connection = Connection::over_pipe(pipe.from_browser, pipe.to_browser, farewell)?;
        connection.attach_to_every_page();
        let answer = connection.link().call(None, &GetVersion {}, &Budget::new(START_PATIENCE));
        let answer =
            answer.map_err(|error| running.failure(&plan, error.kind == ErrorKind::Deadline))?;
        // A user agent of the user's own would not fit them.
        if window == Window::Headless
            && !settings::CHROME_ARGS
                .text()
                .is_some_and(|arguments| arguments.contains("--user-agent"))
            && let Some(hints) = hints::restored(plan.brand, &answer)
        {
            connection.set_user_agent(hints);
        }
        plan.version
            .into_iter()
            .for_each(|kept| kept.correct(&answer.product, &plan.program, profile.home()));
        Ok((Self { running, brand: plan.brand, earlier_brand: plan.earlier_brand }, connection))
    }

    pub(super) fn used_mb(&self) -> Option<f64> {
        process::group_members(self.running.child.id())
            .into_iter()
            .filter_map(memory::used_mb)
            .reduce(|a, b| a + b)
    }

    pub(super) fn await_exit(self) -> usize {
        self.running.await_exit()
    }
}

/// A browser with no debugging channel, for a person alone.
pub struct PlainWindow {
    running: Running,
    pub brand: Brand,
}

impl PlainWindow {
    pub fn launch(profile: &Profile, url: &str) -> Result<Self> {
        let plan = Plan::new(profile, Window::Plain)?;
        let mut command = plan.command(profile, Window::Plain)?;
        command.args(["--", url]);
        let mut running =
            Running::watch(spawn::in_group(command).map_err(|cause| plan.not_run(&cause))?);
        // With no channel, staying alive is the only sign of a good start.
        if process::wait_until_gone(running.child.id(), LAST_WORDS_PATIENCE) {
            return Err(running.failure(&plan, false));
        }
        Ok(Self { running, brand: plan.brand })
    }

    pub fn pid(&self) -> u32 {
        self.running.child.id()
    }

    /// As [`super::Browser::close`].
    pub fn close(self) -> usize {
        process::ask_to_quit(self.pid());
        self.running.await_exit()
    }
}

struct Plan {
    program: PathBuf,
    version: Option<Version>,
    brand: Brand,
    earlier_brand: Option<Brand>,
    keychain: Keychain,
}

impl Plan {
    fn new(profile: &Profile, window: Window) -> Result<Self> {
        let mut record = profile.browser()?;
        if profile.is_in_other_folder() {
            // Under the mock keychain, Chrome would throw away the cookies that it cannot decrypt.
            record.keychain = Some(Keychain::System);
        }
        let made_with = record.brand.as_deref().and_then(Brand::parse);
        let is_guest = profile.name().is_guest();
        let found = super::find(profile.home(), if is_guest { None } else { made_with })?;
        let version = Version::of(&found.path, profile.home());
        let told = found.brand.or_else(|| Some(version.as_ref()?.brand(&found.path)));
        let brand = told.or(made_with).unwrap_or(Brand::Chromium);
        if brand == Brand::Shell && window != Window::Headless {
            bail!(
                Unavailable,
                "The headless shell cannot open a window. Set NOVI_BROWSER_ENGINE to another \
                 browser."
            );
        }
        let earlier_brand = made_with.filter(|earlier| *earlier != brand && !is_guest);
        // The system's keychain would prompt, and session.json holds the same cookies under the
        // file mode alone.
        let keychain = record.keychain.unwrap_or(Keychain::Mock);
        if told.is_some() && !profile.is_in_other_folder() {
            profile.record_browser(brand.name(), keychain)?;
        }
        Ok(Self { program: found.path, version, brand, earlier_brand, keychain })
    }

    fn command(&self, profile: &Profile, window: Window) -> Result<Command> {
        let flags = flags::flags(
            window,
            self.brand,
            self.version.as_ref().map(|it| it.major),
            self.keychain,
        )?;
        let data = profile.chrome_dir();
        if profile.is_in_other_folder() {
            folder::require_free(&data)?;
            folder::back_up_cookies(&data)?;
        }
        folder::prepare(&data)?;
        let mut data_flag = std::ffi::OsString::from("--user-data-dir=");
        data_flag.push(&data);
        let mut command = Command::new(&self.program);
        command
            .arg(data_flag)
            .args(flags)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        // Under the C locale Chrome cannot open a file whose name is not ASCII, and uploads of one
        // come up empty.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(|name| Some((name, std::env::var(name).ok().filter(|it| !it.is_empty())?)));
        if std::env::consts::OS == "linux"
            && locale.as_ref().is_none_or(|(_, value)| value == "C" || value == "POSIX")
        {
            command.env(locale.map_or("LC_CTYPE", |(name, _)| name), "C.UTF-8");
        }
        // Crash dumps hold page memory, and would otherwise land in the user's everyday Chrome
        // folder.
        command.env("BREAKPAD_DUMP_LOCATION", data.join("Crash Reports"));
        Ok(command)
    }

    fn not_run(&self, cause: &io::Error) -> Error {
        let program = self.program.display();
        ErrorKind::Unavailable
            .error(format!("Cannot run {program}: {cause}. Set NOVI_BROWSER_CHROME to a browser."))
    }
}

/// Dropping it kills whatever is left of the browser.
struct Running {
    child: Child,
    /// The end of its standard error, sent once that closes.
    last_words: Receiver<Vec<String>>,
}

impl Running {
    fn watch(mut child: Child) -> Self {
        let (sender, last_words) = mpsc::channel();
        let errors = child.stderr.take();
        std::thread::spawn(move || {
            let mut kept = VecDeque::new();
            for line in errors
                .into_iter()
                .flat_map(|errors| BufReader::new(errors).split(b'\n').map_while(Result::ok))
            {
                let line = String::from_utf8_lossy(&line);
                // Chrome complains of a missing D-Bus at every start on a server, and works all the
                // same.
                if !line.trim().is_empty() && !line.contains("dbus/") {
                    kept.push_back(text::clip(line.trim(), 400));
                    kept.drain(..kept.len().saturating_sub(LINES_KEPT));
                }
            }
            let _ = sender.send(kept.into());
        });
        Self { child, last_words }
    }

    fn await_exit(self) -> usize {
        let pid = self.child.id();
        if process::wait_until_gone(pid, EXIT_PATIENCE) {
            0
        } else {
            process::group_members(pid).len()
        }
    }

    fn failure(&mut self, plan: &Plan, timed_out: bool) -> Error {
        process::wait_until_gone(self.child.id(), LAST_WORDS_PATIENCE);
        process::kill_group(self.child.id());
        let what = match self.child.wait() {
            Ok(status) if !timed_out => format!("ended as it started ({status})"),
            _ => format!("did not answer within {} s", START_PATIENCE.as_secs()),
        };
        let words =
            self.last_words.recv_timeout(LAST_WORDS_PATIENCE).unwrap_or_default().join("\n  ");
        let fix = FIXES.iter().find(|(sign, _)| words.contains(sign)).map(|(_, fix)| *fix);
        let fix = fix.unwrap_or(
            "Check NOVI_BROWSER_CHROME_ARGS, or set NOVI_BROWSER_CHROME to another browser.",
        );
        let said = if words.is_empty() {
            " and said nothing.".to_owned()
        } else {
            format!(". It said:\n  {words}")
        };
        ErrorKind::Unavailable
            .error(format!("The browser {} {what}{said}\n{fix}", plan.program.display()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Until the leader is reaped, its number cannot pass to another group.
        process::kill_group(self.child.id());
        let _ = self.child.wait();
    }
}
