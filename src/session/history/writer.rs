//! Writes steps as lines of Python, for the history's listing and for a recipe.

use super::step::{Part, Receiver, Step, Trouble};
use super::tab_names::TabNames;
use super::{Blanks, History, python};
use crate::base::Secret;
use crate::page::Resort;
use crate::session::policy::Redactor;

/// A shorter password, such as admin, turns up by chance in other text.
const SHORTEST_SOUGHT: usize = 8;
pub const HIDDEN: &str = "<password>";

pub struct Writer<'a> {
    /// The recipe's name. The listing has none.
    name: Option<&'a str>,
    pub blanks: Blanks,
    pub tabs: TabNames,
    /// All that the session has typed.
    passwords: Vec<&'a str>,
    redactor: Redactor,
    /// The passwords that have been written as secrets, and the ledger's keys, in order.
    secrets: Vec<String>,
    keys: Vec<String>,
    /// Of the line that is being written.
    resort: Option<Resort>,
    presses_enter: bool,
    /// The steps that lean on a position.
    pub by_position: Vec<usize>,
    /// The first step that cannot be written, and what of it.
    pub unknown: Option<(usize, String)>,
}

impl<'a> Writer<'a> {
    pub fn new(name: Option<&'a str>, blanks: Blanks, steps: &[&Step], all: &'a History) -> Self {
        let sure = all.steps.iter().filter(|step| step.trouble != Some(Trouble::Failed));
        let passwords: Vec<&str> =
            sure.flat_map(|step| step.call.passwords()).map(without_enter).collect();
        let mut redactor = Redactor::default();
        for password in passwords.iter().filter(|it| it.chars().count() >= SHORTEST_SOUGHT) {
            redactor.replace(password, HIDDEN);
        }
        Self {
            name,
            blanks,
            tabs: TabNames::new(steps),
            passwords,
            redactor,
            secrets: Vec::new(),
            keys: Vec::new(),
            resort: None,
            presses_enter: false,
            by_position: Vec::new(),
            unknown: None,
        }
    }

    pub fn is_password(&self, text: &str) -> bool {
        self.passwords.contains(&text)
    }

    pub fn without_passwords(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.redactor.redact(&mut text);
        text
    }

    /// The names of the secrets that stand for typed passwords.
    pub fn secret_names(&self) -> Vec<String> {
        (0..self.secrets.len()).map(|at| self.secret_name(at)).collect()
    }

    fn secret_name(&self, at: usize) -> String {
        let recipe = self.name.map(|name| format!("{name}-")).unwrap_or_default();
        let number = if at == 0 { String::new() } else { format!("-{}", at + 1) };
        format!("{recipe}password{number}")
    }

    pub fn lines_of(&mut self, step: &Step) -> Vec<String> {
        let mut lines = Vec::from_iter(TabNames::lead_to(self, step));
        let call = &step.call;
        if step.trouble == Some(Trouble::Failed) {
            lines.push(format!("# {}() failed here, after it had sent input", call.name));
            return lines;
        }
        let receiver = match &call.receiver {
            Receiver::Helper => String::new(),
            Receiver::Page(part) => format!("{}{part}.", self.tabs.page_of(step)),
            Receiver::Locator(element) => {
                format!("{}.locator({}).", self.tabs.page_of(step), self.part(element, step))
            }
        };
        let argument = |(keyword, part): &(Option<&str>, Part)| match keyword {
            Some(keyword) => format!("{keyword}={}", self.part(part, step)),
            None => self.part(part, step),
        };
        let arguments: Vec<String> = call.arguments.iter().map(argument).collect();
        let mut remarks = Vec::from_iter(self.resort.take().map(|resort| match resort {
            Resort::Id => "found by an id that may be generated".to_owned(),
            Resort::Class => "found by a class name".into(),
            Resort::Position => {
                self.by_position.push(step.number);
                "found by its position".into()
            }
        }));
        if matches!(step.trouble, Some(Trouble::Rejected(_))) {
            remarks.push("brought up an error".into());
        }
        let mark = if remarks.is_empty() { "" } else { "  # " };
        let (arguments, remarks) = (arguments.join(", "), remarks.join("; "));
        lines.push(format!("{receiver}{}({arguments}){mark}{remarks}", call.name));
        if std::mem::take(&mut self.presses_enter) {
            lines.push("press('Enter')".into());
        }
        lines
    }

    fn part(&mut self, part: &Part, step: &Step) -> String {
        match part {
            Part::Code(code) => code.clone(),
            Part::Typed(text) if self.is_password(text) => self.secret(text),
            Part::Text(text) | Part::Typed(text) => self.blanks.text(text),
            Part::Password(password) => {
                self.presses_enter = password.expose().ends_with('\n');
                self.secret(without_enter(password))
            }
            Part::Address(url) => self.blanks.address(url),
            Part::File { given, .. } if self.blanks.stands_in(given) => self.blanks.text(given),
            Part::File { absolute, .. } => self.blanks.text(absolute),
            Part::Key(key) => self.key(key),
            Part::Selector(selector) => self.blanks.selector(selector),
            Part::Element(lasting) => {
                if self.resort != Some(Resort::Position) {
                    self.resort = lasting.resort.or(self.resort);
                }
                self.blanks.selector(self.blanks.choose(&lasting.selectors))
            }
            Part::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.part(item, step)).collect();
                format!("[{}]", items.join(", "))
            }
            Part::Dict(entries) => {
                let entry = |(key, value): &(Part, Part)| {
                    format!("{}: {}", self.part(key, step), self.part(value, step))
                };
                let entries: Vec<_> = entries.iter().map(entry).collect();
                let line = entries.join(", ");
                if line.len() < 80 {
                    return format!("{{{line}}}");
                }
                format!("{{\n    {},\n}}", entries.join(",\n    "))
            }
            Part::Target { target, .. } => self.unknown(step, &format!("the element {target}")),
            Part::Unknown(what) => self.unknown(step, what),
        }
    }

    fn unknown(&mut self, step: &Step, what: &str) -> String {
        self.unknown.get_or_insert((step.number, what.into()));
        python::string(&format!("<{what}>"))
    }

    fn secret(&mut self, password: &str) -> String {
        let at = place_in(&mut self.secrets, password);
        format!("secret({})", python::string(&self.secret_name(at)))
    }

    /// In a recipe, a key is made of its name and arguments.
    pub fn key(&mut self, key: &str) -> String {
        let Some(name) = self.name else { return python::string(key) };
        let at = place_in(&mut self.keys, key);
        let mut parts = vec![python::string(name)];
        parts.extend(self.blanks.iter().map(|blank| blank.variable.clone()));
        parts.extend((at > 0).then(|| (at + 1).to_string()));
        format!("fingerprint({})", parts.join(", "))
    }
}

fn without_enter(password: &Secret) -> &str {
    password.expose().trim_end_matches(['\r', '\n'])
}

/// Adds the item if it is new.
fn place_in(list: &mut Vec<String>, item: &str) -> usize {
    list.iter().position(|known| known == item).unwrap_or_else(|| {
        list.push(item.into());
        list.len() - 1
    })
}
