//! Shows a site's notes and recipes to a session the first time that it names the site or goes to its host.

use super::bindings::recipe;
use super::request::Request;
use crate::api::wire::Work;
use crate::base::Origin;
use crate::store::{Site, Subject};
use std::collections::HashSet;

const RECIPES_SHOWN: usize = 8;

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
    show_recipes(request, subject);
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

/// A caller that runs a recipe has found them.
fn show_recipes(request: &mut Request, subject: &Subject) {
    if request.recipe_depth > 0 || matches!(request.run.work, Work::Recipe(_)) {
        return;
    }
    let mut recipes = recipe::summaries(request.worker.profile.home()).unwrap_or_default();
    recipes.retain(|recipe| recipe.starts_on(subject));
    let (site, notes) = (subject.name(), &mut request.outcome.notes);
    notes.extend(recipes.iter().take(RECIPES_SHOWN).map(|it| format!("{site}: recipe {it}")));
    if let more @ 1.. = recipes.len().saturating_sub(RECIPES_SHOWN) {
        notes.push(format!("{site}: {more} more recipes, which recipes() lists"));
    }
}
