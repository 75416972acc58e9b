//! The pages that a client knows of: the session's tabs, their popups, and their frames and
//! workers.
//!
//! Two things are played rather than passed on. A context that a client creates is only a label on
//! tabs, which share the session's cookies. And the `tab` target that Puppeteer wants above each
//! page is made up here, because Chrome does not say which page a real one holds.

use super::Task;
use super::client::{CallId, Client};
use crate::bail;
use crate::base::{Result, id};
use crate::cdp::runtime::RunIfWaitingForDebugger;
use crate::cdp::target::{AttachToTarget, DetachFromTarget, SetAutoAttach};
use crate::cdp::{SessionId, TargetId};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// Turns a page's target id or session id into that of its made-up tab.
const TAB_PREFIX: &str = "tab-";
pub const SHARED_COOKIES: &str = "The script has two browser contexts open. They share this session's cookies and storage; for \
     another identity, use another profile or an isolated session.";

#[derive(Default)]
pub struct Targets {
    tabs: HashMap<TargetId, Tab>,
    /// The latest description of every page in the browser.
    descriptions: HashMap<TargetId, Value>,
    /// The client's sessions on pages, frames and workers.
    sessions: HashMap<SessionId, TargetId>,
    browser_sessions: HashSet<SessionId>,
    /// The client has asked to attach to these, and Chrome has not yet reported it.
    expected: Vec<TargetId>,
    contexts: Vec<String>,
    auto_attach: Option<Level>,
    discovery: Option<Level>,
    /// Tabs that the session is opening for the client. Their context is not known until it has.
    opening: usize,
}

#[derive(Default)]
struct Tab {
    context: Option<String>,
    /// The session that auto-attach gave the client.
    session: Option<SessionId>,
    /// Its `attachedToTarget`, kept until the client asks the made-up tab for its page.
    held_attachment: Option<Value>,
    /// The session has it in its list. A popup may be heard of here first.
    is_listed: bool,
}

/// What a client wants to be told of.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Pages,
    TabsAndPages,
}

impl Level {
    /// `None` if `switch` is off. In a CDP filter, the first entry that matches decides.
    fn asked_in(params: &Value, switch: &str) -> Option<Self> {
        let entries = params["filter"].as_array().map_or(&[][..], Vec::as_slice);
        let entry = entries.iter().find(|entry| entry.get("type").is_none_or(|it| it == "tab"));
        let wants_tabs = entry.is_some_and(|entry| entry["exclude"] != true);
        (params[switch] == true).then_some(if wants_tabs {
            Self::TabsAndPages
        } else {
            Self::Pages
        })
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn tab_id(page_id: &str) -> String {
    format!("{TAB_PREFIX}{page_id}")
}

fn as_tab(mut page: Value) -> Value {
    page["type"] = json!("tab");
    page["targetId"] = json!(tab_id(&text(&page["targetId"])));
    page
}

impl Targets {
    pub fn has_session(&self, session: &SessionId) -> bool {
        self.sessions.contains_key(session)
    }

    pub fn is_browser_session(&self, session: &SessionId) -> bool {
        self.browser_sessions.contains(session)
    }

    pub fn has_tab(&self, target: &TargetId) -> bool {
        self.tabs.contains_key(target)
    }

    pub fn all_tabs(&self) -> Vec<TargetId> {
        self.tabs.keys().cloned().collect()
    }

    pub fn contexts(&self) -> &[String] {
        &self.contexts
    }

    pub fn context_of(&self, target: &TargetId) -> Option<&str> {
        self.tabs.get(target)?.context.as_deref()
    }

    /// The tabs in contexts that the client created.
    pub fn in_own_contexts(&self) -> Vec<TargetId> {
        self.all_tabs().into_iter().filter(|tab| self.context_of(tab).is_some()).collect()
    }

    pub fn expect_attachment(&mut self, target: TargetId) {
        self.expected.push(target);
    }

    /// The call's `targetId`. Another session's is refused as if it did not exist.
    pub fn named_in(&self, params: &Value) -> Result<TargetId> {
        let target = TargetId(text(&params["targetId"]).trim_start_matches(TAB_PREFIX).into());
        if !self.has_tab(&target) && !self.sessions.values().any(|own| *own == target) {
            bail!(Refused, "No target with given id found");
        }
        Ok(target)
    }

    /// The call's `sessionId`.
    pub fn session_in(&self, params: &Value) -> Result<SessionId> {
        let session = SessionId(text(&params["sessionId"]).trim_start_matches(TAB_PREFIX).into());
        if !self.has_session(&session) && !self.is_browser_session(&session) {
            bail!(Refused, "No session with given id");
        }
        Ok(session)
    }

    /// Filters the result of `Target.getTargets`.
    pub fn keep_own(&self, result: &Value) -> Value {
        let all = result["targetInfos"].as_array().into_iter().flatten();
        let own = all.filter(|target| self.named_in(target).is_ok());
        json!({ "targetInfos": own.map(|target| self.labelled(target)).collect::<Vec<_>>() })
    }

    /// A target's description, in the context that the client gave it.
    fn labelled(&self, description: &Value) -> Value {
        let mut description = description.clone();
        if let Some(context) = self.context_of(&TargetId(text(&description["targetId"]))) {
            description["browserContextId"] = json!(context);
        }
        description
    }
}

impl Client<'_> {
    /// Catches up with the tabs that the session has opened, taken or lost.
    pub(super) fn follow_tab_list(&mut self) {
        if self.targets.opening > 0 {
            return;
        }
        let listed = self.link.pages_of(self.scope.owner.link);
        for target in self.targets.all_tabs() {
            if self.targets.tabs[&target].is_listed && !listed.contains(&target) {
                self.remove_tab(&target);
            }
        }
        for target in listed {
            self.add_tab(&target, None);
            self.targets.tabs.entry(target).and_modify(|tab| tab.is_listed = true);
        }
    }

    fn add_tab(&mut self, target: &TargetId, context: Option<String>) {
        if self.targets.has_tab(target) {
            return;
        }
        let opener = self.targets.descriptions.get(target).map(|page| text(&page["openerId"]));
        let inherited = opener.and_then(|id| self.targets.context_of(&TargetId(id)));
        let context = context.or(inherited.map(String::from));
        self.targets.tabs.insert(target.clone(), Tab { context, ..Tab::default() });
        self.describe(target, "Target.targetCreated");
        self.attach(target);
    }

    fn attach(&self, target_id: &TargetId) {
        if self.targets.auto_attach.is_some() {
            self.link.notify(Some(&self.root), &AttachToTarget { target_id, flatten: true });
        }
    }

    /// To the client, the tab has closed.
    fn remove_tab(&mut self, target: &TargetId) {
        let sessions = self.targets.sessions.iter().filter(|(_, own)| *own == target);
        for session_id in sessions.map(|(session, _)| session.clone()).collect::<Vec<_>>() {
            let parent = self.link.parent_of_passed(&session_id).unwrap_or(self.root.clone());
            self.link.notify(Some(&parent), &DetachFromTarget { session_id: &session_id });
            self.report_detached(&parent, &session_id);
        }
        if self.targets.tabs.remove(target).is_none() {
            return;
        }
        let Some(level) = self.targets.discovery else { return };
        self.emit(&self.root, "Target.targetDestroyed", &json!({ "targetId": target }));
        if level == Level::TabsAndPages {
            let tab = json!({ "targetId": tab_id(&target.0) });
            self.emit(&self.root, "Target.targetDestroyed", &tab);
        }
    }

    /// Tells a client that discovers targets of a tab's latest description.
    fn describe(&self, target: &TargetId, event: &str) {
        let (Some(level), Some(page)) =
            (self.targets.discovery, self.targets.descriptions.get(target))
        else {
            return;
        };
        let page = self.targets.labelled(page);
        if level == Level::TabsAndPages {
            self.emit(&self.root, event, &json!({ "targetInfo": as_tab(page.clone()) }));
        }
        self.emit(&self.root, event, &json!({ "targetInfo": page }));
    }

    pub(super) fn take_target_event(&mut self, session: &SessionId, method: &str, params: Value) {
        let page = &params["targetInfo"];
        let target = TargetId(text(&page["targetId"]));
        match method {
            "Target.attachedToTarget" => self.take_attachment(session, params),
            "Target.detachedFromTarget" => {
                self.report_detached(session, &SessionId(text(&params["sessionId"])));
            }
            "Target.targetCreated" | "Target.targetInfoChanged" if *session == self.root => {
                let opener = TargetId(text(&page["openerId"]));
                self.targets.descriptions.insert(target.clone(), page.clone());
                if self.targets.has_tab(&target) {
                    self.describe(&target, method);
                } else if method == "Target.targetCreated" && self.targets.has_tab(&opener) {
                    self.add_tab(&target, None);
                }
            }
            "Target.targetDestroyed" if *session == self.root => {
                let target = TargetId(text(&params["targetId"]));
                self.remove_tab(&target);
                self.targets.descriptions.remove(&target);
            }
            "Target.targetCrashed" if self.targets.named_in(&params).is_ok() => {
                self.emit(session, method, &params);
            }
            _ => {}
        }
    }

    fn take_attachment(&mut self, parent: &SessionId, mut params: Value) {
        const EVENT: &str = "Target.attachedToTarget";
        let session = SessionId(text(&params["sessionId"]));
        let target = TargetId(text(&params["targetInfo"]["targetId"]));
        if params["targetInfo"]["type"] == "browser" {
            self.targets.browser_sessions.insert(session);
            return self.emit(parent, EVENT, &params);
        }
        params["targetInfo"] = self.targets.labelled(&params["targetInfo"]);
        let level = self.targets.auto_attach.filter(|_| *parent == self.root);
        let expected = self.targets.expected.iter().position(|id| *id == target);
        let is_frame_or_worker = self.targets.has_session(parent);
        match (self.targets.tabs.get_mut(&target), level, expected) {
            (Some(tab), Some(level), _) if tab.session.is_none() => {
                tab.session = Some(session.clone());
                if level == Level::TabsAndPages {
                    tab.held_attachment = Some(params.clone());
                    params["sessionId"] = json!(tab_id(&session.0));
                    params["targetInfo"] = as_tab(params["targetInfo"].take());
                }
            }
            (_, _, Some(place)) => {
                self.targets.expected.remove(place);
            }
            _ if is_frame_or_worker => {}
            // Another session's page, or one of ours for the second time.
            _ => {
                if params["waitingForDebugger"] == true {
                    self.link.notify(Some(&session), &RunIfWaitingForDebugger {});
                }
                return self.link.notify(Some(parent), &DetachFromTarget { session_id: &session });
            }
        }
        self.targets.sessions.insert(session, target);
        self.emit(parent, EVENT, &params);
    }

    fn report_detached(&mut self, parent: &SessionId, session: &SessionId) {
        const EVENT: &str = "Target.detachedFromTarget";
        self.alerted.remove(session);
        if self.targets.browser_sessions.remove(session) {
            return self.emit(parent, EVENT, &json!({ "sessionId": session }));
        }
        let Some(target) = self.targets.sessions.remove(session) else { return };
        let page = json!({ "sessionId": session, "targetId": target });
        let tab = self.targets.tabs.get(&target);
        let is_automatic = tab.is_some_and(|tab| tab.session.as_ref() == Some(session));
        if !is_automatic || self.targets.auto_attach != Some(Level::TabsAndPages) {
            return self.emit(parent, EVENT, &page);
        }
        let tab_session = SessionId(tab_id(&session.0));
        self.emit(&tab_session, EVENT, &page);
        let tab = json!({ "sessionId": tab_session, "targetId": tab_id(&target.0) });
        self.emit(parent, EVENT, &tab);
    }

    /// Answers a call to a made-up tab, and says whether it was one.
    pub(super) fn answer_as_tab(&mut self, call: &CallId, tab: &SessionId, method: &str) -> bool {
        let Some(page_session) = tab.0.strip_prefix(TAB_PREFIX) else { return false };
        let page = self.targets.sessions.get(&SessionId(page_session.into()));
        if method == "Target.setAutoAttach"
            && let Some(page) = page.and_then(|page| self.targets.tabs.get_mut(page))
            && let Some(attachment) = page.held_attachment.take()
        {
            self.emit(tab, "Target.attachedToTarget", &attachment);
        }
        self.answer(call, Ok(json!({})));
        true
    }

    pub(super) fn set_auto_attach(&mut self, call: &CallId, params: &Value) {
        let was_on = self.targets.auto_attach.is_some();
        self.targets.auto_attach = Level::asked_in(params, "autoAttach");
        if !was_on && self.targets.auto_attach.is_some() {
            for target in self.link.pages_of(self.scope.owner.link) {
                self.attach(&target);
            }
            if self.scope.owner.may_pause_pages && params["waitForDebuggerOnStart"] == true {
                self.link.notify(Some(&self.root), &SetAutoAttach::paused(&["page"]));
            }
        }
        self.answer_in_turn(call, json!({}));
    }

    pub(super) fn set_discovery(&mut self, call: &CallId, params: &Value) {
        self.targets.discovery = Level::asked_in(params, "discover");
        for target in self.link.pages_of(self.scope.owner.link) {
            self.describe(&target, "Target.targetCreated");
        }
        self.answer_in_turn(call, json!({}));
    }

    pub(super) fn open_tab(&mut self, call: &CallId, params: &Value) {
        let context = self.targets.contexts.iter().find(|id| params["browserContextId"] == **id);
        let (call, context) = (call.clone(), context.cloned());
        let is_programs_own = context.is_some();
        let opened = self.promise(move |client, opened: Result<TargetId>| {
            client.targets.opening -= 1;
            match opened {
                Ok(target) => {
                    client.add_tab(&target, context);
                    client.answer_in_turn(&call, json!({ "targetId": target }));
                }
                Err(error) => client.answer(&call, Err(error)),
            }
            client.follow_tab_list();
        });
        self.targets.opening += 1;
        let url = params["url"].as_str().filter(|url| !["", "about:blank"].contains(url));
        self.scope.submit(Task::OpenTab { url: url.map(String::from), is_programs_own, opened });
    }

    pub(super) fn close_tab(&mut self, call: &CallId, tab: TargetId) {
        let call = call.clone();
        let closed = self.promise(move |client, closed: Result<()>| {
            client.answer(&call, closed.map(|()| json!({ "success": true })));
        });
        self.scope.submit(Task::CloseTab { tab, closed });
    }

    pub(super) fn create_context(&mut self, call: &CallId, params: &Value) -> Result<()> {
        if params.get("proxyServer").is_some() {
            bail!(Refused, "A context cannot have its own proxy. Set NOVI_BROWSER_PROXY instead");
        }
        if !self.targets.contexts.is_empty() {
            self.scope.submit(Task::Notice(SHARED_COOKIES));
        }
        let context = id::random_hex(16)?.to_uppercase();
        self.answer(call, Ok(json!({ "browserContextId": context })));
        self.targets.contexts.push(context);
        Ok(())
    }

    pub(super) fn dispose_context(&mut self, call: &CallId, params: &Value) -> Result<()> {
        let context = text(&params["browserContextId"]);
        if !self.targets.contexts.contains(&context) {
            bail!(Refused, "Failed to find context with id {context}");
        }
        self.targets.contexts.retain(|other| *other != context);
        let mut tabs = self.targets.all_tabs();
        tabs.retain(|tab| self.targets.context_of(tab) == Some(&context));
        let (call, gone) = (call.clone(), tabs.clone());
        let released = self.promise(move |client, _| {
            // The session may keep one, which then comes back in the default context.
            for tab in &gone {
                client.remove_tab(tab);
            }
            client.scope.submit(Task::RestoreTabs(gone));
            client.answer(&call, Ok(json!({})));
            client.follow_tab_list();
        });
        self.scope.submit(Task::ReleaseTabs { tabs, released });
        Ok(())
    }
}
