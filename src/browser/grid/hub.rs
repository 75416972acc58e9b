//! The three requests that a Grid is sent: its status, a new session, and the end of one.

use crate::bail;
use crate::base::{Error, ErrorKind, Result, Secret, text};
use crate::cdp::{Endpoint, HttpAnswer};
use serde_json::{Value, json};
use std::fmt;
use std::time::Duration;
use ureq::http::Method;
use url::Url;

const PATIENCE: Duration = Duration::from_secs(10);
const CAUSE_CHARS: usize = 400;

/// Prints as scheme, host and port.
#[derive(Clone)]
pub struct Hub {
    endpoint: Endpoint,
    /// The parts of its URL that are taken out of the Grid's own words.
    secrets: Vec<String>,
}

/// A place for one browser on a node that is up.
#[derive(Debug, PartialEq)]
pub struct Slot {
    pub browser: String,
    pub session: Option<SlotSession>,
}

#[derive(Debug, PartialEq)]
pub struct SlotSession {
    pub id: String,
    pub name: String,
}

pub struct NewSession {
    pub id: String,
    /// `None` if the Grid offers no DevTools socket for it.
    pub socket: Option<Endpoint>,
}

impl Hub {
    /// No error quotes the URL.
    pub fn at(url: &Secret) -> Result<Self> {
        let parsed = Url::parse(url.expose()).ok();
        let parsed = parsed.filter(|url| matches!(url.scheme(), "http" | "https"));
        let (Some(parsed), Ok(endpoint)) = (parsed, Endpoint::parse(url.expose())) else {
            bail!(
                Usage,
                "A Grid's address is a URL such as http://grid.example:4444 or \
                 https://USER:PASSWORD@grid.example. In a password, write # as %23, / as %2F and \
                 ? as %3F."
            );
        };
        let decoded = |part| String::from_utf8_lossy(&text::percent_decode(part)).into_owned();
        // A key is often given as a user with no password.
        let key = parsed.password().unwrap_or(parsed.username());
        let mut secrets = vec![key.to_owned(), decoded(key)];
        secrets.extend(parsed.query().map(String::from));
        secrets.retain(|secret| !secret.is_empty());
        Ok(Self { endpoint, secrets })
    }

    /// `None` if the Grid does not list its nodes, as hosted ones do not.
    pub fn slots(&self) -> Result<Option<Vec<Slot>>> {
        let answer = self.ask(Method::GET, "/status", None, PATIENCE)?;
        if answer.body.get("value").is_none() {
            bail!(
                Unavailable,
                "{self} does not answer as a Selenium Grid does: its /status gave HTTP {} and no \
                 status. Check that the Grid is up, and its address.",
                answer.status
            );
        }
        Ok(slots_in(&answer.body))
    }

    /// Blocks while the Grid is full. The inner error is the Grid's own word on why it made none.
    pub fn new_session(
        &self,
        capabilities: &Value,
        patience: Duration,
    ) -> Result<Result<NewSession, String>> {
        let wanted = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let answer = self.ask(Method::POST, "/session", Some(&wanted), patience)?;
        let value = &answer.body["value"];
        let Some(id) = value["sessionId"].as_str() else { return Ok(Err(self.cause(&answer))) };
        let advertised = value["capabilities"]["se:cdp"].as_str();
        let socket = advertised.and_then(|url| Endpoint::parse(url).ok());
        let socket = socket.map(|advertised| self.endpoint.socket_at(advertised));
        Ok(Ok(NewSession { id: id.into(), socket }))
    }

    /// A session that is gone already is no error.
    pub fn end_session(&self, id: &str) -> Result<()> {
        let id = percent_encoding::utf8_percent_encode(id, ID_ESCAPES);
        let answer = self.ask(Method::DELETE, &format!("/session/{id}"), None, PATIENCE)?;
        if answer.status == 200 || answer.body["value"]["error"] == "invalid session id" {
            return Ok(());
        }
        bail!(
            Unavailable,
            "The Grid at {self} did not take the browser back: {}. It does so itself after its \
             session timeout.",
            self.cause(&answer)
        )
    }

    fn ask(
        &self,
        method: Method,
        path: &str,
        json: Option<&Value>,
        patience: Duration,
    ) -> Result<HttpAnswer> {
        let answer = self.endpoint.request(method, path, json, patience);
        let answer = answer.map_err(|cause| self.unreachable(&cause))?;
        if matches!(answer.status, 401 | 403) {
            bail!(
                Unavailable,
                "The Grid at {self} refused the credentials (HTTP {}). Give them in its address, \
                 as in http://USER:PASSWORD@host:4444.",
                answer.status
            );
        }
        Ok(answer)
    }

    fn unreachable(&self, cause: &std::io::Error) -> Error {
        ErrorKind::Unavailable.error(format!(
            "Cannot reach the Grid at {self}: {cause}. Check that it runs, and its address."
        ))
    }

    /// The innermost of the Grid's nested messages. What follows it, and any object in it, repeats
    /// the capabilities, which may hold a vendor's key.
    fn cause(&self, answer: &HttpAnswer) -> String {
        let Some(message) = answer.body["value"]["message"].as_str() else {
            return format!("it answered HTTP {}", answer.status);
        };
        let message = self.secrets.iter().fold(message.to_owned(), |it, key| it.replace(key, "…"));
        let ends = ["{", "Host info:", "Build info:"];
        let start = ends.iter().filter_map(|end| message.find(end)).min();
        let start = &message[..start.unwrap_or(message.len())];
        let innermost = start.rsplit("Message: ").next().unwrap_or_default();
        let words = innermost.trim_start_matches("Could not start a new session. ");
        let line = words.split_whitespace().collect::<Vec<_>>().join(" ");
        text::clip(line.trim_end_matches('.'), CAUSE_CHARS)
    }
}

const ID_ESCAPES: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');

impl fmt::Display for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.endpoint.fmt(f)
    }
}

fn slots_in(status: &Value) -> Option<Vec<Slot>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let slot = |slot: &Value| Slot {
        browser: text(&slot["stereotype"]["browserName"]),
        session: slot["session"].is_object().then(|| SlotSession {
            id: text(&slot["session"]["sessionId"]),
            name: text(&slot["session"]["capabilities"]["se:name"]),
        }),
    };
    let nodes = status["value"]["nodes"].as_array()?.iter();
    let up = nodes.filter(|node| node["availability"] != "DOWN");
    Some(up.filter_map(|node| node["slots"].as_array()).flatten().map(slot).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grids_words_are_quoted_without_credentials() {
        let hub = Hub::at(&Secret::new("https://ann:p%40ss@grid.example/wd/hub?key=K1")).unwrap();
        let message = "Could not start a new session. No p@ss, p%40ss or key=K1 for {key: K2}\nK3";
        let answer = HttpAnswer { status: 500, body: json!({ "value": { "message": message } }) };
        assert_eq!(hub.cause(&answer), "No …, … or … for");
        assert_eq!(hub.to_string(), "https://grid.example:443");
    }
}
