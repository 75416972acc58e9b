//! Telling a field that has laid a text out in its own way from one that has changed it.

/// Whether `actual` says the same as `wanted` in another layout: case, spacing, or a mask's
/// separators.
pub fn is_reformatted(wanted: &str, actual: &str) -> bool {
    let without = |text: &str, marks: &str| -> String {
        text.chars()
            .filter(|c| !c.is_whitespace() && !marks.contains(*c))
            .flat_map(char::to_lowercase)
            .collect()
    };
    if wanted.trim().contains('\n') || actual.trim().contains('\n') {
        // Indentation carries meaning.
        let lines = |text: &str| -> Vec<String> {
            text.trim_end().lines().map(|line| line.trim_end().to_lowercase()).collect()
        };
        return lines(wanted) == lines(actual);
    }
    if without(wanted, "") == without(actual, "") {
        return true;
    }
    if is_same_with_decimal_comma(wanted, actual) {
        return true;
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

/// Whether `actual` is the amount `wanted`, written as in "1.234,5".
fn is_same_with_decimal_comma(wanted: &str, actual: &str) -> bool {
    let swapped = |text: &str| -> String {
        let swap = |c| match c {
            '.' => Some(','),
            ',' => Some('.'),
            c if char::is_whitespace(c) => None,
            c => Some(c),
        };
        text.chars().filter_map(swap).collect()
    };
    // "1.234" and "1,234" are amounts in either style, and are taken in the English one.
    let Some(actual) = amount(&swapped(actual)).filter(|_| amount(actual).is_none()) else {
        return false;
    };
    amount(wanted).or_else(|| amount(&swapped(wanted))) == Some(actual)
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
            ("1234,5", "1.234,5"),
            ("1234.5", "1 234,50 €"),
            ("1234567", "1.234.567"),
            ("a \n  b\n", "a\n  b"),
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
            ("if a:\n  b\nc", "if a:\n  b\n  c"),
            ("1234.5", "12.345"),
            ("1234,5", "12.345,00"),
            ("a@b.c", "ab.c"),
            ("...", ""),
            ("41111111111111111112", "41111111111111111113"),
        ] {
            assert!(!is_reformatted(wanted, actual), "{wanted} as {actual}");
        }
    }
}
