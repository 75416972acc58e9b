//! Picks what this process is: a worker, the far end of the relay or of a tool, the extension's
//! host, the daily update check, the MCP server or one command.

use novi_browser::browser::extension;
use novi_browser::client::relay;
use novi_browser::{cli, mcp, ops, sys, worker};
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    sys::machine::use_built_in_name_lookup();
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    let mut arguments: Vec<OsString> = words.collect();
    match &arguments[..] {
        [command, orders] if command == worker::COMMAND => {
            return worker::main(&orders.to_string_lossy());
        }
        [command, ..] if command == relay::COMMAND => return relay::far::main(),
        [command, ..] if command == mcp::remote::COMMAND => return mcp::remote::main(),
        [origin, ..] if extension::is_origin(origin) => return extension::serve_as_host(),
        [command] if command == ops::DAILY_COMMAND => {
            ops::daily_check();
            return ExitCode::SUCCESS;
        }
        _ => {}
    }
    if Path::new(&program).file_stem().is_some_and(|name| name == "novi-browser-mcp") {
        arguments.insert(0, "mcp".into());
    }
    match cli::parse(arguments) {
        Ok(line) if line.syntax.name == "mcp" => mcp::main(&line),
        Ok(line) => cli::run(&line),
        Err(code) => code,
    }
}
