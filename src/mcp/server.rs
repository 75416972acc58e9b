//! The methods of MCP, for both eras and both transports.

use super::call::{Call, InFlight};
use super::job::{Answer, Job};
use super::rpc::{self, Code, Era, Fault, Message, Packet, Request};
use super::turns::Turns;
use super::{Options, catalogue, elicitation};
use crate::base::text;
use crate::ops::{self, Close, Context};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The catalogue changes only with the program.
const CACHE_MS: u64 = 3_600_000;

pub struct Server {
    pub options: Options,
    turns: Arc<Turns>,
}

/// The other end of stdio, one HTTP session, or the sender of one stateless HTTP request.
pub struct Client {
    /// The browser session of calls that name none.
    pub session: String,
    /// The session was made for this request alone, so the answer must tell the client of it.
    pub is_told_session: bool,
    pub in_flight: Arc<InFlight>,
    /// Its handshake said that it can put questions to a person.
    pub elicits: AtomicBool,
}

impl Client {
    pub fn new(session: String) -> Self {
        Self {
            session,
            is_told_session: false,
            in_flight: Arc::default(),
            elicits: AtomicBool::new(false),
        }
    }
}

/// Where a call's notifications go.
pub trait Peer {
    fn send(&mut self, message: &Value);

    /// Whether anything but the reply can reach it.
    fn is_listening(&self) -> bool {
        true
    }

    /// Asked several times a second while a call runs, with the time since it began.
    fn is_waiting(&mut self, elapsed: Duration) -> bool;
}

/// A packet that was taken in: what is answered already, and the calls that have their place in
/// line.
pub struct Exchange {
    replies: Vec<Value>,
    calls: Vec<Call>,
    is_batch: bool,
    /// Of the last message that was refused.
    pub fault: Option<Code>,
}

impl Exchange {
    pub fn takes_time(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Runs the calls. `None` if there is nothing to answer: notifications and cancelled calls get
    /// no reply.
    pub fn finish(mut self, peer: &mut dyn Peer) -> Option<Value> {
        self.replies.extend(self.calls.into_iter().filter_map(|call| call.run(peer)));
        if self.is_batch && !self.replies.is_empty() {
            Some(self.replies.into())
        } else {
            self.replies.pop()
        }
    }

    fn refuse(&mut self, id: Option<&Value>, fault: &Fault) {
        self.fault = Some(fault.code);
        self.replies.push(fault.reply(id));
    }
}

impl Server {
    pub fn new(options: Options) -> Self {
        Self { options, turns: Arc::default() }
    }

    /// Never waits, so that the reader can go on to a cancellation.
    pub fn receive(&self, client: &Client, packet: Packet) -> Exchange {
        let mut exchange = Exchange {
            replies: Vec::new(),
            calls: Vec::new(),
            is_batch: packet.is_batch,
            fault: None,
        };
        for message in packet.messages {
            match message {
                Message::Request(request) => {
                    let id = request.id.clone();
                    if let Err(fault) = self.take(client, request, &mut exchange) {
                        exchange.refuse(Some(&id), &fault);
                    }
                }
                Message::Cancel(id) => client.in_flight.cancel(&id),
                Message::Response { id, result } => client.in_flight.deliver(&id, &result),
                Message::Invalid { id, fault } => exchange.refuse(id.as_ref(), &fault),
                Message::Ignored => {}
            }
        }
        exchange
    }

    /// Ends the session that was made for a client. One that the user named may have other callers,
    /// and stays.
    pub fn release(&self, client: &Client) {
        if self.options.session.is_none() {
            // If this fails, the session still ends with the browser's idle close.
            let _ = Context::new(client.session.clone()).and_then(|context| {
                match &self.options.remote {
                    Some(machine) => super::remote::release(machine, &context),
                    None => ops::close(&context, &Close::Session(None)).map(drop),
                }
            });
        }
    }

    fn take(
        &self,
        client: &Client,
        request: Request,
        exchange: &mut Exchange,
    ) -> Result<(), Fault> {
        let era = request.era()?;
        let offers_forms = elicitation::is_offered(request.capabilities());
        if request.method == "initialize" {
            client.elicits.store(offers_forms, Ordering::SeqCst);
        }
        let result = match (request.method.as_str(), era) {
            ("initialize", _) => json!({
                "protocolVersion": agreed_version(&request)?,
                "capabilities": { "tools": {} },
                "serverInfo": rpc::server_info(),
                "instructions": catalogue::INSTRUCTIONS,
            }),
            ("ping", Era::Handshake) => json!({}),
            ("server/discover", _) => cacheable(json!({
                "supportedVersions": rpc::supported_versions(),
                "capabilities": { "tools": {} },
                "instructions": catalogue::INSTRUCTIONS,
            })),
            ("tools/list", _) if !request.params["cursor"].is_null() => {
                return Err(
                    Code::InvalidParams.fault("The list of tools has one page, and no cursor.")
                );
            }
            ("tools/list", Era::Handshake) => catalogue::list(&self.options),
            ("tools/list", Era::Stateless) => cacheable(catalogue::list(&self.options)),
            ("tools/call", _) => {
                match Job::new(named_tool(&request)?, &request.params, &self.options, client) {
                    Ok(job) => {
                        let turn = job.waits_for().map(|session| self.turns.take(session));
                        let elicits = if era == Era::Stateless {
                            offers_forms
                        } else {
                            client.elicits.load(Ordering::SeqCst)
                        };
                        exchange.calls.push(Call::new(
                            request,
                            era,
                            job,
                            turn,
                            elicits,
                            &client.in_flight,
                        )?);
                        return Ok(());
                    }
                    Err(error) => Answer::from(error).into_result(),
                }
            }
            (other, _) => {
                return Err(Code::MethodNotFound
                    .fault(format!("There is no method {:?}.", text::clip(other, 60))));
            }
        };
        exchange.replies.push(request.reply(era, result));
        Ok(())
    }
}

/// The client's version if we speak it, else our newest, which the client may turn down.
fn agreed_version(request: &Request) -> Result<&'static str, Fault> {
    let wanted = request.params["protocolVersion"].as_str();
    let wanted =
        wanted.ok_or_else(|| Code::InvalidParams.fault("initialize needs a protocolVersion."))?;
    Ok(rpc::HANDSHAKE_VERSIONS
        .into_iter()
        .find(|version| *version == wanted)
        .unwrap_or(rpc::HANDSHAKE_VERSIONS[0]))
}

fn cacheable(mut result: Value) -> Value {
    result["ttlMs"] = CACHE_MS.into();
    result["cacheScope"] = "private".into();
    result
}

fn named_tool(request: &Request) -> Result<&'static catalogue::Tool, Fault> {
    let name = request.params["name"].as_str().unwrap_or_default();
    catalogue::TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names: Vec<_> = catalogue::TOOLS.iter().map(|tool| tool.name).collect();
        Code::InvalidParams.fault(format!(
            "Unknown tool {:?}. The tools: {}.",
            text::clip(name, 60),
            names.join(", ")
        ))
    })
}
