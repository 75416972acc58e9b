//! `remember` and `memory`.

use super::{Context, Report, Scope, lines_or};
use crate::bail;
use crate::base::{ErrorKind, Result};
use crate::session::bindings::recipe::Summary;
use crate::store::{FoundNotes, Note, Subject};
use crate::sys::clock;
use serde::Serialize;
use std::fmt;

/// The text shows this many; `--json` has them all.
const NOTES_SHOWN: usize = 50;

#[derive(Debug, Serialize)]
pub struct Remembered {
    pub note: Note,
}

/// With no site or URL named, the note is about the page that the session is on, else the profile's
/// default site.
pub fn remember(
    context: &Context,
    scope: &Scope,
    url: Option<&str>,
    text: &str,
) -> Result<Remembered> {
    let subject = match named_subject(context, scope, url)? {
        Some(subject) => subject,
        None => current_subject(context, scope)?,
    };
    let known = context.home.secrets().known()?;
    Ok(Remembered { note: context.home.notes().add(&subject, text, &context.session, &known)? })
}

fn named_subject(context: &Context, scope: &Scope, url: Option<&str>) -> Result<Option<Subject>> {
    match url {
        Some(_) if scope.site.is_some() => bail!(Usage, "Name a site or a URL, not both."),
        Some(url) => Subject::url(url).map(Some).ok_or_else(|| {
            ErrorKind::Usage.error(format!(
                "{url:?} is not a web address. Give one such as https://shop.example."
            ))
        }),
        None if scope.site.is_some()
            || scope.profile.as_deref().is_some_and(|name| name != "-") =>
        {
            Ok(Some(Subject::site(&scope.site_or_default(&scope.profile(context, None)?)?)))
        }
        None => Ok(None),
    }
}

fn current_subject(context: &Context, scope: &Scope) -> Result<Subject> {
    let profile = scope.profile(context, None)?;
    let account = profile.account()?;
    let place = context.home.session_memory(&context.session).places.remove(profile.name());
    let here =
        place.and_then(|place| Subject::at(&account, &place.one_time_url.unwrap_or(place.url)));
    here.or_else(|| account.default_site().map(Subject::site)).ok_or_else(|| {
        ErrorKind::Usage.error("Say which site the note is about, by its name or a URL.")
    })
}

impl Report for Remembered {}

impl fmt::Display for Remembered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Noted for {} as {}.", self.note.title, self.note.key)
    }
}

/// Which notes to show.
#[derive(Debug, Clone, Copy)]
pub enum Recall<'a> {
    /// Those of the scope's site or of this URL; with neither, all.
    About {
        url: Option<&'a str>,
    },
    Search {
        query: &'a str,
        kind: Option<&'a str>,
    },
    Read {
        key: &'a str,
    },
}

#[derive(Debug, Serialize)]
pub struct Recalled {
    pub notes: Vec<Note>,
    /// Those that start on the site that was named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recipes: Vec<Summary>,
    #[serde(skip)]
    older: usize,
    #[serde(skip)]
    is_whole: bool,
}

/// Text shows only the newest notes. `gives_all` is for JSON.
pub fn memory(
    context: &Context,
    scope: &Scope,
    recall: Recall,
    gives_all: bool,
) -> Result<Recalled> {
    let most = if gives_all { usize::MAX } else { NOTES_SHOWN };
    let store = context.home.notes();
    let mut recipes = Vec::new();
    let FoundNotes { newest: notes, older } = match recall {
        Recall::About { url } => {
            let subject = named_subject(context, scope, url)?;
            if let Some(subject) = &subject {
                recipes = super::recipes::summaries(&context.home)?;
                recipes.retain(|recipe| recipe.starts_on(subject));
            }
            store.about(subject.as_ref(), most)?
        }
        Recall::Search { query, kind } => store.search(query, kind, most)?,
        Recall::Read { key } => FoundNotes { newest: vec![store.read(key)?], older: 0 },
    };
    Ok(Recalled { notes, recipes, older, is_whole: matches!(recall, Recall::Read { .. }) })
}

impl Report for Recalled {}

impl fmt::Display for Recalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |note: &Note| {
            let (day, text) =
                (clock::stamp(note.at), if self.is_whole { &note.body } else { &note.line });
            format!(
                "{}  {}  {}: {text}",
                note.key,
                day.split(' ').next().unwrap_or_default(),
                note.title
            )
        };
        let recipes = self.recipes.iter().map(|recipe| format!("recipe {recipe}"));
        let notes = self.notes.iter().map(line);
        f.write_str(&lines_or(recipes.chain(notes), "No notes."))?;
        match self.older {
            0 => Ok(()),
            older => write!(f, "\n{older} older notes are not shown. Search to narrow them down."),
        }
    }
}
