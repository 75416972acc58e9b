//! JavaScript dialogs. Alerts are accepted at once; questions stay open until the agent answers.

use super::fault::{Attempt, Fault, after_input};
use super::guard::{Control, permit};
use super::notices::Notices;
use super::runtime::calls;
use super::settle;
use super::settle::activity::{self, Cause};
use super::{Page, Tabs};
use crate::base::text::clip;
use crate::base::{Result, after};
use crate::cdp::page::{DialogKind, DialogOpening, HandleDialog};
use crate::cdp::{Link, SessionId};
use crate::refuse;
use crate::snapshot::clean;
use crate::store::Action as PolicyAction;
use std::fmt;
use std::time::{Duration, Instant};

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

/// A dialog that waits for an answer, and freezes its page meanwhile.
pub struct OpenDialog {
    pub session: SessionId,
    pub dialog: Dialog,
    /// It opened while an action was in progress.
    caused: bool,
    expires: Instant,
    announced: bool,
}

/// A session has at most one dialog open.
pub struct Dialogs {
    open: Option<OpenDialog>,
    timeout: Duration,
}

impl Dialogs {
    pub fn new(timeout: Duration) -> Self {
        Self { open: None, timeout }
    }

    pub fn open(&self) -> Option<&OpenDialog> {
        self.open.as_ref()
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Fails if a dialog keeps the page from answering.
    pub fn check_none_open(&self) -> Attempt<()> {
        match &self.open {
            Some(open) => Err(Fault::Dialog(open.dialog.to_string())),
            None => Ok(()),
        }
    }

    /// When the open dialog will be dismissed for want of an answer.
    pub fn due(&self) -> Option<Instant> {
        self.open.as_ref().map(|open| open.expires)
    }

    pub fn suspend_timeout(&mut self) {
        if let Some(open) = &mut self.open {
            open.expires = after(Duration::MAX);
        }
    }

    pub fn restart_timeout(&mut self) {
        if let Some(open) = &mut self.open {
            open.expires = after(self.timeout);
        }
    }

    /// The open dialog's notice, the first time that it is asked for. A dialog that a script
    /// answers at once needs none.
    pub fn announce(&mut self) -> Option<String> {
        let open = self.open.as_mut().filter(|open| !open.announced)?;
        open.announced = true;
        let how = match open.dialog.kind {
            DialogKind::Prompt => "dialog(True, \"text\")",
            _ => "dialog(True)",
        };
        Some(format!("Dialog open: {}. Answer with {how} or dialog(False).", open.dialog))
    }

    /// Swaps the open dialog for another without answering it, so that a scratch tab can be used.
    pub fn replace(&mut self, open: Option<OpenDialog>) -> Option<OpenDialog> {
        std::mem::replace(&mut self.open, open)
    }

    /// For when the dialog or its tab has closed.
    pub fn forget_in(&mut self, session: &SessionId) {
        self.open.take_if(|open| open.session == *session);
    }

    pub fn dismiss_in(&mut self, session: &SessionId, link: &Link, notices: &mut Notices) {
        if let Some(open) = self.open.take_if(|open| open.session == *session) {
            link.notify(Some(session), &HandleDialog { accept: false, prompt_text: "" });
            notices.add(format!("The open dialog was dismissed: {}", open.dialog));
        }
    }

    pub fn dismiss_if_expired(&mut self, link: &Link, notices: &mut Notices) {
        if let Some(open) = self.open.take_if(|open| open.expires <= Instant::now()) {
            link.notify(Some(&open.session), &HandleDialog { accept: false, prompt_text: "" });
            notices.add(format!("Nobody answered, so the dialog was dismissed: {}", open.dialog));
        }
    }
}

pub fn on_opening(tabs: &mut Tabs, session: SessionId, opening: DialogOpening) {
    let dialog = Dialog {
        kind: opening.r#type,
        message: opening.message,
        default_text: opening.default_prompt,
    };
    let (accept, notice) = match dialog.kind {
        DialogKind::Alert if !tabs.is_controlled_by_person() => {
            (true, format!("Dialog, accepted: {dialog}"))
        }
        DialogKind::BeforeUnload if tabs.activity.is_leaving() => {
            (true, "The page warned of unsaved changes, and was left all the same.".into())
        }
        _ if tabs.dialogs.is_open() => {
            (false, format!("Dialog, dismissed because another is open: {dialog}"))
        }
        _ => {
            tabs.dialogs.open = Some(OpenDialog {
                session,
                dialog,
                caused: tabs.activity.is_in_progress(),
                expires: after(tabs.dialogs.timeout),
                announced: false,
            });
            return;
        }
    };
    tabs.link.notify(Some(&session), &HandleDialog { accept, prompt_text: "" });
    tabs.notice(notice);
}

/// Answers the open dialog, and waits for what the page does next.
pub fn answer(page: &mut Page, accept: bool, text: Option<&str>) -> Result<()> {
    let (session, dialog, caused) = permit::until_permitted(page, |page| {
        let Some(open) = page.tabs.dialogs.open() else { refuse!("no dialog is open.") };
        let (session, dialog, caused) = (open.session.clone(), open.dialog.clone(), open.caused);
        if accept {
            let name = clip(&dialog.message, 500);
            let target = Control { role: "dialog".into(), name, ..Control::default() };
            let input = permit::plan_input(page, PolicyAction::Dialog, target);
            permit::check_planned_input(page, input)?;
        }
        Ok((session, dialog, caused))
    })?;
    permit::spend_grant(page);
    // If an action opened the dialog, the documents are still tracking that action.
    activity::begin(page.tabs, if caused { Cause::Input } else { Cause::UntrackedInput });
    page.tabs.dialogs.open = None;
    page.tabs.activity.touch();
    let verb = if accept { "accepted" } else { "dismissed" };
    page.notice(format!("Dialog, {verb}: {dialog}"));
    let answer = HandleDialog { accept, prompt_text: text.unwrap_or(&dialog.default_text) };
    let target = page.tabs.activity.last_target();
    let answered = calls::call_browser(page, Some(&session), &answer)
        .and_then(|_| settle::settle(page, target));
    page.tabs.activity.end();
    answered.map_err(after_input)?;
    page.tabs.requests.require_answers()
}
