//! One leased browser, from the request for it until the Grid has it back.

use super::hub::{Hub, NewSession, Slot};
use crate::api::settings;
use crate::bail;
use crate::base::{Budget, Error, ErrorKind, Result, Secret};
use crate::browser::{flags, hints};
use crate::cdp::Connection;
use crate::cdp::browser::GetVersion;
use crate::store::{HeldLease, Home, Profile};
use serde_json::{Map, Value, json};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const DEFAULT_WAIT: Duration = Duration::from_secs(60);
/// A browser that starts at once is not worth a word.
const QUIET_WAIT: Duration = Duration::from_secs(5);
const BEAT: Duration = Duration::from_secs(1);
/// A hub does not say that a node has died, and a row waits this long before it goes elsewhere.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
/// By then any Grid has ended an unused session itself.
const FORGET_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Called each second while the Grid is waited for, with what to tell the caller, if anything. An
/// error ends the wait.
pub type Waiting<'a> = &'a dyn Fn(Option<String>) -> Result<()>;

/// Dropping it gives the browser back.
pub struct Lease(Option<HeldLease>);

impl Lease {
    pub fn take(profile: &Profile, url: &Secret, waiting: Waiting) -> Result<(Self, Connection)> {
        let hub = Hub::at(url)?;
        let mut capabilities = capabilities()?;
        let wait = settings::GRID_WAIT_SECONDS.seconds()?;
        let slots = hub.slots()?;
        let browser = browser_name(&capabilities).to_owned();
        // A Grid that starts nodes on demand lists none until it has been asked.
        if wait.is_none() {
            require_browser(&hub, slots.as_deref(), &browser)?;
        }
        let mut held = HeldLease::begin(profile, url)?;
        capabilities["se:name"] = held.record.name.clone().into();
        let queue = Queue { hub: &hub, browser: &browser, wait: wait.unwrap_or(DEFAULT_WAIT) };
        // If this fails the record stays, in case the Grid still makes the session.
        let session = queue.await_session(capabilities, waiting)?;
        let noted = held.note_session(&session.id);
        let lease = Self(Some(held));
        noted?;
        let Some(socket) = session.socket else {
            bail!(
                Unavailable,
                "The Grid at {hub} gave a browser with no DevTools socket (se:cdp). It must be \
                 Selenium 4, with nodes that do not have --enable-cdp false."
            );
        };
        let farewell = format!(
            "The browser that was leased from the Grid at {hub} is gone: its node stopped, or the \
             Grid ended the session. The next call leases another."
        );
        let connection = Connection::over_websocket(&socket, LONGEST_SILENCE, move |_| farewell)?;
        connection.attach_to_every_page();
        let version = connection.link().call(None, &GetVersion {}, &Budget::new(DEFAULT_WAIT))?;
        if let Some(user_agent) = hints::without_headless(&version) {
            connection.set_user_agent(user_agent);
        }
        Ok((lease, connection))
    }

    /// Fails unless the Grid answers and has the browser. It leases none.
    pub fn probe(url: &Secret) -> Result<()> {
        let hub = Hub::at(url)?;
        require_browser(&hub, hub.slots()?.as_deref(), browser_name(&capabilities()?))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // What cannot be given back now keeps its record, and `doctor` names it.
        let _ = self.0.take().map(give_back);
    }
}

/// Frees the slot, and then forgets the lease.
pub fn give_back(held: HeldLease) -> Result<()> {
    let record = &held.record;
    let hub = Hub::at(&record.grid)?;
    let find = || -> Result<Option<String>> {
        let mut sessions = hub.slots()?.into_iter().flatten().filter_map(|slot| slot.session);
        Ok(sessions.find(|session| session.name == record.name).map(|session| session.id))
    };
    let ended = match &record.session {
        Some(id) => hub.end_session(id),
        None => find().and_then(|id| id.map_or(Ok(()), |id| hub.end_session(&id))),
    };
    match ended {
        Err(error) if held.age() < FORGET_AFTER => Err(error),
        _ => held.end(),
    }
}

/// Gives back what killed workers left, all at once. Says how many browsers that was.
pub fn give_back_abandoned(home: &Home) -> usize {
    std::thread::scope(|scope| {
        let give = |held: HeldLease| {
            scope.spawn(move || held.record.session.is_some() & give_back(held).is_ok())
        };
        let threads: Vec<_> = home.abandoned_leases().into_iter().map(give).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).filter(|done| *done).count()
    })
}

/// Our request in the Grid's own queue. Watching for a free slot instead would lose every race
/// with other clients, and start no node on demand.
struct Queue<'a> {
    hub: &'a Hub,
    browser: &'a str,
    wait: Duration,
}

impl Queue<'_> {
    /// The request ends with this process, and the Grid then drops it.
    fn await_session(&self, capabilities: Value, waiting: Waiting) -> Result<NewSession> {
        let (began, (sender, answer)) = (Instant::now(), mpsc::channel());
        let (hub, patience) = (self.hub.clone(), self.wait.saturating_add(DEFAULT_WAIT));
        let patience = patience.min(FORGET_AFTER);
        std::thread::spawn(move || _ = sender.send(hub.new_session(&capabilities, patience)));
        let mut next_word = QUIET_WAIT.min(self.wait / 2);
        loop {
            match answer.recv_timeout(BEAT) {
                Ok(answer) => return answer?.map_err(|cause| self.refused(&cause, began)),
                Err(RecvTimeoutError::Timeout) if began.elapsed() < self.wait => {}
                Err(_) => return Err(self.given_up(began)),
            }
            let is_due = began.elapsed() >= next_word;
            waiting(is_due.then(|| self.progress(began)))?;
            if is_due {
                next_word += QUIET_WAIT;
            }
        }
    }

    /// Such as "4 of its 4 slots for chrome are taken". `None` if the Grid does not say.
    fn load(&self) -> Option<String> {
        let slots = self.hub.slots().ok()??;
        let fitting: Vec<_> = slots.iter().filter(|slot| fits(slot, self.browser)).collect();
        let taken = fitting.iter().filter(|slot| slot.session.is_some()).count();
        Some(format!("{taken} of its {} slots for {} are taken", fitting.len(), self.browser))
    }

    fn progress(&self, began: Instant) -> String {
        format!(
            "Waiting for a browser from the Grid at {}{} ({} of {} s).",
            self.hub,
            self.load().map(|load| format!(": {load}")).unwrap_or_default(),
            began.elapsed().as_secs(),
            self.wait.as_secs()
        )
    }

    fn given_up(&self, began: Instant) -> Error {
        let listed = self.hub.slots();
        let has_browser =
            listed.and_then(|slots| require_browser(self.hub, slots.as_deref(), self.browser));
        has_browser.err().unwrap_or_else(|| {
            ErrorKind::NoRoom.error(format!(
                "The Grid at {} had no browser free for {} s{}. Try again later, or wait longer \
                 with {}.",
                self.hub,
                began.elapsed().as_secs(),
                self.load().map(|load| format!(": {load}")).unwrap_or_default(),
                settings::GRID_WAIT_SECONDS.variable
            ))
        })
    }

    fn refused(&self, cause: &str, began: Instant) -> Error {
        // The Grid's own limit on waiting came before ours. It has no code for that.
        if cause.contains("request timed out") {
            return self.given_up(began);
        }
        ErrorKind::Unavailable.error(format!(
            "The Grid at {} could not start {}: {cause}. Its node's log says more.",
            self.hub, self.browser
        ))
    }
}

fn fits(slot: &Slot, browser: &str) -> bool {
    slot.browser.eq_ignore_ascii_case(browser)
}

fn require_browser(hub: &Hub, slots: Option<&[Slot]>, browser: &str) -> Result<()> {
    let Some(slots) = slots.filter(|slots| !slots.iter().any(|slot| fits(slot, browser))) else {
        return Ok(());
    };
    let offered: std::collections::BTreeSet<_> = slots.iter().map(|it| &*it.browser).collect();
    let why = match Vec::from_iter(offered).join(", ") {
        none if none.is_empty() => "no node is up".to_owned(),
        others => format!("its nodes have only {others}"),
    };
    bail!(
        Unavailable,
        "The Grid at {hub} has no {browser}: {why}. Add a node that has it, or if the Grid starts \
         nodes on demand, give it time with {}.",
        settings::GRID_WAIT_SECONDS.variable
    )
}

fn browser_name(capabilities: &Value) -> &str {
    capabilities["browserName"].as_str().unwrap_or_default()
}

/// The user's capabilities, with the browser's flags before any of theirs.
fn capabilities() -> Result<Value> {
    let setting = &settings::GRID_CAPABILITIES;
    // They may hold a vendor's key, so they are not quoted.
    let wrong = || {
        ErrorKind::Usage.error(format!(
            r#"{} is wrong. It must be a JSON object of capabilities, such as {{"browserVersion": "140"}}."#,
            setting.variable
        ))
    };
    let json = setting.text().unwrap_or_else(|| "{}".into());
    let mut all: Map<String, Value> =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|_| wrong())?;
    let browser = all.entry("browserName").or_insert("chrome".into());
    let is_edge = browser.as_str().ok_or_else(wrong)?.to_lowercase().contains("edge");
    let options = all.entry(if is_edge { "ms:edgeOptions" } else { "goog:chromeOptions" });
    let options = options.or_insert(json!({})).as_object_mut().ok_or_else(wrong)?;
    let own =
        options.remove("args").map(serde_json::from_value).transpose().map_err(|_| wrong())?;
    options.insert("args".into(), flags::for_leased(own.unwrap_or_default())?.into());
    // The driver would announce itself to pages, and let them open any popup.
    options
        .entry("excludeSwitches")
        .or_insert(json!(["enable-automation", "disable-popup-blocking"]));
    Ok(all.into())
}
