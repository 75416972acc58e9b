//! Picks what this process is: a worker, the extension's host, the daily update check, the MCP server or one command.

use novi_browser::browser::extension;
use novi_browser::client::relay;
use novi_browser::{cli, mcp, ops, sys, worker};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    sys::machine::use_built_in_name_lookup();
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if let [_, command, orders] = &arguments[..]
        && command == worker::COMMAND
    {
        return worker::main(&orders.to_string_lossy());
    }
    match arguments.get(1).and_then(|command| command.to_str()) {
        Some(relay::COMMAND) => return relay::far::main(),
        Some(mcp::remote::COMMAND) => return mcp::remote::main(),
        _ => {}
    }
    if arguments.get(1).is_some_and(|origin| extension::is_origin(origin)) {
        return extension::serve_as_host();
    }
    if arguments.len() == 2 && arguments[1] == ops::DAILY_COMMAND {
        ops::daily_check();
        return ExitCode::SUCCESS;
    }
    let program = arguments.drain(..arguments.len().min(1)).next().unwrap_or_default();
    if Path::new(&program).file_stem().is_some_and(|name| name == "novi-browser-mcp") {
        arguments.insert(0, "mcp".into());
    }
    match cli::parse(arguments) {
        Ok(line) if line.syntax.name == "mcp" => mcp::main(&line),
        Ok(line) => cli::run(&line),
        Err(code) => code,
    }
}
