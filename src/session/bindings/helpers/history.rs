//! The helpers that show a session's steps, and keep them as a recipe.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::page::escape_in_selector;
use crate::script::{self, Host, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::host::ScriptHost;
use crate::session::bindings::{Kind, Param, values};
use crate::session::files;
use crate::session::history::{self, Blanks};
use crate::session::request::Request;

const START: Param = Param::optional("start", Kind::Count, "The number of the first step");
const END: Param = Param::optional("end", Kind::Count, "The number of the last step");

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "history",
        group: Group::Script,
        doc: "This session's steps, numbered, as Python with selectors that last.",
        params: &[START, END],
        example: "history()",
        command: Some(""),
        run: |request, args| {
            Ok(history::listing(request, args.get("start")?, args.get("end")?)?.into())
        },
    },
    Helper {
        name: "save_recipe",
        group: Group::Script,
        doc: "Save the steps of history(), or code, as a recipe with checks. Each of args names a \
              value that the steps used, and becomes a parameter.",
        params: &[
            Param::required("name", Kind::Text, "The recipe's name, such as add-page"),
            START,
            END,
            Param::text("about", "", "What it does, in one line"),
            Param::optional("code", Kind::Text, "A script to save instead of the steps"),
            Param::keywords("args", "Each parameter, with the value that the steps used"),
        ],
        example: "save_recipe('add-page', start=3, about='Add a draft page', title='Week 52')",
        command: None,
        run: save_recipe,
    },
    Helper {
        name: "escaped",
        group: Group::Script,
        doc: "The text as it is written between a selector's quotes.",
        params: &[Param::required("text", Kind::Typed, "Any text that is not blank")],
        example: "click(f'role=link \"{escaped(title)}\"')",
        command: None,
        run: escaped,
    },
];

fn save_recipe(request: &mut Request, args: &Arguments) -> Result<Value> {
    let name: &str = args.get("name")?;
    let recipes = request.worker.profile.home().recipes();
    let path = recipes.path(name)?;
    let mut given = Vec::new();
    for (name, value) in args.get::<&Value>("args")?.entries().unwrap_or_default() {
        if !matches!(value, Value::Str(_) | Value::Int(_) | Value::Float(_)) {
            let value = values::describe(&value);
            bail!(Usage, "The argument {name} is text or a number, not {value}.");
        }
        given.push((name.to_string(), value.to_string()));
    }
    let names = ScriptHost(request).names();
    let about = args.get("about")?;
    let (code, notices) = match args.get::<Option<&str>>("code")? {
        Some(_) if args.given("start") || args.given("end") || !given.is_empty() => bail!(
            Usage,
            "code is saved as it is, so it takes no range and no arguments. Read those with \
             arg('name') in it."
        ),
        Some(code) => (history::own_recipe(request, code, about)?, Vec::new()),
        None => {
            let blanks = Blanks::new(given, |name| names.contains(&name))?;
            let range = (args.get("start")?, args.get("end")?);
            let written = history::write_recipe(request, name, range, about, blanks)?;
            (written.code, written.notices)
        }
    };
    if let Err(rejection) = script::check(&code, &names) {
        let script::Rejection { line, message, .. } = rejection;
        bail!(Usage, "The recipe was not saved. Line {line}: {message}");
    }
    // The earlier one may have been edited by hand.
    if recipes.exists(name) && !recipes.get(name).is_ok_and(|earlier| earlier.code == code) {
        let kept = path.with_extension("py.bak");
        files::copy(&path, &kept)?;
        request.notice(format!("The earlier recipe of this name is now {}.", kept.display()));
    }
    recipes.save(name, &code)?;
    for notice in notices {
        let notice = request.worker.redacted_log(&notice);
        request.notice(notice);
    }
    Ok(format!("Saved {}\n\n{}", path.display(), code.trim_end()).into())
}

/// Blank text would match any row.
fn escaped(_: &mut Request, args: &Arguments) -> Result<Value> {
    match args.get::<&Value>("text")?.as_str() {
        Some(text) if !text.trim().is_empty() => Ok(escape_in_selector(text).into()),
        _ => bail!(Usage, "escaped() needs text that is not blank: it names an element."),
    }
}
