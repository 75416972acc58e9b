//! JSON-RPC packets. Whoever sends an id must get an answer that bears it.

use novi_browser::mcp::rpc::{Message, Packet};
use serde_json::{Value, json};

const BOM: &[u8] = b"\xEF\xBB\xBF";

pub fn check(bytes: &[u8]) {
    if bytes.starts_with(BOM) {
        return;
    }
    let packet = Packet::parse(bytes);
    assert_eq!(Packet::parse(&[BOM, bytes].concat()).messages, packet.messages);
    let sent = match serde_json::from_slice(bytes) {
        Ok(Value::Array(list)) if !list.is_empty() => list,
        Ok(one) => vec![one],
        Err(_) => {
            return assert!(
                matches!(packet.messages[..], [Message::Invalid { .. }]) && !packet.is_batch
            );
        }
    };
    assert_eq!(packet.messages.len(), sent.len());
    for (sent, message) in sent.iter().zip(&packet.messages) {
        let id = sent.get("id").filter(|id| id.is_string() || id.is_i64() || id.is_u64());
        let reply = match message {
            Message::Request(request) => {
                assert!(
                    sent["jsonrpc"] == "2.0" && sent["method"] == request.method && id.is_some()
                );
                assert!(request.progress(1, "").is_none_or(|notice| notice.get("id").is_none()));
                request.era().map_or_else(
                    |fault| fault.reply(Some(&request.id)),
                    |era| request.reply(era, json!({})),
                )
            }
            Message::Invalid { id, fault } => fault.reply(id.as_ref()),
            _ => {
                assert!(id.is_none() || !sent["method"].is_string(), "a request goes unanswered");
                continue;
            }
        };
        assert_eq!(reply.get("id"), id);
        assert!(reply["result"].is_object() != reply["error"]["code"].is_i64());
    }
}
