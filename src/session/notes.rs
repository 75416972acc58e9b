//! Shows a site's notes to a session the first time that it names the site or goes to its host.

use super::request::Request;
use crate::base::Origin;
use crate::store::{Site, Subject};
use std::collections::HashSet;

/// The sites, hosts and origins whose notes a session has looked up.
#[derive(Default)]
pub struct ShownNotes(HashSet<String>);

impl ShownNotes {
    /// True only the first time.
    fn is_first_visit(&mut self, name: &str) -> bool {
        self.0.insert(name.to_owned())
    }
}

pub fn show_for_site(request: &mut Request, site: &Site) {
    show(request, &Subject::site(site));
}

pub fn show_for_current_tab(request: &mut Request) {
    if let Some(url) = request.session.tabs.url().map(String::from) {
        show_for_url(request, &url);
    }
}

pub fn show_for_url(request: &mut Request, url: &str) {
    if let Some(origin) = Origin::of(url)
        && request.session.shown_notes.is_first_visit(&origin.to_string())
        && let Some(subject) = Subject::at(&request.account().unwrap_or_default(), url)
    {
        show(request, &subject);
    }
}

fn show(request: &mut Request, subject: &Subject) {
    if !request.session.shown_notes.is_first_visit(&subject.id()) {
        return;
    }
    let profile = &request.worker.profile;
    let notes = match profile.home().notes().unseen(&request.run.session, profile.name(), subject) {
        Ok(notes) => notes,
        Err(error) => return request.notice(format!("The site's notes cannot be shown. {error}")),
    };
    for note in notes {
        let mut line = format!("{}: {}", subject.name(), note.line);
        if note.line.ends_with('…') {
            line += &format!(" (memory --read {})", note.key);
        }
        request.outcome.notes.push(line);
    }
}
