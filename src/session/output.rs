//! What a call prints, kept within the limit. The part that is cut waits for `more()`.

use crate::api::limits::{OUTPUT_CHARS, URL_CHARS};
use crate::api::wire::Outcome;
use crate::base::text;
use std::cell::RefCell;
use std::rc::Rc;

const TAIL_CHARS: usize = OUTPUT_CHARS / 4;
/// A script that prints without end must not fill the worker's memory.
const KEPT_BYTES: usize = 16 << 20;

/// Clones share the text: a step that waits for a person answers with it from deep inside a helper.
#[derive(Clone, Default)]
pub struct Output(Rc<RefCell<Printed>>);

impl Output {
    pub fn push(&self, text: &str) {
        self.0.borrow_mut().push(text);
    }

    pub fn start_line(&self) {
        let text = &mut self.0.borrow_mut().text;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
    }

    /// Makes room for text whose length the caller asked for.
    pub fn allow(&self, text: &str) {
        self.0.borrow_mut().allowed_chars += text.chars().count();
    }

    pub fn clear(&self) {
        self.0.take();
    }

    pub fn so_far(&self, clean: impl Fn(&mut String)) -> String {
        self.0.borrow().clone().finish(clean).0
    }

    /// What to show, and what was cut from its middle. `clean` goes first, so that no cut splits
    /// what it looks for.
    pub fn finish(self, clean: impl Fn(&mut String)) -> (String, Option<CutOutput>) {
        self.0.take().finish(clean)
    }
}

#[derive(Clone)]
struct Printed {
    text: String,
    dropped_bytes: usize,
    allowed_chars: usize,
}

impl Default for Printed {
    fn default() -> Self {
        Self { text: String::new(), dropped_bytes: 0, allowed_chars: OUTPUT_CHARS }
    }
}

impl Printed {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        if self.text.len() > 2 * KEPT_BYTES.max(self.allowed_chars.saturating_mul(4)) {
            let [start, end] = [KEPT_BYTES / 2, self.text.len() - KEPT_BYTES / 2]
                .map(|at| self.text.floor_char_boundary(at));
            self.dropped_bytes += self.text.drain(start..end).as_str().len();
        }
    }

    fn finish(mut self, clean: impl Fn(&mut String)) -> (String, Option<CutOutput>) {
        clean(&mut self.text);
        let text = self.text.trim_end_matches('\n');
        let total = text.chars().count();
        if total <= self.allowed_chars {
            return (text.to_owned(), None);
        }
        let head = whole_lines(text::prefix(text, self.allowed_chars - TAIL_CHARS));
        let tail = &text[text::prefix(text, total - TAIL_CHARS).len()..];
        let tail = tail
            .split_once('\n')
            .map(|(_, lines)| lines)
            .filter(|it| it.len() > tail.len() / 2)
            .unwrap_or(tail);
        let cut = &text[head.len()..text.len() - tail.len()];
        let lost = match self.dropped_bytes {
            0 => String::new(),
            bytes => format!(" Another {bytes} bytes were too much to keep."),
        };
        let marker =
            format!("[{} characters were cut here; more() shows them.{lost}]", cut.chars().count());
        (
            format!("{}\n{marker}\n{tail}", head.trim_end_matches('\n')),
            Some(CutOutput(cut.to_owned())),
        )
    }
}

/// The middle of the last output that was too long, for `more()`.
#[derive(Debug, Default, PartialEq)]
pub struct CutOutput(String);

impl CutOutput {
    pub fn followed_by(self, more: Self) -> Self {
        Self(self.0 + &more.0)
    }

    /// Takes the next part from the front of what was cut.
    pub fn next_part(&mut self) -> String {
        let cut = &mut self.0;
        if cut.is_empty() {
            return "(nothing more)".to_owned();
        }
        let most = text::prefix(cut, OUTPUT_CHARS);
        let length = if most.len() == cut.len() { most.len() } else { whole_lines(most).len() };
        let part: String = cut.drain(..length).collect();
        match cut.chars().count() {
            0 => part,
            left => format!(
                "{}\n[{left} characters are left; more() goes on.]",
                part.trim_end_matches('\n')
            ),
        }
    }
}

/// Bounds the parts of an answer whose length a page or a script chooses. Secrets must be out
/// already, or a cut could leave the start of one.
pub fn clip_outcome(outcome: &mut Outcome) {
    if let Some(page) = &mut outcome.page {
        page.url = text::clip(&page.url, URL_CHARS);
    }
    let message = outcome.error.as_mut().map(|error| &mut error.message);
    for text in outcome.restored.iter_mut().chain(&mut outcome.notices).chain(message) {
        *text = text::clip(text, OUTPUT_CHARS);
    }
}

/// Up to the last line end, unless that would lose most of the text.
fn whole_lines(text: &str) -> &str {
    text.rfind('\n').filter(|end| *end > text.len() / 2).map_or(text, |end| &text[..=end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn head_parts_and_tail_hold_every_line_once() {
        let lines: Vec<String> = (0..9000).map(|number| format!("줄 {number}")).collect();
        let output = Output::default();
        output.push(&lines.join("\n"));
        let (shown, Some(mut cut)) = output.finish(|_| ()) else { panic!("nothing was cut") };
        assert!(shown.chars().count() < OUTPUT_CHARS + 100);
        let (head, tail) = shown.split_once("more() shows them.]\n").unwrap();
        let mut all = head.to_owned();
        while !cut.0.is_empty() {
            all = format!("{all}\n{}", cut.next_part());
        }
        let all = format!("{all}{tail}");
        assert_eq!(all.lines().filter(|line| !line.starts_with('[')).collect::<Vec<_>>(), lines);
    }

    #[test]
    fn a_length_that_was_asked_for_is_not_cut() {
        let (output, long) = (Output::default(), "x".repeat(3 * OUTPUT_CHARS));
        output.allow(&long);
        output.push(&long);
        assert_eq!(output.finish(|_| ()), (long, None));
    }
}
