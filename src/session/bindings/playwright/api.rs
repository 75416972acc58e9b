//! `page.request`, and the response that it, `fetch` and `route.fetch` give.

use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::params::{self, TIMEOUT};
use crate::bail;
use crate::base::text::clip;
use crate::base::{Origin, Result};
use crate::cdp::fetch::Header;
use crate::page::{ApiLimits, ApiRequest, ApiResponse, OriginScope, header_value, status_text};
use crate::refuse;
use crate::script::{Class, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::http_values::{self, Payload};
use crate::session::bindings::{Kind, Param};
use crate::session::network::handlers::HandlerSurroundings;
use crate::session::network::{access, allow_as_javascript};
use crate::session::policy::hide_tokens;
use crate::session::request::Request;
use crate::session::restore;
use crate::store::Permission;
use std::cell::Cell;
use std::rc::Rc;

const CLIENT: &[ObjectKind] = &[ObjectKind::ApiRequestContext];
const RESPONSE: &[ObjectKind] = &[ObjectKind::ApiResponse];

pub const HEADERS: Param = Param::optional("headers", Kind::Map, "Names and values").keyword_only();
pub const METHOD: Param =
    Param::optional("method", Kind::Text, "GET, POST and so on").keyword_only();
pub const MAX_REDIRECTS: Param =
    Param::count("max_redirects", 20, "With 0, a redirect is the response").keyword_only();

const CALL: &[Param] = &[
    Param::required("url", Kind::Text, "An address, or a path on the current site"),
    Param::optional("params", Kind::Map, "What to add to the query").keyword_only(),
    HEADERS,
    Param::optional("data", Kind::Any, "Text or bytes, or data to send as JSON").keyword_only(),
    Param::optional("form", Kind::Map, "The fields of a form").keyword_only(),
    TIMEOUT,
    Param::flag("fail_on_status_code", false, "Raise at a status of 400 or more").keyword_only(),
    MAX_REDIRECTS,
    METHOD,
];

const fn verb(name: &'static str) -> Member {
    Member::method(CLIENT, name, CALL, "As fetch, with this method.", Handler::Context(send))
}

const fn about(name: &'static str, doc: &'static str, read: fn(&Fetched) -> Value) -> Member {
    Member::property(RESPONSE, name, doc, Handler::Fetched(read))
}

pub const MEMBERS: &[Member] = &[
    Member::property(
        &[ObjectKind::Page],
        "request",
        "The APIRequestContext.",
        Handler::Tab(|_, _, _| Ok(PlaywrightObject::ApiClient.into())),
    ),
    Member::property(
        &[ObjectKind::BrowserContext],
        "request",
        "The APIRequestContext.",
        Handler::Context(|_, _| Ok(PlaywrightObject::ApiClient.into())),
    ),
    Member::method(
        CLIENT,
        "fetch",
        CALL,
        "Send a request. No route sees it.",
        Handler::Context(send),
    ),
    verb("get"),
    verb("post"),
    verb("put"),
    verb("patch"),
    verb("delete"),
    verb("head"),
    about("url", "Where the redirects ended.", |it| it.shown(&it.response.url).into()),
    about("status", "The HTTP status.", |it| u32::from(it.response.status).into()),
    about("status_text", "The status's usual name.", |it| status_text(it.response.status).into()),
    about("ok", "Whether the status is from 200 to 299.", |it| {
        (200..300).contains(&it.response.status).into()
    }),
    about("headers", "The headers by lower-case name, without cookies.", |it| {
        http_values::header_dict(&it.response.headers, |value| it.shown(value))
    }),
    Member::method(RESPONSE, "text", &[], "The body.", Handler::Body(|it| Ok(it.text().into()))),
    Member::method(RESPONSE, "json", &[], "The body, read as JSON.", Handler::Body(json)),
    Member::method(
        RESPONSE,
        "body",
        &[],
        "The body as bytes.",
        Handler::Body(|it| Ok(Value::bytes(it.surroundings.redacted_bytes(&it.response.body)))),
    ),
    Member::method(RESPONSE, "dispose", &[], "Does nothing.", Handler::Fetched(|_| Value::None)),
];

pub struct Fetched {
    pub response: ApiResponse,
    /// The policy, or a person, has let the script read the body.
    is_readable: Cell<bool>,
    surroundings: Rc<HandlerSurroundings>,
}

impl Fetched {
    pub fn new(mut response: ApiResponse, surroundings: Rc<HandlerSurroundings>) -> Self {
        response.headers.retain(|header| !header.is("set-cookie"));
        Self { response, is_readable: Cell::new(false), surroundings }
    }

    /// Call before the body is given out. Without a `request`, no person can be asked.
    pub fn allow_body(&self, request: Option<&mut Request>) -> Result<()> {
        match request {
            _ if self.is_readable.get() => {}
            Some(request) => request.page().allow_body(&self.response.url)?,
            None if self.surroundings.bodies() == Permission::Allow => {}
            None => refuse!("a route's handler can read a body only under bodies: allow."),
        }
        self.is_readable.set(true);
        Ok(())
    }

    /// The status and the body where it is only printed, and else the object.
    pub fn into_value(self, request: &mut Request, args: &Arguments) -> Result<Value> {
        if !args.is_printed() {
            return Ok(PlaywrightObject::Fetched(Rc::new(self)).into());
        }
        let ApiResponse { url, status, body, .. } = &self.response;
        let head = format!("{status} {}", hide_tokens(url));
        let size = body.len();
        let text = match request.guard.policy().bodies {
            Permission::Allow => self.text(),
            Permission::Confirm => format!("({size} B. Its text() asks a person.)"),
            Permission::Deny => format!("({size} B, hidden: the policy has bodies: deny.)"),
        };
        if text.contains('\0') {
            return Ok(format!("{head}\n({size} B that are not text. body() gives them.)").into());
        }
        let text = hide_tokens(&text).replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
        Ok(format!("{head}\n{text}").trim_end().into())
    }

    fn shown(&self, text: &str) -> String {
        self.surroundings.redacted(text)
    }

    /// In the charset that the server names, or else UTF-8.
    fn text(&self) -> String {
        let media_type = header_value(&self.response.headers, "content-type").unwrap_or_default();
        let named = media_type.to_lowercase().split("charset=").nth(1).and_then(|rest| {
            encoding_rs::Encoding::for_label(rest.split(';').next()?.trim_matches('"').as_bytes())
        });
        self.shown(&named.unwrap_or(encoding_rs::UTF_8).decode(&self.response.body).0)
    }
}

impl std::fmt::Display for Fetched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.response.status, self.shown(&self.response.url))
    }
}

fn json(fetched: &Fetched) -> Outcome<Value> {
    let status = fetched.response.status;
    match serde_json::from_str::<serde_json::Value>(&fetched.text()) {
        Ok(json) => Ok(json.into()),
        Err(cause) => Err(Class::JSONDecodeError.raise(format!(
            "The body of this HTTP {status} is not JSON: {cause}. text() gives it."
        ))),
    }
}

/// A request as a script asked for it.
pub struct ApiCall<'a> {
    pub url: &'a str,
    /// To add to the address's own.
    pub query: String,
    pub method: &'a str,
    pub headers: &'a Value,
    pub payload: Option<Payload>,
    pub limits: ApiLimits,
}

impl ApiCall<'_> {
    pub fn send(self, request: &mut Request) -> Result<Fetched> {
        let method = http_values::method(self.method)?;
        if self.payload.is_some() && matches!(method.as_str(), "GET" | "HEAD") {
            bail!(Usage, "A {method} has no body. Give method='POST', or put it in the query.");
        }
        request.worker.learn_password_in(self.url);
        if self.url.starts_with('/') {
            restore::reopen_page(request)?;
        }
        let whole = request.page().whole_url(self.url)?;
        let (Some(origin), Ok(mut url)) = (Origin::of(&whole), url::Url::parse(&whole)) else {
            bail!(Usage, "Only http and https addresses can be fetched.");
        };
        url.set_fragment(None);
        if !self.query.is_empty() {
            let parts = Vec::from_iter(url.query().into_iter().chain([self.query.as_str()]));
            url.set_query(Some(&parts.join("&")));
        }
        request.page().check_domain(url.as_str())?;
        let given = http_values::credential_headers(self.headers)?;
        let given = access::resolve_headers(request, &OriginScope::One(origin.to_string()), given)?;
        let mut headers: Vec<_> =
            given.iter().map(|it| Header::new(&it.name, it.value.expose())).collect();
        let body = self.payload.map(|payload| payload.into_body(&mut headers));
        let call = ApiRequest { url: url.into(), method, headers, body };
        if call.method != "GET" || !given.is_empty() {
            let what = request.worker.redacted(&describe(&call));
            allow_as_javascript(request, &what)?;
        }
        let response = request.page().fetch(call, self.limits)?;
        Ok(Fetched::new(response, request.session.handlers.clone()))
    }
}

/// For the person who is asked.
fn describe(call: &ApiRequest) -> String {
    let mut what = format!("send {} {}", call.method, clip(&call.url, 1000));
    if !call.headers.is_empty() {
        let names: Vec<_> = call.headers.iter().map(|header| &header.name).collect();
        what += &format!(" with the headers {names:?}");
    }
    if let Some(body) = &call.body {
        what += &format!(" and the body {:?}", clip(&String::from_utf8_lossy(body), 3000));
    }
    what
}

pub fn limits(args: &Arguments) -> Result<ApiLimits> {
    let timeout = params::timeout(args)?.unwrap_or(ApiLimits::default().timeout);
    Ok(ApiLimits { timeout, most_redirects: args.get::<usize>("max_redirects")?.min(100) })
}

fn send(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    http_values::one_of(args, &["data", "form"])?;
    let payload = match args.get::<Option<&Value>>("form")? {
        Some(form) => Some(Payload::form(form)?),
        None => args.get::<Option<&Value>>("data")?.map(Payload::raw_or_json).transpose()?,
    };
    let own_method = if args.name() == "fetch" { "GET" } else { args.name() };
    let call = ApiCall {
        url: args.get("url")?,
        query: http_values::query(args.get("params")?)?,
        method: args.get::<Option<&str>>("method")?.unwrap_or(own_method),
        headers: args.get("headers")?,
        payload,
        limits: limits(args)?,
    };
    let fetched = call.send(request)?;
    let ApiResponse { url, status, .. } = &fetched.response;
    if args.get("fail_on_status_code")? && *status >= 400 {
        bail!(Failed, "{} answered {status} {}.", hide_tokens(url), status_text(*status));
    }
    Ok(fetched.into_value(request, args)?)
}
