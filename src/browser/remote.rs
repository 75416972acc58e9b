//! The `cdp` provider: a browser with a debug port, here or in a farm.

use super::installed;
use crate::api::settings;
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::cdp::Endpoint;
use crate::store::Provider;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// In place of a URL: the running browser that has written down its port.
pub(super) const AUTO: &str = "auto";

pub(super) fn endpoint(provider: &Provider) -> Result<Endpoint> {
    let Some(url) = &provider.cdp else {
        bail!(
            Usage,
            "The cdp provider needs an endpoint. Give --cdp URL, or set {}.",
            settings::CDP_ENDPOINT.variable
        );
    };
    if url.expose() == AUTO {
        return discover(provider.user_data_dir.as_deref());
    }
    let mut endpoint = Endpoint::parse(url.expose())?;
    let mistake = |why: &str| {
        ErrorKind::Usage.error(format!("{} is wrong. {why}", settings::CDP_HEADERS.variable))
    };
    let json = settings::CDP_HEADERS.text().unwrap_or_else(|| "{}".into());
    let headers: HashMap<String, String> =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|_| {
            mistake(
                r#"It must be a JSON object of strings, such as {"Authorization": "Bearer …"}."#,
            )
        })?;
    // Of two names that differ only in case, the same one must always win.
    let mut headers = Vec::from_iter(headers);
    headers.sort();
    for (name, value) in headers {
        endpoint.set_header(&name, &value).map_err(|error| mistake(&error.message))?;
    }
    Ok(endpoint)
}

fn discover(only: Option<&Path>) -> Result<Endpoint> {
    let folders = installed::named_or_everyday(only);
    // The file outlives its browser, and the port may be another program's by now.
    let running = folders.iter().filter(|folder| installed::is_in_use(folder));
    let mut found: Vec<_> =
        running.filter_map(|folder| Some((folder, active_port(folder)?))).collect();
    let list = |folders: Vec<&PathBuf>| {
        folders.iter().map(|it| it.display().to_string()).collect::<Vec<_>>().join(", ")
    };
    if found.len() > 1 {
        let folders = list(found.iter().map(|(folder, _)| *folder).collect());
        bail!(
            Usage,
            "Several browsers have a debug port: {folders}. Choose one with --user-data-dir."
        );
    }
    match found.pop() {
        Some((_, endpoint)) => Ok(endpoint),
        None => bail!(
            Unavailable,
            "No running browser has a debug port (no DevToolsActivePort in {}). Turn it on at \
             chrome://inspect/#remote-debugging, or start Chrome with --remote-debugging-port=0 \
             --user-data-dir=DIR and give us the same --user-data-dir.",
            list(folders.iter().collect())
        ),
    }
}

fn active_port(folder: &Path) -> Option<Endpoint> {
    let text = std::fs::read_to_string(folder.join("DevToolsActivePort")).ok()?;
    let mut lines = text.lines();
    let (port, path) = (lines.next()?.parse::<u16>().ok()?, lines.next()?.strip_prefix('/')?);
    Endpoint::parse(&format!("ws://127.0.0.1:{port}/{path}")).ok()
}
