//! From an element to selectors that will find it again, for the session's history.

use super::selector::Target;
use super::{MatchRule, locate};
use crate::base::{Secret, after};
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::runtime::documents;
use crate::page::runtime::operations::{self, PendingOperation};
use crate::snapshot::Key;
use serde::Deserialize;

/// Selectors that each matched one element alone.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lasting {
    /// The best first. Any others name the same row by another of its texts.
    pub selectors: Vec<String>,
    pub resort: Option<Resort>,
    /// It is a field for a password, a code or a card.
    pub is_sensitive: bool,
}

/// What a selector leans on, for want of words.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resort {
    Id,
    Class,
    Position,
}

/// What the page learns while one step of the history is under way.
#[derive(Default)]
pub struct StepFacts {
    /// A step is under way.
    is_awake: bool,
    wanted: Vec<Target>,
    /// An element that is being read cannot be named by what it says.
    by_content: bool,
    elements: Vec<(Target, Lasting)>,
    /// Where the tab was when the first element was found.
    pub url: Option<String>,
    /// The confirmations that the step brought up.
    pub messages: Vec<String>,
    /// What sensitive fields held once the step had typed into them.
    pub passwords: Vec<Secret>,
}

impl StepFacts {
    pub fn of(wanted: Vec<Target>, by_content: bool) -> Self {
        Self { is_awake: true, wanted, by_content, ..Self::default() }
    }

    pub fn element(&self, target: &Target) -> Option<&Lasting> {
        self.elements.iter().find(|(known, _)| is_same(known, target)).map(|(_, found)| found)
    }

    /// A step may send input several times, and a message from its middle is none to check for.
    pub(in crate::page) fn change_messages(&mut self, new: Vec<String>, gone: &[String]) {
        if self.is_awake {
            self.messages.retain(|message| !gone.contains(message));
            self.messages.extend(new);
        }
    }

    pub(in crate::page) fn add_password(&mut self, password: &str) {
        if self.is_awake {
            self.passwords.push(Secret::new(password));
        }
    }

    pub(in crate::page) fn wants(&self, target: &Target) -> bool {
        self.wanted.iter().any(|wanted| is_same(wanted, target)) && self.element(target).is_none()
    }
}

fn is_same(one: &Target, other: &Target) -> bool {
    one.root == other.root && one.steps == other.steps
}

/// Does `work` on the target's element, and describes it if the history wants that. The question
/// goes out ahead of the work's own calls and is read after them, so it takes no round trip.
pub fn describing<T>(
    page: &mut Page,
    target: &Target,
    key: Key,
    work: impl FnOnce(&mut Page, Key) -> Attempt<T>,
) -> Attempt<T> {
    if !page.tabs.step_facts.wants(target) {
        return work(page, key);
    }
    let url = page.tabs.url().map(String::from);
    let questions = ask(page, key);
    let worked = work(page, key);
    if let Some(lasting) = read_answers(page, questions)
        && worked.is_ok()
    {
        let step_facts = &mut page.tabs.step_facts;
        step_facts.elements.push((target.clone(), lasting));
        step_facts.url = step_facts.url.take().or(url);
    }
    worked
}

/// For a step that only waits: describes the wanted elements that are there now.
pub fn describe_present(page: &mut Page) {
    for target in page.tabs.step_facts.wanted.clone() {
        if page.tabs.step_facts.wants(&target)
            && let Ok(Some(key)) = locate(page, &target, MatchRule::Only, false)
        {
            let _ = describing(page, &target, key, |_, _| Ok(()));
        }
    }
}

/// About the element, and then about each frame around it.
fn ask(page: &mut Page, key: Key) -> Vec<Attempt<PendingOperation>> {
    let Ok(frames) = documents::owners_of(page, key.document) else { return Vec::new() };
    let by_content = page.tabs.step_facts.by_content;
    let start = |key: Key| {
        operations::start_js(page, key.document, "lastingSelectors", (key.node, by_content))
    };
    [key].into_iter().chain(frames).map(start).collect()
}

/// A failure here is not the step's: the history then says that it has no selector.
fn read_answers(page: &mut Page, questions: Vec<Attempt<PendingOperation>>) -> Option<Lasting> {
    let patience = Some(after(documents::frame_patience(page.tabs)));
    let read = |question: Attempt<PendingOperation>| {
        let answer: Option<Lasting> = operations::finish_js(page, question.ok()?, patience).ok()?;
        answer.filter(|lasting| !lasting.selectors.is_empty())
    };
    let answers: Vec<_> = questions.into_iter().map(read).collect();
    let mut answers = answers.into_iter();
    let mut lasting = answers.next()??;
    for frame in answers {
        let frame = frame?;
        for selector in &mut lasting.selectors {
            *selector = format!("{} >> enter=frame >> {selector}", frame.selectors[0]);
        }
        lasting.resort = lasting.resort.or(frame.resort);
    }
    Some(lasting)
}
