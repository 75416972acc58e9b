//! The helpers that list, open, choose and close tabs.

use super::{Group, Helper};
use crate::api::limits::SHOWN_URL_CHARS;
use crate::base::Result;
use crate::base::text::clip;
use crate::page::{Page, SnapshotOptions, TabInfo};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::request::Request;

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "pages",
        group: Group::Tabs,
        doc: "This session's tabs, then the other sessions'.",
        params: &[],
        example: "pages()",
        command: Some(""),
        run: pages,
    },
    Helper {
        name: "use",
        group: Group::Tabs,
        doc: "Make a tab current. force takes another session's.",
        params: &[
            Param::required("index", Kind::Count, "The tab's number in pages"),
            Param::flag("force", false, "Take the tab even if it is another session's"),
        ],
        example: "use(0)",
        command: Some("0"),
        run: use_tab,
    },
    Helper {
        name: "new_tab",
        group: Group::Tabs,
        doc: "Open a tab and make it current.",
        params: &[Param::optional(
            "url",
            Kind::Text,
            "The address to open; by default a blank page",
        )],
        example: "new_tab('example.com')",
        command: Some("example.com"),
        run: new_tab,
    },
    Helper {
        name: "close_tab",
        group: Group::Tabs,
        doc: "Close a tab; by default the current one.",
        params: &[Param::optional("index", Kind::Count, "The tab's number in pages")],
        example: "close_tab()",
        command: Some(""),
        run: close_tab,
    },
];

fn pages(request: &mut Request, args: &Arguments) -> Result<Value> {
    let tabs = request.browse(|page| page.pages())?.into_iter().enumerate();
    if args.is_command() {
        let lines: Vec<_> = tabs.map(|(index, tab)| tab_line(index, &tab)).collect();
        return Ok(lines.join("\n").into());
    }
    Ok(Value::list(tabs.map(|(index, tab)| {
        Value::dict([
            ("index", index.into()),
            ("url", tab.url.into()),
            ("title", tab.title.into()),
            ("current", tab.current.into()),
            ("own", (!tab.foreign).into()),
        ])
    })))
}

fn tab_line(index: usize, tab: &TabInfo) -> String {
    let whose = if tab.current {
        " (current)"
    } else if tab.foreign {
        " (another session's)"
    } else {
        ""
    };
    format!("{index}{whose}: [{}] {}", clip(&tab.url, SHOWN_URL_CHARS), tab.title)
}

fn use_tab(request: &mut Request, args: &Arguments) -> Result<Value> {
    change_tab(request, args, |page| page.use_tab(args.get("index")?, args.get("force")?))
}

fn new_tab(request: &mut Request, args: &Arguments) -> Result<Value> {
    change_tab(request, args, |page| page.new_tab(args.get("url")?))
}

/// Shows the tab that `change` makes current. Playwright's `page` stands for it from now on.
fn change_tab(
    request: &mut Request,
    args: &Arguments,
    change: impl FnOnce(&mut Page) -> Result<()>,
) -> Result<Value> {
    let view = request.browse(|page| {
        change(page)?;
        page.snap(&SnapshotOptions {
            skip_unchanged: args.is_printed(),
            ..SnapshotOptions::default()
        })
    })?;
    request.playwright.follow_current_tab();
    Ok(view.into())
}

fn close_tab(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.browse(|page| page.close_tab(args.get("index")?))?;
    Ok(Value::None)
}
