//! Streamable HTTP at `/mcp`: sessions for clients that shake hands, and none for stateless ones.

use super::rpc::{self, Code, Fault, Message, Packet};
use super::server::{Client, Exchange, Peer, Server};
use crate::api::settings;
use crate::bail;
use crate::base::{Result, Secret, id, lock};
use crate::http::{self, Address, Request, Responder, Status};
use serde_json::Value;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

const JSON: &str = "application/json";
/// Many clients never end their session. One more than this forgets the one that has been quiet for
/// longest.
const MOST_CLIENTS: usize = 1024;
const KEEP_ALIVE: Duration = Duration::from_secs(15);

struct Endpoint<'a> {
    server: &'a Server,
    /// By `Mcp-Session-Id`; the most recently heard is last.
    clients: Mutex<Vec<(String, Arc<Client>)>>,
}

/// Returns only if it cannot start.
pub fn serve(server: &Server, address: &str) -> Result<()> {
    let (address, variable) = (Address::parse(address)?, settings::HTTP_TOKEN.variable);
    let (token, is_made) = match settings::HTTP_TOKEN.text() {
        Some(token) => (token, false),
        None if address.is_loopback() => (id::random_hex(24)?, true),
        None => bail!(
            Usage,
            "Other machines can reach that address, so set {variable} to a long random token."
        ),
    };
    let listener = http::Server::bind(&address, Secret::new(&token))?;
    let shown = if is_made { token } else { format!("${variable}") };
    eprintln!(
        "Serving MCP at http://{}/mcp\nClients must send: Authorization: Bearer {shown}",
        listener.socket()
    );
    let endpoint = Endpoint { server, clients: Mutex::default() };
    listener.serve(|request, responder| endpoint.route(request, responder))
}

impl Endpoint<'_> {
    fn route(&self, request: &Request, responder: &mut Responder) {
        let outcome = match (request.path.trim_end_matches('/'), request.method.as_str()) {
            ("/mcp", "POST") => self.post(request, responder),
            ("/mcp", "DELETE") => {
                self.end_session(request).map(|()| responder.send(Status::Ok, JSON, ""))
            }
            // There is no stream to GET, because the server never speaks first.
            ("/mcp", _) => {
                return responder
                    .header("Allow", "POST, DELETE")
                    .text(Status::MethodNotAllowed, "Use POST.");
            }
            _ => return responder.text(Status::NotFound, "MCP is served at /mcp."),
        };
        if let Err((status, reply)) = outcome {
            responder.send(status, JSON, &reply.to_string());
        }
    }

    fn post(&self, request: &Request, responder: &mut Responder) -> Result<(), (Status, Value)> {
        let packet = Packet::parse(&request.body);
        let single = match &packet.messages[..] {
            [Message::Invalid { id, fault }] if !packet.is_batch => {
                return Err((Status::BadRequest, fault.reply(id.as_ref())));
            }
            [Message::Request(one)] if !packet.is_batch => Some(one),
            _ => None,
        };
        let refuse =
            |(status, fault): (Status, Fault)| (status, fault.reply(single.map(|one| &one.id)));
        let version = request.header("mcp-protocol-version");
        let is_stateless = version == Some(rpc::STATELESS_VERSION)
            || single.is_some_and(|one| one.era() != Ok(rpc::Era::Handshake));
        if single.is_some_and(|one| one.method == "initialize") {
            let client = Arc::new(self.new_client().map_err(refuse)?);
            let exchange = self.server.receive(&client, packet);
            if exchange.fault.is_none() {
                responder.header(
                    "Mcp-Session-Id",
                    &self.remember(client).map_err(|it| (it.0, it.1.reply(None)))?,
                );
            }
            answer(exchange, Status::Ok, request, responder);
        } else if is_stateless {
            check_stateless(request, &packet)
                .map_err(|fault| refuse((Status::BadRequest, fault)))?;
            let client = self.new_client().map_err(refuse)?;
            let client =
                Client { is_told_session: self.server.options.session.is_none(), ..client };
            let exchange = self.server.receive(&client, packet);
            let status = match exchange.fault {
                None => Status::Ok,
                Some(Code::MethodNotFound) => Status::NotFound,
                Some(_) => Status::BadRequest,
            };
            answer(exchange, status, request, responder);
        } else if let Some(unknown) =
            version.filter(|version| !rpc::HANDSHAKE_VERSIONS.contains(version))
        {
            return Err(refuse((Status::BadRequest, Fault::unsupported(unknown))));
        } else {
            let client = self.known_client(request).map_err(refuse)?;
            answer(self.server.receive(&client, packet), Status::Ok, request, responder);
        }
        Ok(())
    }

    fn clients(&self) -> MutexGuard<'_, Vec<(String, Arc<Client>)>> {
        lock(&self.clients)
    }

    fn new_client(&self) -> Result<Client, (Status, Fault)> {
        self.server.options.session_for_client().map(Client::new).map_err(internal)
    }

    fn remember(&self, client: Arc<Client>) -> Result<String, (Status, Fault)> {
        let (key, mut clients) = (id::random_hex(16).map_err(internal)?, self.clients());
        if clients.len() == MOST_CLIENTS {
            clients.remove(0);
        }
        clients.push((key.clone(), client));
        Ok(key)
    }

    fn known_client(&self, request: &Request) -> Result<Arc<Client>, (Status, Fault)> {
        let refuse = |status, why| Err((status, Code::InvalidRequest.fault(why)));
        let Some(key) = request.header("mcp-session-id") else {
            return refuse(
                Status::BadRequest,
                "Send initialize first, then its Mcp-Session-Id with each request.",
            );
        };
        let mut clients = self.clients();
        let Some(place) = clients.iter().position(|(known, _)| known == key) else {
            return refuse(Status::NotFound, "That session has ended. Send initialize again.");
        };
        let client = clients[place].1.clone();
        clients[place..].rotate_left(1);
        Ok(client)
    }

    fn end_session(&self, request: &Request) -> Result<(), (Status, Value)> {
        let client =
            self.known_client(request).map_err(|(status, fault)| (status, fault.reply(None)))?;
        self.clients().retain(|(_, other)| !Arc::ptr_eq(other, &client));
        client.in_flight.stop_all();
        self.server.release(&client);
        Ok(())
    }
}

fn internal(error: crate::base::Error) -> (Status, Fault) {
    (Status::ServerError, Code::Internal.fault(error.to_string()))
}

/// A gateway may route by the headers, so they must say what the body says.
fn check_stateless(http: &Request, packet: &Packet) -> Result<(), Fault> {
    let request = match &packet.messages[..] {
        _ if packet.is_batch => {
            return Err(Code::InvalidRequest.fault("This protocol version has no batches."));
        }
        [Message::Request(request)] => request,
        _ => return Ok(()),
    };
    let Some(version) = request.declared_version().and_then(Value::as_str) else {
        return Err(Code::InvalidParams
            .fault("The request's _meta needs its protocol version and capabilities."));
    };
    let mirrors =
        |header: &str, value: &str| match http.header(&header.to_ascii_lowercase()).map(decoded) {
            Some(sent) if sent == value.as_bytes() => Ok(()),
            _ => Err(Code::HeaderMismatch
                .fault(format!("The {header} header is missing or differs from the body."))),
        };
    mirrors("MCP-Protocol-Version", version)?;
    request.era()?;
    mirrors("Mcp-Method", &request.method)?;
    request.params["name"]
        .as_str()
        .filter(|_| request.method == "tools/call")
        .map_or(Ok(()), |it| mirrors("Mcp-Name", it))
}

fn decoded(value: &str) -> Vec<u8> {
    let encoded = value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="));
    encoded
        .and_then(|text| data_encoding::BASE64.decode(text.as_bytes()).ok())
        .unwrap_or_else(|| value.into())
}

/// A call is answered as a stream of events if the client takes those, so that its progress can go
/// first.
fn answer(exchange: Exchange, status: Status, request: &Request, responder: &mut Responder) {
    let is_stream = exchange.takes_time()
        && request.header("accept").is_some_and(|it| it.contains("text/event-stream"));
    if is_stream {
        responder.start_events();
    }
    let mut peer = HttpPeer { responder, is_stream, next_keep_alive: KEEP_ALIVE };
    match exchange.finish(&mut peer) {
        reply if is_stream => reply.iter().for_each(|reply| peer.send(reply)),
        Some(reply) => responder.send(status, JSON, &reply.to_string()),
        None => responder.send(Status::Accepted, JSON, ""),
    }
}

struct HttpPeer<'a, 'b> {
    responder: &'a mut Responder<'b>,
    is_stream: bool,
    next_keep_alive: Duration,
}

impl Peer for HttpPeer<'_, '_> {
    fn send(&mut self, message: &Value) {
        if self.is_stream {
            self.responder.event(&message.to_string());
        }
    }

    fn is_listening(&self) -> bool {
        self.is_stream
    }

    /// A stream cannot be resumed, so in either era a closed one ends its call.
    fn is_waiting(&mut self, elapsed: Duration) -> bool {
        if self.is_stream && elapsed >= self.next_keep_alive {
            self.next_keep_alive = elapsed + KEEP_ALIVE;
            self.responder.keep_alive();
        }
        !self.responder.peer_is_gone()
    }
}
