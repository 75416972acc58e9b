//! Each MCP client's configuration file, and our entry in it.

use super::{jsonc, toml};
use crate::base::{Result, text};
use crate::store;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

/// The one that Codex's feature is named after.
pub(super) const STATELESS_VERSION: &str = "2026-07-28";
const NAME: &str = "novi-browser";
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
/// Codex gives a tool 60 s unless it is told otherwise, and a script may take 120.
const CODEX_TOOL_SECONDS: u32 = 150;
/// Codex hands a server only a few variables. The keyring, windows and proxies need these too.
const CODEX_VARIABLES: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "SSL_CERT_FILE",
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "all_proxy",
    "https_proxy",
    "http_proxy",
    "no_proxy",
];
const CODEX_APPROVAL_KEY: &str = "default_tools_approval_mode";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Client {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Opencode,
    VsCode,
    /// Any other: it has no file that we know.
    Generic,
}

/// How a client is to start the server.
#[derive(Debug)]
pub struct Entry {
    pub program: String,
    pub variables: Vec<(&'static str, String)>,
    /// Whether to hold Codex to the stateless protocol version.
    pub stateless: bool,
    /// Whether Codex is to run our tools without asking.
    pub approves_tools: bool,
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn in_home(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(name))
}

/// Where desktop applications keep their settings.
fn application_settings() -> Option<PathBuf> {
    match std::env::consts::OS {
        "windows" => named_folder("APPDATA"),
        "macos" => in_home("Library/Application Support"),
        _ => named_folder("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
    }
}

/// Whether Codex, with this configuration, asks before it runs a tool of ours that changes things.
pub fn codex_asks(configuration: &str) -> bool {
    let mode = Document::new(configuration, true).get(&["mcp_servers", NAME, CODEX_APPROVAL_KEY]);
    mode != Ok(Some(json!("approve")))
}

impl Client {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "claude" => Self::Claude,
            "codex" => Self::Codex,
            "cursor" => Self::Cursor,
            "gemini" => Self::Gemini,
            "opencode" => Self::Opencode,
            "vscode" => Self::VsCode,
            "generic" => Self::Generic,
            _ => return None,
        })
    }

    pub(super) fn folder(self) -> Option<PathBuf> {
        match self {
            Self::Claude => named_folder("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
            Self::Codex => named_folder("CODEX_HOME").or_else(|| in_home(".codex")),
            Self::Cursor => in_home(".cursor"),
            Self::Gemini => {
                Some(named_folder("GEMINI_CLI_HOME").or_else(std::env::home_dir)?.join(".gemini"))
            }
            Self::VsCode => Some(application_settings()?.join("Code").join("User")),
            Self::Opencode => Some(
                named_folder("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode"),
            ),
            Self::Generic => None,
        }
    }

    /// The user's own configuration, which holds in every project.
    pub fn file(self) -> Option<PathBuf> {
        let in_folder = |name| Some(self.folder()?.join(name));
        match self {
            Self::Claude => Some(
                named_folder("CLAUDE_CONFIG_DIR").or_else(std::env::home_dir)?.join(".claude.json"),
            ),
            Self::Codex => in_folder("config.toml"),
            Self::Cursor | Self::VsCode => in_folder("mcp.json"),
            Self::Gemini => in_folder("settings.json"),
            Self::Opencode => {
                in_folder("opencode.jsonc").filter(|it| it.exists()).or(in_folder("opencode.json"))
            }
            Self::Generic => None,
        }
    }

    /// `before` with the entry in it. What the user added to an earlier entry stays. An error says
    /// what is wrong.
    pub fn with_entry(self, before: &str, entry: &Entry) -> Result<String, String> {
        let mut file = Document::new(before, self == Self::Codex);
        let table: &[&str] = match self {
            Self::Codex => &["mcp_servers", NAME],
            // Its second version keeps servers one level down.
            Self::Opencode
                if file.get(&["mcp", "servers"])?.is_some_and(|it| !it["type"].is_string()) =>
            {
                &["mcp", "servers", NAME]
            }
            Self::Opencode => &["mcp", NAME],
            Self::VsCode => &["servers", NAME],
            _ => &["mcpServers", NAME],
        };
        let key = |names: &[&'static str]| [table, names].concat();
        if file.get(&key(&["url"]))?.is_some() || file.get(&key(&["httpUrl"]))?.is_some() {
            return Err(format!("its {NAME} entry is that of a remote server"));
        }
        let command = file.get(&key(&["command"]))?.unwrap_or_default();
        if self == Self::Opencode {
            let earlier = command.as_array().and_then(|words| words.split_first());
            let words = arguments(&command[0], earlier.map(|(_, words)| words.into()))?;
            file.set(&key(&["type"]), json!("local"))?;
            file.set(
                &key(&["command"]),
                [json!(entry.program)].into_iter().chain(words).collect(),
            )?;
        } else {
            let words = arguments(&command, file.get(&key(&["args"]))?)?;
            if matches!(self, Self::Claude | Self::Cursor | Self::VsCode) {
                file.set(&key(&["type"]), json!("stdio"))?;
            }
            file.set(&key(&["command"]), json!(entry.program))?;
            file.set(&key(&["args"]), words.into())?;
        }
        if self == Self::Codex && file.get(&key(&["tool_timeout_sec"]))?.is_none() {
            file.set(&key(&["tool_timeout_sec"]), json!(CODEX_TOOL_SECONDS))?;
        }
        if self == Self::Codex {
            file.text =
                toml::include(&file.text, &key(&["env_vars"]), CODEX_VARIABLES, file.newline())?;
        }
        if entry.approves_tools {
            file.set(&key(&[CODEX_APPROVAL_KEY]), json!("approve"))?;
        }
        let variables = if self == Self::Opencode { "environment" } else { "env" };
        for (name, value) in &entry.variables {
            file.set(&key(&[variables, name]), json!(value))?;
        }
        if entry.stateless {
            file.set(&key(&[variables, "CODEX_MCP_PROTOCOL_VERSION"]), json!(STATELESS_VERSION))?;
            file.set(&["features", "mcp_2026_07_28"], json!(true))?;
        }
        Ok(file.mark.to_owned() + &file.text)
    }
}

/// The arguments with which this program does what an earlier entry did. Flags such as `--locked`
/// must never be lost.
fn arguments(program: &Value, earlier: Option<Value>) -> Result<Vec<Value>, String> {
    let file =
        program.as_str().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    match (file.trim_end_matches(".exe"), earlier.unwrap_or(json!([]))) {
        (_, Value::Array(words)) if words.is_empty() => Ok(vec![json!("mcp")]),
        ("novi-browser-mcp", Value::Array(flags)) => Ok([vec![json!("mcp")], flags].concat()),
        (name, Value::Array(words)) if name == NAME || words[0] == "mcp" => Ok(words),
        _ => Err(format!("its {NAME} entry has arguments that cannot be carried over")),
    }
}

struct Document {
    mark: &'static str,
    text: String,
    is_toml: bool,
}

impl Document {
    fn new(text: &str, is_toml: bool) -> Self {
        let (mark, text) =
            text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
        Self {
            mark,
            text: if !is_toml && text.trim().is_empty() { "{}\n" } else { text }.into(),
            is_toml,
        }
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn get(&self, path: &[&str]) -> Result<Option<Value>, String> {
        if self.is_toml { toml::get(&self.text, path) } else { jsonc::get(&self.text, path) }
    }

    fn set(&mut self, path: &[&str], value: Value) -> Result<(), String> {
        if self.get(path)?.as_ref() != Some(&value) {
            let newline = self.newline();
            self.text = if self.is_toml { toml::set } else { jsonc::set }(
                &self.text, path, &value, newline,
            )?;
        }
        Ok(())
    }
}

/// The file's text as it is; none if there is no file. UTF-16, which no client reads, comes as
/// UTF-8.
pub fn read(path: &Path) -> Result<String> {
    let bytes = store::read(path)?.unwrap_or_default();
    String::from_utf8(bytes)
        .or_else(|other| text::decode(other.as_bytes()))
        .map_err(|cause| store::broken(path, cause))
}

/// Atomic. The file keeps its permissions, and a link stays a link.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let earlier = path.metadata().map(|file| file.permissions());
    store::write_atomic(path, text.as_bytes())?;
    earlier
        .map_or(Ok(()), |it| fs::set_permissions(path, it))
        .map_err(|cause| store::file_error("write", path, &cause))
}
