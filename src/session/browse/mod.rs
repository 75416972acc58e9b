//! Binds the page helpers to the page engine.

use crate::api::Call;
use crate::base::{Result, Secret};
use crate::page::Page;
use crate::script::Value;

/// What a page helper needs besides the page.
#[allow(dead_code)]
pub(super) struct Context<'a> {
    pub as_command: bool,
    pub is_final: bool,
    /// Every secret that the call's arguments name.
    pub secrets: &'a [(String, Secret)],
    /// Resolves a path from the caller's folder, or refuses it.
    pub path: &'a dyn Fn(&str) -> Result<std::path::PathBuf>,
    /// The files that the request has written.
    pub files: Vec<std::path::PathBuf>,
}

pub(super) fn call(page: &mut Page, call: &Call, _context: &mut Context) -> Result<Value> {
    Ok(page.goto(call.get("url")?)?.url.into())
}
