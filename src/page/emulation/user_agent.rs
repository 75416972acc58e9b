//! The client hints that go with a user agent, so that the two do not contradict each other.

use crate::cdp::emulation::{BrandVersion, UserAgentMetadata};

pub fn chrome_version(user_agent: &str) -> Option<&str> {
    user_agent.split_once("Chrome/")?.1.split(' ').next()
}

/// `None` for one that names no system we know, such as a robot's. It then sends no hints.
pub fn hints_for(user_agent: &str) -> Option<UserAgentMetadata> {
    let system = user_agent.split_once('(')?.1.split(") ").next()?;
    let after = |mark| system.split_once(mark).map(|(_, rest): (_, &str)| rest);
    let (platform, version, model) = if let Some(rest) = after("Android ") {
        let (version, model) = rest.split_once("; ").unwrap_or((rest, ""));
        ("Android", version.to_owned(), model.split(" Build/").next()?)
    } else if system.starts_with("iPhone") || system.starts_with("iPad") {
        ("iOS", after(" OS ")?.split(' ').next()?.replace('_', "."), "")
    } else {
        let desktops = [("Windows", "Windows"), ("Macintosh", "macOS"), ("Linux", "Linux")];
        (desktops.into_iter().find(|(mark, _)| system.contains(mark))?.1, String::new(), "")
    };
    let is_desktop = !matches!(platform, "Android" | "iOS");
    let mobile = !is_desktop && user_agent.contains("Mobile") && !system.starts_with("iPad");
    let full = chrome_version(user_agent);
    Some(UserAgentMetadata {
        brands: brands(full.and_then(|full| full.split('.').next()), "99"),
        full_version_list: brands(full, "99.0.0.0"),
        full_version: full.unwrap_or_default().into(),
        platform,
        platform_version: version,
        architecture: if is_desktop { "x86" } else { "" },
        bitness: if is_desktop { "64" } else { "" }.into(),
        model: model.into(),
        mobile,
        wow64: false,
        form_factors: match (is_desktop, mobile) {
            (true, _) => ["Desktop"],
            (false, true) => ["Mobile"],
            (false, false) => ["Tablet"],
        },
    })
}

/// A browser that is not Chrome has none.
fn brands(chrome: Option<&str>, made_up: &str) -> Vec<BrandVersion> {
    let Some(chrome) = chrome else { return Vec::new() };
    [("Chromium", chrome), ("Google Chrome", chrome), ("Not-A.Brand", made_up)]
        .map(|(brand, version)| BrandVersion { brand: brand.into(), version: version.into() })
        .into()
}

#[cfg(test)]
mod tests {
    use super::super::devices::Device;
    use super::*;

    #[test]
    fn hints_agree_with_their_user_agent() {
        let of = |user_agent: &str| {
            let hints = hints_for(user_agent)?;
            let UserAgentMetadata { platform, platform_version, model, form_factors, .. } = hints;
            Some(format!("{platform}|{platform_version}|{model}|{}", form_factors[0]))
        };
        let browser = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/156.0.0.0";
        for (device, expected) in [
            ("pixel7", "Android|14|Pixel 7|Mobile"),
            ("tablet landscape", "Android|14|Pixel Tablet|Tablet"),
            ("iphone-15", "iOS|17.5||Mobile"),
            ("iPad Mini", "iOS|17.5||Tablet"),
            ("Desktop Chrome", "Linux|||Desktop"),
        ] {
            assert_eq!(of(&Device::named(device).unwrap().user_agent(browser)).unwrap(), expected);
        }
        for unknown in ["", "(", "curl/8", "Mozilla/5.0 (compatible; Googlebot/2.1)", "(iPhone"] {
            assert_eq!(of(unknown), None);
        }
    }
}
