//! The question that is put before anything reaches a page.

use crate::base::{Result, Secret};

pub trait Guard {
    /// An error stops the step, and nothing is sent.
    fn before(&mut self, step: &Step) -> Result<()>;
}

#[derive(Debug)]
pub enum Step<'a> {
    Navigate {
        url: &'a str,
    },
    Input {
        /// The helper's name, such as `click`.
        action: &'static str,
        role: &'a str,
        name: &'a str,
        /// The origin of the frame that takes the input; `null` if it has none.
        origin: &'a str,
        /// The name of the secret that is about to be typed.
        secret: Option<&'a str>,
    },
    JavaScript,
}

/// What is typed or filled.
#[derive(Debug, Clone, Copy)]
pub enum Text<'a> {
    Plain(&'a str),
    Secret { name: &'a str, value: &'a Secret },
}

impl<'a> Text<'a> {
    pub(super) fn expose(self) -> &'a str {
        match self {
            Self::Plain(text) => text,
            Self::Secret { value, .. } => value.expose(),
        }
    }

    pub(super) fn secret_name(self) -> Option<&'a str> {
        match self {
            Self::Plain(_) => None,
            Self::Secret { name, .. } => Some(name),
        }
    }
}
