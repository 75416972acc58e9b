//! The frame around every action: ask the guard, follow what the input causes, and end as done,
//! refused or uncertain.

use super::fault::{Attempt, Fault, optional};
use super::locate::Pick;
use super::world::NO_ARGS;
use super::{Page, Target};
use crate::base::text::clip;
use crate::base::{Error, ErrorKind, Result};
use crate::cdp::{SessionId, TargetId};
use crate::snapshot::{Item, Key, clean};
use crate::{bail, refuse};
use serde::Deserialize;

#[derive(Deserialize)]
struct Blurred {
    field: Item,
    before: String,
    now: String,
    sensitive: bool,
}

impl Page<'_> {
    /// Like `with_target`, for an action: the field that the last fill left focused is first
    /// blurred, so that what it derives is in place before the target is checked.
    pub(super) fn prepare<T>(
        &mut self,
        target: &Target,
        mut check: impl FnMut(&mut Self, Key) -> Attempt<T>,
    ) -> Result<T> {
        self.with_target(target, Pick::Only, |page, key| {
            page.leave_filled_field(key)?;
            check(page, key)
        })
    }

    fn leave_filled_field(&mut self, next: Key) -> Attempt<()> {
        let Some(field) =
            self.tabs.filled.filter(|field| self.tabs.worlds.contains_key(&field.document))
        else {
            return Ok(());
        };
        let next = (next.document == field.document).then_some(next.node);
        if !self.js::<bool>(field.document, "needsBlur", [next])? {
            return Ok(());
        }
        self.tabs.filled = None;
        self.act(Some(field), |page| page.js::<()>(field.document, "blurFilled", NO_ARGS))?;
        let Some(Some(blurred)) =
            optional(self.js::<Option<Blurred>>(field.document, "afterBlur", [next]))?
        else {
            return Ok(());
        };
        let name = self.mention(field.document, &blurred.field);
        let now = if blurred.sensitive { "something else".into() } else { quote(&blurred.now) };
        if !super::fields::is_reformatted(&blurred.before, &blurred.now) {
            refuse!(
                "when it lost the focus, {name} changed to {now}. Fill it again, or \
                 repeat this action to go on anyway."
            );
        }
        self.tabs.notice(format!("When it lost the focus, {name} was reformatted to {now}."));
        Ok(())
    }

    /// Sends input and waits for what it causes. `None` if the page cut the input short by
    /// navigating or opening a dialog, which is how many actions succeed. No error from here is a
    /// refusal.
    pub(super) fn act<T>(
        &mut self,
        target: Option<Key>,
        input: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Result<Option<T>> {
        let tab = self.before_input(target)?;
        match input(self) {
            Ok(value) => self.follow_input(&tab, target, None).map(|()| Some(value)),
            Err(fault) => self.follow_input(&tab, target, Some(fault)).map(|()| None),
        }
    }

    /// Gives the tab that takes the input.
    fn before_input(&mut self, target: Option<Key>) -> Result<TargetId> {
        self.check_alive()?;
        let tab = self.current_tab()?;
        self.begin_following(target)?;
        // Getting ready may have waited out a navigation, and what was checked was checked in the
        // old page.
        if target.is_some_and(|key| !self.tabs.worlds.contains_key(&key.document))
            || self.tabs.is_frozen()
        {
            self.tabs.following = None;
            refuse!(
                "the page navigated or opened a dialog just before the input. Look again \
                 with snap()."
            );
        }
        (self.tabs.touched, self.tabs.acted_on) = (true, target);
        self.tabs.given_input.insert(tab.clone());
        Ok(tab)
    }

    /// `fault` is what cut the input short, if anything did.
    fn follow_input(
        &mut self,
        tab: &TargetId,
        target: Option<Key>,
        fault: Option<Fault>,
    ) -> Result<()> {
        let sent = match fault {
            None | Some(Fault::Gone(_) | Fault::Dialog(_) | Fault::Loading(_)) => Ok(()),
            Some(fault) => Err(Error::from(fault)),
        };
        self.spend_clearance();
        let settled = if sent.as_ref().is_err_and(|error| error.kind.ends_request()) {
            Ok(())
        } else {
            self.settle(target)
        };
        let interrupted = self.tabs.following.take().is_some_and(|following| following.interrupted);
        sent.and(settled).map_err(after_input)?;
        if let Some(what) = self.tabs.mishap_of(tab) {
            bail!(
                Uncertain,
                "The input was sent, and then the tab {what}. Whether it took effect is unknown: \
                 check before you repeat it."
            );
        }
        if interrupted {
            bail!(
                Uncertain,
                "The input was sent, and the page's script had to be interrupted. Check what took \
                 effect before you repeat it."
            );
        }
        Ok(())
    }

    /// Input goes to the tab, which routes it to the right frame.
    pub(super) fn input_session(&self) -> Attempt<SessionId> {
        let tab = self
            .tabs
            .following
            .as_ref()
            .and_then(|following| following.tab.as_ref())
            .or(self.tabs.current.as_ref());
        Ok(tab.and_then(|tab| self.tabs.tab(tab)).ok_or_else(Fault::gone)?.session.clone())
    }
}

/// Once input has gone out, nothing may read as if it had not.
pub fn after_input(error: Error) -> Error {
    match error.kind {
        ErrorKind::Failed | ErrorKind::Uncertain => error,
        ErrorKind::Deadline | ErrorKind::Cancelled => {
            error.kind.error(format!("{error} The last action's input had been sent."))
        }
        _ => ErrorKind::Uncertain.error(format!(
            "Input was sent, but the action could not be finished: {}",
            error.reason()
        )),
    }
}

/// A field's value in a message.
pub(super) fn quote(value: &str) -> String {
    let lines: Vec<String> = clip(value, 300).split('\n').map(clean).collect();
    format!("\"{}\"", lines.join("\\n"))
}
