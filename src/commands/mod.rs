//! The table of commands, and the parser and help that it feeds.

mod completions;
mod habits;
mod help;
mod parse;
mod table;

pub use completions::completions;
pub use help::overview;
pub use parse::{Invocation, Parsed, parse};
pub use table::COMMANDS;

use crate::session::bindings::helpers::{self, Helper};
use crate::session::bindings::{Kind, Omitted};

#[derive(Debug)]
pub struct Command {
    pub name: &'static str,
    pub summary: &'static str,
    pub operands: &'static [Operand],
    pub flags: &'static [Flag],
    /// The arguments of an example.
    pub example: &'static str,
}

/// An argument that is known by its place. It may also be given by the flag of the same name, where
/// there is one.
#[derive(Debug, Clone, Copy)]
pub struct Operand {
    pub name: &'static str,
    pub presence: Presence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Repeated,
}

#[derive(Debug, Clone, Copy)]
pub struct Flag {
    pub name: &'static str,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    /// What the help calls its value. A switch has none.
    pub value: Option<&'static str>,
    /// Its value when it is given with none, if that is allowed.
    pub bare: Option<&'static str>,
    pub repeats: bool,
    /// A flag with no doc is accepted but not listed.
    pub doc: &'static str,
}

impl Flag {
    const fn switch(name: &'static str, doc: &'static str) -> Self {
        Self { name, short: None, alias: None, value: None, bare: None, repeats: false, doc }
    }

    const fn option(name: &'static str, value: &'static str, doc: &'static str) -> Self {
        Self { value: Some(value), ..Self::switch(name, doc) }
    }

    const fn short(self, short: char) -> Self {
        Self { short: Some(short), ..self }
    }
}

/// How one command is written: a row of the table, or a helper seen as a command.
#[derive(Debug)]
pub struct Syntax {
    pub name: &'static str,
    pub summary: &'static str,
    pub operands: Vec<Operand>,
    pub flags: Vec<Flag>,
    pub example: &'static str,
    pub helper: Option<&'static Helper>,
}

impl Syntax {
    pub fn find(name: &str) -> Option<Self> {
        let command = COMMANDS.iter().find(|command| command.name == name);
        command
            .map(Self::of_command)
            .or_else(|| Self::of_helper(helpers::find(&name.replace('-', "_"))?))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        COMMANDS.iter().map(Self::of_command).chain(helpers::all().filter_map(Self::of_helper))
    }

    fn of_command(command: &Command) -> Self {
        let Command { name, summary, operands, flags, example } = *command;
        Self {
            name,
            summary,
            operands: operands.to_vec(),
            flags: flags.to_vec(),
            example,
            helper: None,
        }
        .with(table::EVERYWHERE)
    }

    fn of_helper(helper: &'static Helper) -> Option<Self> {
        let example = helper.command?;
        let (mut operands, mut flags) = (Vec::new(), Vec::new());
        for param in helper.params {
            let presence = match param.omitted {
                Omitted::Required => Presence::Required,
                Omitted::Rest => Presence::Repeated,
                _ => Presence::Optional,
            };
            if !param.is_keyword_only {
                operands.push(Operand { name: param.name, presence });
            }
            let value = match param.kind {
                Kind::Bool => None,
                Kind::Count | Kind::Integer | Kind::Number | Kind::Milliseconds => Some("N"),
                Kind::Target | Kind::Selector | Kind::Targets => Some("TARGET"),
                Kind::Map => Some("JSON"),
                _ => Some("VALUE"),
            };
            // The others are explained as operands.
            let doc = if presence == Presence::Optional { param.help } else { "" };
            let repeats = param.kind.is_list() || presence == Presence::Repeated;
            flags.push(Flag { value, repeats, ..Flag::switch(param.name, doc) });
        }
        let syntax = Self {
            name: helper.name,
            summary: helper.doc,
            operands,
            flags,
            example,
            helper: Some(helper),
        };
        Some(syntax.with(table::FOR_HELPERS).with(table::EVERYWHERE))
    }

    /// Adds the flags whose names are still free.
    fn with(mut self, shared: &[Flag]) -> Self {
        let free: Vec<_> = shared
            .iter()
            .filter(|flag| self.flags.iter().all(|own| own.name != flag.name))
            .collect();
        self.flags.extend(free);
        self
    }
}
