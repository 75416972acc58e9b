//! The parameters that many members share, and how they are read.

use crate::base::{Result, id};
use crate::page::{LoadState, Pattern};
use crate::script::{Access, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Omitted, Param, values};
use crate::session::request::Request;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const SELECTOR: Param =
    Param::required("selector", Kind::Selector, "CSS, text=, role= or XPath");
pub const TIMEOUT: Param =
    Param::optional("timeout", Kind::Milliseconds, "The most milliseconds to wait; 0 is no limit")
        .keyword_only();
pub const NO_WAIT_AFTER: Param =
    Param::optional("no_wait_after", Kind::Any, "Ignored: an action waits for what it causes")
        .keyword_only();
pub const WAIT_UNTIL: Param =
    Param::optional("wait_until", Kind::Text, "commit, domcontentloaded, load or networkidle")
        .keyword_only();
pub const EXPRESSION: Param =
    Param::required("expression", Kind::Text, "JavaScript: an expression or a function");
pub const ARG: Param = Param::optional("arg", Kind::Any, "What the function is given");
pub const TEXT: Param = Param::required("text", Kind::Typed, "The text to type, or a secret()");
pub const KEY: Param = Param::required("key", Kind::Text, "A key's name, such as Enter or Shift");
pub const DELAY: Param = Param::required("delay", Kind::Milliseconds, "The pause in milliseconds")
    .or(Omitted::Int(0))
    .keyword_only();
pub const BUTTON: Param = Param::text("button", "left", "left, right or middle").keyword_only();
pub const CLICK_COUNT: Param =
    Param::count("click_count", 1, "How many clicks, from 1 to 3").keyword_only();
pub const FILES: Param =
    Param::required("files", Kind::Any, "Paths, or dicts with a name and a buffer of bytes");
pub const PREDICATE: Param =
    Param::optional("predicate", Kind::Function, "A function that picks the event to take");

/// `None` if the caller gave none, or the member takes none.
pub fn timeout(args: &Arguments) -> Result<Option<Duration>> {
    let timeout: Option<Duration> = args.get_if_declared("timeout")?;
    Ok(timeout.map(|span| if span.is_zero() { Duration::MAX } else { span }))
}

/// A count from 1 to `most`.
pub fn times(args: &Arguments, param: &str, most: u32) -> Result<u32> {
    match u32::try_from(args.get::<usize>(param)?) {
        Ok(times) if (1..=most).contains(&times) => Ok(times),
        _ => Err(args.misfit(param, &format!("from 1 to {most}"))),
    }
}

/// Text or a compiled pattern, for the page to match.
pub fn pattern(args: &Arguments, param: &str, exact: bool) -> Result<Option<Pattern>> {
    let value: &Value = args.get(param)?;
    match value.as_str() {
        Some(text) => Ok(Some(Pattern::Text { text: text.into(), exact })),
        None => values::pattern(value),
    }
}

pub fn load_state(args: &Arguments, param: &str) -> Result<Option<LoadState>> {
    let Some(name) = args.get::<Option<&str>>(param)? else { return Ok(None) };
    Ok(Some(match name {
        "commit" => LoadState::Loading,
        "domcontentloaded" => LoadState::Parsed,
        "load" => LoadState::Loaded,
        "networkidle" => LoadState::Idle,
        _ => {
            return Err(args.misfit(param, "'commit', 'domcontentloaded', 'load' or 'networkidle'"));
        }
    }))
}

pub fn files(request: &mut Request, args: &Arguments) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for file in values::one_or_many(args.get("files")?) {
        let entries = file.entries().unwrap_or_default();
        let field = |name| entries.iter().find(|(key, _)| key.as_str() == Some(name));
        let name = field("name").and_then(|(_, name)| Path::new(name.as_str()?).file_name());
        let buffer = field("buffer").and_then(|(_, buffer)| buffer.as_bytes());
        paths.push(match (file.as_str(), name.zip(buffer)) {
            (Some(path), _) => request.allowed_path(path, Access::Read)?,
            // Chrome takes only files, and reads them as late as the form is sent.
            (_, Some((name, bytes))) => {
                let folder = format!("novi-upload-{}", id::random_hex(8)?);
                let folder = request.run.temporary.join(folder);
                crate::store::create_dir(&folder)?;
                crate::session::files::write(&folder.join(name), bytes)?;
                folder.join(name)
            }
            _ => {
                return Err(
                    args.misfit("files", "paths, or dicts with a name and a buffer of bytes")
                );
            }
        });
    }
    Ok(paths)
}
