//! One step of the history: a call, and what came of it.

use crate::base::Secret;
use crate::cdp::TargetId;
use crate::page::{Lasting, StepFacts, Target};

pub struct Step {
    /// A look has the number of the step before it.
    pub number: usize,
    pub at: f64,
    pub call: Invocation,
    pub tab: Option<TargetId>,
    pub tabs_before: Vec<TargetId>,
    pub tab_after: Option<TargetId>,
    pub url_before: String,
    pub url_after: String,
    pub messages: Vec<String>,
    /// Notices of alerts that may be no errors. A run stops at one that nothing expects.
    pub alerts: Vec<String>,
    pub trouble: Option<Trouble>,
}

#[derive(PartialEq)]
pub enum Trouble {
    /// It failed after it had sent input, so later steps may build on it.
    Failed,
    /// It brought up these errors.
    Rejected(Vec<String>),
}

pub struct Invocation {
    pub receiver: Receiver,
    pub name: &'static str,
    /// Each with its keyword, if it is not given by place.
    pub arguments: Vec<(Option<&'static str>, Part)>,
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Act,
    Wait,
    Ledger,
    /// It counts only as a recipe's result.
    Look,
}

pub enum Receiver {
    Helper,
    /// The tab's page, or a part of it such as `.mouse`.
    Page(&'static str),
    Locator(Part),
}

/// An argument, by how it is written and how a recipe's arguments may stand in it.
#[derive(Clone)]
pub enum Part {
    /// Python that stays as it is.
    Code(String),
    Text(String),
    /// Text that went into a field, which may turn out to be a password.
    Typed(String),
    Password(Secret),
    Address(String),
    File {
        given: String,
        absolute: String,
    },
    /// A key of the ledger.
    Key(String),
    /// A selector as the caller wrote it.
    Selector(String),
    /// Until the page has described it. `written` is the selector, if it has no ref.
    Target {
        target: Box<Target>,
        written: Option<String>,
    },
    Element(Lasting),
    List(Vec<Part>),
    Dict(Vec<(Part, Part)>),
    /// Something that cannot be written, in words.
    Unknown(String),
}

impl Invocation {
    pub fn helper(name: &'static str, arguments: impl IntoIterator<Item = Part>) -> Self {
        let arguments = arguments.into_iter().map(|part| (None, part)).collect();
        Self { receiver: Receiver::Helper, name, arguments, purpose: Purpose::Act }
    }

    pub fn first_element(&self) -> Option<&Part> {
        match &self.receiver {
            Receiver::Locator(element) => Some(element),
            _ => self.arguments.first().map(|(_, part)| part),
        }
        .filter(|part| matches!(part, Part::Element(_)))
    }

    pub fn passwords(&self) -> Vec<&Secret> {
        let values = self.arguments.iter().flat_map(|(_, part)| match part {
            Part::Dict(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => vec![part],
        });
        values
            .filter_map(|part| if let Part::Password(it) = part { Some(it) } else { None })
            .collect()
    }

    /// The targets that the page is to describe.
    pub fn targets(&mut self) -> Vec<Target> {
        let mut targets = Vec::new();
        self.visit(&mut |part| {
            if let Part::Target { target, .. } = part {
                targets.push((**target).clone());
            }
        });
        targets
    }

    /// Puts in what the page has learnt. What a failed step typed may have been a password.
    pub fn complete(&mut self, step_facts: &StepFacts, has_succeeded: bool) {
        let mut is_sensitive = !step_facts.passwords.is_empty();
        self.visit(&mut |part| {
            let Part::Target { target, written } = part else { return };
            *part = match (step_facts.element(target), written.take()) {
                (Some(lasting), _) => {
                    is_sensitive |= lasting.is_sensitive;
                    Part::Element(lasting.clone())
                }
                (None, Some(written)) => Part::Selector(written),
                (None, None) => Part::Unknown(format!("the element {target}")),
            };
        });
        for (_, part) in &mut self.arguments {
            let Part::Dict(fields) = part else {
                part.hide_if(|_| is_sensitive || !has_succeeded);
                continue;
            };
            for (field, value) in fields {
                let is_plain = matches!(field, Part::Element(found) if !found.is_sensitive);
                let was_held = |text: &str| step_facts.passwords.iter().any(|it| it.matches(text));
                value.hide_if(|text| !is_plain || was_held(text));
            }
        }
    }

    fn visit(&mut self, visitor: &mut impl FnMut(&mut Part)) {
        if let Receiver::Locator(part) = &mut self.receiver {
            part.visit(visitor);
        }
        for (_, part) in &mut self.arguments {
            part.visit(visitor);
        }
    }
}

impl Part {
    fn visit(&mut self, visitor: &mut impl FnMut(&mut Part)) {
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.visit(visitor)),
            Self::Dict(entries) => {
                for (key, value) in entries {
                    key.visit(visitor);
                    value.visit(visitor);
                }
            }
            _ => visitor(self),
        }
    }

    fn hide_if(&mut self, is_password: impl Fn(&str) -> bool) {
        if let Self::Typed(text) = self
            && !text.trim().is_empty()
            && is_password(text)
        {
            *self = Self::Password(Secret::new(std::mem::take(text)));
        }
    }
}
