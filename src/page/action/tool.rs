//! The WebMCP tools that pages offer, and calling one.

use super::dispatch;
use crate::bail;
use crate::base::text::{clip, nearest, one_line};
use crate::base::{Result, after};
use crate::cdp::page::FrameId;
use crate::cdp::webmcp::{InvokeTool, Tool, ToolResponded};
use crate::cdp::{Event, TargetId};
use crate::page::fault::Fault;
use crate::page::guard::{Control, permit};
use crate::page::runtime::{calls, documents};
use crate::page::{Page, Tabs};
use crate::store::Action as PolicyAction;
use serde_json::Value;
use std::time::Duration;

const MOST_TOOLS: usize = 500;
const ANSWER_TIME: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct PageTools {
    offered: Vec<Tool>,
    /// One call is under way at a time, so only the newest answer is kept.
    last_answer: Option<ToolResponded>,
}

impl PageTools {
    pub fn forget_document(&mut self, frame: &FrameId) {
        self.offered.retain(|tool| tool.frame_id != *frame);
    }
}

pub fn on_event(tabs: &mut Tabs, tab: &TargetId, event: Event) {
    match event {
        Event::ToolsAdded(added) => {
            if tools_in(tabs, tab).next().is_none() && tabs.targets.is_current(tab) {
                tabs.notice("The page offers WebMCP tools. page_tools() lists them.");
            }
            let offered = &mut tabs.page_tools.offered;
            offered.extend(added.tools);
            offered.truncate(MOST_TOOLS);
        }
        Event::ToolsRemoved(removed) => tabs.page_tools.offered.retain(|tool| {
            !removed.tools.iter().any(|it| it.name == tool.name && it.frame_id == tool.frame_id)
        }),
        Event::ToolResponded(answer) => tabs.page_tools.last_answer = Some(answer),
        _ => {}
    }
}

fn tools_in<'a>(tabs: &'a Tabs, tab: &TargetId) -> impl Iterator<Item = &'a Tool> {
    let is_there = move |tool: &&Tool| {
        tabs.targets.frame(&tool.frame_id).is_some_and(|frame| frame.tab == *tab)
    };
    tabs.page_tools.offered.iter().filter(is_there)
}

/// Those of the current tab and its frames.
pub fn list(page: &mut Page) -> Result<Vec<Tool>> {
    if !page.tabs.options.webmcp {
        bail!(Usage, "WebMCP is off. Set NOVI_BROWSER_WEBMCP=1, and then use `restart`.");
    }
    documents::top_document(page)?;
    let tab = page.tab_id()?;
    Ok(tools_in(page.tabs, &tab).cloned().collect())
}

/// Gives the tool's output.
pub fn call(page: &mut Page, name: &str, input: &Value) -> Result<Value> {
    let tool = permit::until_permitted(page, |page| {
        let tool = find(page, name, input)?;
        let control = control_of(&tool, input);
        let mut planned = permit::plan_input(page, PolicyAction::Click, control.clone());
        planned.reach.clicks.push(control);
        permit::check_planned_input(page, planned).map(|()| tool)
    })?;
    let session = page.tabs.targets.frame(&tool.frame_id).ok_or_else(Fault::gone)?.session.clone();
    let submits = tool.annotations.as_ref().is_some_and(|it| it.autosubmit);
    let only_fills = tool.backend_node_id.is_some() && !submits;
    let is_answer = |id: &str, answer: &ToolResponded| answer.invocation_id == id;
    let id = dispatch::send_input(page, None, |page| {
        let invoke = InvokeTool { frame_id: &tool.frame_id, tool_name: name, input };
        let id = page.call(&session, &invoke)?.invocation_id;
        calls::wait_until(page, after(ANSWER_TIME), |tabs| {
            let answer = tabs.page_tools.last_answer.as_ref();
            only_fills || tabs.is_frozen() || answer.is_some_and(|it| is_answer(&id, it))
        })?;
        Ok(id)
    })?;
    let answer = page.tabs.page_tools.last_answer.take();
    match answer.filter(|answer| id.is_some_and(|id| is_answer(&id, answer))) {
        Some(answer) if answer.status == "Completed" => Ok(answer.output.unwrap_or_default()),
        Some(ToolResponded { status, error_text, exception, .. }) => {
            let thrown = exception.and_then(|thrown| thrown.description);
            let why = thrown.or(error_text).filter(|why| !why.is_empty()).unwrap_or(status);
            let why = clip(why.lines().next().unwrap_or_default(), 300);
            bail!(Failed, "The tool {name} was called, and failed: {why}")
        }
        None if only_fills => {
            page.notice("The tool filled in a form and sent nothing. Click its submit button.");
            Ok(Value::Null)
        }
        None if page.tabs.dialogs.is_open() => Ok(Value::Null),
        None => bail!(
            Uncertain,
            "The tool {name} was called, and has not answered. Check before you repeat it."
        ),
    }
}

/// Chrome does not check the input against the tool's schema.
fn find(page: &mut Page, name: &str, input: &Value) -> Result<Tool> {
    let tools = list(page)?;
    let named: Vec<&Tool> = tools.iter().filter(|tool| tool.name == name).collect();
    let tool = match named[..] {
        [tool] => tool,
        [] => {
            let near = nearest(name, tools.iter().map(|tool| tool.name.as_str()));
            let hint = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
            bail!(Usage, "The page has no tool {name:?}.{hint} page_tools() lists them.")
        }
        _ => bail!(Failed, "Several frames offer a tool {name:?}. goto() the one that you mean."),
    };
    let required = tool.input_schema.as_ref().and_then(|schema| schema["required"].as_array());
    let mut required = required.into_iter().flatten().filter_map(Value::as_str);
    if let Some(missing) = required.find(|key| input.get(key).is_none()) {
        bail!(Usage, "The tool {name} needs {:?}, so it was not called.", clip(missing, 60));
    }
    Ok(tool.clone())
}

/// The policy's patterns look for words, which `deleteAccount` and `send_mail` run together.
fn control_of(tool: &Tool, input: &Value) -> Control {
    let mut words = String::new();
    for c in tool.name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    Control {
        role: "tool".into(),
        name: tool.name.clone(),
        text: Some(one_line(&words)).filter(|words| *words != tool.name),
        context: clip(&input.to_string(), 2000),
    }
}
