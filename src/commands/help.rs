//! The text of `--help`.

use super::{COMMANDS, Flag, Operand, Presence, Syntax};
use crate::api::settings;
use std::fmt::Write;

/// The help of the program as a whole.
pub fn overview() -> String {
    let commands = columns(
        COMMANDS.iter().map(|command| (command.name.to_owned(), first_sentence(command.summary))),
    );
    let page = columns(
        Syntax::all()
            .filter(|syntax| syntax.helper.is_some())
            .map(|syntax| (syntax.name.to_owned(), first_sentence(syntax.summary))),
    );
    format!(
        "A browser for AI agents that keeps its logins.\n\nUsage: novi-browser COMMAND \
         [ARGUMENTS]\n\nPage commands:\n{page}\nProfiles, scripts and the \
         rest:\n{commands}\nnovi-browser COMMAND --help explains one. novi-browser help variables \
         lists the settings.\n\nExample: novi-browser goto example.com\n"
    )
}

pub(super) fn variables() -> String {
    columns(settings::ALL.iter().map(|setting| (setting.variable.to_owned(), setting.doc)))
}

impl Syntax {
    pub fn usage(&self) -> String {
        // A helper's other parameters read better as flags.
        let is_shown = |(place, operand): &(usize, &Operand)| {
            self.helper.is_none() || *place == 0 || operand.presence != Presence::Optional
        };
        let operands = self.operands.iter().enumerate().filter(is_shown).map(|(_, operand)| {
            match operand.presence {
                Presence::Required => format!(" {}", operand.label()),
                Presence::Optional => format!(" [{}]", operand.label()),
                Presence::Repeated => format!(" {}...", operand.label()),
            }
        });
        format!("novi-browser {}{} [OPTIONS]", self.name, operands.collect::<String>())
    }

    pub fn example(&self) -> String {
        format!("novi-browser {} {}", self.name, self.example).trim_end().to_owned()
    }

    pub fn listed_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().filter(|flag| !flag.doc.is_empty())
    }

    /// The label and help of each parameter of a helper that is not listed as a flag.
    pub fn explained_operands(&self) -> impl Iterator<Item = (String, &'static str)> {
        let params = self.helper.map_or(&[][..], |helper| helper.params);
        let unlisted =
            self.operands.iter().filter(|operand| operand.presence != Presence::Optional);
        unlisted.filter_map(|operand| {
            let param = params.iter().find(|param| param.name == operand.name)?;
            Some((operand.label(), param.help))
        })
    }

    pub fn help(&self) -> String {
        let flags = self.listed_flags().map(|flag| (flag.label(), flag.doc));
        let flags = columns(self.explained_operands().chain(flags));
        format!(
            "{}\n\nUsage: {}\n\n{flags}\nExample: {}\n",
            self.summary,
            self.usage(),
            self.example()
        )
    }
}

impl Operand {
    pub(super) fn label(&self) -> String {
        match self.name {
            "t" => "TARGET".to_owned(),
            choices if choices.contains('|') => choices.to_owned(),
            name => name.to_uppercase(),
        }
    }
}

impl Flag {
    pub(super) fn long(&self) -> String {
        format!("--{}", self.name.replace('_', "-"))
    }

    pub fn label(&self) -> String {
        let short = self.short.map(|short| format!("-{short}, ")).unwrap_or_default();
        let value = self.value.map(|value| format!(" {value}")).unwrap_or_default();
        format!("{short}{}{value}", self.long())
    }
}

pub(super) fn first_sentence(text: &str) -> &str {
    text.split_once(". ").map_or(text, |(first, _)| first).trim_end_matches('.')
}

fn columns<'a>(rows: impl Iterator<Item = (String, &'a str)>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|(left, _)| left.len()).max().unwrap_or(0);
    rows.iter().fold(String::new(), |mut text, (left, right)| {
        let _ = writeln!(text, "  {left:width$}  {right}");
        text
    })
}
