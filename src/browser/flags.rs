//! The browser's command line.

use super::Brand;
use crate::api::settings;
use crate::api::wire::Window;
use crate::base::{Result, text};
use crate::store::Keychain;
use crate::sys::machine;

/// Chrome ignores it. It shows that a browser which outlived its worker is ours to end.
pub const OURS: &str = "--launched-by-novi-browser";

const ALWAYS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    "--window-size=1440,900",
    "--disable-features=Translate,MediaRouter,OptimizationHints,PasswordLeakDetection,AutofillServerCommunication",
    // Chrome then keeps session-only cookies, which is all that carries a login out of a plain
    // window.
    "--restore-last-session",
    // Local storage then reaches the disk a second after a write. Otherwise it may take minutes.
    "--enable-aggressive-domstorage-flushing",
];

const OVER_PIPE: &[&str] = &[OURS, "--remote-debugging-pipe", "--no-startup-window"];

const CONTROLLED: &[&str] = &[
    "--disable-blink-features=AutomationControlled",
    // A tab that is not in front must work as one that is.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    // Chrome's error page would send the request that failed again and again.
    "--disable-auto-reload",
    // After the default 4 frames a busy machine draws, and captures, a cross-site frame as blank.
    "--deadline-to-synchronize-surfaces=30",
    // Going back then loads a document, as every other navigation does.
    "--disable-features=BackForwardCache",
    // Each of these starts a renderer that no page needs.
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
];

const HEADLESS: &[&str] = &[
    "--headless",
    "--screen-info={1440x900}",
    "--disable-gpu-compositing",
    "--disable-component-extensions-with-background-pages",
    "--mute-audio",
    // Without a screen Chrome assumes no mouse, and pages switch their hover menus off.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// What other builds do unasked, and the headless shell does not.
const SHELL: &[&str] = &[
    // Otherwise an advert that spins stops the page around it.
    "--site-per-process",
    // Otherwise it sends no Accept-Language.
    "--accept-lang=en-US,en",
];

/// Flags whose values are lists. Chrome reads only the last of each, so they are merged.
const LISTS: &[&str] = &[
    "--disable-features=",
    "--enable-features=",
    "--disable-blink-features=",
    "--blink-settings=",
];

/// Renderers crash when shared memory runs out, and containers get 64 MB of it.
pub const ENOUGH_SHARED_MB: u64 = 512;

pub fn flags(
    window: Window,
    brand: Brand,
    major: Option<u32>,
    keychain: Keychain,
) -> Result<Vec<String>> {
    let mut fixed = [ALWAYS, machine::BROWSER_FLAGS].concat();
    if window != Window::Plain {
        fixed.extend(OVER_PIPE);
        fixed.extend(CONTROLLED);
    }
    if window == Window::Headless {
        fixed.extend(HEADLESS);
        // One process fewer to start. Only on Linux, where that process has no sandbox of its own
        // to lose.
        fixed.extend(
            (std::env::consts::OS == "linux")
                .then_some("--enable-features=NetworkServiceInProcess2"),
        );
    }
    if brand == Brand::Shell {
        fixed.extend(SHELL);
    }
    if keychain == Keychain::Mock {
        fixed.extend(["--password-store=basic", "--use-mock-keychain"]);
    }
    if machine::is_root() {
        fixed.push("--no-sandbox");
    }
    if machine::shared_memory_mb().is_some_and(|free| free < ENOUGH_SHARED_MB) {
        fixed.push("--disable-dev-shm-usage");
    }
    let mut flags: Vec<String> = fixed.into_iter().map(String::from).collect();
    if window == Window::Headless
        && let Some(major) = major
    {
        flags.push(user_agent(brand, major));
    }
    with_settings(flags)
}

/// For a browser on a Grid's node, of which nothing is known. The sandbox is the node's affair.
pub fn for_leased(more: Vec<String>) -> Result<Vec<String>> {
    let fixed = [ALWAYS, CONTROLLED, HEADLESS].concat();
    with_settings(fixed.into_iter().map(String::from).chain(more).collect())
}

fn with_settings(mut flags: Vec<String>) -> Result<Vec<String>> {
    if settings::WEBMCP.is_on()? {
        flags.push("--enable-features=WebMCP".into());
    }
    let proxy = super::ProxySetting::read()?.map(|proxy| proxy.server);
    flags.extend(proxy.map(|proxy| match proxy.to_lowercase().as_str() {
        "none" => "--no-proxy-server".to_owned(),
        _ => format!("--proxy-server={proxy}"),
    }));
    let extra = text::split_words(&settings::CHROME_ARGS.text().unwrap_or_default());
    flags.extend(
        extra.ok_or_else(|| {
            settings::CHROME_ARGS.invalid("arguments whose quotes are all closed")
        })?,
    );
    Ok(merge_lists(flags))
}

/// What the same browser says when it has a window.
fn user_agent(brand: Brand, major: u32) -> String {
    let platform = machine::user_agent_platform();
    let edge = if brand == Brand::Edge { format!(" Edg/{major}.0.0.0") } else { String::new() };
    format!(
        "--user-agent=Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) \
         Chrome/{major}.0.0.0 Safari/537.36{edge}"
    )
}

fn merge_lists(mut flags: Vec<String>) -> Vec<String> {
    for list in LISTS {
        let items: Vec<_> = flags.extract_if(.., |flag| flag.starts_with(list)).collect();
        if !items.is_empty() {
            flags.push(format!(
                "{list}{}",
                items.iter().map(|flag| &flag[list.len()..]).collect::<Vec<_>>().join(",")
            ));
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_list_keeps_all_its_items() {
        let flags = ["--disable-features=A,B", "--headless", "--disable-features=C"]
            .map(String::from)
            .to_vec();
        assert_eq!(merge_lists(flags), ["--headless", "--disable-features=A,B,C"]);
    }
}
