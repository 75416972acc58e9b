//! Notices a person at the browser's window, so that it is not closed under their hands.

use crate::base::Budget;
use crate::cdp::runtime::EvaluateInPage;
use crate::cdp::target::GetTargets;
use crate::cdp::{Connection, Link, TargetId};
use std::collections::HashMap;
use std::time::Duration;

/// The browser's own count of real input, which needs no listener in the page.
const INPUTS: &str =
    "performance.eventCounts.get('keydown') + performance.eventCounts.get('pointerdown')";
/// A page that is busy or shows a dialog does not answer.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct PersonWatch {
    link: Link,
    seen: HashMap<TargetId, TabActivity>,
}

#[derive(PartialEq)]
struct TabActivity {
    url: String,
    inputs: Option<u64>,
}

impl PersonWatch {
    pub fn new(connection: &Connection) -> Self {
        Self { link: connection.link(), seen: HashMap::new() }
    }

    /// Whether a tab has opened, moved or taken input since the last look.
    pub fn saw_activity(&mut self) -> bool {
        let Ok(targets) = self.link.call(None, &GetTargets {}, &Budget::new(PATIENCE)) else {
            return false;
        };
        let budget = Budget::new(PATIENCE);
        let mut now = HashMap::new();
        for tab in targets.target_infos.into_iter().filter(|target| target.r#type == "page") {
            // What a person does in their own tabs of a borrowed browser is none of our business.
            let Some(session) = self.link.session_of(&tab.target_id) else { continue };
            let answer = self
                .link
                .call(Some(&session), &EvaluateInPage { expression: INPUTS }, &budget)
                .ok();
            let counted = answer.and_then(|answer| answer.result.value?.get().parse().ok());
            let earlier = || self.seen.get(&tab.target_id)?.inputs;
            now.insert(
                tab.target_id.clone(),
                TabActivity { url: tab.url, inputs: counted.or_else(earlier) },
            );
        }
        let is_active = now.iter().any(|(tab, activity)| self.seen.get(tab) != Some(activity));
        self.seen = now;
        is_active
    }
}
