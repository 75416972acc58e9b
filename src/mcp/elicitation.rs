//! Putting a question to the person behind the client: as a request of ours after a handshake, and
//! as an `input_required` result without one.

use crate::base::Pending;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const METHOD: &str = "elicitation/create";
/// Names the question among a result's `inputRequests`.
const KEY: &str = "approval";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decision {
    Yes,
    No,
    /// The question was closed or never shown. It still stands, for `approve`.
    Dismissed,
}

impl Decision {
    /// A client that accepts every form by itself leaves the box unticked, and that is no yes.
    pub fn of(result: &Value) -> Self {
        match (result["action"].as_str(), result["content"]["approve"].as_bool()) {
            (Some("accept"), Some(true)) => Self::Yes,
            (Some("accept"), Some(false)) | (Some("decline"), _) => Self::No,
            _ => Self::Dismissed,
        }
    }
}

/// What came of the question with this id.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decided {
    pub id: String,
    pub decision: Decision,
}

/// An empty capability stands for forms.
pub fn is_offered(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

fn params(pending: &Pending) -> Value {
    let approve = json!({ "type": "boolean", "title": "Allow this, once" });
    json!({
        "message": format!("The agent wants novi-browser to {}.", pending.what),
        "requestedSchema": { "type": "object", "properties": { "approve": approve }, "required": ["approve"] },
    })
}

/// Its id is the question's.
pub fn request(pending: &Pending) -> Value {
    json!({ "jsonrpc": "2.0", "id": pending.id, "method": METHOD, "params": params(pending) })
}

pub fn cancellation(pending: &Pending) -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": pending.id } })
}

/// The state names the session too, as the call may have been given a new one.
pub fn input_required(pending: &Pending, session: &str) -> Value {
    json!({
        "resultType": "input_required",
        "inputRequests": { KEY: { "method": METHOD, "params": params(pending) } },
        "requestState": format!("{} {session}", pending.id),
    })
}

/// The decision and the session, if these are the parameters of a call that is repeated after
/// `input_required`.
pub fn retried(params: &Value) -> Option<(Decided, &str)> {
    let (id, session) = params["requestState"].as_str()?.split_once(' ')?;
    Some((
        Decided { id: id.into(), decision: Decision::of(&params["inputResponses"][KEY]) },
        session,
    ))
}
