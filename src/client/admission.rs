//! Whether the machine has room for another browser.

use crate::api::settings;
use crate::api::wire::{Request, StopWhen};
use crate::bail;
use crate::base::Result;
use crate::store::Profile;
use crate::sys::memory::{self, Memory};

const MOST_WORKERS: u64 = 4;
pub const BROWSER_MB: u64 = 500;
const RESERVE_MB: u64 = 3072;

/// Stops workers that have no session left until there is room, or fails with `NoRoom`.
pub(super) fn admit(profile: &Profile, needs_memory: bool) -> Result<()> {
    let most = settings::MAX_WORKERS.count()?.unwrap_or(MOST_WORKERS);
    let reserve_mb = settings::MIN_FREE_MB.count()?;
    let mut running = super::running(profile.home())?;
    // A profile's further workers have their browsers elsewhere.
    running.retain(|other| other.worker() == 0);
    let memory = || if needs_memory { memory::measure() } else { None };
    while let Some(lack) = lack(running.len() as u64, most, memory(), reserve_mb) {
        let stop = |other: &Profile| {
            super::ask_if_running(other, &Request::Stop(StopWhen::Unused)).is_ok()
        };
        let Some(stopped) = running.iter().position(stop) else {
            let names: Vec<_> = running.iter().map(|other| other.name().as_str()).collect();
            let way_out = match names[..] {
                [] => "Close other programs.".to_owned(),
                _ => format!(
                    "Running: {}. Stop one with `close PROFILE`, or wait.",
                    names.join(", ")
                ),
            };
            bail!(NoRoom, "There is no room for another browser: {lack}. {way_out}");
        };
        running.remove(stopped);
    }
    Ok(())
}

fn lack(
    running: u64,
    most: u64,
    memory: Option<Memory>,
    reserve_mb: Option<u64>,
) -> Option<String> {
    if running >= most {
        return Some(format!("the limit is {most} ({})", settings::MAX_WORKERS.variable));
    }
    let Memory { total_mb, available_mb } = memory?;
    let reserve_mb =
        if running == 0 { 0 } else { reserve_mb.unwrap_or(RESERVE_MB.min(total_mb / 4)) };
    let reserve = match reserve_mb {
        0 => String::new(),
        _ => format!(" above a reserve of {reserve_mb} MB ({})", settings::MIN_FREE_MB.variable),
    };
    (available_mb < reserve_mb.saturating_add(BROWSER_MB))
        .then(|| format!("{available_mb} MB are available, and it needs {BROWSER_MB} MB{reserve}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reserve_counts_from_the_second_browser_and_shrinks_with_the_machine() {
        let fits = |running, total_mb, available_mb| {
            lack(running, 4, Some(Memory { total_mb, available_mb }), None).is_none()
        };
        assert_eq!([fits(0, 16_000, 499), fits(0, 16_000, 500)], [false, true]);
        assert_eq!([fits(1, 16_000, 3571), fits(1, 16_000, 3572)], [false, true]);
        assert_eq!([fits(3, 4000, 1499), fits(3, 4000, 1500)], [false, true]);
        assert!(!fits(4, 64_000, 60_000));
    }
}
