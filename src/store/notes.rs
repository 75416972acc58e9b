//! `memory.jsonl`, notes about sites and work logs, and `memory-shown.json`, which session has seen
//! which site's.

use super::lenient::null_as_default;
use super::lines::{self, Appender};
use super::{Account, FileLock, Home, ProfileName, Site, disk};
use crate::bail;
use crate::base::{Origin, Result, Secret, id, text};
use crate::sys::clock;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::path::PathBuf;

const SITE_NOTE: &str = "site";
const WORK_LOG: &str = "episodic";
const SHOWN_AT_ONCE: usize = 8;
const LINE_LENGTH: usize = 240;
const LONGEST_NOTE: usize = 20_000;
const SHOWN_KEPT_SECONDS: f64 = 30.0 * 86_400.0;
/// A shorter secret is in many a note by chance.
const SHORTEST_SECRET: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub key: String,
    pub title: String,
    pub body: String,
    /// The start of the body, on one line.
    pub line: String,
    #[serde(deserialize_with = "null_as_default")]
    pub host: String,
    /// `None` if the note is about every port of its host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    #[serde(deserialize_with = "null_as_default")]
    pub site: String,
    pub source: String,
    /// `site`, or `episodic` for a work log.
    pub kind: String,
    pub at: f64,
    #[serde(deserialize_with = "null_as_default")]
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

#[derive(Debug, Default)]
pub struct FoundNotes {
    /// As many as were asked for, the newest first.
    pub newest: Vec<Note>,
    /// How many more there are.
    pub older: usize,
}

/// What notes are about: a profile's site, or any host.
#[derive(Debug, Clone, PartialEq)]
pub struct Subject {
    site: Option<String>,
    servers: Vec<Server>,
}

/// Applications on two ports of one host, as on localhost, have nothing to do with each other.
#[derive(Debug, Clone, PartialEq)]
struct Server {
    host: String,
    /// `None` stands for any.
    port: Option<u16>,
}

impl Server {
    fn of(origin: Origin) -> Self {
        // A site's http address leads to its https one.
        let port = if origin.port() == 80 { 443 } else { origin.port() };
        Self { host: origin.host().into(), port: Some(port) }
    }

    fn covers(&self, head: &Head) -> bool {
        head.host.as_ref().is_some_and(|host| host.eq_ignore_ascii_case(&self.host))
            && (self.port.is_none() || head.port.is_none() || self.port == head.port)
    }
}

impl Subject {
    pub fn site(site: &Site) -> Self {
        Self { site: Some(site.name.clone()), servers: site.origins().map(Server::of).collect() }
    }

    /// A URL, or a bare host name, which stands for all its ports. `None` if it is neither.
    pub fn url(url: &str) -> Option<Self> {
        let has_scheme = url.contains("://");
        let whole = if has_scheme { url.to_owned() } else { format!("https://{url}") };
        let mut server = Server::of(Origin::of(&whole)?);
        if !has_scheme && server.port == Some(443) {
            server.port = None;
        }
        Some(Self { site: None, servers: vec![server] })
    }

    /// The profile's site on the URL's host and port, else that host and port.
    pub fn at(account: &Account, url: &str) -> Option<Self> {
        let origin = Origin::of(url)?;
        let exact = account.sites.iter().find(|site| site.own_origins().any(|own| own == origin));
        let server = Server::of(origin);
        let is_on_server = |site: &&Site| site.origins().any(|own| Server::of(own) == server);
        let site = exact.or_else(|| account.sites.iter().find(is_on_server));
        site.map(Self::site).or_else(|| Self::url(url))
    }

    /// The site's name, else the host.
    pub fn name(&self) -> &str {
        let host = self.servers.first().map(|server| &server.host);
        self.site.as_ref().or(host).map_or("", String::as_str)
    }

    /// Tells subjects apart: the name, with a host's port if that is not the usual one.
    pub fn id(&self) -> String {
        match (&self.site, self.servers.first().and_then(|server| server.port)) {
            (None, Some(port)) if port != 443 => format!("{}:{port}", self.name()),
            _ => self.name().into(),
        }
    }

    pub fn covers_url(&self, url: &str) -> bool {
        Origin::of(url).map(Server::of).is_some_and(|Server { host, port }| {
            self.covers(&Head { site: None, host: Some(host.into()), port })
        })
    }

    fn covers(&self, head: &Head) -> bool {
        let same_site = self.site.as_deref().is_some_and(|site| head.site.as_deref() == Some(site));
        same_site || self.servers.iter().any(|server| server.covers(head))
    }
}

/// As much of a line as it takes to pass over it.
#[derive(Deserialize)]
struct Head<'a> {
    site: Option<Cow<'a, str>>,
    host: Option<Cow<'a, str>>,
    port: Option<u16>,
}

#[derive(Debug, Clone)]
pub struct Notes {
    path: PathBuf,
    shown_path: PathBuf,
}

impl Home {
    pub fn notes(&self) -> Notes {
        Notes {
            path: self.root().join("memory.jsonl"),
            shown_path: self.root().join("memory-shown.json"),
        }
    }
}

impl Notes {
    /// Refuses a note that holds one of the `known` secrets, plain or encoded.
    pub fn add(
        &self,
        subject: &Subject,
        body: &str,
        session: &str,
        known: &[Secret],
    ) -> Result<Note> {
        self.append(Self::draft(subject, body, session, known)?)
    }

    /// Adds a work log, which is found by search and never shown unasked.
    pub fn log_work(
        &self,
        profile: &ProfileName,
        site: Option<&Site>,
        body: &str,
        session: &str,
        known: &[Secret],
    ) -> Result<Note> {
        let note = Self::draft(
            &site.map_or(Subject { site: None, servers: Vec::new() }, Subject::site),
            body,
            session,
            known,
        )?;
        let title = format!("{profile} {}", note.title).trim_end().to_owned();
        self.append(Note {
            title,
            kind: WORK_LOG.into(),
            profile: Some(profile.to_string()),
            ..note
        })
    }

    fn append(&self, note: Note) -> Result<Note> {
        Appender::open(&self.path)?.append(&note)?;
        Ok(note)
    }

    fn draft(subject: &Subject, body: &str, session: &str, known: &[Secret]) -> Result<Note> {
        let body = body.trim();
        if body.is_empty() || body.chars().count() > LONGEST_NOTE {
            bail!(Usage, "A note needs 1 to {LONGEST_NOTE} characters of text.");
        }
        if known.iter().any(|secret| reveals(body, secret.expose())) {
            bail!(
                Refused,
                "The note holds a secret's value, so it was not saved. Write the secret's name \
                 instead."
            );
        }
        let words: Vec<&str> = body
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|w| !w.is_empty())
            .collect();
        let server = subject.servers.first();
        Ok(Note {
            key: id::random_hex(12)?,
            title: subject.name().into(),
            body: body.into(),
            line: text::clip(&words.join(" "), LINE_LENGTH),
            host: server.map(|server| server.host.clone()).unwrap_or_default(),
            port: server.and_then(|server| server.port),
            site: subject.site.clone().unwrap_or_default(),
            source: "local".into(),
            kind: SITE_NOTE.into(),
            at: clock::now(),
            session: session.into(),
            profile: None,
        })
    }

    /// The subject's site notes, or everyone's.
    pub fn about(&self, subject: Option<&Subject>, most: usize) -> Result<FoundNotes> {
        let may_be = |line: &[u8]| {
            subject.is_none_or(|it| serde_json::from_slice(line).is_ok_and(|head| it.covers(&head)))
        };
        self.select(&may_be, &|note| note.kind == SITE_NOTE, most)
    }

    /// Notes and work logs that hold every word of `query`, in any case.
    pub fn search(&self, query: &str, kind: Option<&str>, most: usize) -> Result<FoundNotes> {
        let query = query.to_lowercase();
        let holds_words = |note: &Note| {
            let text = [&note.title, &note.body, &note.site, &note.host]
                .map(String::as_str)
                .join("\n")
                .to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let wanted = |note: &Note| kind.is_none_or(|kind| note.kind == kind) && holds_words(note);
        self.select(&|_| true, &wanted, most)
    }

    /// The note with this key, or the only one whose key starts so.
    pub fn read(&self, key: &str) -> Result<Note> {
        let mut found =
            self.select(&|_| true, &|note| note.key.starts_with(key), usize::MAX)?.newest;
        match found.iter().position(|note| note.key == key).or((found.len() == 1).then_some(0)) {
            Some(place) => Ok(found.swap_remove(place)),
            None if found.is_empty() => {
                bail!(Failed, "No note has the key {key:?}. `memory` lists the keys.")
            }
            None => bail!(
                Failed,
                "{} notes have a key that starts with {key:?}. Give more of it.",
                found.len()
            ),
        }
    }

    /// The subject's 8 newest notes the first time that a session asks, and none after that.
    pub fn unseen(
        &self,
        session: &str,
        profile: &ProfileName,
        subject: &Subject,
    ) -> Result<Vec<Note>> {
        let mark = format!("{session}|{profile}|{}", subject.id());
        let shown = || {
            disk::read_json::<Map<String, Value>>(&self.shown_path).map(Option::unwrap_or_default)
        };
        if !self.path.exists() || shown()?.contains_key(&mark) {
            return Ok(Vec::new());
        }
        let notes = self.about(Some(subject), SHOWN_AT_ONCE)?.newest;
        // With nothing shown there is nothing to mark: browsing leaves no list of hosts behind.
        if !notes.is_empty() {
            let _lock = FileLock::for_edit(disk::folder_of(&self.shown_path))?;
            let (mut marks, now) = (shown()?, clock::now());
            marks.retain(|_, at| at.as_f64().is_none_or(|at| now - at < SHOWN_KEPT_SECONDS));
            marks.insert(mark, now.into());
            disk::write_json(&self.shown_path, &marks)?;
        }
        Ok(notes)
    }

    /// A line that is no note is passed over: it hides only itself.
    fn select(
        &self,
        may_be: &dyn Fn(&[u8]) -> bool,
        wanted: &dyn Fn(&Note) -> bool,
        most: usize,
    ) -> Result<FoundNotes> {
        let mut found = FoundNotes::default();
        lines::for_each(&self.path, |line| {
            let note = may_be(line).then(|| serde_json::from_slice(line).ok()).flatten();
            found.newest.extend(note.filter(wanted));
            if found.newest.len() / 2 > most {
                found.keep_newest(most);
            }
        })?;
        found.keep_newest(most);
        found.newest.reverse();
        Ok(found)
    }
}

impl FoundNotes {
    /// Leaves the newest last. Of two with one time, the later line is the newer.
    fn keep_newest(&mut self, most: usize) {
        self.newest.sort_by(|a, b| a.at.total_cmp(&b.at));
        self.older += self.newest.drain(..self.newest.len().saturating_sub(most)).count();
    }
}

fn reveals(text: &str, secret: &str) -> bool {
    let percent = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let (json, url) =
        (Value::from(secret).to_string(), secret.bytes().map(percent).collect::<String>());
    let base64 = data_encoding::BASE64_NOPAD.encode(secret.as_bytes());
    let spellings = [secret, &json[1..json.len() - 1], &url, &url.replace("%20", "+"), &base64];
    secret.chars().count() >= SHORTEST_SECRET
        && spellings.iter().any(|spelling| text.contains(spelling))
}
