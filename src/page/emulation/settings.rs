//! [`Emulation`]: what a session pretends to be, and the checks on each of its values.

use super::devices::Device;
use crate::bail;
use crate::base::{Result, text};
use serde::{Deserialize, Serialize};

/// Whatever is `None` or `false` is left as the browser has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emulation {
    /// Only for showing: the five fields after it hold what it stands for.
    pub device: Option<String>,
    pub viewport: Option<ViewportSize>,
    pub pixel_ratio: Option<f64>,
    pub mobile: bool,
    pub touch: bool,
    pub user_agent: Option<String>,
    pub color_scheme: Option<String>,
    pub reduced_motion: Option<String>,
    pub forced_colors: Option<String>,
    pub media: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub geolocation: Option<Position>,
    pub offline: bool,
    /// The name of one of [`NETWORKS`].
    pub network: Option<String>,
    /// How many times slower.
    pub cpu: Option<f64>,
}

/// In CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ViewportSize {
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    /// In metres.
    pub accuracy: f64,
}

pub struct Connection {
    name: &'static str,
    pub latency_ms: f64,
    /// In bytes a second.
    pub download: f64,
    pub upload: f64,
}

/// The presets of Chrome's developer tools.
const NETWORKS: &[Connection] = &[
    Connection { name: "3g", latency_ms: 2000.0, download: 50_000.0, upload: 50_000.0 },
    Connection { name: "slow-4g", latency_ms: 562.5, download: 180_000.0, upload: 84_375.0 },
    Connection { name: "4g", latency_ms: 165.0, download: 1_012_500.0, upload: 168_750.0 },
];
const OTHER_NETWORK_NAMES: &[(&str, &str)] =
    &[("slow3g", "3g"), ("fast3g", "slow-4g"), ("fast4g", "4g")];

impl Emulation {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// `browser` is the running browser's user agent.
    pub fn set_device(&mut self, device: Option<&Device>, browser: &str) {
        self.device = device.map(|device| device.name.clone());
        self.viewport = device.map(|device| device.viewport);
        self.pixel_ratio = device.map(|device| device.pixel_ratio);
        self.mobile = device.is_some_and(Device::is_mobile);
        self.touch = self.mobile;
        self.user_agent = device.map(|device| device.user_agent(browser));
    }

    pub fn connection(&self) -> Option<&'static Connection> {
        NETWORKS.iter().find(|known| Some(known.name) == self.network.as_deref())
    }

    /// Checks all that needs no browser, and spells each word as Chrome does.
    pub(super) fn checked(mut self) -> Result<Self> {
        choose("color_scheme", &mut self.color_scheme, &["light", "dark", "no-preference"])?;
        choose("reduced_motion", &mut self.reduced_motion, &["reduce", "no-preference"])?;
        choose("forced_colors", &mut self.forced_colors, &["active", "none"])?;
        choose("media", &mut self.media, &["screen", "print"])?;
        let network = self.network.as_deref().map(bare).unwrap_or_default();
        if let Some((_, name)) = OTHER_NETWORK_NAMES.iter().find(|(other, _)| *other == network) {
            self.network = Some((*name).into());
        }
        let networks: Vec<_> = NETWORKS.iter().map(|known| known.name).collect();
        choose("network", &mut self.network, &networks)?;
        if let Some(size) = self.viewport {
            size.check()?;
        }
        if let Some(ratio) = self.pixel_ratio.filter(|ratio| !(0.5..=5.0).contains(ratio)) {
            bail!(Usage, "A pixel ratio is from 0.5 to 5, not {ratio}.");
        }
        self.cpu.take_if(|rate| *rate == 1.0);
        if let Some(rate) = self.cpu.filter(|rate| !(1.0..=20.0).contains(rate)) {
            bail!(Usage, "cpu is how many times slower to run, from 1 to 20, not {rate}.");
        }
        if let Some(Position { latitude, longitude, accuracy }) = self.geolocation
            && (latitude.abs() > 90.0 || longitude.abs() > 180.0 || accuracy < 0.0)
        {
            bail!(
                Usage,
                "geolocation is (latitude, longitude), from -90 to 90 and from -180 to 180, with \
                 an accuracy of 0 or more, not ({latitude}, {longitude}) with {accuracy}."
            );
        }
        let fits_header = |text: &str| text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if self.user_agent.as_deref().is_some_and(|it| !fits_header(it) || it.len() > 1000) {
            bail!(Usage, "user_agent is one line of ASCII, of 1,000 characters at most.");
        }
        Ok(self)
    }
}

impl ViewportSize {
    pub(super) fn check(self) -> Result<()> {
        let Self { width, height } = self;
        if !(100..=10_000).contains(&width) || !(100..=10_000).contains(&height) {
            bail!(Usage, "A viewport is 100 to 10,000 pixels a side, not {width} by {height}.");
        }
        Ok(())
    }
}

/// A name without its case, spaces and marks.
pub(super) fn bare(name: &str) -> String {
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

fn choose(setting: &str, value: &mut Option<String>, words: &[&str]) -> Result<()> {
    let Some(given) = value else { return Ok(()) };
    let Some(word) = words.iter().find(|word| bare(word) == bare(given)) else {
        let (words, given) = (words.join(", "), text::clip(given, 40));
        bail!(Usage, "{setting} is one of {words} or default, not {given:?}.");
    };
    *given = (*word).into();
    Ok(())
}
