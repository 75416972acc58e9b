//! What a user on Windows does, with the real executable.

use super::chromium::Chromium;
use super::relay::Relay;
use super::{Prefix, build};
use crate::serve::{self, Request, Response};
use novi_browser::bail;
use novi_browser::base::{Error, ErrorKind, Result, id, lock};
use novi_browser::store::{create_dir, write_unsynced};
use novi_browser::sys::{process, spawn};
use serde_json::{Value, json};
use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(90);
/// Under `C:\`. Commands run there, and it holds the data home.
const FOLDER: &str = "Users/김 민아";
const PAGE: &str = "<title>Desk</title>
<form method=post action=/posts><input name=text aria-label=Text><button>Post</button></form>
<input type=file onchange='this.files[0].text().then(body => fetch(`/posts`, {method: `POST`, body}))'>
<a href=/report.csv download>Report</a>";

type Stop = fn(&Tour) -> Result<()>;
const STOPS: [(&str, Stop); 10] = [
    ("Profiles, and edits that race for a lock", profiles),
    ("A cold start, a page and the ledger", ledger),
    ("Uploads, downloads and screenshots", files),
    ("Secrets in the Credential Manager", secrets),
    ("A worker that is killed, and one that is closed", workers),
    ("A browser of our own: its pipe, its job and its cookies", own_browser),
    ("MCP over stdio", mcp),
    ("agent, through npm's claude.cmd, with a cold start behind Windows' own pipes", agent),
    ("install and doctor", install),
    ("remove", remove),
];

struct Tour<'a> {
    prefix: &'a Prefix,
    site: String,
    /// The bodies that the site was sent.
    posts: Arc<Mutex<Vec<String>>>,
    chromium: Chromium,
}

/// A stop that fails does not keep the later ones from running.
pub fn run(prefix: &Prefix) -> Result<()> {
    create_dir(&prefix.on_drive_c(FOLDER))?;
    let posts = Arc::<Mutex<Vec<String>>>::default();
    let received = posts.clone();
    let site = serve::start(move |request| answer(request, &received))?;
    let tour = Tour { prefix, site, posts, chromium: Chromium::start(prefix, PATIENCE)? };
    let mut failures = 0;
    for (title, stop) in STOPS {
        eprintln!("==> {title}");
        if let Err(error) = stop(&tour) {
            eprintln!("    FAILED: {error}");
            failures += 1;
        }
    }
    if failures > 0 {
        bail!(Failed, "{failures} of {} parts failed under Wine.", STOPS.len());
    }
    Ok(())
}

fn answer(request: &Request, posts: &Mutex<Vec<String>>) -> Response {
    match request.path.as_str() {
        "/posts" => {
            lock(posts).push(request.body.clone());
            Response::html("<h1>Posted</h1>")
        }
        "/report.csv" => Response::new(200, "a,b\n1,2\n"),
        _ => Response::html(PAGE),
    }
}

fn profiles(tour: &Tour) -> Result<()> {
    tour.ok(&["add", "No1", "--provider", "cdp", "--cdp", &tour.chromium.url], "No1")?;
    let sites = ["Desk", "가게", "Blog", "Wiki"];
    let adding =
        |site| ["add", "No1", "--site", site, "--check", &tour.site, "--signed-out", "/login"];
    thread::scope(|scope| {
        let running = sites.map(|site| scope.spawn(move || tour.ok(&adding(site), "")));
        running.into_iter().try_for_each(|add| add.join().expect("a command does not panic"))
    })?;
    for site in sites {
        tour.ok(&["list"], site)?;
    }
    tour.ok(&["remember", "No1", "--site", "Desk", "영수증은 아래에"], "")?;
    tour.ok(&["memory", "--search", "영수증"], "아래에")?;
    for device in ["nul", "con", "com1"] {
        tour.ends(&["add", device, "--site", "Desk", "--check", &tour.site], "", 2, "device")?;
    }
    Ok(())
}

fn ledger(tour: &Tour) -> Result<()> {
    tour.ok(&["goto", &tour.site, "-p", "No1"], "button \"Post\"")?;
    let post = format!(
        "goto({:?})\r\nfill('label=Text', 'once')\r\nkey = fingerprint('once')\r\n\
         commit('text=Post', key, 'Post')\r\ndone(key)\r\ntext('h1')\r\n",
        tour.site
    );
    tour.ends(&["exec", "No1"], &post, 0, "Posted")?;
    tour.ends(&["exec", "No1"], &post, 1, "ALREADY_DONE")?;
    tour.ok(&["ledger", "No1"], "done")?;
    tour.was_posted_once("text=once")
}

fn files(tour: &Tour) -> Result<()> {
    write_unsynced(&tour.path("보고서.txt"), "올린 글".as_bytes())?;
    for profile in ["No1", "-"] {
        let script = format!(
            "goto({:?}); open('copy.csv', 'w').write(open(download('text=Report')).read())",
            tour.site
        );
        tour.ok(&["exec", profile, "-c", &script], "")?;
        tour.holds("copy.csv", "a,b\n1,2\n")?;
        write_unsynced(&tour.path("copy.csv"), b"")?;
    }
    tour.ok(&["upload", "input[type=file]", r".\보고서.txt", "-p", "No1"], "")?;
    tour.was_posted_once("올린 글")?;
    tour.ok(&["shot", r"shots\desk.png", "-p", "No1"], r"C:\Users\김 민아\shots\desk.png")?;
    if !std::fs::read(tour.path("shots/desk.png")).is_ok_and(|png| png.starts_with(b"\x89PNG")) {
        bail!(Failed, "The screenshot is not there.");
    }
    // The data home is shut to scripts, however Windows lets its path be spelled.
    for path in [r"DATA\No1\account.json", r"\\?\C:\Users\김 민아\data\No1\account.json"] {
        let script = format!("open({path:?}).read()");
        tour.ends(&["exec", "No1", "-c", &script], "", 1, "data home")?;
    }
    Ok(())
}

fn secrets(tour: &Tour) -> Result<()> {
    tour.ends(&["secret", "set", "desk", "--origin", &tour.site], "lantern-42\r\n", 0, "keyring")?;
    let script =
        format!("goto({:?}); fill('label=Text', secret('desk')); click('text=Post')", tour.site);
    tour.ok(&["exec", "No1", "-c", &script], "Posted")?;
    tour.was_posted_once("text=lantern-42")?;
    tour.ok(&["secret", "remove", "desk"], "")?;
    tour.ends(&["exec", "No1", "-c", &script], "", 1, "desk")
}

fn workers(tour: &Tour) -> Result<()> {
    tour.ok(&["exec", "No1", "-c", "kept = 7"], "")?;
    tour.ok(&["exec", "No1", "-c", "kept * 6"], "42")?;
    tour.kill_worker("No1")?;
    tour.ok(&["goto", &tour.site, "-p", "No1"], "Desk")?;
    tour.ends(&["exec", "No1", "-c", "kept"], "", 1, "NameError")?;
    tour.ok(&["close", "--all"], "No1")?;
    tour.ok(&["sessions"], "No browser is running")
}

fn own_browser(tour: &Tour) -> Result<()> {
    let relay = Relay::listen(tour.prefix)?;
    let ok = |arguments: &[&str], words: &str| {
        let mut program = tour.program(arguments);
        program.env_remove("NOVI_BROWSER_CDP_ENDPOINT");
        program.env("NOVI_BROWSER_CHROME", build::in_wine(&build::relay()));
        tour.check(program.env("RELAY_PORT", relay.port.to_string()), "", 0, words)
    };
    let await_end = |after: &str| -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !relay.is_idle() {
            if Instant::now() > deadline {
                bail!(Failed, "The browser still runs after {after}.");
            }
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    };
    let evaluate = |code: &str| format!("goto({:?}); page.evaluate({code:?})", tour.site);
    ok(&["add", "No2", "--site", "Desk", "--check", &tour.site, "--signed-out", "/login"], "No2")?;
    ok(&["exec", "No2", "-c", &evaluate("document.cookie = 'who=ann'")], "")?;
    tour.kill_worker("No2")?;
    await_end("its worker was killed")?;
    // This browser has a new folder, so the cookie can only come from our own copy.
    ok(&["exec", "No2", "-c", &evaluate("document.cookie")], "who=ann")?;
    ok(&["close", "--all"], "No2")?;
    await_end("close")?;
    let lines = relay.command_lines();
    let keeps_pipe = |line: &String| line.contains("--edge-skip-compat-layer-relaunch");
    if lines.len() != 2 || !lines.iter().all(keeps_pipe) {
        bail!(Failed, "The browser should start twice, with Edge's flag. It got {lines:?}.");
    }
    ok(&["remove", "No2", "--yes"], "Removed No2")
}

fn mcp(tour: &Tour) -> Result<()> {
    let code = format!("goto({:?}); fill('label=Text', 'mcp'); click('text=Post')", tour.site);
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": { "name": "tour", "version": "1" } });
    let call = json!({ "name": "exec", "arguments": { "profile": "No1", "code": code } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ];
    let mut server = start(tour.program(&["mcp"]).stderr(Stdio::null()))?;
    let mut input = server.stdin.take().expect("it is piped");
    for message in messages {
        write!(input, "{message}\r\n").map_err(|cause| failed("mcp", cause))?;
    }
    // Its input stays open until the answer has come, or it would cancel the call.
    let lines = BufReader::new(server.stdout.take().expect("it is piped")).lines();
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || sender.send(lines.map_while(|line| line.ok()).nth(1)));
    let answer = answers.recv_timeout(PATIENCE).map_err(|cause| failed("mcp", cause))?;
    drop(input);
    let has_ended = process::wait_until_gone(server.id(), PATIENCE);
    if !has_ended || !answer.as_ref().is_some_and(|answer| answer.contains("Posted")) {
        bail!(Failed, "The server should click, answer and end. It answered {answer:?}.");
    }
    tour.was_posted_once("text=mcp")
}

fn agent(tour: &Tour) -> Result<()> {
    tour.ok(&["close", "--all"], "")?;
    let ending = json!({ "type": "result", "subtype": "success", "result": "All is done" });
    let shim = format!(
        "@echo off\r\necho %* >arguments.txt\r\n\"{}\" goto {} -p No1 1>&2\r\necho {ending}\r\n",
        build::in_wine(&build::program()),
        tour.site,
    );
    write_unsynced(&tour.prefix.on_drive_c("npm/claude.cmd"), shim.as_bytes())?;
    // npm puts a shell script of the bare name beside it.
    write_unsynced(&tour.prefix.on_drive_c("npm/claude"), b"#!/bin/sh\n")?;
    let mut command = tour.program(&["agent", "No1", "Look", "--timeout", "60"]);
    tour.check(command.env("WINEPATH", r"C:\npm"), "", 0, "All is done")?;
    let arguments = std::fs::read(tour.path("arguments.txt")).unwrap_or_default();
    if !String::from_utf8_lossy(&arguments).contains("Never report a success") {
        bail!(Failed, "claude.cmd did not get the whole prompt.");
    }
    tour.ok(&["sessions"], &tour.site)
}

fn install(tour: &Tour) -> Result<()> {
    tour.ok(&["install", "codex"], r"\.codex\config.toml")?;
    tour.ok(&["install", "codex"], "already has its entry")?;
    tour.ok(&["install", "vscode"], r"\AppData\Roaming\Code\User\mcp.json")?;
    // Its one problem is that Wine has no Chrome.
    tour.ends(&["doctor"], "", 1, "doctor found 1 problem")?;
    tour.ends(&["doctor"], "", 1, "No Chrome, Chromium or Edge was found")
}

fn remove(tour: &Tour) -> Result<()> {
    tour.ok(&["goto", &tour.site, "-p", "No1"], "Desk")?;
    tour.ends(&["remove", "No1", "--yes"], "", 73, "is running")?;
    tour.ok(&["close", "--all"], "")?;
    tour.ok(&["remove", "No1", "--yes"], "Removed No1")?;
    if tour.path("data/No1").exists() {
        bail!(Failed, "The profile's folder is still there.");
    }
    Ok(())
}

impl Tour<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.prefix.on_drive_c(FOLDER).join(name)
    }

    fn wine(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut wine = self.prefix.command("wine");
        wine.arg(program).current_dir(self.path(""));
        wine
    }

    fn program(&self, arguments: &[&str]) -> Command {
        let mut program = self.wine(build::program());
        program.args(arguments);
        program.env("NOVI_BROWSER_HOME", format!(r"C:\{}\data", FOLDER.replace('/', "\\")));
        program.env("NOVI_BROWSER_SESSION", "tour");
        program.env("NOVI_BROWSER_CDP_ENDPOINT", &self.chromium.url);
        program
    }

    fn ok(&self, arguments: &[&str], words: &str) -> Result<()> {
        self.ends(arguments, "", 0, words)
    }

    fn ends(&self, arguments: &[&str], input: &str, code: i32, words: &str) -> Result<()> {
        self.check(&mut self.program(arguments), input, code, words)
    }

    /// The command must exit with `code`, having printed `words`. Its output is a pipe, which a
    /// worker must not keep open. Its errors go to a file, because Wine itself hands that
    /// descriptor to every process.
    fn check(&self, command: &mut Command, input: &str, code: i32, words: &str) -> Result<()> {
        let arguments = format!("{:?}", command.get_args().skip(1).collect::<Vec<_>>());
        let errors = self.prefix.on_drive_c(&format!("errors-{}.txt", id::random_hex(4)?));
        let file = File::create(&errors).map_err(|cause| failed(&arguments, cause))?;
        let mut child = start(command.stderr(file))?;
        let sent = child.stdin.take().expect("it is piped").write_all(input.as_bytes());
        sent.map_err(|cause| failed(&arguments, cause))?;
        let output = spawn::read_aside(child.stdout.take()).recv_timeout(PATIENCE);
        let output = output.map_err(|_| failed(&arguments, "its output did not end"))?;
        let status = child.wait().map_err(|cause| failed(&arguments, cause))?;
        let printed = output + &read_to_string(errors).unwrap_or_default();
        if status.code() != Some(code) || !printed.contains(words) {
            bail!(Failed, "{arguments} should give {code} and {words:?}; {status}:\n{printed}");
        }
        Ok(())
    }

    fn kill_worker(&self, profile: &str) -> Result<()> {
        let address = read_to_string(self.path(&format!("data/{profile}/lock.json")));
        let address: Value = serde_json::from_str(&address.unwrap_or_default()).unwrap_or_default();
        let pid = address["pid"].to_string();
        self.check(self.wine("taskkill").args(["/f", "/pid", &pid]), "", 0, "")
    }

    fn holds(&self, name: &str, wanted: &str) -> Result<()> {
        let text = read_to_string(self.path(name)).unwrap_or_default();
        if text != wanted {
            bail!(Failed, "{name} holds {text:?}, not {wanted:?}.");
        }
        Ok(())
    }

    fn was_posted_once(&self, body: &str) -> Result<()> {
        let posts = lock(&self.posts);
        if posts.iter().filter(|post| *post == body).count() != 1 {
            bail!(Failed, "The site should have got {body:?} once, and got {posts:?}.");
        }
        Ok(())
    }
}

fn start(command: &mut Command) -> Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.spawn().map_err(|cause| failed("wine", cause))
}

fn failed(what: &str, cause: impl std::fmt::Display) -> Error {
    ErrorKind::Failed.error(format!("{what}: {cause}."))
}
