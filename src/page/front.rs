//! Chrome puts a popup in front, even of a tab that a person is using. Over `cdp` this brings
//! theirs back.
//!
//! The extension does the same by itself. An older Chrome does not say which tab is in front, and
//! nothing happens there.

use super::Tabs;
use crate::cdp::target::{ActivateTarget, GetTabStrip, StripTab, TabStrip};
use crate::cdp::{Reply, Ticket};
use crate::store::ProviderKind;

#[derive(Default)]
pub(super) struct Front {
    /// As the last action found them.
    tabs: Vec<StripTab>,
    before_action: Option<Ticket<TabStrip>>,
    after_popup: Option<Ticket<TabStrip>>,
}

impl Tabs {
    pub(super) fn note_front(&mut self) {
        let asked = self.ask_for_strip();
        let overtaken = std::mem::replace(&mut self.front.before_action, asked);
        overtaken.iter().for_each(|ticket| self.link.forget(ticket.id()));
    }

    /// Only during an action: later on, the owner may have gone to another tab by choice.
    pub(super) fn check_front(&mut self) {
        let asked = self.following.as_ref().and_then(|_| self.ask_for_strip());
        let overtaken = std::mem::replace(&mut self.front.after_popup, asked);
        overtaken.iter().for_each(|ticket| self.link.forget(ticket.id()));
    }

    fn ask_for_strip(&self) -> Option<Ticket<TabStrip>> {
        let shares_windows =
            self.options.provider == ProviderKind::Cdp && self.has_borrowed_cookies();
        shares_windows.then(|| self.link.send(None, &GetTabStrip::all()))
    }

    /// Gives back a reply that is not about the tab strip.
    pub(super) fn read_front(&mut self, reply: Reply) -> Option<Reply> {
        let is_answered = |ticket: &mut Ticket<TabStrip>| ticket.id() == reply.id();
        if let Some(ticket) = self.front.before_action.take_if(is_answered) {
            self.front.tabs = ticket.read(&reply).ok()?.target_infos;
        } else if let Some(ticket) = self.front.after_popup.take_if(is_answered) {
            self.uncover(&ticket.read(&reply).ok()?.target_infos);
        } else {
            return Some(reply);
        }
        None
    }

    fn uncover(&self, now: &[StripTab]) {
        let earlier =
            |tab: &StripTab| self.front.tabs.iter().find(|known| known.target_id == tab.target_id);
        if !now.iter().any(|tab| tab.is_in_front() && earlier(tab).is_none()) {
            return;
        }
        // The strip has ids of its own, so our tabs are known by their addresses. Whoever watches
        // one wants its popup.
        let ours = self.urls();
        let covered = now
            .iter()
            .filter(|tab| !tab.is_in_front() && earlier(tab).is_some_and(StripTab::is_in_front));
        for tab in covered.filter(|tab| !ours.contains(&tab.url)) {
            self.link.notify(None, &ActivateTarget { target_id: &tab.target_id });
        }
    }
}
