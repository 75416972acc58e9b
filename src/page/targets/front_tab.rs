//! Chrome puts a popup in front, even of a tab that a person is using. This brings theirs back.
//!
//! The extension does the same by itself. An older Chrome does not say which tab is in front, and
//! nothing happens there.

use crate::cdp::target::{ActivateTarget, GetTabStrip, StripTab, TabStrip};
use crate::cdp::{Reply, Ticket};
use crate::page::Tabs;

#[derive(Default)]
pub struct FrontTab {
    /// The tab strip as the last action found it.
    strip: Vec<StripTab>,
    before_action: Option<Ticket<TabStrip>>,
    after_popup: Option<Ticket<TabStrip>>,
}

impl FrontTab {
    /// Whether the reply is for [`on_reply`].
    pub fn awaits(&self, reply: &Reply) -> bool {
        self.before_action.iter().chain(&self.after_popup).any(|ticket| ticket.id() == reply.id())
    }
}

pub fn ask_before_action(tabs: &mut Tabs) {
    if let Some(outdated) = tabs.front_tab.before_action.take() {
        tabs.link.forget(outdated.id());
    }
    tabs.front_tab.before_action = ask_for_strip(tabs);
}

pub fn ask_after_popup(tabs: &mut Tabs) {
    if let Some(outdated) = tabs.front_tab.after_popup.take() {
        tabs.link.forget(outdated.id());
    }
    // After the action, the person may have gone to another tab by choice.
    if tabs.activity.is_in_progress() {
        tabs.front_tab.after_popup = ask_for_strip(tabs);
    }
}

fn ask_for_strip(tabs: &Tabs) -> Option<Ticket<TabStrip>> {
    let shares_windows = tabs.capabilities.popups_take_focus && tabs.has_borrowed_cookies();
    shares_windows.then(|| tabs.link.send(None, &GetTabStrip::all()))
}

pub fn on_reply(tabs: &mut Tabs, reply: &Reply) {
    let is_answered = |ticket: &mut Ticket<TabStrip>| ticket.id() == reply.id();
    if let Some(ticket) = tabs.front_tab.before_action.take_if(is_answered)
        && let Ok(strip) = ticket.read(reply)
    {
        tabs.front_tab.strip = strip.target_infos;
    }
    if let Some(ticket) = tabs.front_tab.after_popup.take_if(is_answered)
        && let Ok(strip) = ticket.read(reply)
    {
        uncover(tabs, &strip.target_infos);
    }
}

/// Brings back the tabs that a new one has covered.
fn uncover(tabs: &Tabs, now: &[StripTab]) {
    let earlier =
        |tab: &StripTab| tabs.front_tab.strip.iter().find(|known| known.target_id == tab.target_id);
    if !now.iter().any(|tab| tab.is_in_front() && earlier(tab).is_none()) {
        return;
    }
    // The strip has ids of its own, so our tabs are known by their addresses. Whoever watches
    // one wants its popup.
    let ours = tabs.urls();
    let covered = now
        .iter()
        .filter(|tab| !tab.is_in_front() && earlier(tab).is_some_and(StripTab::is_in_front));
    for tab in covered.filter(|tab| !ours.contains(&tab.url)) {
        tabs.link.notify(None, &ActivateTarget { target_id: &tab.target_id });
    }
}
