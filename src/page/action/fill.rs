//! Filling text fields and editors, and checking that the text was kept.

use super::dispatch;
use super::field::{self, FieldKind, quote};
use crate::bail;
use crate::base::Result;
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::guard::permit::{self, Delivery, Keystroke};
use crate::page::input::keys::{KeyPress, chord};
use crate::page::input::{Text, aim, keyboard};
use crate::page::locate::selector::Target;
use crate::page::runtime::operations::{self, NO_ARGS};
use crate::page::settle::tracking;
use crate::snapshot::Key;
use crate::store::Action as PolicyAction;

/// Replaces what a field or an editor holds, and leaves the focus in it.
pub fn fill(page: &mut Page, target: &Target, text: Text) -> Result<()> {
    let wanted = text.expose().replace("\r\n", "\n");
    let (key, kind, name, value) = dispatch::with_action_target(page, target, |page, key| {
        let field = field::field_of(page, key, &["text", "editor", "direct"])?;
        let key = field.key(key);
        if !matches!(field.kind, FieldKind::Text | FieldKind::Editor | FieldKind::Direct) {
            return field::wrong_kind(page, key, field.kind, "a text field");
        }
        let value: String = page.js(key.document, "checkFill", (key.node, &wanted))?;
        aim::require_frame_on_top(page, key)?;
        permit::check_input(
            page,
            PolicyAction::Fill,
            key,
            Delivery::Keys(Keystroke::inserting(text)),
        )?;
        let name = operations::name_of(page, key)?;
        page.js::<()>(key.document, "focusOn", (key.node, "keep"))?;
        Ok((key, field.kind, name, value))
    })?;
    let secret = text.secret_name().is_some();
    let mut typed = false;
    let stayed = dispatch::send_input(page, Some(key), |page| {
        tracking::confine_typing(page, key, secret)?;
        replace_content(page, key, kind, &value, &mut typed)?;
        page.js::<bool>(key.document, "endTyping", NO_ARGS)
    });
    if stayed? == Some(false) || !typed {
        bail!(
            Failed,
            "{name} was not filled: the page took the focus from it first. No other field was \
             changed."
        );
    }
    let Some(held) = field::note_filled(page, key)? else {
        // A search box may well navigate, and a code box be replaced, as soon as it is full.
        field::note_unread(page, &name);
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
        page.notice(format!(
            "{name} draws only the lines in view, so only the end of the text was read back."
        ));
        Ok(())
    } else if is_reformatted(&value, &held.value) && !held.is_password {
        page.notice(format!("{name} reformatted the text to {shown}."));
        Ok(())
    } else {
        bail!(
            Failed,
            "{name} did not keep the text: it holds {shown}. If it is a masked field, type_text() \
             types key by key."
        )
    }
}

fn replace_content(
    page: &mut Page,
    key: Key,
    kind: FieldKind,
    value: &str,
    typed: &mut bool,
) -> Attempt<()> {
    if kind == FieldKind::Direct {
        *typed = true;
        return page.js(key.document, "setValue", (key.node, value));
    }
    page.js::<()>(key.document, "focusOn", (key.node, "all"))?;
    if kind == FieldKind::Editor {
        // A code editor draws only the lines in view, so it has to do the selecting itself.
        keyboard::press_chord(page, &chord("ControlOrMeta+a")?)?;
        page.js::<()>(key.document, "nextFrame", NO_ARGS)?;
    }
    *typed = true;
    if value.is_empty() {
        keyboard::press_chord(page, &[KeyPress::named("Backspace")?])
    } else {
        keyboard::insert_text(page, value)
    }
}

/// Whether `actual` says the same as `wanted` in another layout: case, spacing, or a mask's
/// separators.
pub fn is_reformatted(wanted: &str, actual: &str) -> bool {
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
