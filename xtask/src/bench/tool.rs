//! The five tools: how each is installed and started, and its own best way to do each job.

use super::client::Call;
use crate::run::{command, root, step};
use crate::tools;
use novi_browser::base::Result;
use novi_browser::store::{create_dir, write_unsynced};
use serde_json::json;
use std::path::{Path, PathBuf};

const FROM_NPM: [&str; 3] =
    ["agent-browser@0.41.2", "@playwright/mcp@0.0.83", "chrome-devtools-mcp@1.11.0"];
const FROM_PYPI: &str = "nexus-browser-mcp==0.3.0";

/// It has no setting for the browser's path.
const START_NEXUS: &str = "\
import sys
from playwright.async_api import BrowserType
from nexus_browser.server import main
launch, path = BrowserType.launch, sys.argv.pop()
BrowserType.launch = lambda self, **options: launch(self, executable_path=path, **options)
main()";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tool {
    Novi,
    AgentBrowser,
    Playwright,
    DevTools,
    Nexus,
}

pub const ALL: [Tool; 5] =
    [Tool::Novi, Tool::AgentBrowser, Tool::Playwright, Tool::DevTools, Tool::Nexus];

pub fn dir() -> PathBuf {
    root().join("target/peers")
}

pub fn install_peers() -> Result<()> {
    tools::install_node_packages()?;
    tools::install_python_packages()?;
    let (receipt, wanted) =
        (dir().join(".installed"), format!("{} {FROM_PYPI}", FROM_NPM.join(" ")));
    if std::fs::read_to_string(&receipt).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    create_dir(&dir())?;
    let npm = [
        "install",
        "--prefix",
        ".",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--loglevel=error",
    ];
    step("The peers from npm", command("npm").args(npm).args(FROM_NPM).current_dir(dir()))?;
    step("chmod", command("chmod").arg("+x").arg(agent_browser()))?;
    step("python3 -m venv", command("python3").args(["-m", "venv"]).arg(dir().join("venv")))?;
    step(
        "The peer from PyPI",
        command(dir().join("venv/bin/pip")).args(["install", "--quiet", FROM_PYPI]),
    )?;
    write_unsynced(&receipt, wanted.as_bytes())
}

/// The native program, without the Node.js launcher in front of it.
pub fn agent_browser() -> PathBuf {
    let arch = if std::env::consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    dir().join(format!("node_modules/agent-browser/bin/agent-browser-linux-{arch}"))
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Novi => "novi-browser",
            Self::AgentBrowser => "agent-browser",
            Self::Playwright => "Playwright MCP",
            Self::DevTools => "DevTools MCP",
            Self::Nexus => "nexus",
        }
    }

    /// The command line of its MCP server.
    pub fn server(self, ours: &Path, browser: &Path) -> Vec<String> {
        let text = |path: &Path| path.display().to_string();
        let node = |script: &str, flags: &[&str]| {
            let start =
                [text(&tools::node_program()), text(&dir().join("node_modules/.bin").join(script))];
            start
                .into_iter()
                .chain(flags.iter().map(|flag| flag.to_string()))
                .chain([text(browser)])
                .collect()
        };
        match self {
            Self::Novi => vec![text(ours), "mcp".into()],
            Self::AgentBrowser => vec![text(&agent_browser()), "mcp".into()],
            Self::Playwright => node("playwright-mcp", &["--headless", "--executable-path"]),
            Self::DevTools => node(
                "chrome-devtools-mcp",
                &[
                    "--headless",
                    "--no-usage-statistics",
                    "--no-performance-crux",
                    "--executablePath",
                ],
            ),
            Self::Nexus => vec![
                text(&dir().join("venv/bin/python")),
                "-c".into(),
                START_NEXUS.into(),
                text(browser),
            ],
        }
    }

    /// The command line that prints the page's address, for those that have a CLI.
    pub fn print_url(self, ours: &Path) -> Option<(PathBuf, &'static [&'static str])> {
        match self {
            Self::Novi => Some((ours.into(), &["exec", "-c", "page.url"])),
            Self::AgentBrowser => Some((agent_browser(), &["get", "url"])),
            _ => None,
        }
    }

    /// Goes to a page and shows it, with its text.
    pub fn open(self, url: &str) -> Vec<Call> {
        let going = match self {
            Self::Novi => return vec![("open", json!({"url": url}))],
            Self::AgentBrowser => ("agent_browser_open", json!({"url": url})),
            Self::Playwright | Self::Nexus => ("browser_navigate", json!({"url": url})),
            Self::DevTools => ("navigate_page", json!({"pageId": 1, "url": url})),
        };
        vec![going, self.view()]
    }

    pub fn view(self) -> Call {
        match self {
            Self::Novi => ("snap", json!({"full": true})),
            Self::AgentBrowser => ("agent_browser_snapshot", json!({"interactive": false})),
            Self::Playwright => ("browser_snapshot", json!({})),
            Self::DevTools => ("take_snapshot", json!({"pageId": 1})),
            Self::Nexus => ("browser_snapshot", json!({"mode": "full", "diff": false})),
        }
    }

    /// As `view`, but it may leave out what was shown before.
    pub fn view_again(self) -> Call {
        match self {
            Self::Novi => ("snap", json!({})),
            Self::AgentBrowser => {
                ("agent_browser_snapshot", json!({"interactive": false, "delta": true}))
            }
            Self::Nexus => ("browser_snapshot", json!({"mode": "full"})),
            Self::Playwright | Self::DevTools => self.view(),
        }
    }

    /// A click on the button named Go in `view`.
    pub fn click_go(self, view: &str) -> Option<Call> {
        let line = view.lines().find(|line| line.contains("button \"Go\""))?;
        let (_, rest) = line.split_once(if self == Self::DevTools { "uid=" } else { "ref=" })?;
        let id = rest.split([' ', ']']).next()?;
        Some(match self {
            Self::Novi => ("act", json!({"action": "click", "target": id})),
            Self::AgentBrowser => ("agent_browser_click", json!({"selector": format!("@{id}")})),
            Self::Playwright => ("browser_click", json!({"target": id})),
            Self::DevTools => ("click", json!({"pageId": 1, "uid": id, "includeSnapshot": true})),
            Self::Nexus => ("browser_click", json!({"ref": id})),
        })
    }
}
