//! The helpers that read the page.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::page::SnapshotOptions;
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Omitted, Param, values};
use crate::session::files;
use crate::session::request::Request;

const PAGE: Param = Param::count("page", 1, "Which part of a long answer to show, from 1");

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "snap",
        group: Group::Read,
        doc: "The page as lines with refs. limit=0 shows all; the command answers in one line if \
             nothing changed, unless full.",
        params: &[
            Param::optional("selector", Kind::Any, "Show only what is inside this element"),
            Param::flag("interactive", false, "Show only what can be clicked or filled"),
            Param::optional("ref", Kind::Target, "Show only what is inside this ref"),
            Param::count("limit", 10_000, "The most characters to show; 0 shows all"),
            PAGE,
            Param::flag("urls", false, "Show where links lead"),
            Param::flag("full", false, "Show the page even if nothing changed"),
        ],
        example: "snap(interactive=True)",
        command: Some("--interactive"),
        run: snap,
    },
    Helper {
        name: "diff",
        group: Group::Read,
        doc: "What changed since the last view or diff that was printed.",
        params: &[],
        example: "diff()",
        command: Some(""),
        run: diff,
    },
    Helper {
        name: "find",
        group: Group::Read,
        doc: "Search the whole page, frames included, for text or a /pattern/. Returns the \
             matching lines with refs.",
        params: &[
            Param::required("text", Kind::Pattern, "The text or /pattern/ to look for"),
            Param::optional("role", Kind::Text, "Only elements of this role, such as button"),
            Param::flag("scroll", false, "Scroll through lists that draw only the part in view"),
        ],
        example: "find('Invoice 17')",
        command: Some("'Invoice 17'"),
        run: find,
    },
    Helper {
        name: "text",
        group: Group::Read,
        doc: "An element's visible text, or a field's value.",
        params: &[
            Param::required(
                "selector",
                Kind::Selector,
                "The element to read; by default the whole page",
            )
            .or(Omitted::Text("body")),
            Param::count("limit", 3000, "The most characters to give; 0 gives all"),
        ],
        example: "text('#total')",
        command: Some("'#total'"),
        run: text,
    },
    Helper {
        name: "read",
        group: Group::Read,
        doc: "The main content as Markdown, or a PDF's text. follow gives only what was added \
             since the last such call.",
        params: &[
            Param::optional("t", Kind::Target, "An element or a URL; by default the main content"),
            PAGE,
            Param::flag("follow", false, "Give only what was added since the last such call"),
            Param::optional(
                "stable",
                Kind::Any,
                "First wait until nothing has changed for so long",
            ),
            Param::flag("urls", true, "Show where links lead"),
        ],
        example: "read()",
        command: Some("--page 2"),
        run: read,
    },
    Helper {
        name: "table",
        group: Group::Read,
        doc: "All of a table's rows, as dicts by column name. Scrolls through a virtual grid.",
        params: &[
            Param::required("t", Kind::Target, "The table or grid"),
            Param::optional(
                "limit",
                Kind::Count,
                "The most rows to give; 0 gives all. By default scrolling stops at 10,000",
            ),
            Param::optional("csv", Kind::Text, "Write the rows to this file, and give its path"),
        ],
        example: "table('e12')",
        command: Some("e12"),
        run: table,
    },
    Helper {
        name: "frames",
        group: Group::Read,
        doc: "The page and its visible frames: url, name and ref.",
        params: &[],
        example: "frames()",
        command: Some(""),
        run: frames,
    },
];

fn snap(request: &mut Request, args: &Arguments) -> Result<Value> {
    // snap(5000) can only mean a limit.
    let (selector, limit) = match args.get::<&Value>("selector")? {
        Value::Int(_) => (None, args.get("selector")?),
        Value::None | Value::Str(_) | Value::Object(_) => {
            (args.optional_target("selector")?, args.get("limit")?)
        }
        other => bail!(
            Usage,
            "snap() takes a selector or a limit first, not {}.",
            values::describe(other)
        ),
    };
    let options = SnapshotOptions {
        target: args.optional_target("ref")?.or(selector),
        interactive: args.get("interactive")?,
        limit,
        page: args.get("page")?,
        urls: args.get("urls")?,
        skip_unchanged: args.is_command() && !args.get::<bool>("full")?,
        fold_landmarks: false,
    };
    request.browse(|page| {
        if args.is_printed() {
            return Ok(page.snap(&options)?.into());
        }
        let diff = page.has_been_seen().then(|| page.diff()).transpose()?;
        let tree = page.snap(&options)?;
        let diff = diff.unwrap_or_else(|| tree.clone());
        Ok(Value::text_with(tree.clone(), vec![("tree", tree.into()), ("diff", diff.into())]))
    })
}

fn diff(request: &mut Request, _: &Arguments) -> Result<Value> {
    request.browse(|page| Ok(page.diff()?.into()))
}

fn find(request: &mut Request, args: &Arguments) -> Result<Value> {
    let Some(pattern) = values::pattern(args.get("text")?)? else {
        bail!(Usage, "find() needs the text to look for.")
    };
    request.browse(|page| Ok(page.find(pattern, args.get("role")?, args.get("scroll")?)?.into()))
}

fn text(request: &mut Request, args: &Arguments) -> Result<Value> {
    let target = args.target("selector")?;
    request.browse(|page| Ok(page.text(&target, args.get("limit")?)?.into()))
}

fn read(request: &mut Request, args: &Arguments) -> Result<Value> {
    let is_address = |text: &&str| super::capture::is_address(text) || text.starts_with("file:");
    if let Some(url) = args.get::<&Value>("t")?.as_str().filter(is_address) {
        let (number, urls) = (args.get("page")?, args.get("urls")?);
        return request.browse(|page| Ok(page.read_address(url, number, urls)?.into()));
    }
    let target = args.optional_target("t")?;
    super::wait::until_stable(request, args)?;
    if args.get("follow")? {
        return request.browse(|page| Ok(page.read_on(target.as_ref(), args.get("urls")?)?.into()));
    }
    request
        .browse(|page| Ok(page.read(target.as_ref(), args.get("page")?, args.get("urls")?)?.into()))
}

fn table(request: &mut Request, args: &Arguments) -> Result<Value> {
    let target = args.target("t")?;
    let path = match args.get::<Option<&str>>("csv")? {
        Some(name) => Some(request.page().file("write", name)?),
        None => None,
    };
    let table = request.browse(|page| page.table(&target, args.get("limit")?))?;
    if let Some(path) = path {
        files::write(&path, &table.to_csv(|text| request.worker.redacted(text))?)?;
        return Ok(path.display().to_string().into());
    }
    let named = |row: Vec<String>| {
        Value::dict(table.columns.iter().cloned().zip(row.into_iter().map(Value::from)))
    };
    Ok(Value::list(table.rows.into_iter().map(named)))
}

fn frames(request: &mut Request, _: &Arguments) -> Result<Value> {
    let frames = request.browse(|page| page.frames())?;
    Ok(Value::list(frames.into_iter().map(|frame| {
        Value::dict([
            ("url", frame.url.into()),
            ("name", frame.name.into()),
            ("ref", frame.element.into()),
        ])
    })))
}
