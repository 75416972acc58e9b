//! Trying the MCP server as a client would, before a client is told about it.

use super::clients::{Entry, STATELESS_VERSION};
use crate::api::settings;
use crate::bail;
use crate::base::Result;
use crate::sys::spawn;
use serde_json::{Value, json};
use std::process::Command;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(30);

/// Gives the number of tools that the server lists.
pub fn handshake(entry: &Entry) -> Result<usize> {
    let request = |id, method, params| json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
    let messages = match entry.stateless {
        true => {
            let params = json!({ "_meta": {
                "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
                "io.modelcontextprotocol/clientCapabilities": {},
            }});
            vec![request(1, "server/discover", params.clone()), request(2, "tools/list", params)]
        }
        false => {
            let client = json!({ "name": "novi-browser install", "version": "1" });
            let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
            let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
            vec![request(1, "initialize", hello), ready, request(2, "tools/list", json!({}))]
        }
    };
    let mut server = Command::new(&entry.program);
    // As it ends, the server releases its session, which must not be the caller's.
    server.arg("mcp").env_remove(settings::SESSION.variable);
    server
        .env(settings::NO_GUIDE_INSTALL.variable, "1")
        .env(settings::NO_UPDATE_CHECK.variable, "1");
    let input: String = messages.iter().map(|message| format!("{message}\n")).collect();
    let said = match spawn::ask(&mut server, &input, PATIENCE) {
        Ok(answer) => {
            let replies: Vec<Value> =
                answer.stdout.lines().flat_map(serde_json::from_str).collect();
            let tools = replies.iter().find_map(|reply| reply["result"]["tools"].as_array());
            match tools.filter(|_| replies.iter().all(|reply| reply["result"].is_object())) {
                Some(tools) => return Ok(tools.len()),
                None => crate::base::text::clip(&(answer.stderr + &answer.stdout), 400),
            }
        }
        Err(cause) => cause.to_string(),
    };
    bail!(
        Unavailable,
        "`{} mcp` failed the handshake, so nothing was changed: {}",
        entry.program,
        said.trim()
    )
}
