//! A temporary home in which the binary runs. Dropping it ends whatever was started there, also
//! after a panic.

use novi_browser::base::id;
use novi_browser::sys::process;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_novi-browser");

/// No name resolves but `localhost` and `*.test`, which lead to this machine and give tests other
/// sites.
pub const LOOPBACK_ONLY: &str = "'--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE \
     localhost'";

pub struct Sandbox {
    root: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Sandbox {
    /// Its commands run in the session `main`, in a folder of their own, with nothing of the real
    /// user's.
    pub fn new() -> Self {
        let root = std::env::temp_dir().join(format!("novi-{}", id::random_hex(5).unwrap()));
        for folder in ["user", "work", "tmp"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let mut sandbox = Self { root: root.canonicalize().unwrap(), variables: BTreeMap::new() };
        for name in [
            "PATH",
            "NOVI_BROWSER_CHROME",
            "NOVI_BROWSER_ENGINE",
            "RUST_BACKTRACE",
            "LLVM_PROFILE_FILE",
        ] {
            sandbox.variables.extend(std::env::var_os(name).map(|value| (name.into(), value)));
        }
        let (user, home, temporary) =
            (sandbox.root.join("user"), sandbox.home(), sandbox.root.join("tmp"));
        let browser_arguments = format!(
            "{LOOPBACK_ONLY} {}",
            std::env::var("NOVI_BROWSER_CHROME_ARGS").unwrap_or_default()
        );
        sandbox
            .with("HOME", user)
            .with("TMPDIR", temporary)
            .with("NOVI_BROWSER_HOME", home)
            .with("NOVI_BROWSER_SESSION", "main")
            .with("NOVI_BROWSER_PROXY", "none")
            .with("NOVI_BROWSER_MIN_FREE_MB", "0")
            .with("NOVI_BROWSER_CHROME_ARGS", browser_arguments)
    }

    /// Sets a variable for every later command.
    pub fn with(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    /// The data home.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// A path in the folder where commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join("work").join(name)
    }

    /// Another program, in this sandbox's folder and environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.path(""));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Started {
        Started::new(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.start(arguments).finish()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Ran {
        let mut started = Started::new(self.command(arguments).stdin(Stdio::piped()));
        // A command that refuses its input need not read all of it.
        let _ = started.child().stdin.take().unwrap().write_all(input);
        started.finish()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    /// The `result` of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[&["--json"], arguments].concat()).result()
    }

    /// Runs a script that must succeed, and gives all that the command printed.
    #[track_caller]
    pub fn exec(&self, code: &str) -> String {
        self.ok(&["exec", "-c", code])
    }

    /// Runs a script that must succeed, and gives its own output without notices or the page's
    /// line.
    #[track_caller]
    pub fn output(&self, code: &str) -> String {
        self.json(&["exec", "-c", code])["output"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn worker_pid(&self, profile: &str) -> u32 {
        let address: Value =
            serde_json::from_slice(&fs::read(self.home().join(profile).join("lock.json")).unwrap())
                .unwrap();
        address["pid"].as_u64().unwrap().try_into().unwrap()
    }

    #[track_caller]
    pub fn browser_pid(&self, profile: &str) -> u32 {
        let folder = self.home().join(profile).join("profile");
        if let Ok(holder) = fs::read_link(folder.join("SingletonLock")) {
            return holder.to_str().unwrap().rsplit('-').next().unwrap().parse().unwrap();
        }
        // The headless shell takes no lock, and only its first process names the folder.
        let flag = format!("--user-data-dir={} ", folder.display());
        self.processes().iter().find(|(_, line)| line.contains(&flag)).unwrap().0
    }

    /// The live workers and browser processes of this home. They have its path on their command
    /// line, but for the headless shell's helpers, which are in their browser's group.
    pub fn processes(&self) -> Vec<(u32, String)> {
        let home = self.home().display().to_string();
        let listed = Command::new("ps").args(["-A", "-ww", "-o", "pid=,pgid=,command="]).output();
        let listed = String::from_utf8_lossy(&listed.unwrap().stdout).into_owned();
        let all: Vec<(u32, u32, &str)> = listed
            .lines()
            .filter_map(|line| {
                let (pid, rest) = line.trim().split_once(' ')?;
                let (group, line) = rest.trim().split_once(' ')?;
                Some((pid.parse().ok()?, group.parse().ok()?, line))
            })
            .collect();
        let named: Vec<u32> =
            all.iter().filter(|(.., line)| line.contains(&home)).map(|(pid, ..)| *pid).collect();
        all.into_iter()
            .filter(|(pid, group, line)| {
                named.contains(pid) || named.contains(group) && line.contains("--type=")
            })
            .map(|(pid, _, line)| (pid, line.into()))
            .collect()
    }

    /// Every file under the data home but Chrome's own, with its bytes.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn walk(folder: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in
                fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
            {
                match fs::read(&path) {
                    Ok(bytes) => drop(found.insert(path, bytes)),
                    Err(_) if !path.ends_with("profile") => walk(&path, found),
                    Err(_) => {}
                }
            }
        }
        let mut found = BTreeMap::new();
        walk(&self.home(), &mut found);
        found
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "worker.log:\n{}",
                fs::read_to_string(self.home().join("worker.log")).unwrap_or_default()
            );
        }
        // A killed worker would keep its slot from the next test.
        if std::env::var_os("NOVI_BROWSER_TEST_GRID").is_some() {
            let _ = self.command(&["close", "--all"]).output();
        }
        let left = self.processes();
        left.iter().for_each(|(pid, _)| process::kill(*pid));
        for (pid, _) in left {
            process::wait_until_gone(pid, super::PATIENCE);
        }
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// A process that is killed when this is dropped.
pub struct Started(Option<Child>);

impl Started {
    #[track_caller]
    pub fn new(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        Self(Some(command.spawn().unwrap_or_else(|cause| {
            panic!("cannot run {program:?}: {cause}. Run `cargo xtask tools`.")
        })))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// The first line of its output, such as the address that a server chose.
    pub fn first_line(&mut self) -> String {
        let mut line = String::new();
        BufReader::new(self.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.ends_with('\n'), "it ended without a word");
        line.trim_end().to_owned()
    }

    pub fn finish(mut self) -> Ran {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Its output. It must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""), "{}", self.stdout);
        self.stdout
    }

    /// The `result` of `--json`. It must have succeeded.
    #[track_caller]
    pub fn result(self) -> Value {
        serde_json::from_str::<Value>(&self.ok()).unwrap()["result"].take()
    }

    /// It must have ended with this code, and with these words in its error.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(words),
            "wanted {code} and {words:?}: {self:#?}"
        );
        self
    }
}
