//! Shows a site's notes to a session the first time that it names the site or goes to its host.

use super::job::Job;
use crate::base::Origin;
use crate::store::{Site, Subject};

impl Job<'_> {
    pub(super) fn show_notes_of(&mut self, site: &Site) {
        self.show_notes(&Subject::site(site));
    }

    pub(super) fn show_notes_here(&mut self) {
        if let Some(url) = self.desk.tabs.url().map(String::from) {
            self.show_notes_at(&url);
        }
    }

    pub(super) fn show_notes_at(&mut self, url: &str) {
        if Origin::of(url).is_some_and(|origin| self.desk.noted.insert(origin.to_string()))
            && let Some(subject) = Subject::at(&self.account().unwrap_or_default(), url)
        {
            self.show_notes(&subject);
        }
    }

    fn show_notes(&mut self, subject: &Subject) {
        if !self.desk.noted.insert(subject.name().to_owned()) {
            return;
        }
        let profile = &self.shared.profile;
        match profile.home().notes().unseen(&self.run.session, profile.name(), subject) {
            Ok(notes) => self.outcome.notes.extend(notes.iter().map(|note| {
                let whole = if note.line.ends_with('…') {
                    format!(" (memory --read {})", note.key)
                } else {
                    "".into()
                };
                format!("{}: {}{whole}", subject.name(), note.line)
            })),
            Err(error) => self.notice(format!("The site's notes cannot be shown. {error}")),
        }
    }
}
