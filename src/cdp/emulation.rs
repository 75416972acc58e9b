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
