//! JSON-RPC 2.0, and how MCP's two eras mark a request.

use serde_json::{Map, Value, json};

/// Opened with `initialize`. Newest first.
pub const HANDSHAKE_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// Named in each request's `_meta`.
pub const STATELESS_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

pub fn supported_versions() -> Vec<&'static str> {
    [STATELESS_VERSION].into_iter().chain(HANDSHAKE_VERSIONS).collect()
}

pub fn server_info() -> Value {
    json!({ "name": "novi-browser", "version": crate::base::release::Version::own() })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Handshake,
    Stateless,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    HeaderMismatch = -32020,
    UnsupportedVersion = -32022,
}

impl Code {
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { code: self, message: message.into(), data: None }
    }
}

/// An error of the protocol. A tool that fails gives a result instead.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub code: Code,
    message: String,
    data: Option<Value>,
}

impl Fault {
    pub fn unsupported(version: &str) -> Self {
        let data = Some(json!({ "supported": supported_versions(), "requested": version }));
        Self { data, ..Code::UnsupportedVersion.fault("Unsupported protocol version") }
    }

    /// MCP leaves out an id that could not be read, where JSON-RPC has null.
    pub fn reply(&self, id: Option<&Value>) -> Value {
        let mut reply = json!({ "jsonrpc": "2.0", "error": { "code": self.code as i32, "message": self.message } });
        if let Some(id) = id {
            reply["id"] = id.clone();
        }
        if let Some(data) = &self.data {
            reply["error"]["data"] = data.clone();
        }
        reply
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    Request(Request),
    /// The id of a request that its sender no longer wants.
    Cancel(Value),
    /// To a request of ours. The result is null if it is an error.
    Response {
        id: Value,
        result: Value,
    },
    /// Any other notification.
    Ignored,
    Invalid {
        id: Option<Value>,
        fault: Fault,
    },
}

/// One line or one HTTP body.
#[derive(Debug)]
pub struct Packet {
    pub messages: Vec<Message>,
    /// 2025-03-26 lets a client send a list, and expects a list back.
    pub is_batch: bool,
}

impl Packet {
    pub fn parse(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        match serde_json::from_slice(bytes) {
            Ok(Value::Array(list)) if !list.is_empty() => {
                Self { messages: list.into_iter().map(Message::from).collect(), is_batch: true }
            }
            Ok(one) => Self { messages: vec![one.into()], is_batch: false },
            Err(cause) => {
                // With its id the client hears of it at once. Half a surrogate pair in a string
                // gets here, and so does text in another encoding.
                let identified =
                    serde_json::from_str::<Identified>(&String::from_utf8_lossy(bytes));
                let id = identified.ok().map(|it| it.id).filter(is_id);
                let fault = Code::Parse.fault(format!("The message is not valid JSON: {cause}."));
                Self { messages: vec![Message::Invalid { id, fault }], is_batch: false }
            }
        }
    }
}

#[derive(serde::Deserialize)]
struct Identified {
    id: Value,
}

fn is_id(value: &Value) -> bool {
    value.is_string() || value.is_i64() || value.is_u64()
}

impl From<Value> for Message {
    fn from(json: Value) -> Self {
        let mut fields = if let Value::Object(fields) = json { fields } else { Map::new() };
        let (id, params) = (fields.remove("id"), fields.remove("params").unwrap_or_default());
        let invalid = |code: Code, why| Self::Invalid {
            id: id.clone().filter(is_id),
            fault: code.fault(why),
        };
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid(
                Code::InvalidRequest,
                "A message must be an object with \"jsonrpc\": \"2.0\".",
            );
        }
        match (fields.get("method").and_then(Value::as_str), &id) {
            (None, _) if fields.contains_key("result") || fields.contains_key("error") => {
                Self::Response {
                    id: id.unwrap_or_default(),
                    result: fields.remove("result").unwrap_or_default(),
                }
            }
            (None, _) => invalid(Code::InvalidRequest, "A request needs a method."),
            (Some("notifications/cancelled"), None) => Self::Cancel(params["requestId"].clone()),
            (Some(_), None) => Self::Ignored,
            (_, Some(id)) if !is_id(id) => {
                invalid(Code::InvalidRequest, "An id must be a string or an integer.")
            }
            _ if !params.is_object() && !params.is_null() => {
                invalid(Code::InvalidParams, "params must be an object.")
            }
            (Some(method), Some(id)) => {
                Self::Request(Request { id: id.clone(), method: method.into(), params })
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub id: Value,
    pub method: String,
    /// An object, or null.
    pub params: Value,
}

impl Request {
    pub fn declared_version(&self) -> Option<&Value> {
        self.params["_meta"].get(VERSION_KEY)
    }

    /// Those that `initialize` declares, or that a stateless request carries.
    pub fn capabilities(&self) -> &Value {
        if self.method == "initialize" {
            &self.params["capabilities"]
        } else {
            &self.params["_meta"][CAPABILITIES_KEY]
        }
    }

    pub fn era(&self) -> Result<Era, Fault> {
        let lacks =
            |key| Code::InvalidParams.fault(format!("The request's _meta needs a valid {key}."));
        match self.declared_version().map(Value::as_str) {
            _ if self.method == "initialize" => Ok(Era::Handshake),
            None if self.method != "server/discover" => Ok(Era::Handshake),
            None | Some(None) => Err(lacks(VERSION_KEY)),
            Some(Some(STATELESS_VERSION)) if self.params["_meta"][CAPABILITIES_KEY].is_object() => {
                Ok(Era::Stateless)
            }
            Some(Some(STATELESS_VERSION)) => Err(lacks(CAPABILITIES_KEY)),
            Some(Some(version)) if HANDSHAKE_VERSIONS.contains(&version) => Ok(Era::Handshake),
            Some(Some(version)) => Err(Fault::unsupported(version)),
        }
    }

    pub fn reply(&self, era: Era, mut result: Value) -> Value {
        if era == Era::Stateless {
            if result["resultType"].is_null() {
                result["resultType"] = "complete".into();
            }
            result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": server_info() });
        }
        json!({ "jsonrpc": "2.0", "id": self.id, "result": result })
    }

    /// `None` unless the request asked for progress.
    pub fn progress(&self, seconds: u64, message: &str) -> Option<Value> {
        let token = self.params["_meta"].get("progressToken").filter(|token| is_id(token))?;
        let params = json!({ "progressToken": token, "progress": seconds, "message": message });
        Some(json!({ "jsonrpc": "2.0", "method": "notifications/progress", "params": params }))
    }
}
