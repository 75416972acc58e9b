//! `recipe` and `run`.

use super::browse::{self, Answer};
use super::{Context, Report, Scope, lines_or};
use crate::api::Arg;
use crate::api::wire::{RecipeRun, Work};
use crate::bail;
use crate::base::{ErrorKind, Origin, Result};
use crate::script::STACK_SIZE;
use crate::session::bindings::helpers;
use crate::session::bindings::recipe::{self, Plan, Summary};
use crate::store::{Home, Profile, Recipe, Site};
use serde::Serialize;
use std::path::PathBuf;
use std::{fmt, panic, thread};

#[derive(Debug, Serialize)]
pub struct RecipeList {
    pub recipes: Vec<Summary>,
}

pub fn list_recipes(context: &Context) -> Result<RecipeList> {
    Ok(RecipeList { recipes: summaries(&context.home)? })
}

pub(super) fn summaries(home: &Home) -> Result<Vec<Summary>> {
    with_script_stack(|| recipe::summaries(home))
}

impl Report for RecipeList {}

impl fmt::Display for RecipeList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |recipe: &Summary| match recipe.url.as_deref().and_then(Origin::of) {
            Some(origin) => format!("{recipe}  [{origin}]"),
            None => recipe.to_string(),
        };
        let none = "No recipes. Do a task once, then: recipe save NAME";
        f.write_str(&lines_or(self.recipes.iter().map(line), none))
    }
}

/// Prints as the code alone, so that it can be sent to a file.
#[derive(Debug, Serialize)]
pub struct ShownRecipe {
    #[serde(flatten)]
    pub recipe: Recipe,
    pub path: PathBuf,
}

pub fn show_recipe(context: &Context, name: &str) -> Result<ShownRecipe> {
    let recipes = context.home.recipes();
    Ok(ShownRecipe { recipe: recipes.get(name)?, path: recipes.path(name)? })
}

impl Report for ShownRecipe {}

impl fmt::Display for ShownRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.recipe.code.trim_end())
    }
}

#[derive(Debug, Serialize)]
pub struct RemovedRecipe {
    pub removed: PathBuf,
}

pub fn remove_recipe(context: &Context, name: &str) -> Result<RemovedRecipe> {
    Ok(RemovedRecipe { removed: context.home.recipes().remove(name)? })
}

impl Report for RemovedRecipe {}

impl fmt::Display for RemovedRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Removed {}.", self.removed.display())
    }
}

/// What `recipe save` makes a recipe of.
#[derive(Debug, Default)]
pub struct Recording {
    /// Steps of the history.
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub about: Option<String>,
    /// A script, in place of the history.
    pub code: Option<String>,
}

/// The scope's arguments are the values that become parameters.
pub fn save_recipe(
    context: &Context,
    scope: &Scope,
    name: &str,
    from: Recording,
) -> Result<Answer> {
    context.home.recipes().path(name)?;
    let step = |number: u32| Arg::Int(number.into());
    let values =
        scope.arguments.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into()));
    let arguments = [
        ("name", Some(name.into())),
        ("start", from.start.map(step)),
        ("end", from.end.map(step)),
        ("about", from.about.map(Arg::Text)),
        ("code", from.code.map(Arg::Text)),
        ("args", Some(Arg::Map(values.collect()))),
    ];
    let given = arguments.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    browse::call(context, scope, helpers::named("save_recipe")?.call(given.collect())?)
}

/// `word` is a saved recipe's name, or a path.
pub fn run_recipe(
    context: &Context,
    scope: &Scope,
    word: &str,
    from: Option<u32>,
) -> Result<Answer> {
    let plan = load(context, word)?;
    plan.check_arguments(&Vec::from_iter(scope.arguments.iter().map(|(name, _)| name.as_str())))?;
    from.map(|line| check_line(&plan, line)).transpose()?;
    let (profile, site) = place(context, scope, &plan)?;
    let run =
        RecipeRun { recipe: plan.recipe, word: word.into(), from, checks_login: true, row: None };
    browse::run(context, scope, &profile, site, Work::Recipe(run))
}

pub(super) fn load(context: &Context, word: &str) -> Result<Plan> {
    let recipe = match Recipe::is_path(word) {
        true => Recipe::read(&context.folder.join(word))?,
        false => context.home.recipes().get(word)?,
    };
    browse::check_script(&recipe.code)?;
    with_script_stack(|| Plan::new(recipe))
}

/// Unless the caller names them, the profile and the site follow from where the recipe goes first.
pub(super) fn place(
    context: &Context,
    scope: &Scope,
    plan: &Plan,
) -> Result<(Profile, Option<Site>)> {
    let origin = plan.url().as_deref().and_then(Origin::of);
    let profile = scope.profile(context, origin.as_ref())?;
    let is_there = |site: &Site| site.own_origins().any(|own| Some(own) == origin);
    let site = match scope.named_site(&profile)? {
        None => profile.account()?.sites.into_iter().find(is_there),
        named => named,
    };
    Ok((profile, site))
}

/// Starting inside a statement would skip the rest of it in silence.
fn check_line(plan: &Plan, line: u32) -> Result<()> {
    let (lines, Recipe { name, code }) = (plan.statement_lines(), &plan.recipe);
    let source = code.lines().nth((line as usize).saturating_sub(1));
    let is_between = source.is_some_and(|it| it.is_empty() || it.starts_with('#'));
    if !lines.contains(&line) && !is_between {
        let before = lines.iter().rfind(|start| **start < line).unwrap_or(&1);
        bail!(
            Usage,
            "No step of {name} starts at line {line}. One before it starts at line {before}."
        );
    }
    Ok(())
}

/// For parsing or rehearsing a script outside a session's thread.
pub(super) fn with_script_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let started = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = started
            .map_err(|cause| ErrorKind::Failed.error(format!("Cannot start a thread: {cause}.")))?;
        thread.join().unwrap_or_else(|fault| panic::resume_unwind(fault))
    })
}
