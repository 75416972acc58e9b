//! What a recipe takes and which ledger keys it will use, told without a browser.

use crate::bail;
use crate::base::{Budget, ErrorKind, Origin, Result, text};
use crate::script::{self, Access, Args, Host, Interpreter, Outcome, Outline, Value};
use crate::session::bindings::host;
use crate::store::{self, Home, Recipe, Subject};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

const FORECAST_TIME: Duration = Duration::from_secs(5);
/// A key may be made of what these give, and then differs from one run to the next.
const CHANGING: &[&str] = &[
    "now",
    "utcnow",
    "today",
    "time",
    "time_ns",
    "strftime",
    "monotonic",
    "perf_counter",
    "random",
    "randint",
    "randrange",
    "uniform",
    "choice",
    "choices",
    "sample",
    "shuffle",
];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Parameter {
    pub name: String,
    pub required: bool,
}

/// Parsing needs a thread with [`script::STACK_SIZE`].
pub struct Plan {
    pub recipe: Recipe,
    /// In the order in which the recipe reads them.
    pub parameters: Vec<Parameter>,
    outline: Outline,
}

/// The keys that a run will open.
pub struct Forecast {
    /// Each with the line that opens it.
    pub keys: Vec<(u32, String)>,
    /// There are no others, and the same arguments always give these.
    pub is_complete: bool,
}

/// A recipe in one line.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub about: String,
    pub parameters: Vec<Parameter>,
    pub url: Option<String>,
}

impl Plan {
    pub fn new(recipe: Recipe) -> Result<Self> {
        let outline = script::outline(&recipe.code, &host::names()).map_err(|failure| {
            ErrorKind::Script.error(format!("The recipe {} cannot be read. {failure}", recipe.name))
        })?;
        let mut parameters: Vec<Parameter> = Vec::new();
        for call in outline.calls.iter().filter(|it| it.name == "arg" && it.is_literal) {
            if !call.is_method && parameters.iter().all(|known| known.name != call.leading_text) {
                let name = call.leading_text.clone();
                parameters.push(Parameter { name, required: call.argument_count == 1 });
            }
        }
        Ok(Self { recipe, parameters, outline })
    }

    /// Where it goes first, as far as that is written out.
    pub fn url(&self) -> Option<String> {
        let goes = |name: &str| matches!(name, "goto" | "new_tab");
        let first = self.outline.calls.iter().find(|call| goes(&call.name))?;
        let has_whole_host = first.is_literal || first.leading_text.matches('/').count() > 2;
        let url = crate::page::complete_url(&first.leading_text).ok().filter(|_| has_whole_host)?;
        Origin::of(&url).is_some().then_some(url)
    }

    pub fn statement_lines(&self) -> &[u32] {
        &self.outline.statement_lines
    }

    /// It reads arguments whose names cannot be told beforehand.
    pub fn takes_any_argument(&self) -> bool {
        let reads_any = |call: &script::CallSite| {
            call.name == "getenv" || (call.name == "arg" && !call.is_literal)
        };
        self.outline.calls.iter().any(reads_any) || self.recipe.code.contains("os.environ")
    }

    /// Whether it says itself which steps cannot be undone.
    pub fn marks_commits(&self) -> bool {
        self.count_calls(&["commit", "intent"]) > 0 && self.count_calls(&["run_recipe"]) == 0
    }

    fn count_calls(&self, names: &[&str]) -> usize {
        self.outline.calls.iter().filter(|it| !it.is_method && names.contains(&&*it.name)).count()
    }

    pub fn refuse_unknown<'a>(&self, given: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let names = || self.parameters.iter().map(|parameter| parameter.name.as_str());
        let unknown = given.into_iter().find(|given| names().all(|name| name != *given));
        let Some(unknown) = unknown.filter(|_| !self.takes_any_argument()) else { return Ok(()) };
        let hint = match text::nearest(unknown, names()) {
            Some(near) => format!("Did you mean {near}?"),
            None if self.parameters.is_empty() => "It takes none.".into(),
            None => format!("It takes {}.", Vec::from_iter(names()).join(", ")),
        };
        let unknown = text::clip(unknown, 40);
        bail!(Usage, "{} has no argument {unknown:?}, so nothing ran. {hint}", self.recipe.name)
    }

    pub fn check_arguments(&self, given: &[&str]) -> Result<()> {
        self.refuse_unknown(given.iter().copied())?;
        let missing =
            self.parameters.iter().filter(|it| it.required && !given.contains(&&*it.name));
        let missing: Vec<&str> = missing.map(|parameter| parameter.name.as_str()).collect();
        let Some(first) = missing.first() else { return Ok(()) };
        bail!(
            Usage,
            "{} needs {}, so nothing ran. Give --arg {first}=VALUE, or {first}=… to run_recipe().",
            self.recipe.name,
            missing.join(" and ")
        )
    }

    /// Rehearses the recipe up to its first branch, with no page and no files.
    pub fn forecast(&self, arguments: &[(String, Value)]) -> Forecast {
        let expected = self.count_calls(&["commit", "intent"]);
        let mut host = KeyFinder { arguments, keys: Vec::new() };
        if expected > 0 {
            let end = self.outline.first_branch.unwrap_or(u32::MAX);
            Interpreter::new().rehearse(&self.recipe.code, end, &mut host);
        }
        let may_change = self.outline.calls.iter().any(|call| CHANGING.contains(&&*call.name));
        let is_complete = self.marks_commits() && host.keys.len() == expected && !may_change;
        Forecast { keys: host.keys, is_complete }
    }

    fn summary(self) -> Summary {
        let about = self.outline.docstring.trim().lines().next().unwrap_or_default();
        let (about, url) = (text::clip(&text::one_line(about), 200), self.url());
        Summary { name: self.recipe.name, about, parameters: self.parameters, url }
    }
}

/// The saved recipes. One that cannot be read says so in place of what it is about.
pub fn summaries(home: &Home) -> Result<Vec<Summary>> {
    let recipes = home.recipes();
    let summarize = |name: String| match recipes.get(&name).and_then(Plan::new) {
        Ok(plan) => plan.summary(),
        Err(error) => Summary { name, about: error.to_string(), parameters: Vec::new(), url: None },
    };
    Ok(recipes.names()?.into_iter().map(summarize).collect())
}

impl Summary {
    pub fn starts_on(&self, subject: &Subject) -> bool {
        self.url.as_deref().is_some_and(|url| subject.covers_url(url))
    }
}

/// As a signature: `add-page(title, body=…): Add a draft page`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written =
            |it: &Parameter| format!("{}{}", it.name, if it.required { "" } else { "=…" });
        let parameters: Vec<_> = self.parameters.iter().map(written).collect();
        let colon = if self.about.is_empty() { "" } else { ": " };
        write!(f, "{}({}){colon}{}", self.name, parameters.join(", "), self.about)
    }
}

/// The key in a call of `commit` or `intent`.
pub(super) fn key_opened_by(helper: &str, args: &Args) -> Option<String> {
    let place = match helper {
        "intent" => 0,
        "commit" => 1,
        _ => return None,
    };
    Some(argument(args, place, "key")?.as_str()?.into())
}

pub(super) fn argument<'a>(args: &'a Args, place: usize, name: &str) -> Option<&'a Value> {
    let by_name = || args.keywords.iter().find(|(key, _)| &**key == name).map(|(_, value)| value);
    args.positional.get(place).or_else(by_name)
}

/// A host under which nothing happens, and which notes the keys that would be opened.
struct KeyFinder<'a> {
    arguments: &'a [(String, Value)],
    keys: Vec<(u32, String)>,
}

impl Host for KeyFinder<'_> {
    fn budget(&self) -> Budget {
        Budget::new(FORECAST_TIME)
    }

    fn names(&self) -> Vec<&'static str> {
        host::names()
    }

    fn call(&mut self, name: &str, args: Args) -> Outcome<Value> {
        self.keys.extend(key_opened_by(name, &args).map(|key| (args.line, key)));
        let value = match name {
            "arg" => {
                let name = argument(&args, 0, "name").and_then(Value::as_str);
                let given = self.arguments.iter().find(|(given, _)| Some(given.as_str()) == name);
                given.map(|(_, value)| value).or(argument(&args, 1, "default")).cloned()
            }
            // It only goes into selectors, which are not looked at here.
            "escaped" => Some("".into()),
            // The helper spreads a list among its parts.
            "fingerprint" if args.positional.iter().all(|part| part.items().is_none()) => {
                let parts = args.positional.iter().map(Value::to_str);
                Some(store::fingerprint(&parts.collect::<Outcome<Vec<_>>>()?).into())
            }
            _ => None,
        };
        value.ok_or_else(|| not_rehearsed().into())
    }

    fn print(&mut self, _: &str) {}

    fn environment(&self) -> Vec<(String, String)> {
        host::environment(self.arguments)
    }

    fn sleep(&mut self, _: Duration, _: bool) -> Result<()> {
        Err(not_rehearsed())
    }

    fn open(&mut self, _: &str, _: Access) -> Result<PathBuf> {
        Err(not_rehearsed())
    }

    fn help(&mut self, _: Option<&str>) -> Result<String> {
        Err(not_rehearsed())
    }
}

pub(super) fn not_rehearsed() -> crate::base::Error {
    ErrorKind::Script.error("This step is not taken in a rehearsal.")
}
