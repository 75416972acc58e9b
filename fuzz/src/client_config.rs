//! MCP clients' configuration files, which `install` edits: JSON with comments, and TOML.

use novi_browser::setup::{jsonc, toml};
use serde_json::json;

const PATH: &[&str] = &["servers", "novi", "args"];
const NEIGHBOUR: &[&str] = &["servers", "other"];

pub fn check(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let value = json!(["mcp", "C:\\a \"b\" // c"]);
    if let Ok(edited) = jsonc::set(text, PATH, &value, "\n") {
        assert_eq!(jsonc::get(&edited, PATH), Ok(Some(value.clone())), "{edited}");
        assert_eq!(jsonc::get(&edited, NEIGHBOUR), jsonc::get(text, NEIGHBOUR), "{edited}");
    }
    if let Ok(edited) = toml::set(text, PATH, &value, "\n") {
        assert_eq!(toml::get(&edited, PATH), Ok(Some(value)), "{edited}");
        // The file gets one kind of line end, also within its strings.
        if !text.contains('\r') {
            assert_eq!(toml::get(&edited, NEIGHBOUR), toml::get(text, NEIGHBOUR), "{edited}");
        }
    }
}
