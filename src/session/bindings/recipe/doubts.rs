//! What a recipe's steps have brought up that the recipe has not yet said it expects.

use crate::base::{Error, ErrorKind, Origin};
use crate::page::Pattern;
use crate::session::identity::signed_out;
use crate::session::request::Request;

struct Doubt {
    line: u32,
    text: String,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Error,
    /// An alert whose styling says neither error nor success.
    Message,
    SignOut {
        marker: String,
    },
}

/// What a check that passed had asked for.
#[derive(Default)]
pub struct Passed {
    pub text: Option<Pattern>,
    pub url: String,
}

#[derive(Default)]
pub struct Doubts {
    open: Vec<Doubt>,
    complaints_seen: usize,
    /// Where the recipe last was or went. A site may sign in on another host.
    origin: Option<Origin>,
    is_on_sign_in_page: bool,
}

impl Doubts {
    /// Leaves out what came up before now.
    pub fn new(request: &Request) -> Self {
        Self { complaints_seen: request.session.tabs.complaint_count(), ..Self::default() }
    }

    /// Takes what has come up since the last call, as the work of `line`. `destination` is where
    /// that line asked to go.
    pub fn gather(&mut self, request: &Request, line: u32, destination: Option<&str>) {
        let tabs = &request.session.tabs;
        for complaint in tabs.complaints_since(self.complaints_seen) {
            let kind = if complaint.is_error { Kind::Error } else { Kind::Message };
            self.open.push(Doubt { line, text: complaint.text, kind });
        }
        self.complaints_seen = tabs.complaint_count();

        let Some((url, here)) = tabs.url().and_then(|url| Some((url, Origin::of(url)?))) else {
            return;
        };
        let before = self.origin.replace(here.clone());
        let visited = destination.and_then(Origin::of).or(before).unwrap_or(here);
        let account = request.account().unwrap_or_default();
        let site = signed_out::signed_out_site(&account, url, &visited);
        let was_there = std::mem::replace(&mut self.is_on_sign_in_page, site.is_some());
        if let Some(site) = site.filter(|_| !was_there)
            && destination.is_none_or(|asked| site.marker_in(asked).is_none())
        {
            let marker = site.marker_in(url).unwrap_or_default().into();
            let text = signed_out::describe(request, site);
            self.open.insert(0, Doubt { line, text, kind: Kind::SignOut { marker } });
        }
    }

    /// A step that was run by another recipe, or as a login check, has been judged there.
    pub fn skip_complaints(&mut self, request: &Request) {
        self.complaints_seen = request.session.tabs.complaint_count();
    }

    /// Any check settles a mere message. An error, or a sign-out, must be what was checked for.
    pub fn settle(&mut self, passed: &Passed) {
        self.open.retain(|doubt| match &doubt.kind {
            Kind::Message => false,
            Kind::Error => !passed.text.as_ref().is_some_and(|text| text.is_found_in(&doubt.text)),
            Kind::SignOut { marker } => !passed.url.to_lowercase().contains(&marker.to_lowercase()),
        });
    }

    pub fn tolerate(&mut self, text: &Pattern) {
        self.open.retain(|doubt| !text.is_found_in(&doubt.text));
    }

    pub fn has_error(&self) -> bool {
        self.open.iter().any(|doubt| doubt.kind != Kind::Message)
    }

    /// Why the recipe must stop, with the line at fault.
    pub fn verdict(&self) -> Option<(u32, Error)> {
        let first = self.open.first()?;
        if matches!(first.kind, Kind::SignOut { .. }) {
            let message = format!("The step ended signed out. {}", first.text);
            return Some((first.line, ErrorKind::AuthExpired.error(message)));
        }
        let listed: String =
            self.open.iter().take(8).map(|it| format!("\n- {}", it.text)).collect();
        let message = format!(
            "The step was expected to bring up no error or unchecked message, but it did:{listed}\n\
             If one belongs to the task, put tolerate('its words') after the step."
        );
        Some((first.line, ErrorKind::Failed.error(message)))
    }
}
