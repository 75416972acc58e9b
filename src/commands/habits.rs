//! The words of agent-browser and of Playwright's CLI, which agents arrive knowing. Each stands for
//! a command of ours. A word that already means something here keeps that meaning.

use super::table::{optional, required};
use super::{Flag, Invocation, Operand, Syntax};
use crate::base::Result;
use crate::snapshot::Ref;
use crate::store::ProfileName;
use std::ffi::OsString;

/// How many of the matches of `find --css` are shown.
const MOST_MATCHES: usize = 20;

pub(super) struct Habit {
    word: &'static str,
    /// The command that it stands for.
    pub command: &'static str,
    /// In place of that command's own.
    operands: Option<&'static [Operand]>,
    /// Beside that command's own.
    flags: &'static [Flag],
    /// The values that the word implies.
    pub implied: &'static [(&'static str, &'static str)],
    /// In place of that command's own, as is the example.
    summary: Option<&'static str>,
    example: Option<&'static str>,
    /// Turns the values that were read into that command's.
    pub translate: fn(&mut Invocation) -> Result<()>,
}

const fn same(word: &'static str, command: &'static str) -> Habit {
    Habit {
        word,
        command,
        operands: None,
        flags: &[],
        implied: &[],
        summary: None,
        example: None,
        translate: |_| Ok(()),
    }
}

const SNAPSHOT_FLAGS: &[Flag] = &[
    Flag::switch("interactive", "").short('i'),
    Flag::option("selector", "TARGET", "").short('s'),
    Flag::switch("urls", "").short('u'),
    // Our snapshots are always compact.
    Flag::switch("compact", "").short('c'),
];

const HABITS: &[Habit] = &[
    Habit { translate: open, ..same("open", "open") },
    same("navigate", "goto"),
    same("go-back", "back"),
    same("go-forward", "forward"),
    Habit { flags: SNAPSHOT_FLAGS, ..same("snap", "snap") },
    Habit { flags: SNAPSHOT_FLAGS, ..same("snapshot", "snap") },
    Habit {
        operands: Some(&[optional("target"), optional("name")]),
        flags: &[
            Flag { alias: Some("full"), ..Flag::switch("full_page", "") },
            Flag { alias: Some("filename"), ..Flag::option("name", "FILE", "") },
        ],
        translate: screenshot,
        ..same("screenshot", "shot")
    },
    Habit {
        operands: Some(&[optional("t"), required("text")]),
        example: Some("e3 hello"),
        ..same("type", "type_text")
    },
    same("key", "press"),
    Habit { implied: &[("count", "2")], ..same("dblclick", "click") },
    Habit { implied: &[("on", "false")], example: Some("e4"), ..same("uncheck", "set_checked") },
    Habit { implied: &[("accept", "true")], example: Some(""), ..same("dialog-accept", "dialog") },
    Habit {
        implied: &[("accept", "false")],
        example: Some(""),
        ..same("dialog-dismiss", "dialog")
    },
    same("resize", "viewport"),
    same("tab-list", "pages"),
    same("tab-new", "new_tab"),
    same("tab-select", "use"),
    same("tab-close", "close_tab"),
    Habit {
        operands: Some(&[required("js"), optional("target")]),
        summary: Some("Run JavaScript in the page, or a function on the target."),
        example: Some("document.title"),
        translate: eval,
        ..same("eval", "exec")
    },
    Habit {
        operands: Some(&[required(FACTS), optional("target"), optional("attribute")]),
        summary: Some("Print one fact about the page or an element."),
        example: Some("text e12"),
        translate: get,
        ..same("get", "exec")
    },
    Habit {
        operands: Some(&[required(STATES), required("target")]),
        summary: Some("Print True or False."),
        example: Some("visible e12"),
        translate: is,
        ..same("is", "exec")
    },
];
const FACTS: &str = "text|value|html|attr|count|box|url|title";
const STATES: &str = "visible|enabled|checked";

const FIND_BY_CSS: Habit = Habit {
    operands: Some(&[]),
    flags: &[Flag::option("css", "SELECTOR", "")],
    summary: Some("Show the elements that a CSS selector matches, with refs."),
    example: Some("--css 'table a'"),
    translate: find_by_css,
    ..same("find", "exec")
};

impl Habit {
    pub fn find(word: &str, arguments: &[OsString]) -> Option<&'static Self> {
        let mut options =
            arguments.iter().filter_map(|it| it.to_str()).take_while(|it| *it != "--");
        if word == "find" && options.any(|it| it == "--css" || it.starts_with("--css=")) {
            return Some(&FIND_BY_CSS);
        }
        HABITS.iter().find(|habit| habit.word == word)
    }

    /// How it is written, given how its command is.
    pub fn syntax(&self, command: Syntax) -> Syntax {
        // A word that stands for a script is not given one.
        let is_script = |flag: &&Flag| ["code", "file", "resume", "confirmed"].contains(&flag.name);
        let own_flags = command.flags.iter().filter(|flag| !is_script(flag));
        Syntax {
            name: self.word,
            summary: self.summary.unwrap_or(command.summary),
            operands: self.operands.map_or(command.operands, <[Operand]>::to_vec),
            flags: self.flags.iter().chain(own_flags).copied().collect(),
            example: self.example.unwrap_or(command.example),
            ..command
        }
    }
}

/// A lone word that cannot be a profile's name may be an address.
fn open(line: &mut Invocation) -> Result<()> {
    let is_address = |word: &str| word.contains(['.', ':']) && ProfileName::parse(word).is_err();
    if line.value("url").is_none() && line.value("profile").is_some_and(is_address) {
        line.rename("profile", "url");
    }
    Ok(())
}

/// A lone word is the file, unless it is a ref.
fn screenshot(line: &mut Invocation) -> Result<()> {
    let is_file = |word: &str| Ref::parse(word).is_none();
    if line.value("name").is_none() && line.value("target").is_some_and(is_file) {
        line.rename("target", "name");
    }
    Ok(())
}

fn eval(line: &mut Invocation) -> Result<()> {
    let subject = line.value("target").map_or("page".into(), locator);
    let code = format!("{subject}.evaluate({})", literal(line.required("js")?));
    line.set("code", code);
    Ok(())
}

fn get(line: &mut Invocation) -> Result<()> {
    let code = match (line.required(FACTS)?, line.value("target"), line.value("attribute")) {
        ("url", None, None) => "page.url".into(),
        ("title", None, None) => "page.title()".into(),
        ("text", target, None) => format!("text({})", literal(target.unwrap_or("body"))),
        ("value", Some(target), None) => format!("{}.input_value()", locator(target)),
        ("html", Some(target), None) => format!("{}.inner_html()", locator(target)),
        ("count", Some(target), None) => format!("{}.count()", locator(target)),
        ("box", Some(target), None) => format!("print({}.bounding_box())", locator(target)),
        ("attr", Some(target), Some(name)) => {
            format!("print({}.get_attribute({}))", locator(target), literal(name))
        }
        _ => {
            return Err(line.mistake(
                "takes url or title; text, value, html, count or box with a target; or attr with \
                 a target and a name",
            ));
        }
    };
    line.set("code", code);
    Ok(())
}

fn is(line: &mut Invocation) -> Result<()> {
    let state = line.required(STATES)?;
    if !STATES.split('|').any(|known| known == state) {
        return Err(line.mistake("takes visible, enabled or checked"));
    }
    let code = format!("{}.is_{state}()", locator(line.required("target")?));
    line.set("code", code);
    Ok(())
}

fn find_by_css(line: &mut Invocation) -> Result<()> {
    let all = locator(&format!("css={}", line.required("css")?));
    let visible = format!("{all}.filter(visible=True)");
    // No variable is set, since the session keeps the agent's own.
    let code = format!(
        "print({all}.count(), 'match, of which', {visible}.count(), 'visible' + \
         ('; the first {MOST_MATCHES}:' if {visible}.count() > {MOST_MATCHES} else '.'))\n\
         '\\n'.join([snap(ref=match, limit=500) for match in {visible}.all()[:{MOST_MATCHES}]])"
    );
    line.set("code", code);
    Ok(())
}

fn locator(target: &str) -> String {
    format!("page.locator({})", literal(target))
}

/// Python reads a JSON string as the same text.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
