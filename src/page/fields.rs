//! Filling fields and ticking boxes, and reading back that it took.

use super::action::{after_input, quote};
use super::fault::{Attempt, optional};
use super::keys::KeyPress;
use super::locate::Pick;
use super::permit::{Means, Stroke};
use super::world::NO_ARGS;
use super::{Click, Page, Target, Text};
use crate::base::Result;
use crate::snapshot::{Item, Key, NodeId};
use crate::store::Action;
use crate::{bail, refuse};
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    Editor,
    /// A date, a colour or a range: set, not typed into.
    Direct,
    Toggle,
    Select,
    /// A combobox or listbox made of other elements.
    Picker,
    File,
    Other,
}

#[derive(Debug, Deserialize)]
pub(super) struct Field {
    id: NodeId,
    pub kind: FieldKind,
    pub role: String,
    /// `None` for the mixed state.
    checked: Option<bool>,
    pub multiple: bool,
    /// A text field whose value has to be one of its options.
    picks: bool,
    multiline: bool,
}

impl Field {
    pub fn key(&self, beside: Key) -> Key {
        Key::new(beside.document, self.id)
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Held {
    pub value: String,
    pub sensitive: bool,
    #[serde(rename = "password")]
    is_password: bool,
    /// `None` for the mixed state.
    checked: Option<bool>,
    /// It is an editor, scrolled away from its start.
    scrolled: bool,
    /// A select's chosen options.
    pub chosen: Vec<usize>,
}

impl Page<'_> {
    /// The control that an element is, labels or wraps, if it is of one of the wanted kinds; else
    /// the element.
    pub(super) fn field_of(&mut self, key: Key, wanted: &[&str]) -> Attempt<Field> {
        self.js(key.document, "fieldOf", (key.node, wanted))
    }

    /// What kind of control a target is, for filling a whole form.
    pub fn field_kind(&mut self, target: &Target) -> Result<FieldKind> {
        let any = ["text", "editor", "direct", "toggle", "select", "picker", "file"];
        self.with_target(target, Pick::Only, |page, key| {
            let field = page.field_of(key, &any)?;
            Ok(match field.kind {
                _ if field.picks => FieldKind::Picker,
                _ if field.multiline => FieldKind::Editor,
                kind => kind,
            })
        })
    }

    pub(super) fn name_of(&mut self, key: Key) -> Attempt<String> {
        let item: Item = self.js(key.document, "check", [key.node])?;
        Ok(self.mention(key.document, &item))
    }

    /// The error for an action that was given the wrong kind of element.
    pub(super) fn wrong_kind<T>(&mut self, key: Key, kind: FieldKind, wanted: &str) -> Attempt<T> {
        let instead = match kind {
            FieldKind::Toggle => "Use set_checked().",
            FieldKind::Select | FieldKind::Picker => "Use select().",
            FieldKind::File => "Use upload().",
            FieldKind::Other => "Name the control itself, by its ref.",
            FieldKind::Text | FieldKind::Editor | FieldKind::Direct => "Use fill().",
        };
        refuse!("{} is not {wanted}. {instead}", self.name_of(key)?)
    }

    /// Replaces what a field or an editor holds, and leaves the focus in it.
    pub fn fill(&mut self, target: &Target, text: Text) -> Result<()> {
        let wanted = text.expose().replace("\r\n", "\n");
        let (key, kind, name, value) = self.prepare(target, |page, key| {
            let field = page.field_of(key, &["text", "editor", "direct"])?;
            let key = field.key(key);
            if !matches!(field.kind, FieldKind::Text | FieldKind::Editor | FieldKind::Direct) {
                return page.wrong_kind(key, field.kind, "a text field");
            }
            let value: String = page.js(key.document, "checkFill", (key.node, &wanted))?;
            page.require_frame_on_top(key)?;
            page.permit(Action::Fill, key, Means::Keys(Stroke::inserting(text)))?;
            let name = page.name_of(key)?;
            page.js::<()>(key.document, "focusOn", (key.node, "keep"))?;
            Ok((key, field.kind, name, value))
        })?;
        let secret = text.secret_name().is_some();
        let mut typed = false;
        let stayed = self.act(Some(key), |page| {
            page.confine_typing(key, secret)?;
            page.replace_content(key, kind, &value, &mut typed)?;
            page.js::<bool>(key.document, "endTyping", NO_ARGS)
        });
        if stayed? == Some(false) || !typed {
            bail!(
                Failed,
                "{name} was not filled: the page took the focus from it first. No other field was \
                 changed."
            );
        }
        let Some(held) = self.note_filled(key)? else {
            // A search box may well navigate, and a code box be replaced, as soon as it is full.
            self.note_unread(&name);
            return Ok(());
        };
        let shown = if held.sensitive {
            format!("{} other characters", held.value.chars().count())
        } else {
            quote(&held.value)
        };
        if held.value == value {
            Ok(())
        } else if held.scrolled
            && held.value.lines().count() > 5
            && held.value.split_once('\n').is_some_and(|(_, end)| value.ends_with(end))
        {
            self.tabs.notice(format!(
                "{name} draws only the lines in view, so only the end of the text was read back."
            ));
            Ok(())
        } else if is_reformatted(&value, &held.value) && !held.is_password {
            self.tabs.notice(format!("{name} reformatted the text to {shown}."));
            Ok(())
        } else {
            bail!(
                Failed,
                "{name} did not keep the text: it holds {shown}. If it is a masked field, \
                 type_text() types key by key."
            )
        }
    }

    fn replace_content(
        &mut self,
        key: Key,
        kind: FieldKind,
        value: &str,
        typed: &mut bool,
    ) -> Attempt<()> {
        if kind == FieldKind::Direct {
            *typed = true;
            return self.js(key.document, "setValue", (key.node, value));
        }
        self.js::<()>(key.document, "focusOn", (key.node, "all"))?;
        if kind == FieldKind::Editor {
            // A code editor draws only the lines in view, so it has to do the selecting itself.
            self.press_chord(&super::keys::chord("ControlOrMeta+a")?)?;
            self.js::<()>(key.document, "nextFrame", NO_ARGS)?;
        }
        *typed = true;
        if value.is_empty() {
            self.press_chord(&[KeyPress::named("Backspace")?])
        } else {
            self.insert_text(value)
        }
    }

    pub(super) fn note_unread(&mut self, name: &str) {
        self.tabs.notice(format!(
            "{name} got the input, but could not be read back: the page replaced it or opened a \
             dialog."
        ));
    }

    /// Reads a field back after input, and remembers that it still has the focus.
    pub(super) fn note_filled(&mut self, key: Key) -> Result<Option<Held>> {
        self.tabs.filled = Some(key);
        self.read_back(key)
    }

    /// `None` if the field is gone or the page is frozen.
    pub(super) fn read_back(&mut self, key: Key) -> Result<Option<Held>> {
        Ok(optional(self.js::<Option<Held>>(key.document, "readBack", [key.node]))
            .map_err(after_input)?
            .flatten())
    }

    /// Clicks a checkbox, switch or radio button if it is not as wanted.
    pub fn set_checked(&mut self, target: &Target, on: bool) -> Result<()> {
        self.toggle(target, on).map(drop)
    }

    /// As `set_checked`, and says so if there was nothing to do: no change would read as a failure.
    pub fn set_checked_aloud(&mut self, target: &Target, on: bool) -> Result<()> {
        if !self.toggle(target, on)? {
            self.tabs.notice(format!(
                "{target} was {} already.",
                if on { "checked" } else { "unchecked" }
            ));
        }
        Ok(())
    }

    /// Says whether it took a click.
    fn toggle(&mut self, target: &Target, on: bool) -> Result<bool> {
        let clicked = self.prepare(target, |page, key| {
            let field = page.field_of(key, &["toggle"])?;
            let key = field.key(key);
            if field.kind != FieldKind::Toggle {
                return page.wrong_kind(key, field.kind, "a checkbox, switch or radio button");
            }
            let name = page.name_of(key)?;
            if field.checked == Some(on) {
                return Ok(None);
            }
            if field.role == "radio" && !on {
                refuse!("{name} cannot be unchecked. Check another button of its group.");
            }
            page.click_on(key, &Click::default())
                .map(|()| Some((key, name, field.checked.is_none())))
        })?;
        let Some((key, name, was_mixed)) = clicked else { return Ok(false) };
        let state = if on { "checked" } else { "unchecked" };
        match self.read_back(key)? {
            Some(held) if held.checked == Some(on) => {}
            // A mixed box is checked by its first click, and unchecked by its second.
            Some(held) if was_mixed && held.checked.is_some() => {
                return self.toggle(target, on).map(|_| true).map_err(after_input);
            }
            Some(_) => bail!(
                Failed,
                "{name} was clicked, but it is not {state}: the page undid or ignored the click."
            ),
            None => self.note_unread(&name),
        }
        Ok(true)
    }
}

/// Whether `actual` says the same as `wanted` in another layout: case, spacing, or a mask's
/// separators.
pub(super) fn is_reformatted(wanted: &str, actual: &str) -> bool {
    let without = |text: &str, marks: &str| -> String {
        text.chars()
            .filter(|c| !c.is_whitespace() && !marks.contains(*c))
            .flat_map(char::to_lowercase)
            .collect()
    };
    if without(wanted, "") == without(actual, "") {
        return wanted.trim().lines().count() == actual.trim().lines().count();
    }
    if let (Some(wanted), Some(actual)) = (amount(wanted), amount(actual)) {
        return wanted == actual;
    }
    // Separators may come and go in a code or a telephone number. In words and amounts they carry
    // meaning.
    let is_code = wanted.chars().all(|c| c.is_ascii_alphanumeric())
        || without(wanted, "-/()+:").chars().all(|c| c.is_ascii_digit());
    let (wanted, bare) = (without(wanted, "-/()+:"), without(actual, "-–./()+:_"));
    // A telephone mask may put its country code in front.
    let has_country_code = actual.starts_with('+')
        && wanted.len() > 6
        && bare.strip_suffix(&wanted).is_some_and(|code| code.len() <= 3);
    is_code && !wanted.is_empty() && (wanted == bare || has_country_code)
}

/// A number without its currency, its groups of three and the zeros that end its fraction.
fn amount(text: &str) -> Option<String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "$€£₩¥%".contains(c));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.strip_prefix('-').unwrap_or(whole).split(',');
    let is_number = groups.next().is_some_and(|first| !first.is_empty() && is_digits(first))
        && groups.all(|group| group.len() == 3 && is_digits(group))
        && is_digits(fraction);
    is_number.then(|| format!("{}.{}", whole.replace(',', ""), fraction.trim_end_matches('0')))
}

#[cfg(test)]
mod tests {
    use super::is_reformatted;

    #[test]
    fn only_layout_counts_as_reformatting() {
        for (wanted, actual) in [
            ("5551234567", "(555) 123-4567"),
            ("5551234567", "+1 (555) 123-4567"),
            ("4111111111111111", "4111 1111 1111 1111"),
            ("1234.5", "$1,234.50"),
            ("555-1234", "5551234"),
            ("ab1 2cd", "AB1 2CD"),
            (" a ", "a"),
        ] {
            assert!(is_reformatted(wanted, actual), "{wanted} as {actual}");
        }
        for (wanted, actual) in [
            ("12.5", "125"),
            ("125", "1.25"),
            ("-5", "5"),
            ("12,50", "1250"),
            ("1250", "12,50"),
            ("1234", "1.234"),
            ("01234", "1234"),
            ("john.doe@x.com", "johndoe@x.com"),
            ("new", "oldnew"),
            ("abcdef", "abc"),
            ("hi 😀", "hi"),
            ("a\nb", "a b"),
            ("a@b.c", "ab.c"),
            ("...", ""),
            ("41111111111111111112", "41111111111111111113"),
        ] {
            assert!(!is_reformatted(wanted, actual), "{wanted} as {actual}");
        }
    }
}
