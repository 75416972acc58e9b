//! The notices that say that a step may have gone wrong, in a form that a recipe's run can judge.

/// A page cannot fill the memory with them, and the first ones name the cause.
const MOST_COMPLAINTS: usize = 10_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Complaint {
    /// The text of its notice.
    pub text: String,
    /// An alert that is not styled as an error may well report success.
    pub is_error: bool,
}

/// Those of the current call.
#[derive(Default)]
pub struct Complaints(Vec<Complaint>);

impl Complaints {
    pub fn add(&mut self, text: &str, is_error: bool) {
        if self.0.len() < MOST_COMPLAINTS {
            self.0.push(Complaint { text: text.into(), is_error });
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn since(&self, count: usize) -> Vec<Complaint> {
        self.0.get(count..).unwrap_or_default().to_vec()
    }
}
