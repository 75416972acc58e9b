//! The lines that tell the agent what happened beside the answer, such as a failed request.

use super::complaints::Complaints;
use crate::base::text::clip;
use crate::snapshot::clean;

const MOST_NOTICES: usize = 30;

/// When a notice arose.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Moment {
    #[default]
    BetweenCalls,
    InCall,
    AtLine(u32),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    /// Something happened in the browser.
    Event,
    /// The session speaks of its own work.
    Remark,
    /// Work outlasted the settle timeout. A wait that sees it end makes the notice untrue.
    Overdue,
    /// Work was not waited for, since the action had shown a result. The next action makes the
    /// notice needless too.
    Unawaited,
}

struct Notice {
    text: String,
    moment: Moment,
    kind: Kind,
}

impl Notice {
    fn is_outstanding(&self) -> bool {
        matches!(self.kind, Kind::Overdue | Kind::Unawaited)
    }
}

#[derive(Default)]
pub struct Notices {
    waiting: Vec<Notice>,
    now: Moment,
    /// When the call's last action began.
    last_action: Option<Moment>,
    /// How many events there have been in all.
    count: usize,
    pub complaints: Complaints,
}

impl Notices {
    /// A notice that is already waiting is not added again.
    pub fn add(&mut self, text: impl Into<String>) {
        self.count += 1;
        let text = text.into();
        match self.waiting.iter().filter(|notice| notice.kind == Kind::Event).count() {
            ..MOST_NOTICES => self.push(text, Kind::Event),
            _ => self.push("More happened than is listed here.".into(), Kind::Remark),
        }
    }

    /// For what may mean that the action went wrong.
    pub fn add_complaint(&mut self, text: String, is_error: bool) {
        self.complaints.add(&text, is_error);
        self.add(text);
    }

    /// For what the session says of its own work, which is never left out.
    pub fn add_remark(&mut self, text: String) {
        self.push(text, Kind::Remark);
    }

    /// For work that an action leaves running.
    pub fn add_outstanding(&mut self, text: String, is_overdue: bool) {
        self.push(text, if is_overdue { Kind::Overdue } else { Kind::Unawaited });
    }

    fn push(&mut self, text: String, kind: Kind) {
        let moment = self.now;
        let is_new_call = |known: Moment| known == Moment::BetweenCalls && moment != known;
        if !self.waiting.iter().any(|known| known.text == text && !is_new_call(known.moment)) {
            self.waiting.push(Notice { text, moment, kind });
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether the last action has left a notice of running work.
    pub fn has_outstanding(&self) -> bool {
        self.waiting.iter().any(Notice::is_outstanding)
    }

    /// Whether some of that work outlasted the settle timeout.
    pub fn has_overdue(&self) -> bool {
        self.waiting.iter().any(|notice| notice.kind == Kind::Overdue)
    }

    /// A wait has taken over the work that the last action left running.
    pub fn withdraw_outstanding(&mut self) {
        self.waiting.retain(|notice| !notice.is_outstanding());
    }

    /// A recipe has judged the page's messages, so the agent need not read them.
    pub fn withdraw_alerts(&mut self) {
        self.waiting.retain(|notice| !notice.text.starts_with("Alert"));
    }

    pub fn begin_call(&mut self) {
        self.now = Moment::InCall;
        self.last_action = None;
        self.complaints = Complaints::default();
    }

    /// Zero stands for a line that is not known.
    pub fn set_line(&mut self, line: u32) {
        self.now = if line == 0 { Moment::InCall } else { Moment::AtLine(line) };
    }

    pub fn begin_action(&mut self) {
        self.last_action = Some(self.now);
        self.waiting.retain(|notice| notice.kind != Kind::Unawaited);
        for notice in self.waiting.iter_mut().filter(|notice| notice.kind == Kind::Overdue) {
            notice.kind = Kind::Event;
        }
    }

    /// Ends the call. A notice that its last action did not cause says when it arose.
    pub fn take(&mut self) -> Vec<String> {
        self.now = Moment::BetweenCalls;
        let last_action = self.last_action;
        let in_words = |Notice { text, moment, kind }| match moment {
            _ if kind == Kind::Remark => text,
            Moment::BetweenCalls => format!("{text} (between calls)"),
            Moment::AtLine(line) if last_action.is_some_and(|last| last != moment) => {
                format!("{text} (line {line})")
            }
            _ => text,
        };
        self.waiting.drain(..).map(in_words).collect()
    }
}

/// An address fit for a notice: no query, which may hold tokens.
pub fn brief_url(url: &str) -> String {
    clip(&clean(url.split(['?', '#']).next().unwrap_or(url)), 150)
}
