//! One tool's MCP server on stdio, in a home of its own, with a browser that resolves only
//! loopback.

use super::memory::{self, Process};
use super::tool::Tool;
use crate::run::{command, step};
use crate::trial::LOOPBACK_ONLY;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result, id};
use novi_browser::store::{create_dir, write_unsynced};
use novi_browser::sys::{machine, process};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// How long a call may take before it counts as unanswered.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A tool's name and its arguments.
pub type Call = (&'static str, Value);

/// What all the tools of one run share.
pub struct Rig {
    pub ours: PathBuf,
    folder: PathBuf,
    /// Starts the real browser with the flags that every tool needs.
    pub launcher: PathBuf,
}

impl Rig {
    pub fn new(ours: PathBuf, browser: &Path) -> Result<Self> {
        let folder = std::env::temp_dir().join(format!("nb{}", id::random_hex(2)?));
        let launcher = folder.join("chrome");
        let program = browser.display().to_string().replace('\'', r"'\''");
        let sandbox = if machine::is_root() { "--no-sandbox" } else { "" };
        let script = format!("#!/bin/sh\nexec '{program}' {sandbox} {LOOPBACK_ONLY} \"$@\"\n");
        write_unsynced(&launcher, script.as_bytes())?;
        step("chmod", command("chmod").arg("+x").arg(&launcher))?;
        Ok(Self { ours, folder, launcher })
    }

    pub fn browser_version(&self) -> String {
        let said = command(&self.launcher)
            .arg("--version")
            .output()
            .map(|it| it.stdout)
            .unwrap_or_default();
        String::from_utf8_lossy(&said).split(" built").next().unwrap_or_default().trim().into()
    }

    pub fn start(&self, tool: Tool) -> Result<Client<'_>> {
        self.start_with(tool, &[])
    }

    pub fn start_with(&self, tool: Tool, variables: &[(&str, &str)]) -> Result<Client<'_>> {
        let home = self.folder.join(id::random_hex(2)?);
        create_dir(&home.join("work"))?;
        let line = tool.server(&self.ours, &self.launcher);
        let mut server = self.program(&home, Path::new(&line[0]));
        server.args(&line[1..]).envs(variables.iter().copied());
        let spawned =
            server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server =
            spawned.map_err(|cause| ErrorKind::Failed.error(format!("{}: {cause}.", line[0])))?;
        let ((sender, lines), output) =
            (mpsc::channel(), server.stdout.take().expect("it is piped"));
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(|it| it.ok())
                .try_for_each(|it| sender.send(it))
        });
        let mut client =
            Client { rig: self, tool, home, server, lines, sent: 0, instructions: String::new() };
        let about = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        client.instructions = client.request("initialize", hello)?["instructions"]
            .as_str()
            .unwrap_or_default()
            .into();
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(client)
    }

    fn program(&self, home: &Path, program: &Path) -> Command {
        let mut command = command(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("LANG", "C.UTF-8");
        command.current_dir(home.join("work")).envs([("HOME", home), ("TMPDIR", home)]);
        command.envs(
            ["NOVI_BROWSER_CHROME", "AGENT_BROWSER_EXECUTABLE_PATH"]
                .map(|name| (name, &self.launcher)),
        );
        let quiet = [
            "NOVI_BROWSER_NO_UPDATE_CHECK",
            "AGENT_BROWSER_NO_VERSION_CHECK",
            "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS",
        ];
        command
            .envs(quiet.map(|name| (name, "1")))
            .env("NOVI_BROWSER_SESSION", "bench")
            .env("BROWSER_HEADLESS", "true");
        command
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

pub struct Client<'a> {
    pub rig: &'a Rig,
    pub tool: Tool,
    pub home: PathBuf,
    pub instructions: String,
    server: Child,
    lines: Receiver<String>,
    sent: usize,
}

impl Client<'_> {
    /// Another program in this tool's home.
    pub fn program(&self, program: &Path) -> Command {
        self.rig.program(&self.home, program)
    }

    /// All that this tool has running, its browser too.
    pub fn processes(&self) -> Vec<Process> {
        memory::started_in(&self.home)
    }

    pub fn server_pid(&self) -> u32 {
        self.server.id()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        Ok(self.requests(method, vec![params])?.remove(0))
    }

    pub fn call(&mut self, call: Call) -> Result<String> {
        self.side_by_side(vec![call])
    }

    /// The text of all the answers.
    pub fn in_turn(&mut self, calls: Vec<Call>) -> Result<String> {
        Ok(calls.into_iter().map(|call| self.call(call)).collect::<Result<Vec<_>>>()?.join("\n"))
    }

    pub fn side_by_side(&mut self, calls: Vec<Call>) -> Result<String> {
        let params = calls
            .into_iter()
            .map(|(name, arguments)| json!({"name": name, "arguments": arguments}));
        let results = self.requests("tools/call", params.collect())?;
        let parts = results.iter().flat_map(|result| result["content"].as_array()).flatten();
        let text = parts.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
        if results.iter().any(|result| result["isError"] == true) {
            bail!(Failed, "{}: {}", self.tool.name(), novi_browser::base::text::clip(&text, 500));
        }
        Ok(text)
    }

    fn requests(&mut self, method: &str, all: Vec<Value>) -> Result<Vec<Value>> {
        let (first, count, deadline) = (self.sent as u64, all.len(), Instant::now() + PATIENCE);
        for params in all {
            self.write(
                &json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}),
            );
            self.sent += 1;
        }
        let mut results = Vec::new();
        while results.len() < count {
            let Ok(line) =
                self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            else {
                bail!(Timeout, "{} did not answer {method}.", self.tool.name());
            };
            let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
            if message["id"].as_u64().is_none_or(|id| id < first) || message["method"].is_string() {
                continue;
            }
            if message["error"].is_object() {
                bail!(Failed, "{}: {}", self.tool.name(), message["error"]);
            }
            results.push(message["result"].take());
        }
        Ok(results)
    }

    fn write(&mut self, message: &Value) {
        // A server that has gone shows in the missing answer.
        let _ = self
            .server
            .stdin
            .as_mut()
            .map(|input| input.write_all(format!("{message}\n").as_bytes()));
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let left = self.processes();
        left.iter().for_each(|left| process::kill(left.pid));
        let _ = self.server.wait();
        for left in left {
            process::wait_until_gone(left.pid, PATIENCE);
        }
        let _ = std::fs::remove_dir_all(&self.home);
    }
}

/// The milliseconds that `work` took, and its result.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    work().map(|result| (start.elapsed().as_secs_f64() * 1000.0, result))
}
