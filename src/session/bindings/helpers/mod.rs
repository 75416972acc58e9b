//! The table of helpers, one file for each group. To add a helper, add a row to its group's
//! `HELPERS` and write its handler below. Its command, `help()`, completions, the man page, the MCP
//! catalogue and `docs/helpers.md` all follow from the row.

mod act;
mod capture;
mod debug;
mod environment;
mod history;
mod identity;
mod ledger;
mod navigate;
mod network;
mod read;
mod recipes;
mod script;
mod tabs;
mod tools;
mod wait;

pub(super) use debug::response_body;
pub(super) use environment::{grant_to, read_emulation};
pub(super) use script::help_text;
pub(super) use wait::looks_like_target;

use super::arguments::Arguments;
use super::params::Signature;
use super::{Kind, Param};
use crate::api::{Arg, Call};
use crate::base::{ErrorKind, Result, text};
use crate::page::Page;
use crate::script::Value;
use crate::session::request::Request;
use crate::session::sharing;
use std::fmt;

/// In the order in which `help()` lists them.
const TABLES: &[&[Helper]] = &[
    navigate::HELPERS,
    read::HELPERS,
    act::HELPERS,
    wait::HELPERS,
    capture::HELPERS,
    tabs::HELPERS,
    environment::HELPERS,
    tools::HELPERS,
    network::HELPERS,
    debug::HELPERS,
    identity::HELPERS,
    ledger::HELPERS,
    recipes::HELPERS,
    script::HELPERS,
    history::HELPERS,
];

#[derive(Debug)]
pub struct Helper {
    pub name: &'static str,
    pub group: Group,
    /// One or two sentences.
    pub doc: &'static str,
    pub params: &'static [Param],
    /// A call as a script writes it.
    pub example: &'static str,
    /// For a helper that is also a command: the arguments of an example on the command line.
    pub command: Option<&'static str>,
    run: fn(&mut Request, &Arguments) -> Result<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Navigate,
    Read,
    Act,
    Wait,
    Capture,
    Tabs,
    Environment,
    Tools,
    Network,
    Debug,
    Identity,
    Ledger,
    Script,
}

impl Group {
    /// These are the helpers that MCP's `act` runs.
    pub fn works_on_page(self) -> bool {
        use Group::{Debug, Identity, Ledger, Network, Script, Tools};
        !matches!(self, Tools | Network | Debug | Identity | Ledger | Script)
    }
}

impl Helper {
    pub fn signature(&self) -> Signature {
        Signature::new(self.name, self.params)
    }

    /// A call to send to the worker. It is checked here, so that a mistake starts no browser.
    pub fn call(&self, arguments: Vec<(String, Arg)>) -> Result<Call> {
        Arguments::from_command(self.signature(), &arguments)?;
        Ok(Call { helper: self.name.to_owned(), arguments })
    }

    /// Every call of a helper passes through here.
    pub(super) fn invoke(&self, request: &mut Request, args: &Arguments) -> Result<Value> {
        request.caller.budget.check()?;
        let is_action = self.group == Group::Act || self.name == "call_tool";
        let _step = sharing::begin_step(request, sharing::StepKind::of(self.name, is_action))?;
        request.progress(self.name);
        if self.group == Group::Act {
            request.session.clients.keep_leftover_tab();
        }
        request.guard.audit().add_helper(self.name);
        let value = super::recording::record_helper(request, self, args, self.run)?;
        // Text whose length the caller chose is not cut again.
        if args.given("limit")
            && let Some(text) = value.as_str()
        {
            request.output.allow(text);
        }
        Ok(value)
    }
}

/// The signature, as Python would write it.
impl fmt::Display for Helper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signature().fmt(f)
    }
}

/// Every helper, group by group.
pub fn all() -> impl Iterator<Item = &'static Helper> {
    TABLES.iter().copied().flatten()
}

/// The URL that the call sends the tab to, if it does.
pub fn destination(call: &Call) -> Option<&str> {
    let param = find(&call.helper)?.params.iter().find(|param| param.kind == Kind::Destination)?;
    match call.argument(param.name)? {
        Arg::Text(url) => Some(url),
        _ => None,
    }
}

pub fn find(name: &str) -> Option<&'static Helper> {
    all().find(|helper| helper.name == name)
}

/// As `find`, with an error that suggests the nearest name.
pub fn named(name: &str) -> Result<&'static Helper> {
    find(name).ok_or_else(|| {
        let hint = match text::nearest(name, all().map(|helper| helper.name)) {
            Some(near) => format!("Did you mean {near}?"),
            None => "help() lists them.".to_owned(),
        };
        ErrorKind::Usage
            .error(format!("There is no helper named {:?}. {hint}", text::clip(name, 40)))
    })
}

/// The signatures, one group to a line.
pub fn overview() -> String {
    let helpers: Vec<_> = all().collect();
    let line = |group: &[&Helper]| {
        let signatures: Vec<_> = group.iter().map(ToString::to_string).collect();
        format!("{:?}: {}", group[0].group, signatures.join(" "))
    };
    helpers.chunk_by(|a, b| a.group == b.group).map(line).collect::<Vec<_>>().join("\n")
}

/// What `read` gives, unless nothing needs it. A page that has been read before is read even for a
/// value that is thrown away, because that renews what its refs stand for.
fn changes_if_needed(
    page: &mut Page,
    args: &Arguments,
    read: impl FnOnce(&mut Page) -> Result<String>,
) -> Result<Value> {
    Ok(if args.is_unused() && !page.has_been_read() { Value::None } else { read(page)?.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn names_are_unique_and_examples_call_their_helper() {
        let mut seen = HashSet::new();
        for helper in all() {
            assert!(seen.insert(helper.name), "{} is listed twice", helper.name);
            assert!(helper.example.contains(&format!("{}(", helper.name)), "{}", helper.name);
        }
    }

    #[test]
    fn each_group_is_listed_in_one_run() {
        let overview = overview();
        let groups: Vec<_> = overview.lines().filter_map(|line| line.split(':').next()).collect();
        assert_eq!(groups.len(), groups.iter().collect::<HashSet<_>>().len(), "{overview}");
    }

    #[test]
    fn every_parameter_has_help() {
        for helper in all() {
            for param in helper.params {
                let is_phrase = param.help.contains(' ') && !param.help.ends_with('.');
                assert!(is_phrase, "{} of {helper}: {:?}", param.name, param.help);
            }
        }
    }
}
