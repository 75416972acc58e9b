//! The helpers that give a script its arguments, and list and run recipes.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::script::{Access, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, recipe};
use crate::session::request::Request;
use crate::store::Recipe;

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "arg",
        group: Group::Script,
        doc: "The text given for a parameter, by --arg name=value, a row or run_recipe().",
        params: &[
            Param::required("name", Kind::Text, "The parameter's name"),
            Param::optional("default", Kind::Any, "Its value if none was given"),
        ],
        example: "title = arg('title', 'Untitled')",
        command: None,
        run: arg,
    },
    Helper {
        name: "recipes",
        group: Group::Script,
        doc: "The saved recipes, a line each. Look for one before working a task out.",
        params: &[],
        example: "recipes()",
        command: None,
        run: recipes,
    },
    Helper {
        name: "run_recipe",
        group: Group::Script,
        doc: "Run a recipe and return its result. It stops at the first step that does not hold.",
        params: &[
            Param::required("name", Kind::Text, "A saved recipe, or the path of a .py file"),
            Param::keywords("args", "The recipe's arguments"),
        ],
        example: "run_recipe('add-page', title='Week 53')",
        command: None,
        run: run_recipe,
    },
    Helper {
        name: "tolerate",
        group: Group::Script,
        doc: "In a recipe: an error or message that the last step brought up is expected, and does \
             not stop the run.",
        params: &[Param::required("text", Kind::Pattern, "Words of its notice, or a /pattern/")],
        example: "tolerate('Passwords do not match')",
        command: None,
        // A recipe's host acts on it. Any other script goes on after an error anyway.
        run: |_, _| Ok(Value::None),
    },
];

fn arg(request: &mut Request, args: &Arguments) -> Result<Value> {
    let name: &str = args.get("name")?;
    match request.arguments.iter().find(|(given, _)| given == name) {
        Some((_, value)) => Ok(value.clone()),
        None if args.is_written("default") => Ok(args.get::<&Value>("default")?.clone()),
        None => bail!(
            Usage,
            "No value was given for {name:?}. Add --arg {name}=VALUE, or a default: arg({name:?}, \
             'VALUE')."
        ),
    }
}

fn recipes(request: &mut Request, _: &Arguments) -> Result<Value> {
    let summaries = recipe::summaries(request.worker.profile.home())?;
    if summaries.is_empty() {
        return Ok("No recipes. save_recipe() makes one from the history.".into());
    }
    Ok(Vec::from_iter(summaries.iter().map(ToString::to_string)).join("\n").into())
}

fn run_recipe(request: &mut Request, args: &Arguments) -> Result<Value> {
    let word: &str = args.get("name")?;
    let recipe = match Recipe::is_path(word) {
        true => Recipe::read(&request.allowed_path(word, Access::Read)?)?,
        false => request.worker.profile.home().recipes().get(word)?,
    };
    let given = args.get::<&Value>("args")?.entries().unwrap_or_default();
    let arguments = given.into_iter().filter(|(_, value)| !value.is_none()).map(|(name, value)| {
        // As on the command line, so that both make the same key and the same selectors.
        let is_number = matches!(value, Value::Int(_) | Value::Float(_));
        (name.to_string(), if is_number { value.to_string().into() } else { value })
    });
    recipe::run_nested(request, recipe, word, arguments.collect())
}
