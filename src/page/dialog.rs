//! JavaScript dialogs: alerts are accepted, questions are parked for the agent.

use super::{Control, Page, Tabs};
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::SessionId;
use crate::cdp::page::{DialogKind, DialogOpening, HandleDialog};
use crate::refuse;
use crate::snapshot::clean;
use crate::store::Action;
use std::fmt;
use std::time::Instant;

#[derive(Debug, Clone)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
    pub default_text: String,
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = clip(&clean(&self.message), 500);
        match self.kind {
            DialogKind::Alert => write!(f, "alert \"{message}\""),
            DialogKind::Confirm => write!(f, "confirm \"{message}\""),
            DialogKind::Prompt => write!(f, "prompt \"{message}\""),
            DialogKind::BeforeUnload => {
                f.write_str("the page asks whether to leave with unsaved changes")
            }
        }
    }
}

pub(super) struct Parked {
    pub session: SessionId,
    pub dialog: Dialog,
    pub expires: Instant,
    announced: bool,
    caused: bool,
}

impl Parked {
    /// The notice, the first time that it is asked for. A dialog that a script answers at once
    /// needs none.
    pub fn announce(&mut self) -> Option<String> {
        let how = if self.dialog.kind == DialogKind::Prompt {
            "dialog(True, \"text\")"
        } else {
            "dialog(True)"
        };
        let notice = format!("Dialog open: {}. Answer with {how} or dialog(False).", self.dialog);
        (!std::mem::replace(&mut self.announced, true)).then_some(notice)
    }
}

impl Tabs {
    pub(super) fn dialog_opened(&mut self, session: SessionId, opening: DialogOpening) {
        let dialog = Dialog {
            kind: opening.r#type,
            message: opening.message,
            default_text: opening.default_prompt,
        };
        let leaving = self.is_leaving();
        let (accept, notice) = match dialog.kind {
            DialogKind::Alert if !self.is_in_a_persons_hands() => {
                (true, format!("Dialog, accepted: {dialog}"))
            }
            DialogKind::BeforeUnload if leaving => {
                (true, "The page warned of unsaved changes, and was left all the same.".into())
            }
            _ if self.dialog.is_some() => {
                (false, format!("Dialog, dismissed because another is open: {dialog}"))
            }
            _ => {
                self.dialog = Some(Parked {
                    session,
                    dialog,
                    expires: after(self.options.dialog_timeout),
                    announced: false,
                    caused: self.following.is_some(),
                });
                return;
            }
        };
        self.link.notify(Some(&session), &HandleDialog { accept, prompt_text: "" });
        self.notice(notice);
    }

    pub(super) fn expire_dialog(&mut self) {
        if let Some(parked) = self.dialog.take_if(|parked| parked.expires <= Instant::now()) {
            self.link
                .notify(Some(&parked.session), &HandleDialog { accept: false, prompt_text: "" });
            self.notice(format!("Nobody answered, so the dialog was dismissed: {}", parked.dialog));
        }
    }

    /// The question that has frozen the page, if any.
    pub fn open_dialog(&self) -> Option<&Dialog> {
        self.dialog.as_ref().map(|parked| &parked.dialog)
    }
}

impl Page<'_> {
    /// Answers the parked dialog, and waits for what the page does next.
    pub fn dialog(&mut self, accept: bool, text: Option<&str>) -> Result<()> {
        let (session, dialog, caused) = self.until_cleared(|page| {
            let Some(parked) = &page.tabs.dialog else { refuse!("no dialog is open.") };
            let (session, dialog, caused) =
                (parked.session.clone(), parked.dialog.clone(), parked.caused);
            if accept {
                let target = Control {
                    role: "dialog".into(),
                    name: clip(&dialog.message, 500),
                    ..Control::default()
                };
                page.clear(page.input(Action::Dialog, target))?;
            }
            Ok((session, dialog, caused))
        })?;
        self.spend_clearance();
        // If an action opened the dialog, the documents are still following it.
        self.tabs.follow(false);
        self.tabs.following.iter_mut().for_each(|following| following.blind = !caused);
        self.tabs.dialog = None;
        self.tabs.touched = true;
        let answer = HandleDialog { accept, prompt_text: text.unwrap_or(&dialog.default_text) };
        self.tabs
            .notice(format!("Dialog, {}: {dialog}", if accept { "accepted" } else { "dismissed" }));
        let answered = self
            .call_browser(Some(&session), &answer)
            .and_then(|_| self.settle(self.tabs.acted_on));
        self.tabs.following = None;
        answered.map_err(super::action::after_input)
    }
}
