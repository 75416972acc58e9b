//! The helpers about scripts themselves.

use super::{Group, Helper};
use crate::base::Result;
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, playwright};
use crate::session::request::Request;

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "more",
        group: Group::Script,
        doc: "The next part of the output that was last cut.",
        params: &[],
        example: "more()",
        command: None,
        run: more,
    },
    Helper {
        name: "help",
        group: Group::Script,
        doc: "List the helpers, or explain one.",
        params: &[Param::optional(
            "name",
            Kind::Any,
            "A helper, an object or a method such as Page.goto",
        )],
        example: "help('click')",
        command: None,
        run: help,
    },
];

fn more(request: &mut Request, _: &Arguments) -> Result<Value> {
    let part = request.session.cut_output.next_part();
    request.output.allow(&part);
    Ok(part.into())
}

fn help(_: &mut Request, args: &Arguments) -> Result<Value> {
    Ok(help_text(args.get("name")?)?.into())
}

pub fn help_text(topic: Option<&str>) -> Result<String> {
    let Some(topic) = topic else {
        return Ok(format!(
            "{}\nA target t is a ref ('e12') or a selector (CSS, text=, role=, xpath=), or a \
             locator. Playwright's page, ctx and expect are there too: see help('Page'). \
             help('click') explains one helper.",
            super::overview()
        ));
    };
    if super::find(topic).is_none()
        && let Some(text) = playwright::help(topic)
    {
        return Ok(text);
    }
    let helper = super::named(topic)?;
    let params = helper.signature().params_help();
    Ok(format!("{helper}\n{}{params}\nExample: {}", helper.doc, helper.example))
}
