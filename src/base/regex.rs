//! What to say of a regular expression that does not compile.

/// The engine says only "error parsing pattern 0" of a Unicode property, for which we carry no tables.
pub fn complaint(source: &str, cause: &fancy_regex::Error) -> String {
    if source.split(r"\\").any(|part| part.contains(r"\p") || part.contains(r"\P")) {
        r"\p is not supported, as in Python. Use [^\W\d_] for any letter, or a range such as [가-힣]".into()
    } else {
        cause.to_string()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_property_gets_the_advice() {
        for (source, is_property) in [(r"\p{L}", true), (r"[\\\PL]", true), (r"\\p(", false), ("p(", false)] {
            let said = super::complaint(source, &fancy_regex::Regex::new(source).unwrap_err());
            assert_eq!(said.contains("any letter"), is_property, "{source}: {said}");
        }
    }
}
