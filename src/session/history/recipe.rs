//! From a range of the history to a recipe's file.

use super::step::{Part, Purpose, Step, Trouble};
use super::writer::{HIDDEN, Writer};
use super::{Blanks, checks, python};
use crate::bail;
use crate::base::{Origin, Result, text};
use crate::session::request::Request;

const MOST_MESSAGES: usize = 2;

pub struct Written {
    pub code: String,
    /// What a person should look at before they rely on it.
    pub notices: Vec<String>,
}

pub fn write_recipe(
    request: &Request,
    name: &str,
    (start, end): (Option<usize>, Option<usize>),
    about: &str,
    blanks: Blanks,
) -> Result<Written> {
    let history = &request.session.history;
    let mut steps = history.range(start, end)?;
    // A run has a tab already.
    if steps.len() > 1 && steps[0].call.name == "new_tab" && steps[0].call.arguments.is_empty() {
        steps.remove(0);
    }
    let mut writer = Writer::new(Some(name), blanks, &steps, history);
    let is_secret =
        |value: &str| writer.is_password(value) || request.worker.redacted(value) != value;
    if let Some(blank) = writer.blanks.iter().find(|blank| is_secret(&blank.value)) {
        bail!(
            Usage,
            "The argument {} is a password, which a recipe never holds. Leave it out, and it \
             becomes a secret().",
            blank.name
        );
    }
    let body = body(&mut writer, &steps);
    if let Some((number, what)) = &writer.unknown {
        bail!(
            Usage,
            "Step {number} cannot be written down, because of {what}. Save a range without it, \
             or edit the lines of history() and give them as code."
        );
    }
    if let Some(blank) = writer.blanks.unused() {
        bail!(
            Usage,
            "The value of {}, {:?}, appears in none of these steps. Give it as it was typed or \
             shown; history() lists the steps.",
            blank.name,
            text::clip(&blank.value, 60)
        );
    }
    let whole = [head(&writer, about, &body), body.join("\n")].join("\n\n");
    let whole = format!("{}\n", whole.trim_start());
    let code = request.worker.redacted(&writer.without_passwords(&whole));
    let mut notices = doubts(&writer, &steps, &body);
    if code != whole {
        notices.push(format!(
            "A password or secret stood in an address or in other text, and was masked, as in \
             {HIDDEN}. Edit that line."
        ));
    }
    Ok(Written { code, notices })
}

/// A script that the caller wrote, with `about` as its docstring.
pub fn own_recipe(request: &Request, code: &str, about: &str) -> Result<String> {
    let writer = Writer::new(None, Blanks::default(), &[], &request.session.history);
    if request.worker.redacted(&writer.without_passwords(code)) != code {
        bail!(Usage, "The code holds a password, which a recipe never does. Use secret('NAME').");
    }
    if code.trim().is_empty() {
        bail!(Usage, "The code is empty. Leave it out to save the steps of history().");
    }
    let about = text::one_line(about);
    let head = if about.is_empty() { about } else { python::docstring(&about) + "\n" };
    Ok(format!("{head}{}\n", code.trim_end()))
}

fn head(writer: &Writer, about: &str, body: &[String]) -> String {
    let mut lines = Vec::new();
    if !about.trim().is_empty() {
        lines.push(python::docstring(&text::one_line(about)));
    }
    let is_called = |name: &&str| body.iter().any(|line| line.contains(&format!("{{{name}(")));
    let imports: Vec<&str> = ["quote", "quote_plus"].into_iter().filter(is_called).collect();
    if !imports.is_empty() {
        lines.push(format!("from urllib.parse import {}\n", imports.join(", ")));
    }
    for blank in writer.blanks.iter() {
        let (name, value) = (python::string(&blank.name), text::clip(&blank.value, 60));
        let value = python::string(&value);
        lines.push(format!("{} = arg({name})  # recorded with {value}", blank.variable));
    }
    lines.join("\n").trim_end().into()
}

fn body(writer: &mut Writer, steps: &[&Step]) -> Vec<String> {
    let mut lines = Vec::new();
    let is_web = |url: &str| Origin::of(url).is_some() || url.starts_with("file:");
    if let Some(first) = steps.first()
        && !matches!(first.call.name, "goto" | "new_tab")
        && is_web(&first.url_before)
    {
        lines.push(format!("goto({})", writer.blanks.address(&first.url_before)));
    }
    let mut open_keys: Vec<&str> = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        if step.call.purpose == Purpose::Look {
            lines.extend(open_keys.drain(..).map(|key| format!("done({})", writer.key(key))));
        }
        if let Some(key) = key_of(step).filter(|_| step.trouble != Some(Trouble::Failed)) {
            let was_open = open_keys.contains(&key);
            open_keys.retain(|open| *open != key);
            if matches!(step.call.name, "commit" | "intent") {
                open_keys.push(key);
            } else if !was_open {
                continue;
            }
        }
        lines.extend(writer.lines_of(step));
        lines.extend(checks_after(step, steps.get(at + 1).copied(), &writer.blanks));
    }
    lines.extend(open_keys.into_iter().map(|key| format!("done({})", writer.key(key))));
    lines.splice(0..0, writer.tabs.preamble());
    lines
}

fn key_of(step: &Step) -> Option<&str> {
    step.call.arguments.iter().find_map(|(_, part)| match part {
        Part::Key(key) => Some(key.as_str()),
        _ => None,
    })
}

fn checks_after(step: &Step, next: Option<&Step>, blanks: &Blanks) -> Vec<String> {
    let (name, arguments) = (step.call.name, &step.call.arguments);
    if let Some(Trouble::Rejected(errors)) = &step.trouble {
        let all = errors.iter().chain(&step.alerts);
        return all.map(|complaint| checks::tolerance(complaint, blanks)).collect();
    }
    if step.trouble.is_some()
        || matches!(step.call.purpose, Purpose::Look | Purpose::Ledger)
        || name == "close_tab"
    {
        return Vec::new();
    }
    let is_visit = matches!(name, "goto" | "new_tab");
    let before = match arguments.first() {
        Some((_, Part::Address(url))) if is_visit => url,
        _ => &step.url_before,
    };
    // A page that moves on by itself may be gone before a check of it.
    let next = next.filter(|next| next.tab == step.tab_after);
    let moves_on = next
        .is_some_and(|next| next.call.purpose == Purpose::Wait && next.url_after != step.url_after);
    let after = next.map_or(&step.url_after, |next| &next.url_before);
    let has_own_check = name == "wait_for_url" || arguments.iter().any(|it| it.0 == Some("url"));
    let mut lines = Vec::new();
    if !moves_on && !has_own_check {
        lines.extend(checks::address_check(before, after, blanks));
    }
    if !is_visit && !moves_on && *after == step.url_after {
        let messages = step.messages.iter().filter_map(|it| checks::message_check(it, blanks));
        lines.extend(messages.take(MOST_MESSAGES));
    }
    if lines.is_empty() {
        lines.extend(step.alerts.iter().map(|alert| checks::tolerance(alert, blanks)));
    }
    lines.dedup();
    lines
}

fn doubts(writer: &Writer, steps: &[&Step], body: &[String]) -> Vec<String> {
    let mut notices = Vec::new();
    for name in writer.secret_names() {
        notices.push(format!(
            "A typed password was not saved. Before the recipe runs, a person must store it: \
             `novi-browser secret set {name} --origin ORIGIN`."
        ));
    }
    for step in steps {
        let number = step.number;
        notices.extend(match &step.trouble {
            Some(Trouble::Failed) => Some(format!(
                "Step {number} failed after it had sent input, and is left out. Check that the \
                 later steps do not need it."
            )),
            Some(Trouble::Rejected(_)) => Some(format!(
                "Step {number} brought up an error, which the recipe tolerates. If that step was \
                 a mistake, take it out of the file."
            )),
            None if step.call.name == "failed" => {
                Some(format!("Step {number} gives up a commit. Take that attempt out of the file."))
            }
            None => None,
        });
    }
    if !writer.by_position.is_empty() {
        let numbers: Vec<String> = writer.by_position.iter().map(usize::to_string).collect();
        notices.push(format!(
            "Only its position tells an element from others in step {}. If the page changes its \
             order, that finds another one.",
            numbers.join(", ")
        ));
    }
    for blank in writer.blanks.iter().filter(|blank| blank.value.chars().count() > 2) {
        let holds = |line: &&String| {
            let rest = line.replace(&blank.variable, "");
            writer.blanks.source_of(&rest).is_some_and(|source| source.name == blank.name)
        };
        if let Some(line) = body.iter().find(holds) {
            notices.push(format!(
                "This line still holds a form of {}, which will not change with it: {}",
                blank.name,
                text::clip(&text::one_line(line), 120)
            ));
        }
    }
    notices
}
