//! Client hints for a headless browser. The `--user-agent` flag, which alone takes "Headless" out
//! of every worker, also makes Chrome blank its detailed hints. So each page and frame is given
//! those that it would have had.

use super::Brand;
use crate::cdp::browser::Version;
use crate::cdp::emulation::{BrandVersion, SetUserAgentOverride, UserAgentMetadata};
use std::env::consts::{ARCH, OS};

/// The version of an API, not of the system.
const WINDOWS_10: &str = "10.0.0";

pub(super) fn restored(brand: Brand, running: &Version) -> Option<SetUserAgentOverride> {
    let platform = match OS {
        "macos" => ("macOS", macos_version().unwrap_or_default()),
        "windows" => ("Windows", WINDOWS_10.into()),
        _ => ("Linux", String::new()),
    };
    hints(brand, running, platform, ARCH.starts_with("x86"))
}

/// For a headless browser on another machine, of which only its own user agent is known.
pub(super) fn without_headless(running: &Version) -> Option<SetUserAgentOverride> {
    let says = |word| running.user_agent.contains(word);
    let platform = match (says("Windows"), says("Macintosh")) {
        (true, _) => ("Windows", WINDOWS_10.into()),
        (_, true) => ("macOS", String::new()),
        _ => ("Linux", String::new()),
    };
    let brand = if says("Edg/") { Brand::Edge } else { Brand::Chrome };
    let mut hints = hints(brand, running, platform, true).filter(|_| says("HeadlessChrome"))?;
    hints.user_agent = hints.user_agent.replace("HeadlessChrome", "Chrome");
    Some(hints)
}

fn hints(
    brand: Brand,
    running: &Version,
    (platform, platform_version): (&'static str, String),
    is_x86: bool,
) -> Option<SetUserAgentOverride> {
    let full = running.product.split_once('/')?.1;
    let major = full.split('.').next()?;
    let user_agent_metadata = UserAgentMetadata {
        brands: brands(brand, major.parse().ok()?, major, ""),
        full_version_list: brands(brand, major.parse().ok()?, full, ".0.0.0"),
        full_version: full.into(),
        platform,
        platform_version,
        architecture: if is_x86 { "x86" } else { "arm" },
        bitness: usize::BITS.to_string(),
        model: String::new(),
        mobile: false,
        wow64: false,
        form_factors: ["Desktop"],
    };
    Some(SetUserAgentOverride {
        user_agent: running.user_agent.clone(),
        user_agent_metadata: Some(user_agent_metadata),
        accept_language: None,
    })
}

/// Chrome adds a made-up brand, and derives its spelling and the order of the list from the major
/// version.
fn brands(brand: Brand, major: usize, version: &str, made_up_suffix: &str) -> Vec<BrandVersion> {
    const MARKS: [char; 11] = [' ', '(', ':', '-', '.', '/', ')', ';', '=', '?', '_'];
    const PLACES: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let made_up = BrandVersion {
        brand: format!("Not{}A{}Brand", MARKS[major % 11], MARKS[(major + 1) % 11]),
        version: format!("{}{made_up_suffix}", [8, 99, 24][major % 3]),
    };
    let (real, places): (&[&str], _) = match brand {
        Brand::Chrome => (&["Chromium", "Google Chrome"], PLACES[major % 6]),
        Brand::Edge => (&["Chromium", "Microsoft Edge"], PLACES[major % 6]),
        Brand::Chromium | Brand::Shell => (&["Chromium"], [major % 2, (major + 1) % 2, 2]),
    };
    let real =
        real.iter().map(|brand| BrandVersion { brand: (*brand).into(), version: version.into() });
    let mut placed: Vec<_> = places.into_iter().zip(std::iter::once(made_up).chain(real)).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, brand)| brand).collect()
}

/// Always in three parts.
fn macos_version() -> Option<String> {
    let facts = std::fs::read_to_string("/System/Library/CoreServices/SystemVersion.plist").ok()?;
    let version = facts
        .split_once("<key>ProductVersion</key>")?
        .1
        .split_once("<string>")?
        .1
        .split_once('<')?
        .0;
    Some(version.split('.').chain(["0", "0"]).take(3).collect::<Vec<_>>().join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brands_are_listed_as_released_browsers_list_them() {
        let header = |brand, major: usize| {
            let list = brands(brand, major, &major.to_string(), "");
            list.iter()
                .map(|it| format!("{:?};v={:?}", it.brand, it.version))
                .collect::<Vec<_>>()
                .join(", ")
        };
        assert_eq!(
            header(Brand::Chrome, 120),
            r#""Not_A Brand";v="8", "Chromium";v="120", "Google Chrome";v="120""#
        );
        assert_eq!(
            header(Brand::Chrome, 124),
            r#""Chromium";v="124", "Google Chrome";v="124", "Not-A.Brand";v="99""#
        );
        assert_eq!(
            header(Brand::Edge, 131),
            r#""Microsoft Edge";v="131", "Chromium";v="131", "Not_A Brand";v="24""#
        );
    }
}
