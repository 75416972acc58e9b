//! The phones and tablets that can be emulated by name. A size is the room that the device's
//! browser leaves for the page, so that a check gives the same result as in Playwright.

use super::ViewportSize;
use crate::bail;
use crate::base::{Result, text};

#[derive(Debug, Clone, Copy)]
enum System {
    /// With the version of iOS.
    IPhone(&'static str),
    IPad(&'static str),
    /// With the version of Android, and the model.
    AndroidPhone(u8, &'static str),
    AndroidTablet(u8, &'static str),
    Desktop,
}
use System::{AndroidPhone, AndroidTablet, Desktop, IPad, IPhone};

/// Name, width and height upright, pixel ratio, system.
const DEVICES: &[(&str, u32, u32, f64, System)] = &[
    ("phone", 412, 839, 2.625, AndroidPhone(14, "Pixel 8")),
    ("tablet", 800, 1280, 2.0, AndroidTablet(14, "Pixel Tablet")),
    ("iPhone SE", 320, 568, 2.0, IPhone("15.0")),
    ("iPhone X", 375, 812, 3.0, IPhone("15.0")),
    ("iPhone 11", 414, 715, 2.0, IPhone("15.0")),
    ("iPhone 12", 390, 664, 3.0, IPhone("15.0")),
    ("iPhone 12 Pro", 390, 664, 3.0, IPhone("15.0")),
    ("iPhone 13", 390, 664, 3.0, IPhone("15.0")),
    ("iPhone 13 Mini", 375, 629, 3.0, IPhone("15.0")),
    ("iPhone 13 Pro", 390, 664, 3.0, IPhone("15.0")),
    ("iPhone 14", 390, 664, 3.0, IPhone("16.0")),
    ("iPhone 14 Pro", 393, 660, 3.0, IPhone("16.0")),
    ("iPhone 14 Pro Max", 430, 740, 3.0, IPhone("16.0")),
    ("iPhone 15", 393, 659, 3.0, IPhone("17.5")),
    ("iPhone 15 Pro", 393, 659, 3.0, IPhone("17.5")),
    ("iPhone 15 Pro Max", 430, 739, 3.0, IPhone("17.5")),
    ("iPhone 16", 393, 659, 3.0, IPhone("18.7")),
    ("iPhone 16 Pro", 402, 681, 3.0, IPhone("18.7")),
    ("iPhone 16 Pro Max", 440, 763, 3.0, IPhone("18.7")),
    ("iPhone 17", 402, 681, 3.0, IPhone("18.7")),
    ("iPad Mini", 768, 1024, 2.0, IPad("17.5")),
    ("iPad Pro 11", 834, 1194, 2.0, IPad("17.5")),
    ("Pixel 5", 393, 727, 2.75, AndroidPhone(11, "Pixel 5")),
    ("Pixel 7", 412, 839, 2.625, AndroidPhone(14, "Pixel 7")),
    ("Pixel 8", 412, 839, 2.625, AndroidPhone(14, "Pixel 8")),
    ("Pixel 9", 360, 732, 3.0, AndroidPhone(14, "Pixel 9")),
    ("Galaxy S8", 360, 740, 3.0, AndroidPhone(7, "SM-G950U")),
    ("Galaxy S24", 360, 780, 3.0, AndroidPhone(14, "SM-S921U")),
    ("Galaxy Tab S9", 640, 1024, 2.5, AndroidTablet(14, "SM-X710")),
    ("Desktop Chrome", 1280, 720, 1.0, Desktop),
];

const LANDSCAPE: &str = " landscape";

#[derive(Debug, Clone)]
pub struct Device {
    pub name: String,
    pub viewport: ViewportSize,
    pub pixel_ratio: f64,
    system: System,
}

impl Device {
    /// Each one upright, and then on its side.
    pub fn all() -> impl Iterator<Item = Self> {
        DEVICES.iter().flat_map(|&(name, width, height, pixel_ratio, system)| {
            let sized = |name, width, height| Self {
                name,
                viewport: ViewportSize { width, height },
                pixel_ratio,
                system,
            };
            let upright = sized(name.to_owned(), width, height);
            let turned =
                upright.is_mobile().then(|| sized([name, LANDSCAPE].concat(), height, width));
            std::iter::once(upright).chain(turned)
        })
    }

    /// Case, spaces and hyphens do not count.
    pub fn named(name: &str) -> Result<Self> {
        let wanted = super::settings::bare(name);
        if let Some(device) = Self::all().find(|it| super::settings::bare(&it.name) == wanted) {
            return Ok(device);
        }
        let names: Vec<_> = DEVICES.iter().map(|(name, ..)| *name).collect();
        bail!(
            Usage,
            "There is no device {:?}. The devices are {}; each also with \"{LANDSCAPE}\" after \
             it. For another size, add viewport=(width, height) to one of them.",
            text::clip(name, 40),
            names.join(", ")
        )
    }

    /// It has a touch screen, and obeys a page's viewport tag.
    pub fn is_mobile(&self) -> bool {
        !matches!(self.system, Desktop)
    }

    /// `browser` is the user agent of the running browser, whose version an Android device takes.
    pub fn user_agent(&self, browser: &str) -> String {
        let apple = |hardware: &str, version: &str| {
            format!(
                "Mozilla/5.0 ({hardware} OS {} like Mac OS X) AppleWebKit/605.1.15 (KHTML, like \
                 Gecko) Version/{version} Mobile/15E148 Safari/604.1",
                version.replace('.', "_")
            )
        };
        let android = |version: u8, model: &str, mobile: &str| {
            format!(
                "Mozilla/5.0 (Linux; Android {version}; {model}) AppleWebKit/537.36 (KHTML, like \
                 Gecko) Chrome/{} {mobile}Safari/537.36",
                super::user_agent::chrome_version(browser).unwrap_or("150.0.0.0")
            )
        };
        match self.system {
            IPhone(version) => apple("iPhone; CPU iPhone", version),
            IPad(version) => apple("iPad; CPU", version),
            AndroidPhone(version, model) => android(version, model, "Mobile "),
            AndroidTablet(version, model) => android(version, model, ""),
            Desktop => browser.into(),
        }
    }
}
