//! The Emulation domain, and the one method of Network that emulates.

use super::Empty;

method!("Emulation.setFocusEmulationEnabled", SetFocusEmulationEnabled { enabled: bool } -> Empty);

method!("Emulation.setDeviceMetricsOverride", SetDeviceMetricsOverride {
    width: u32,
    height: u32,
    device_scale_factor: f64,
    mobile: bool,
} -> Empty);
method!("Emulation.clearDeviceMetricsOverride", ClearDeviceMetricsOverride {} -> Empty);

method!("Emulation.setDeviceMetricsOverride", SetScreenOverride {
    #[serde(flatten)]
    metrics: SetDeviceMetricsOverride,
    screen_orientation: ScreenOrientation,
} -> Empty);

#[derive(Debug, serde::Serialize)]
pub struct ScreenOrientation {
    pub r#type: &'static str,
    pub angle: u32,
}

method!("Emulation.setTouchEmulationEnabled", SetTouchEmulationEnabled {
    enabled: bool,
    max_touch_points: u8,
} -> Empty);

// Empty text ends each of these overrides.
method!("Emulation.setLocaleOverride", SetLocaleOverride<'a> { locale: &'a str } -> Empty);
method!("Emulation.setTimezoneOverride", SetTimezoneOverride<'a> { timezone_id: &'a str } -> Empty);
method!("Emulation.setEmulatedMedia", #[derive(PartialEq)] SetEmulatedMedia {
    media: String,
    features: [MediaFeature; 3],
} -> Empty);

#[derive(Debug, PartialEq, serde::Serialize)]
pub struct MediaFeature {
    pub name: &'static str,
    pub value: String,
}

method!("Emulation.setGeolocationOverride", SetGeolocationOverride {
    latitude: f64,
    longitude: f64,
    accuracy: f64,
} -> Empty);
method!("Emulation.clearGeolocationOverride", ClearGeolocationOverride {} -> Empty);
method!("Emulation.setCPUThrottlingRate", SetCpuThrottlingRate { rate: f64 } -> Empty);

method!("Network.emulateNetworkConditions", EmulateNetworkConditions {
    offline: bool,
    latency: f64,
    download_throughput: f64,
    upload_throughput: f64,
} -> Empty);

method!("Emulation.setUserAgentOverride", #[derive(Clone, Default)] SetUserAgentOverride {
    user_agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_agent_metadata: Option<UserAgentMetadata>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accept_language: Option<String>,
} -> Empty);

#[derive(Debug, Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UserAgentMetadata {
    pub brands: Vec<BrandVersion>,
    pub full_version_list: Vec<BrandVersion>,
    pub full_version: String,
    pub platform: &'static str,
    pub platform_version: String,
    pub architecture: &'static str,
    pub bitness: String,
    pub model: String,
    pub mobile: bool,
    pub wow64: bool,
    pub form_factors: [&'static str; 1],
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct BrandVersion {
    pub brand: String,
    pub version: String,
}

// Together these draw a page larger than it is laid out. The places of input grow with it.
method!("Emulation.setDeviceMetricsOverride", SetMagnifiedMetrics {
    #[serde(flatten)]
    metrics: SetDeviceMetricsOverride,
    scale: f64,
    dont_set_visible_size: bool,
} -> Empty);
method!("Emulation.setVisibleSize", SetVisibleSize { width: u32, height: u32 } -> Empty);
