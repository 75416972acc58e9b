//! From an [`Emulation`] to the calls that make Chrome obey it. None is waited for, since a new
//! tab or frame is paused and would not answer.

use super::settings::{Emulation, ViewportSize};
use super::user_agent;
use crate::cdp::emulation::{
    ClearDeviceMetricsOverride, ClearGeolocationOverride, EmulateNetworkConditions, MediaFeature,
    ScreenOrientation, SetCpuThrottlingRate, SetDeviceMetricsOverride, SetEmulatedMedia,
    SetGeolocationOverride, SetLocaleOverride, SetScreenOverride, SetTimezoneOverride,
    SetTouchEmulationEnabled, SetUserAgentOverride,
};
use crate::cdp::{Link, SessionId};

/// For a tab, whose frames follow it. With no size, it follows its window.
pub fn send_metrics(link: &Link, tab: &SessionId, size: Option<ViewportSize>, now: &Emulation) {
    let to = Some(tab);
    if size.is_none() && now.pixel_ratio.is_none() && !now.mobile {
        return link.notify(to, &ClearDeviceMetricsOverride {});
    }
    let (width, height) = size.map_or((0, 0), |size| (size.width, size.height));
    let device_scale_factor = now.pixel_ratio.unwrap_or(0.0);
    let metrics =
        SetDeviceMetricsOverride { width, height, device_scale_factor, mobile: now.mobile };
    if !now.mobile {
        return link.notify(to, &metrics);
    }
    let screen_orientation = if width > height {
        ScreenOrientation { r#type: "landscapePrimary", angle: 90 }
    } else {
        ScreenOrientation { r#type: "portraitPrimary", angle: 0 }
    };
    link.notify(to, &SetScreenOverride { metrics, screen_orientation });
}

/// For a tab or a cross-site frame that has `before`: all that differs, but for the metrics.
pub fn send_changes(link: &Link, session: &SessionId, before: &Emulation, now: &Emulation) {
    let to = Some(session);
    if before.touch != now.touch {
        link.notify(to, &SetTouchEmulationEnabled { enabled: now.touch, max_touch_points: 5 });
    }
    if (&before.user_agent, &before.locale) != (&now.user_agent, &now.locale) {
        link.notify(to, &user_agent_of(link, now));
    }
    if media_of(before) != media_of(now) {
        link.notify(to, &media_of(now));
    }
    if before.locale != now.locale {
        link.notify(to, &SetLocaleOverride { locale: now.locale.as_deref().unwrap_or_default() });
    }
    if before.timezone != now.timezone {
        let timezone_id = now.timezone.as_deref().unwrap_or_default();
        link.notify(to, &SetTimezoneOverride { timezone_id });
    }
    match now.geolocation {
        _ if before.geolocation == now.geolocation => {}
        Some(super::Position { latitude, longitude, accuracy }) => {
            link.notify(to, &SetGeolocationOverride { latitude, longitude, accuracy })
        }
        None => link.notify(to, &ClearGeolocationOverride {}),
    }
    if (before.offline, &before.network) != (now.offline, &now.network) {
        let (latency, download_throughput, upload_throughput) = now
            .connection()
            .map_or((0.0, -1.0, -1.0), |it| (it.latency_ms, it.download, it.upload));
        let offline = now.offline;
        link.notify(
            to,
            &EmulateNetworkConditions { offline, latency, download_throughput, upload_throughput },
        );
    }
    if before.cpu != now.cpu {
        link.notify(to, &SetCpuThrottlingRate { rate: now.cpu.unwrap_or(1.0) });
    }
}

/// Sets the locale and the time zone again, where they are emulated.
pub fn send_regional(link: &Link, session: &SessionId, now: &Emulation) {
    if let Some(locale) = &now.locale {
        link.notify(Some(session), &SetLocaleOverride { locale });
    }
    if let Some(timezone_id) = &now.timezone {
        link.notify(Some(session), &SetTimezoneOverride { timezone_id });
    }
}

/// With an empty user agent, the browser uses its own.
fn user_agent_of(link: &Link, emulation: &Emulation) -> SetUserAgentOverride {
    let mut call = match &emulation.user_agent {
        Some(user_agent) => SetUserAgentOverride {
            user_agent: user_agent.clone(),
            user_agent_metadata: user_agent::hints_for(user_agent),
            accept_language: None,
        },
        None => link.connection().user_agent().unwrap_or_default(),
    };
    // As a browser lists them: the language alone comes second. Chrome adds the weights.
    call.accept_language = emulation.locale.as_ref().map(|locale| match locale.split_once('-') {
        Some((language, _)) => format!("{locale},{language}"),
        None => locale.clone(),
    });
    call
}

fn media_of(emulation: &Emulation) -> SetEmulatedMedia {
    let feature = |name, value: &Option<String>| MediaFeature {
        name,
        value: value.clone().unwrap_or_default(),
    };
    SetEmulatedMedia {
        media: emulation.media.clone().unwrap_or_default(),
        features: [
            feature("prefers-color-scheme", &emulation.color_scheme),
            feature("prefers-reduced-motion", &emulation.reduced_motion),
            feature("forced-colors", &emulation.forced_colors),
        ],
    }
}
