//! Playwright's `page`, `ctx` and locators, on the same engine as the helpers. Each file has a
//! table of `MEMBERS` and their handlers; `members` joins the tables and makes the calls.

mod actions;
mod api;
mod assertions;
mod context;
mod devices;
mod dialogs;
mod environment;
mod events;
mod finding;
mod globals;
mod launch;
mod listeners;
mod members;
mod objects;
mod pages;
mod params;
mod reading;
mod recording;
mod route;
mod routing;
mod scripted;
mod state;
mod tab;
mod waiting;

pub use members::all_members;

pub(in crate::session) use state::{ObjectSettings, ScriptObjects};

pub(super) use api::ApiCall;
pub(super) use devices::report_held_input;
pub(super) use dialogs::run_dialog_handlers;
pub(super) use events::{enter_block, exit_block};
pub(super) use globals::{GLOBALS, find_global};
pub(super) use listeners::end_listeners;
pub(super) use members::{attribute, call_member, help};
pub(super) use objects::{locator_in, tab_of_locators};
pub(super) use tab::url_of_tab;
pub(super) use waiting::poll;
#[cfg(test)]
pub(super) use {members::ObjectMember, objects::KINDS};
