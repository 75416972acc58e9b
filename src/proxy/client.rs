//! One connected client: the loop that carries messages between it and Chrome.

use super::downloads::Downloads;
use super::targets::Targets;
use super::{Promise, Scope, Task};
use crate::base::{Budget, Result, after, lock};
use crate::cdp::target::{AttachToBrowserTarget, DetachFromTarget, SetDiscoverTargets};
use crate::cdp::{Link, Mail, SessionId, Waker};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use tungstenite::Message;

const ATTACH_TIMEOUT: Duration = Duration::from_secs(20);
/// CDP's code for a call that failed.
const SERVER_ERROR: i32 = -32000;

pub enum Input {
    Call(String),
    Ping(tungstenite::Bytes),
    /// The rest of some work, now that the session has done its part.
    Resume(Box<dyn FnOnce(&mut Client) + Send>),
    Gone,
}

#[derive(Clone)]
pub struct Inbox(Sender<Input>, Waker);

impl Inbox {
    pub fn send(&self, input: Input) {
        let _ = self.0.send(input);
        self.1.wake();
    }
}

/// Says which of the client's calls a reply answers.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallId {
    id: i64,
    /// `None` for a call to the browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawCall {
    id: i64,
    session_id: Option<SessionId>,
    method: String,
    params: Option<Box<RawValue>>,
}

#[derive(Deserialize, Serialize)]
struct RawReply<'a> {
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    result: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    error: Option<&'a RawValue>,
}

/// What to do with Chrome's reply.
pub enum OnReply {
    PassOn,
    KeepOwnTargets,
    /// Give this result instead, whatever Chrome said.
    Replace(Value),
}

pub struct Client<'a> {
    pub(super) scope: &'a Scope,
    pub(super) link: Link,
    /// The client's browser session in Chrome. To the client, it is the connection itself.
    pub(super) root: SessionId,
    pub(super) targets: Targets,
    pub(super) downloads: Downloads,
    /// The sessions whose latest dialog was an alert, which the tab's owner accepts by itself.
    pub(super) alerted: HashSet<SessionId>,
    pub(super) is_connected: bool,
    awaited: HashMap<u64, (CallId, OnReply)>,
    inbox: Inbox,
    inputs: Receiver<Input>,
    outbox: Sender<Message>,
}

impl<'a> Client<'a> {
    pub fn new(scope: &'a Scope, outbox: Sender<Message>) -> Self {
        let link = scope.owner.connection.link();
        lock(&scope.clients).push((link.id(), link.waker()));
        scope.owner.waker.wake();
        let (sender, inputs) = mpsc::channel();
        Self {
            scope,
            inbox: Inbox(sender, link.waker()),
            link,
            root: SessionId(String::new()),
            targets: Targets::default(),
            downloads: Downloads::default(),
            alerted: HashSet::new(),
            is_connected: true,
            awaited: HashMap::new(),
            inputs,
            outbox,
        }
    }

    pub fn inbox(&self) -> Inbox {
        self.inbox.clone()
    }

    /// Returns when the client, the session or the browser has gone.
    pub fn run(&mut self) {
        let budget = Budget::new(ATTACH_TIMEOUT);
        let Ok(attached) = self.link.call(None, &AttachToBrowserTarget {}, &budget) else { return };
        self.root = attached.session_id;
        self.link.pass_through(&self.root);
        self.link.listen_to_browser();
        self.link.notify(Some(&self.root), &SetDiscoverTargets::pages());
        self.link.waker().wake();
        while self.is_connected && !self.scope.has_ended.load(Ordering::SeqCst) {
            match self.link.next_raw(after(Duration::MAX)) {
                Some(Mail::Reply(reply)) => self.take_reply(reply.id(), reply.text()),
                Some(Mail::Event { session: Some(session), method, params }) => {
                    self.take_event(&session, &method, params);
                }
                Some(Mail::Event { session: None, method, params }) => {
                    self.take_download_event(&method, &params);
                }
                Some(Mail::Wake) => self.take_inputs(),
                Some(Mail::Closed) | None => return,
            }
        }
        self.link.notify(None, &DetachFromTarget { session_id: &self.root });
        let tabs = self.targets.in_own_contexts();
        self.scope.submit(Task::ReleaseTabs { tabs, released: self.promise(|_, _| ()) });
        self.scope.submit(Task::RestoreTabs(self.targets.all_tabs()));
    }

    fn take_inputs(&mut self) {
        self.follow_tab_list();
        while let Ok(input) = self.inputs.try_recv() {
            match input {
                Input::Call(text) => self.take_call(&text),
                Input::Ping(bytes) => self.write(Message::Pong(bytes)),
                Input::Resume(rest) => rest(self),
                Input::Gone => self.is_connected = false,
            }
        }
    }

    fn take_call(&mut self, text: &str) {
        let Ok(call) = serde_json::from_str::<RawCall>(text) else {
            let message = "A message must be a JSON object with an integer id and a method";
            return self.send(&json!({ "error": { "code": -32600, "message": message } }));
        };
        self.scope.was_used.store(true, Ordering::SeqCst);
        let id = CallId { id: call.id, session_id: call.session_id };
        let params = call.params.unwrap_or_else(|| raw(&json!({})));
        if let Err(error) = self.dispatch(&id, &call.method, params) {
            self.answer(&id, Err(error));
        }
    }

    fn take_reply(&mut self, id: u64, text: &str) {
        let Some((call, on_reply)) = self.awaited.remove(&id) else { return };
        let Ok(reply) = serde_json::from_str::<RawReply>(text) else { return };
        match (on_reply, reply.result) {
            (OnReply::Replace(result), _) => self.answer(&call, Ok(result)),
            (OnReply::KeepOwnTargets, Some(result)) => {
                let all = serde_json::from_str(result.get()).unwrap_or_default();
                self.answer(&call, Ok(self.targets.keep_own(&all)));
            }
            _ => self.send(&Reply { call: &call, reply }),
        }
    }

    fn take_event(&mut self, session: &SessionId, method: &str, params: String) {
        if method.starts_with("Target.") {
            let params = serde_json::from_str(&params).unwrap_or_default();
            return self.take_target_event(session, method, params);
        }
        if !self.targets.has_session(session) {
            return;
        }
        if method == "Page.javascriptDialogOpening" {
            self.alerted.remove(session);
            if serde_json::from_str::<Value>(&params).is_ok_and(|it| it["type"] == "alert") {
                self.alerted.insert(session.clone());
            }
        }
        if let Ok(params) = RawValue::from_string(params) {
            self.emit(session, method, &params);
        }
    }

    /// Sends the call on to Chrome, in the session that the client named.
    pub(super) fn forward(
        &mut self,
        call: &CallId,
        method: &str,
        params: Box<RawValue>,
        on_reply: OnReply,
    ) {
        let session = call.session_id.as_ref().unwrap_or(&self.root);
        let id = self.link.send_raw(session, method, params);
        self.awaited.insert(id, (call.clone(), on_reply));
    }

    /// As [`Client::forward`], in the browser's session whichever the client named.
    pub(super) fn forward_to_browser(
        &mut self,
        call: &CallId,
        method: &str,
        params: Box<RawValue>,
        on_reply: OnReply,
    ) {
        let id = self.link.send_raw(&self.root, method, params);
        self.awaited.insert(id, (call.clone(), on_reply));
    }

    /// Answers once Chrome has carried out the calls that were sent before, and their events have
    /// been passed on. Clients expect a page's `attachedToTarget` ahead of the reply that names it.
    pub(super) fn answer_in_turn(&mut self, call: &CallId, result: Value) {
        let on_reply = OnReply::Replace(result);
        self.forward_to_browser(call, "Browser.getVersion", raw(&json!({})), on_reply);
    }

    pub(super) fn answer(&self, call: &CallId, result: Result<Value>) {
        let (result, error) = match result {
            Ok(result) => (Some(raw(&result)), None),
            Err(error) => {
                (None, Some(raw(&json!({ "code": SERVER_ERROR, "message": error.message }))))
            }
        };
        let reply = RawReply { result: result.as_deref(), error: error.as_deref() };
        self.send(&Reply { call, reply });
    }

    pub(super) fn emit(&self, session: &SessionId, method: &str, params: &impl Serialize) {
        let session_id = if *session == self.root { None } else { Some(session) };
        self.send(&Event { method, params, session_id });
    }

    /// `then` runs on this thread, once the session has settled the promise.
    pub(super) fn promise<T: Send + 'static>(
        &self,
        then: impl FnOnce(&mut Client, Result<T>) + Send + 'static,
    ) -> Promise<T> {
        let inbox = self.inbox();
        Promise(Box::new(move |result| {
            inbox.send(Input::Resume(Box::new(move |client| then(client, result))));
        }))
    }

    fn send(&self, message: &impl Serialize) {
        self.write(Message::text(serde_json::to_string(message).unwrap_or_default()));
    }

    fn write(&self, message: Message) {
        // When the writer has failed, the reader reports the client as gone.
        let _ = self.outbox.send(message);
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        for id in self.awaited.keys() {
            self.link.forget(*id);
        }
        lock(&self.scope.clients).retain(|(link, _)| *link != self.link.id());
    }
}

#[derive(Serialize)]
struct Reply<'a> {
    #[serde(flatten)]
    call: &'a CallId,
    #[serde(flatten)]
    reply: RawReply<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Event<'a, P> {
    method: &'a str,
    params: &'a P,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a SessionId>,
}

pub fn raw(value: &Value) -> Box<RawValue> {
    to_raw_value(value).unwrap_or_default()
}
