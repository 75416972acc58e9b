//! What a session keeps between requests, but for its script variables, which the runner holds.

use super::WorkerState;
use super::bindings::playwright::ObjectSettings;
use super::bindings::python::Python;
use super::clients::Clients;
use super::history::History;
use super::identity::IsolatedChecks;
use super::identity::signed_out::SignInPages;
use super::network::handlers::HandlerSurroundings;
use super::notes::ShownNotes;
use super::output::CutOutput;
use super::policy::UnspentIntents;
use super::restore::Restoration;
use super::sharing::Sharing;
use super::video::Video;
use crate::api::wire::{Outcome, Window};
use crate::cdp::Link;
use crate::cdp::target::BrowserContextId;
use crate::page::{Options, Tabs};
use crate::store::SessionMemory;

pub struct SessionState {
    pub tabs: Tabs,
    /// The session has a cookie jar of its own, which is never saved.
    pub isolated: bool,
    pub restoration: Restoration,
    pub sharing: Sharing,
    pub cut_output: CutOutput,
    pub shown_notes: ShownNotes,
    pub isolated_checks: IsolatedChecks,
    pub sign_in_pages: SignInPages,
    pub unspent_intents: UnspentIntents,
    pub playwright: ObjectSettings,
    pub handlers: std::rc::Rc<HandlerSurroundings>,
    pub history: History,
    pub video: Option<Video>,
    pub clients: Clients,
    pub python: Option<Python>,
    /// The notices of work that was dropped, for the next answer.
    pub undelivered: Outcome,
}

impl SessionState {
    /// `context` is the session's own cookie jar, if it has one.
    pub fn new(
        worker: &WorkerState,
        link: Link,
        context: Option<BrowserContextId>,
        isolated: bool,
        memory: &SessionMemory,
    ) -> Self {
        let place = memory.places.get(worker.profile.name());
        let restoration = Restoration::new(place, context.is_none());
        let sharing = Sharing::new(link.waker());
        let clients = Clients::new(&link, context.clone());
        let settings = &worker.settings;
        let options = Options {
            provider: worker.provider,
            context,
            highest_ref: memory.highest_ref,
            downloads: settings.downloads.clone(),
            headed: worker.window != Window::Headless,
            untracked: false,
            webmcp: settings.webmcp,
            action_timeout: settings.action_timeout,
            settle_timeout: settings.settle_timeout,
            dialog_timeout: settings.dialog_timeout,
            event_entries: settings.event_entries,
        };
        Self {
            tabs: Tabs::new(link, options),
            isolated,
            restoration,
            sharing,
            cut_output: CutOutput::default(),
            shown_notes: ShownNotes::default(),
            isolated_checks: IsolatedChecks::default(),
            sign_in_pages: SignInPages::default(),
            unspent_intents: UnspentIntents::default(),
            playwright: ObjectSettings::default(),
            handlers: HandlerSurroundings::new(worker).into(),
            history: History::default(),
            video: None,
            clients,
            python: None,
            undelivered: Outcome::default(),
        }
    }
}
