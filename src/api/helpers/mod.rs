//! The table of helpers. It feeds argument binding, the command line, `help()` and the MCP
//! catalogue.

mod arg;
mod call;
mod identity;
mod page;

pub use arg::{Arg, FromArg, Kind};
pub use call::Call;

use crate::base::{ErrorKind, Result, text};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Navigate,
    Read,
    Act,
    Wait,
    Capture,
    Tabs,
    Debug,
    Identity,
    Ledger,
    Script,
}

#[derive(Debug)]
pub struct Helper {
    pub name: &'static str,
    pub group: Group,
    pub params: &'static [Param],
    /// One line.
    pub doc: &'static str,
    /// A call as a script writes it.
    pub example: &'static str,
    /// For a helper that is also a command: the arguments of an example on the command line.
    pub command: Option<&'static str>,
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub omitted: Omitted,
}

/// What a parameter is when the caller leaves it out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Omitted {
    Required,
    /// It gathers the remaining positional arguments into a list, as `*paths` does.
    Rest,
    None,
    Bool(bool),
    Int(i64),
    Text(&'static str),
}

impl Param {
    pub const fn required(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, omitted: Omitted::Required }
    }

    pub const fn optional(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, omitted: Omitted::None }
    }

    pub const fn rest(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, omitted: Omitted::Rest }
    }

    pub const fn flag(name: &'static str, default: bool) -> Self {
        Self { name, kind: Kind::Bool, omitted: Omitted::Bool(default) }
    }

    pub const fn count(name: &'static str, default: i64) -> Self {
        Self { name, kind: Kind::Count, omitted: Omitted::Int(default) }
    }

    pub const fn text(name: &'static str, default: &'static str) -> Self {
        Self { name, kind: Kind::Text, omitted: Omitted::Text(default) }
    }
}

/// Every helper, group by group.
pub fn all() -> impl Iterator<Item = &'static Helper> {
    page::HELPERS.iter().chain(identity::HELPERS)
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

/// The signature, as Python would write it.
impl fmt::Display for Helper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(ToString::to_string).collect();
        write!(f, "{}({})", self.name, params.join(", "))
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name;
        match self.omitted {
            Omitted::Required => write!(f, "{name}"),
            Omitted::Rest => write!(f, "*{name}"),
            Omitted::None => write!(f, "{name}=None"),
            Omitted::Bool(on) => write!(f, "{name}={}", if on { "True" } else { "False" }),
            Omitted::Int(number) => write!(f, "{name}={number}"),
            Omitted::Text(text) => write!(f, "{name}='{text}'"),
        }
    }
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
}
