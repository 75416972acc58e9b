//! The Emulation domain.

use super::Empty;

method!("Emulation.setFocusEmulationEnabled", SetFocusEmulationEnabled { enabled: bool } -> Empty);

method!("Emulation.setDeviceMetricsOverride", SetDeviceMetricsOverride {
    width: u32,
    height: u32,
    device_scale_factor: f64,
    mobile: bool,
} -> Empty);
method!("Emulation.clearDeviceMetricsOverride", ClearDeviceMetricsOverride {} -> Empty);

method!("Emulation.setUserAgentOverride", SetUserAgentOverride {
    user_agent: String,
    user_agent_metadata: UserAgentMetadata,
} -> Empty);

#[derive(Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UserAgentMetadata {
    pub brands: Vec<BrandVersion>,
    pub full_version_list: Vec<BrandVersion>,
    pub full_version: String,
    pub platform: &'static str,
    pub platform_version: String,
    pub architecture: &'static str,
    pub bitness: String,
    pub model: &'static str,
    pub mobile: bool,
    pub wow64: bool,
    pub form_factors: [&'static str; 1],
}

#[derive(Debug, serde::Serialize)]
pub struct BrandVersion {
    pub brand: String,
    pub version: String,
}
