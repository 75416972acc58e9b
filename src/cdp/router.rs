//! Who gets each message: a reply goes to its caller, an event to the owner of its CDP session.

use super::Method;
use super::emulation::SetUserAgentOverride;
use super::framing::{MAX_MESSAGE_BYTES, Packet};
use super::link::{Mail, Reply};
use super::runtime::RunIfWaitingForDebugger;
use super::target::{
    AttachToTarget, AttachedToTarget, DetachFromTarget, DetachedFromTarget, OneTarget, SessionId,
    TargetId,
};
use super::trace::Trace;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::Sender;

/// Tells links apart.
pub type LinkId = u64;

pub(super) struct Router {
    outbox: Option<Sender<Vec<u8>>>,
    shut: bool,
    last_id: u64,
    links: HashMap<LinkId, Sender<Mail>>,
    awaited: HashMap<u64, Sender<Mail>>,
    attached: HashMap<SessionId, Attachment>,
    /// The sessions of the proxy's clients. Their events go to the client's link, and they are
    /// nobody's claim on a page.
    passed: HashMap<SessionId, PassedSession>,
    /// Links that want the events which name no session, such as downloads.
    listeners: Vec<LinkId>,
    /// Sessions to leave, by the call whose reply says that they run.
    leaving: HashMap<u64, SessionId>,
    pub lent: HashSet<TargetId>,
    pub farewell: String,
    /// Sent to each page and frame before it runs.
    pub user_agent: Option<Arc<SetUserAgentOverride>>,
    trace: Option<Trace>,
}

struct Attachment {
    target: TargetId,
    parent: Option<SessionId>,
    owner: Option<LinkId>,
    is_hidden: bool,
}

struct PassedSession {
    link: LinkId,
    /// `None` for a client's browser session.
    parent: Option<SessionId>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a> {
    id: u64,
    method: &'a str,
    params: &'a RawValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a SessionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: Option<u64>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: Option<SessionId>,
}

impl Router {
    pub fn new(outbox: Sender<Vec<u8>>, farewell: String) -> Self {
        Self {
            outbox: Some(outbox),
            shut: false,
            last_id: 0,
            links: HashMap::new(),
            awaited: HashMap::new(),
            attached: HashMap::new(),
            passed: HashMap::new(),
            listeners: Vec::new(),
            leaving: HashMap::new(),
            lent: HashSet::new(),
            farewell,
            user_agent: None,
            trace: Trace::new(),
        }
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn join(&mut self, inbox: Sender<Mail>) -> LinkId {
        let link = self.next_id();
        if self.shut {
            let _ = inbox.send(Mail::Closed);
        }
        self.links.insert(link, inbox);
        link
    }

    pub fn leave(&mut self, link: LinkId) {
        self.links.remove(&link);
        self.passed.retain(|_, passed| passed.link != link);
        self.listeners.retain(|listener| *listener != link);
        for attachment in self.attached.values_mut() {
            attachment.owner.take_if(|owner| *owner == link);
        }
    }

    pub fn listen(&mut self, link: LinkId) {
        self.listeners.push(link);
    }

    /// Routes a page's events to `link` from now on.
    pub fn claim(&mut self, target: &TargetId, link: LinkId) -> Option<SessionId> {
        let (session, attachment) =
            self.attached.iter_mut().find(|(_, known)| known.target == *target)?;
        attachment.owner = Some(link);
        let session = session.clone();
        self.wake_clients();
        Some(session)
    }

    /// The pages that `link` owns, in a steady order.
    pub fn pages_of(&self, link: LinkId) -> Vec<TargetId> {
        let pages = self.attached.values().filter(|known| known.parent.is_none());
        let own = pages.filter(|known| known.owner == Some(link));
        let mut targets: Vec<_> = own.map(|known| known.target.clone()).collect();
        targets.sort_by(|a, b| a.0.cmp(&b.0));
        targets
    }

    pub fn pass_through(&mut self, session: &SessionId, link: LinkId) {
        self.passed.insert(session.clone(), PassedSession { link, parent: None });
    }

    pub fn parent_of_passed(&self, session: &SessionId) -> Option<SessionId> {
        self.passed.get(session)?.parent.clone()
    }

    /// The proxy's clients follow who owns which page.
    fn wake_clients(&self) {
        let clients = self.passed.values().filter(|passed| passed.parent.is_none());
        for inbox in clients.filter_map(|passed| self.links.get(&passed.link)) {
            let _ = inbox.send(Mail::Wake);
        }
    }

    pub fn session_of(&self, target: &TargetId) -> Option<SessionId> {
        self.attached
            .iter()
            .find(|(_, known)| known.target == *target)
            .map(|(session, _)| session.clone())
    }

    pub fn mark_hidden(&mut self, session: &SessionId) {
        if let Some(attachment) = self.attached.get_mut(session) {
            attachment.is_hidden = true;
        }
    }

    pub fn is_hidden(&self, target: &TargetId) -> bool {
        self.attached.values().any(|known| known.is_hidden && known.target == *target)
    }

    pub fn attached_pages(&self) -> usize {
        self.attached.values().filter(|attachment| attachment.parent.is_none()).count()
    }

    pub fn is_owned(&self, target: &TargetId) -> bool {
        self.owner_of_target(target).is_some()
    }

    pub fn send<M: Method>(
        &mut self,
        session: Option<&SessionId>,
        method: &M,
        reply_to: Option<&Sender<Mail>>,
    ) -> u64 {
        self.send_raw(session, M::NAME, serde_json::value::to_raw_value(method).ok(), reply_to)
    }

    pub fn send_raw(
        &mut self,
        session_id: Option<&SessionId>,
        method: &str,
        params: Option<Box<RawValue>>,
        reply_to: Option<&Sender<Mail>>,
    ) -> u64 {
        let id = self.next_id();
        if let (Some(trace), Some(params)) = (&mut self.trace, &params) {
            trace.call(session_id, id, method, params.get());
        }
        let message = params.and_then(|params| {
            serde_json::to_vec(&Call { id, method, params: &params, session_id }).ok()
        });
        if let (Some(outbox), Some(message)) = (&self.outbox, message) {
            self.awaited.extend(reply_to.map(|inbox| (id, inbox.clone())));
            let _ = outbox.send(message);
        }
        id
    }

    /// A service worker that is left before it has answered stays paused for good.
    pub fn resume_and_detach(&mut self, session: &SessionId) {
        let id = self.send(Some(session), &RunIfWaitingForDebugger {}, None);
        self.leaving.retain(|_, earlier| self.attached.contains_key(earlier));
        self.leaving.insert(id, session.clone());
    }

    pub fn forget(&mut self, id: u64) {
        self.awaited.remove(&id);
    }

    pub fn stop_writing(&mut self) {
        self.outbox = None;
    }

    pub fn is_shut(&self) -> bool {
        self.shut
    }

    /// The one close path: every link hears of it, which fails every pending call.
    pub fn shut(&mut self) {
        self.shut = true;
        self.outbox = None;
        self.awaited.clear();
        for inbox in self.links.values() {
            let _ = inbox.send(Mail::Closed);
        }
    }

    pub fn deliver(&mut self, frame: Packet) {
        match frame {
            Packet::Message(text) => match leading_id(&text) {
                Some(id) => self.deliver_reply(id, text),
                None => self.deliver_other(text),
            },
            Packet::TooLarge(head) => {
                let limit = MAX_MESSAGE_BYTES >> 20;
                if let Some(id) = leading_id(&head) {
                    self.deliver_reply(
                        id,
                        format!(
                            r#"{{"error":{{"message":"the reply is over the {limit} MB limit"}}}}"#
                        ),
                    );
                }
            }
        }
    }

    fn deliver_reply(&mut self, id: u64, text: String) {
        if let Some(trace) = &mut self.trace {
            trace.reply(id, &text);
        }
        if let Some(session) = self.leaving.remove(&id) {
            let parent = self.attached.get(&session).and_then(|known| known.parent.clone());
            self.send(parent.as_ref(), &DetachFromTarget { session_id: &session }, None);
        }
        if let Some(inbox) = self.awaited.remove(&id) {
            let _ = inbox.send(Mail::Reply(Reply { id, text }));
        }
    }

    fn deliver_other(&mut self, text: String) {
        let Ok(envelope) = serde_json::from_str::<Envelope>(&text) else { return };
        if let Some(id) = envelope.id {
            return self.deliver_reply(id, text);
        }
        let Some(method) = envelope.method else { return };
        let params = envelope.params.map_or("{}", RawValue::get);
        let session = envelope.session_id;
        if let Some(trace) = &self.trace {
            trace.event(session.as_ref(), &method, params);
        }
        let owner = match (method.as_str(), &session) {
            (_, Some(session)) if self.passed.contains_key(session) => {
                self.follow_passed(session, &method, params)
            }
            ("Target.attachedToTarget", _) => {
                serde_json::from_str(params).ok().and_then(|new| self.attach(new, &session))
            }
            ("Target.detachedFromTarget", _) => {
                serde_json::from_str(params).ok().and_then(|gone| self.detach(&gone))
            }
            ("Target.targetCreated", None) => {
                serde_json::from_str(params).ok().and_then(|new| self.discover(&new))
            }
            (_, Some(session)) => self.attached.get(session).and_then(|known| known.owner),
            (_, None) => None,
        };
        let everyone = session.is_none() && !method.starts_with("Target.");
        let receivers = if everyone { self.listeners.as_slice() } else { owner.as_slice() };
        for inbox in receivers.iter().filter_map(|link| self.links.get(link)) {
            let _ = inbox.send(Mail::Event {
                session: session.clone(),
                method: method.clone(),
                params: params.into(),
            });
        }
    }

    /// Keeps track of the sessions below a client's, and gives the client's link.
    fn follow_passed(&mut self, session: &SessionId, method: &str, params: &str) -> Option<LinkId> {
        let link = self.passed.get(session)?.link;
        if method == "Target.attachedToTarget" {
            let new: AttachedToTarget = serde_json::from_str(params).ok()?;
            self.passed
                .insert(new.session_id, PassedSession { link, parent: Some(session.clone()) });
        } else if method == "Target.detachedFromTarget" {
            let gone: DetachedFromTarget = serde_json::from_str(params).ok()?;
            self.passed.remove(&gone.session_id);
        }
        Some(link)
    }

    /// A frame belongs to whoever owns its parent, and a popup to whoever owns its opener.
    fn attach(&mut self, new: AttachedToTarget, parent: &Option<SessionId>) -> Option<LinkId> {
        if new.target_info.r#type == "browser" {
            return None;
        }
        let owner = match parent {
            Some(parent) => self.attached.get(parent).and_then(|known| known.owner),
            None => {
                new.target_info.opener_id.as_ref().and_then(|opener| self.owner_of_target(opener))
            }
        };
        if let Some(user_agent) = self.user_agent.clone()
            && matches!(new.target_info.r#type.as_str(), "page" | "iframe")
        {
            self.send(Some(&new.session_id), &*user_agent, None);
        }
        if owner.is_none() {
            self.send(Some(&new.session_id), &RunIfWaitingForDebugger {}, None);
        }
        let attachment = Attachment {
            target: new.target_info.target_id,
            parent: parent.clone(),
            owner,
            is_hidden: false,
        };
        self.attached.insert(new.session_id, attachment);
        self.wake_clients();
        owner
    }

    /// Of the pages that appear in a borrowed browser, only our own tabs' popups concern us.
    fn discover(&mut self, new: &OneTarget) -> Option<LinkId> {
        let owner = self.owner_of_target(new.target_info.opener_id.as_ref()?)?;
        self.send(
            None,
            &AttachToTarget { target_id: &new.target_info.target_id, flatten: true },
            None,
        );
        Some(owner)
    }

    fn detach(&mut self, gone: &DetachedFromTarget) -> Option<LinkId> {
        let owner = self.attached.remove(&gone.session_id)?.owner;
        // Chrome does not report the frames that go with their page.
        let mut parents = vec![gone.session_id.clone()];
        while let Some(parent) = parents.pop() {
            let children =
                self.attached.extract_if(|_, known| known.parent.as_ref() == Some(&parent));
            parents.extend(children.map(|(session, _)| session));
        }
        self.wake_clients();
        owner
    }

    fn owner_of_target(&self, target: &TargetId) -> Option<LinkId> {
        self.attached.values().find(|known| known.target == *target)?.owner
    }
}

/// Chrome starts a reply with its id, which spares the reader a pass over megabytes of result.
fn leading_id(text: &str) -> Option<u64> {
    text.strip_prefix(r#"{"id":"#)?.split_once(',')?.0.parse().ok()
}
