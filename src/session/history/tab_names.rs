//! How a recipe gets from tab to tab. It may run beside other tabs, so it never uses their numbers.

use super::step::{Receiver, Step};
use super::writer::Writer;
use crate::cdp::TargetId;

const FIRST: &str = "first_tab";

pub struct TabNames {
    first: Option<TargetId>,
    /// The other tabs that were open before the first step. A run must open them itself.
    older: Vec<TargetId>,
    /// The tabs that a run will have opened, in order.
    opened: Vec<TargetId>,
    current: Option<TargetId>,
    has_several: bool,
    needs_first: bool,
}

impl TabNames {
    pub fn new(steps: &[&Step]) -> Self {
        let first = steps.first().and_then(|step| step.tab.clone());
        let older = steps.first().map(|step| step.tabs_before.clone()).unwrap_or_default();
        let has_several = steps.iter().any(|step| step.tab != first || step.tab_after != first);
        let current = first.clone();
        Self { first, older, opened: Vec::new(), current, has_several, needs_first: false }
    }

    /// The line that must come before the steps, once they have all been written.
    pub fn preamble(&self) -> Option<String> {
        self.needs_first.then(|| format!("{FIRST} = page"))
    }

    /// The line that leads to the step's tab, if one is needed.
    pub fn lead_to(writer: &mut Writer, step: &Step) -> Option<String> {
        let this = &mut writer.tabs;
        this.opened.retain(|tab| step.tabs_before.contains(tab));
        for tab in &step.tabs_before {
            let is_known = this.older.contains(tab) || this.opened.contains(tab);
            if !is_known && Some(tab) != this.first.as_ref() {
                this.opened.push(tab.clone());
            }
        }
        let was_current = std::mem::replace(&mut this.current, step.tab_after.clone()) == step.tab;
        if step.call.name == "close_tab" && !was_current {
            this.current = None;
        }
        let tab = step.tab.as_ref()?;
        if step.tab != this.first && !this.opened.contains(tab) {
            this.opened.push(tab.clone());
            return Some(format!("new_tab({})", writer.blanks.address(&step.url_before)));
        }
        let switches = !was_current && matches!(step.call.receiver, Receiver::Helper);
        switches.then(|| format!("{}.bring_to_front()", this.page_of(step)))
    }

    /// An expression for the page that the step is in.
    pub fn page_of(&mut self, step: &Step) -> String {
        match self.opened.iter().position(|tab| Some(tab) == step.tab.as_ref()) {
            Some(at) => format!("ctx.pages[-{}]", self.opened.len() - at),
            None if self.has_several => {
                self.needs_first = true;
                FIRST.into()
            }
            None => "page".into(),
        }
    }
}
