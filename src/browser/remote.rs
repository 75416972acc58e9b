//! The `cdp` provider: a browser with a debug port, here or in a farm.

use super::installed;
use crate::api::settings;
use crate::api::wire::Window;
use crate::bail;
use crate::base::{Budget, ErrorKind, Result};
use crate::cdp::browser::{GetSystemInfo, GetVersion, SetDownloadBehavior};
use crate::cdp::target::{CreateBrowserContext, DisposeBrowserContext};
use crate::cdp::{Connection, Endpoint};
use crate::store::Provider;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// In place of a URL: the running browser that has written down its port.
pub(super) const AUTO: &str = "auto";

const GREETING_PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub(super) fn connect(endpoint: &Endpoint) -> Result<Connection> {
    let place = endpoint.to_string();
    Connection::over_websocket(endpoint, LONGEST_SILENCE, move |lasted| {
        format!(
            "The connection to the browser at {place} dropped after {:.0} s. If that is a farm's \
             limit for a session, raise it in the endpoint's address (Browserless takes \
             timeout=MILLISECONDS). The next call connects again.",
            lasted.as_secs_f64()
        )
    })
}

/// Whether a person here may be looking at the browser. Farms hide "Headless" from the user agent,
/// and nobody here sees a window on another machine.
pub(super) fn window(connection: &Connection, is_on_this_machine: bool) -> Result<Window> {
    let (mut link, budget) = (connection.link(), Budget::new(GREETING_PATIENCE));
    let version = link.call(None, &GetVersion {}, &budget)?;
    if !is_on_this_machine || version.user_agent.contains("Headless") {
        return Ok(Window::Headless);
    }
    let system = link.call(None, &GetSystemInfo {}, &budget);
    let is_headless = system.is_ok_and(|system| system.command_line.contains(" --headless"));
    Ok(if is_headless { Window::Headless } else { Window::Headed })
}

/// Chrome reports downloads only to a client that has set some cookie jar's download folder, and
/// then those of every jar. So a jar is made for that, and the owner's keeps its folder.
pub(super) fn hear_of_downloads(connection: &Connection) {
    let mut link = connection.link();
    let create = CreateBrowserContext { dispose_on_detach: true };
    let made = link.call(None, &create, &Budget::new(GREETING_PATIENCE)).ok();
    let context = made.as_ref().map(|made| &made.browser_context_id);
    let behavior = SetDownloadBehavior {
        behavior: "default",
        browser_context_id: context,
        download_path: "",
        events_enabled: true,
    };
    link.notify(None, &behavior);
    if let Some(browser_context_id) = context {
        link.notify(None, &DisposeBrowserContext { browser_context_id });
    }
}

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
