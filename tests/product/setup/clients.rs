//! `install`: each client's entry, and what becomes of the rest of its file.

use super::{user, write};
use crate::harness::{BINARY, Sandbox, Started, assert_holds, tool};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const CODEX: &str = "\
# My settings
model = \"o9\" # fast
notes = '''
[mcp_servers.novi-browser]
'''

[features]
apps = true

[mcp_servers.other]
command = 'C:\\other.exe'
env = { A = \"1\" }
";

fn program() -> String {
    fs::canonicalize(BINARY).unwrap().display().to_string()
}

/// The file as Python's own parsers read it.
fn parsed(sandbox: &Sandbox, file: &str) -> Value {
    let code = "import json, re, sys, tomllib\ntext = open(sys.argv[1], \
         encoding='utf-8-sig').read()\nplain = re.sub(r',(\\s*[}\\]])', r'\\1', re.sub(r' // .*', \
         '', text))\nprint(json.dumps(tomllib.loads(text) if sys.argv[1].endswith('toml') else \
         json.loads(plain)))";
    let mut python = sandbox.program(tool("venv/bin/python"));
    serde_json::from_str(
        &Started::new(python.args(["-c", code]).arg(user(sandbox, file))).finish().ok(),
    )
    .unwrap()
}

/// Installs over `before`, whose characters must all still be there in order. A second time changes
/// nothing.
#[track_caller]
fn install_over(sandbox: &Sandbox, arguments: &[&str], file: &str, before: &str) -> Value {
    let (path, install) = (user(sandbox, file), [&["install"], arguments].concat());
    write(&path, before);
    assert_holds(
        &sandbox.ok(&[&install[..], &["--dry-run"]].concat()),
        &["tools", file, &program()],
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), before);
    assert_holds(&sandbox.ok(&install), &["Its entry is now in", file]);
    let after = fs::read_to_string(&path).unwrap();
    let mut rest = after.chars();
    assert!(before.chars().all(|kept| rest.any(|letter| letter == kept)), "{after}");
    assert!(!before.contains('\r') || !after.replace("\r\n", "").contains('\n'), "{after:?}");
    assert_eq!(sandbox.json(&install)["changed"], false);
    parsed(sandbox, file)
}

#[test]
fn each_client_gets_its_own_form_and_keeps_its_settings() {
    let sandbox = Sandbox::new();
    let variables = json!({ "NOVI_BROWSER_HOME": sandbox.home() });
    let stdio = json!({ "type": "stdio", "command": program(), "args": ["mcp"], "env": variables });
    let claude = r#"{"numStartups": 1.0e1, "projects": {"/a": {"mcpServers": {}}}}"#;
    assert_eq!(
        install_over(&sandbox, &["claude"], ".claude.json", claude),
        json!({ "numStartups": 10.0, "projects": { "/a": { "mcpServers": {} } }, "mcpServers": { "novi-browser": stdio } })
    );
    let cursor = "\u{FEFF}{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {\"url\": \"http://a\"} // 메모\r\n\t}\r\n}";
    assert_eq!(
        install_over(&sandbox, &["cursor"], ".cursor/mcp.json", cursor),
        json!({ "mcpServers": { "a": { "url": "http://a" }, "novi-browser": stdio } })
    );

    let vscode = "{\n\t\"servers\": {},\n\t\"inputs\": [] // none\n}";
    assert_eq!(
        install_over(&sandbox, &["vscode"], ".config/Code/User/mcp.json", vscode),
        json!({ "servers": { "novi-browser": stdio }, "inputs": [] })
    );
    let untyped = json!({ "command": program(), "args": ["mcp"], "env": variables });
    assert_eq!(
        install_over(&sandbox, &["gemini"], ".gemini/settings.json", r#"{"ui": {"theme": "A"}}"#),
        json!({ "ui": { "theme": "A" }, "mcpServers": { "novi-browser": untyped } })
    );
    assert_holds(&sandbox.ok(&["install", "gemini"]), &["folder that you have trusted"]);

    let local = json!({ "novi-browser": { "type": "local", "command": [program(), "mcp"], "environment": variables } });
    let file = ".config/opencode/opencode.json";
    assert_eq!(install_over(&sandbox, &["opencode"], file, ""), json!({ "mcp": local }));
    let second_version = "{ // mine\n  \"mcp\": {\"servers\": {},},\n}\n";
    let read = install_over(&sandbox, &["opencode"], &format!("{file}c"), second_version);
    assert_eq!(read, json!({ "mcp": { "servers": local } }));

    let mut plain = install_over(&sandbox, &["codex"], ".codex/config.toml", CODEX);
    let passed = plain["mcp_servers"]["novi-browser"].as_object_mut().unwrap().remove("env_vars");
    assert_holds(&passed.unwrap().to_string(), &["DBUS_SESSION", "XDG_RUNTIME_DIR", "\"DISPLAY"]);
    assert_holds(&sandbox.ok(&["install", "codex"]), &["codex exec", "--approve-tools"]);
    let entry =
        json!({ "command": program(), "args": ["mcp"], "tool_timeout_sec": 150, "env": variables });
    assert_eq!(
        (&plain["mcp_servers"]["novi-browser"], &plain["features"]),
        (&entry, &json!({ "apps": true }))
    );
    let pinned = install_over(
        &sandbox,
        &["codex", "--stateless"],
        ".codex/config.toml",
        &CODEX.replace('\n', "\r\n"),
    );
    assert_eq!(pinned["features"], json!({ "apps": true, "mcp_2026_07_28": true }));
    assert_eq!(
        pinned["mcp_servers"]["novi-browser"]["env"]["CODEX_MCP_PROTOCOL_VERSION"],
        "2026-07-28"
    );
    assert_eq!(
        pinned["mcp_servers"]["other"],
        json!({ "command": "C:\\other.exe", "env": { "A": "1" } })
    );

    let earlier = "[mcp_servers.novi-browser]\nenv_vars = [\n  'DISPLAY', # mine\n  \
         { name = 'A', source = 'local' },\n]\n";
    let approved =
        install_over(&sandbox, &["codex", "--approve-tools"], ".codex/config.toml", earlier);
    let entry = &approved["mcp_servers"]["novi-browser"];
    assert_eq!(entry["default_tools_approval_mode"], "approve");
    let passed = entry["env_vars"].to_string();
    assert_holds(&passed, &["\"DISPLAY", "\"source\"", "DBUS_SESSION"]);
    assert_eq!(passed.matches("\"DISPLAY").count(), 1);
    assert_holds(&sandbox.ok(&["install", "codex"]), &["already has", "without asking"]);

    let generic: Value = serde_json::from_str(&sandbox.ok(&["install", "generic"])).unwrap();
    assert_eq!(
        generic["mcpServers"]["novi-browser"],
        json!({ "command": program(), "args": ["mcp"], "env": variables })
    );
}

#[test]
fn an_earlier_entry_keeps_its_flags_and_the_file_its_link_and_mode() {
    let sandbox = Sandbox::new().with("NOVI_BROWSER_HOME", "");
    let (kept, link) = (user(&sandbox, "dotfiles/claude.json"), user(&sandbox, ".claude.json"));
    let entry = |command| json!({ "type": "stdio", "command": command, "args": ["mcp", "-p", "No1"], "env": { "A": "1" } });
    let utf16 =
        format!("\u{FEFF}{}", json!({ "mcpServers": { "novi-browser": entry("old".to_owned()) } }));
    write(&kept, utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    fs::set_permissions(&kept, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&kept, &link).unwrap();
    sandbox.ok(&["install", "claude"]);
    assert_eq!(parsed(&sandbox, ".claude.json")["mcpServers"]["novi-browser"], entry(program()));
    assert!(link.is_symlink() && kept.metadata().unwrap().permissions().mode() & 0o777 == 0o640);

    for earlier in [
        "command = 'novi-browser'\nargs = [\n  'mcp', # held\n  \"--locked\", '-p', 'No1',\n]",
        "command = '/bin/novi-browser-mcp'\nargs = ['--locked', '-p', 'No1']",
    ] {
        write(
            &user(&sandbox, ".codex/config.toml"),
            format!("[mcp_servers.novi-browser]\n{earlier}"),
        );
        sandbox.ok(&["install", "codex"]);
        let now = parsed(&sandbox, ".codex/config.toml")["mcp_servers"]["novi-browser"].take();
        assert_eq!(
            (&now["command"], &now["args"]),
            (&json!(program()), &json!(["mcp", "--locked", "-p", "No1"]))
        );
    }
}

#[test]
fn a_file_that_cannot_take_the_entry_is_left_alone() {
    let sandbox = Sandbox::new();
    for (client, file, text, words) in [
        ("claude", ".claude.json", "{\n\"a\": 1\n\"b\": 2}", "line 3"),
        ("claude", ".claude.json", "```json\n{}\n```", "is not JSON"),
        ("cursor", ".cursor/mcp.json", r#"{"mcpServers": []}"#, "mcpServers is not an object"),
        (
            "cursor",
            ".cursor/mcp.json",
            r#"{"mcpServers": {"novi-browser": {"url": "http://a"}}}"#,
            "remote server",
        ),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.novi-browser]\ncommand = 'ssh'\nargs = ['a']",
            "carried over",
        ),
        ("codex", ".codex/config.toml", "mcp_servers.novi-browser.env_vars = 1", "not an array"),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"mcpServers": {"novi-browser": {"httpUrl": "http://a"}}}"#,
            "remote server",
        ),
        ("codex", ".codex/config.toml", "a = 1\n[b\n", "line 2 is not TOML"),
    ] {
        write(&user(&sandbox, file), text);
        sandbox.run(&["install", client]).fails(1, words).fails(1, file);
        assert_eq!(fs::read_to_string(user(&sandbox, file)).unwrap(), text);
    }
    sandbox.run(&["install", "emacs"]).fails(2, "generic");
    sandbox.run(&["install", "claude", "--stateless"]).fails(2, "codex alone");
    sandbox.run(&["install", "claude", "--approve-tools"]).fails(2, "codex alone");
}
