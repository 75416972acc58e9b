//! Who is let in. Decided from a request's head, before its body is read.

use super::response::Refusal;
use super::{Request, Status};
use crate::base::Origin;
use std::net::IpAddr;

pub struct Gate {
    /// Whether the request shows a token, or needs none.
    pub admits: Box<dyn Fn(&Request) -> bool + Send + Sync>,
    /// Names that the server goes by, besides `localhost`.
    pub names: Vec<String>,
    pub is_loopback: bool,
}

impl Gate {
    pub fn admit(&self, request: &Request) -> Result<(), Refusal> {
        let host = request
            .header("host")
            .filter(|host| !host.contains(['@', '/', '\\', '?', '#']))
            .unwrap_or("");
        // Any port will do, because tunnels change it.
        if !Origin::of(&format!("http://{host}")).is_some_and(|origin| self.goes_by(origin.host()))
        {
            return Err(Refusal(Status::Forbidden, "The Host header does not name this server."));
        }
        let is_own = |origin: &str| {
            ["http", "https"]
                .iter()
                .any(|scheme| origin.eq_ignore_ascii_case(&format!("{scheme}://{host}")))
        };
        if !request.header("origin").is_none_or(is_own) {
            return Err(Refusal(Status::Forbidden, "Requests from other origins are refused."));
        }
        if !(self.admits)(request) {
            return Err(Refusal(
                Status::Unauthorized,
                "Send the server's token, as Authorization: Bearer TOKEN.",
            ));
        }
        Ok(())
    }

    /// A page can point a name of its own at this server, but not an address.
    fn goes_by(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => {
                host == "localhost" || self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(is_loopback: bool, headers: &str) -> Option<Status> {
        let admits = Box::new(|request: &Request| request.bearer() == Some("t"));
        let gate = Gate { admits, names: vec!["Box".into()], is_loopback };
        let head = format!("GET / HTTP/1.1\r\nAuthorization: bearer t\r\n{headers}\r\n\r\n");
        gate.admit(&Request::read_head(&mut head.as_bytes()).unwrap())
            .err()
            .map(|refusal| refusal.0)
    }

    #[test]
    fn only_the_servers_own_names_and_origin_pass() {
        for own in [
            "Host: localhost:1",
            "Host: [::1]",
            "Host: box:2",
            "Host: 127.0.0.1:3\r\nOrigin: http://127.0.0.1:3",
        ] {
            assert_eq!(refusal(true, own), None, "{own}");
        }
        for foreign in [
            "Accept: */*",
            "Host: localhost.other.test",
            "Host: other.test@localhost",
            "Host: localhost\r\nHost: other.test",
            "Host: 192.0.2.1",
            "Host: localhost:1\r\nOrigin: http://localhost:2",
            "Host: localhost\r\nOrigin: null",
        ] {
            assert_eq!(refusal(true, foreign), Some(Status::Forbidden), "{foreign}");
        }
        assert_eq!(
            [refusal(false, "Host: 192.0.2.1"), refusal(false, "Host: other.test")],
            [None, Some(Status::Forbidden)]
        );
    }
}
