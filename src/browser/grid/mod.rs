//! The `grid` provider: a browser that is leased from a Selenium Grid 4, and given back.

mod hub;
mod lease;

pub(super) use hub::Hub;
pub(super) use lease::Lease;
pub use lease::{Waiting, give_back, give_back_abandoned};

use crate::api::settings;
use crate::base::{ErrorKind, Result, Secret};
use crate::store::Provider;

pub(super) fn url(provider: &Provider) -> Result<&Secret> {
    provider.grid.as_ref().ok_or_else(|| {
        ErrorKind::Usage.error(format!(
            "The grid provider needs the Grid's address. Give --grid URL, or set {}.",
            settings::GRID_URL.variable
        ))
    })
}
