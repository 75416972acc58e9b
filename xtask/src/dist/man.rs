//! The man page, written from the tables of commands and settings.

use novi_browser::api::settings;
use novi_browser::base::release::Version;
use novi_browser::commands::Syntax;

const EXIT_CODES: [(&str, &str); 7] = [
    ("1", "The work failed"),
    ("2", "The call was malformed"),
    ("69", "A browser, program or host cannot be had"),
    ("73", "Others are using the profile"),
    ("75", "There is no room for another browser"),
    ("77", "Signed out"),
    ("78", "No such profile or site"),
];

pub fn page() -> String {
    let mut page =
        format!(".TH NOVI-BROWSER 1 \"\" \"novi-browser {}\"\n.nh\n.ad l\n", Version::own());
    page += ".SH NAME\nnovi\\-browser \\- a browser for AI agents that keeps its logins\n";
    page += ".SH SYNOPSIS\n.B novi\\-browser\nCOMMAND [ARGUMENTS]\n.SH COMMANDS\n";
    for command in Syntax::all() {
        page += &format!(".SS {}\n{}\n", text(&command.usage()), text(command.summary));
        page.extend(command.explained_operands().map(|(label, help)| item(&label, help)));
        page.extend(command.listed_flags().map(|flag| item(&flag.label(), flag.doc)));
        page += &format!(".PP\nExample: {}\n", text(&command.example()));
    }
    page += ".SH ENVIRONMENT\n";
    page.extend(settings::ALL.iter().map(|setting| item(setting.variable, setting.doc)));
    page += ".SH EXIT STATUS\n";
    page.extend(EXIT_CODES.map(|(code, meaning)| item(code, meaning)));
    page
}

fn item(term: &str, meaning: &str) -> String {
    format!(".TP\n\\fB{}\\fR\n{}\n", text(term), text(meaning))
}

/// As plain text for roff, also at the start of a line.
fn text(plain: &str) -> String {
    let escape = |letter| match letter {
        '\\' => r"\e".to_owned(),
        '-' => r"\-".to_owned(),
        '\'' => r"\(aq".to_owned(),
        '"' => r"\(dq".to_owned(),
        '`' => r"\(ga".to_owned(),
        '~' => r"\(ti".to_owned(),
        ' '..='~' => letter.to_string(),
        _ => format!(r"\[u{:04X}]", u32::from(letter)),
    };
    format!(r"\&{}", plain.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_never_read_as_a_request() {
        assert_eq!(text(".a \\n '--é'"), r"\&.a \en \(aq\-\-\[u00E9]\(aq");
        assert_eq!(page().matches("\n.SS ").count(), Syntax::all().count());
    }
}
