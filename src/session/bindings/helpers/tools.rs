//! The helpers for the WebMCP tools that a page offers.

use super::{Group, Helper};
use crate::base::Result;
use crate::base::text::{clip, one_line};
use crate::page::Action;
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param};
use crate::session::request::Request;
use serde_json::{Value as Json, json};

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "page_tools",
        group: Group::Tools,
        doc: "The page's WebMCP tools: name, description and input. Needs NOVI_BROWSER_WEBMCP=1.",
        params: &[],
        example: "page_tools()",
        command: Some(""),
        run: page_tools,
    },
    Helper {
        name: "call_tool",
        group: Group::Tools,
        doc: "Call one of the page's WebMCP tools, and wait for what it does. Returns its output.",
        params: &[
            Param::required("name", Kind::Text, "The tool's name"),
            Param::keywords("args", "The tool's input"),
        ],
        example: "call_tool('search', query='tea')",
        command: Some("search --args '{\"query\": \"tea\"}'"),
        run: call_tool,
    },
];

fn page_tools(request: &mut Request, _: &Arguments) -> Result<Value> {
    let tools = request.browse(|page| page.tools())?.into_iter().map(|tool| {
        let description = clip(&one_line(&tool.description), 1000);
        json!({ "name": tool.name, "description": description, "input": tool.input_schema })
    });
    Ok(Json::from_iter(tools).into())
}

fn call_tool(request: &mut Request, args: &Arguments) -> Result<Value> {
    let input = args.get::<&Value>("args")?.to_json()?;
    let input = if input.is_null() { json!({}) } else { input };
    let action = Action::CallTool { name: args.get::<&str>("name")?.into(), input };
    request.browse(|page| {
        let output = Value::from(plain(page.perform(&action)?.tool_output));
        if !args.is_printed() {
            return Ok(output);
        }
        let changes = page.changes_after(&action)?;
        Ok(if output.is_none() { changes } else { format!("{output}\n{changes}") }.into())
    })
}

/// MCP wraps text in a list of parts, and a form that has led to another page gives an empty list.
fn plain(output: Json) -> Json {
    if output == json!([]) {
        return Json::Null;
    }
    let has_only_parts = output.as_object().is_some_and(|fields| fields.len() == 1);
    let parts = output["content"].as_array().filter(|_| has_only_parts);
    let texts: Option<Vec<&str>> =
        parts.and_then(|parts| parts.iter().map(|part| part["text"].as_str()).collect());
    texts.map(|texts| texts.join("\n").into()).unwrap_or(output)
}
