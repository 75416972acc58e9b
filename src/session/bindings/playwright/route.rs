//! The `Route` that a handler is given, and its request.

use super::api::{self, Fetched, HEADERS, MAX_REDIRECTS, METHOD};
use super::members::{Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::params::TIMEOUT;
use crate::base::{Budget, Result};
use crate::cdp::fetch::Header;
use crate::cdp::network::ResourceType;
use crate::page::{
    ApiRequest, Decision, MockResponse, RoutedRequest, header_value, is_set_by_chrome, set_header,
};
use crate::refuse;
use crate::script::{Class, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::http_values::{self, Payload};
use crate::session::bindings::{Kind, Param};
use crate::session::network::fixed_route::read_body;
use crate::session::network::handlers::HandlerSurroundings;
use crate::store::Permission;
use std::rc::Rc;
use std::time::Duration;

const ROUTE: &[ObjectKind] = &[ObjectKind::Route];
const REQUEST: &[ObjectKind] = &[ObjectKind::RouteRequest];
/// The session does nothing else meanwhile, so no timeout can be longer.
const LONGEST_FETCH: Duration = Duration::from_secs(31);

const URL: Param = Param::optional("url", Kind::Text, "Another address").keyword_only();
const POST_DATA: Param =
    Param::optional("post_data", Kind::Any, "Text or bytes, or data to send as JSON")
        .keyword_only();
const CHANGES: &[Param] = &[URL, METHOD, HEADERS, POST_DATA];

const FULFILL: &[Param] = &[
    Param::optional("status", Kind::Integer, "By default 200").keyword_only(),
    HEADERS,
    Param::optional("body", Kind::Any, "Text or bytes").keyword_only(),
    Param::optional("json", Kind::Any, "Data to send as JSON").keyword_only(),
    Param::optional("path", Kind::Any, "A file in a free folder").keyword_only(),
    Param::optional("content_type", Kind::Text, "The body's type").keyword_only(),
    Param::optional("response", Kind::Any, "An APIResponse to start from").keyword_only(),
];

type Read = fn(&ScriptRoute, &Arguments) -> Outcome<Value>;

const fn about(name: &'static str, doc: &'static str, read: Read) -> Member {
    Member::property(REQUEST, name, doc, Handler::Route(read))
}

pub const MEMBERS: &[Member] = &[
    Member::property(
        ROUTE,
        "request",
        "The RouteRequest.",
        Handler::Route(|route, _| Ok(PlaywrightObject::RouteRequest(route.clone()).into())),
    ),
    Member::method(ROUTE, "fulfill", FULFILL, "Answer it.", Handler::Route(fulfill)),
    Member::method(
        ROUTE,
        "abort",
        &[Param::text("error_code", "failed", "Such as timedout or connectionrefused")],
        "Fail it.",
        Handler::Route(|route, args| {
            Ok(route.routed.decide(Decision::abort(args.get("error_code")?)?, None)?.into())
        }),
    ),
    Member::method(
        ROUTE,
        "continue_",
        CHANGES,
        "Send it to the server, with these changes.",
        Handler::Route(|route, args| route.pass_on(Decision::Continue, args)),
    ),
    Member::method(
        ROUTE,
        "fallback",
        CHANGES,
        "Leave it to the next older route, with these changes.",
        Handler::Route(|route, args| route.pass_on(Decision::Fallback, args)),
    ),
    Member::method(
        ROUTE,
        "fetch",
        &[URL, METHOD, HEADERS, POST_DATA, MAX_REDIRECTS, TIMEOUT],
        "Get the server's APIResponse, to change and give to fulfill.",
        Handler::Route(fetch),
    ),
    about("url", "Its address.", |route, _| Ok(route.url().into())),
    about("method", "GET, POST and so on.", |route, _| {
        Ok(route.routed.request().method.as_str().into())
    }),
    about("resource_type", "document, image, xhr (also for fetch) and so on.", |route, _| {
        Ok(format!("{:?}", route.routed.kind).to_lowercase().into())
    }),
    about("headers", "By lower-case name, without cookies.", headers),
    Member::method(REQUEST, "all_headers", &[], "The same as headers.", Handler::Route(headers)),
    Member::method(
        REQUEST,
        "header_value",
        &[Param::required("name", Kind::Text, "In any case")],
        "One header's value, or None.",
        Handler::Route(|route, args| {
            let request = route.routed.request();
            let value = header_value(&request.headers, args.get("name")?);
            Ok(value.map(|value| route.surroundings.redacted(value)).into())
        }),
    ),
    Member::method(
        REQUEST,
        "is_navigation_request",
        &[],
        "Whether it is for a document.",
        Handler::Route(|route, _| Ok((route.routed.kind == ResourceType::Document).into())),
    ),
    about("post_data", "The body as text, or None.", |route, _| {
        Ok(route.body()?.map(|body| String::from_utf8_lossy(&body).into_owned()).into())
    }),
    about("post_data_buffer", "The body as bytes, or None.", |route, _| {
        Ok(route.body()?.map(Value::bytes).into())
    }),
    about("post_data_json", "The body's JSON or form, or None.", post_data_json),
];

#[derive(Clone)]
pub struct ScriptRoute {
    pub routed: Rc<RoutedRequest>,
    pub surroundings: Rc<HandlerSurroundings>,
}

impl ScriptRoute {
    pub fn url(&self) -> String {
        self.surroundings.redacted(&self.routed.request().url)
    }

    fn body(&self) -> Result<Option<Vec<u8>>> {
        let request = self.routed.request();
        let Some(body) = &request.body else { return Ok(None) };
        if self.surroundings.bodies() != Permission::Allow {
            refuse!("a route's handler can read a body only under bodies: allow.");
        }
        Ok(Some(self.surroundings.redacted_bytes(body)))
    }

    fn pass_on(&self, decision: Decision, args: &Arguments) -> Outcome<Value> {
        Ok(self.routed.decide(decision, Some(self.changed(args)?))?.into())
    }

    /// The script saw each secret as a placeholder. What it hands back as it saw it stays as it was.
    fn changed(&self, args: &Arguments) -> Result<ApiRequest> {
        let before = self.routed.request().clone();
        let mut request = before.clone();
        if let Some(url) = args.get::<Option<&str>>("url")?.filter(|url| *url != self.url()) {
            let seen = self.surroundings.redacted(&format!("{:?}", before.headers));
            let holds_secret = seen != format!("{:?}", before.headers)
                || before
                    .body
                    .as_ref()
                    .is_some_and(|it| self.surroundings.redacted_bytes(it) != *it);
            let origin = crate::base::Origin::of;
            if holds_secret && origin(url) != origin(&before.url) {
                refuse!("this request holds a secret, so it cannot be sent to another origin.");
            }
            request.url = url.into();
        }
        if let Some(method) = args.get::<Option<&str>>("method")? {
            request.method = http_values::method(method)?;
        }
        if args.given("headers") {
            let unredacted = |given: Header| {
                let is_it = |old: &&Header| {
                    old.is(&given.name) && self.surroundings.redacted(&old.value) == given.value
                };
                before.headers.iter().find(is_it).cloned().unwrap_or(given)
            };
            let given = http_values::plain_headers(args.get("headers")?)?.into_iter();
            request.headers =
                given.filter(|it| !is_set_by_chrome(&it.name)).map(unredacted).collect();
        }
        if let Some(data) = args.get::<Option<&Value>>("post_data")? {
            let body = Some(Payload::raw_or_json(data)?.into_body(&mut request.headers));
            if body != before.body.as_ref().map(|it| self.surroundings.redacted_bytes(it)) {
                request.body = body;
            }
        }
        Ok(request)
    }
}

fn headers(route: &ScriptRoute, _: &Arguments) -> Outcome<Value> {
    let request = route.routed.request();
    Ok(http_values::header_dict(&request.headers, |value| route.surroundings.redacted(value)))
}

fn post_data_json(route: &ScriptRoute, _: &Arguments) -> Outcome<Value> {
    let Some(body) = route.body()? else { return Ok(Value::None) };
    let request = route.routed.request();
    if header_value(&request.headers, "content-type").is_some_and(|it| it.contains("urlencoded")) {
        let fields = url::form_urlencoded::parse(&body);
        return Ok(Value::dict(fields.map(|(name, value)| (name, value.as_ref().into()))));
    }
    match serde_json::from_slice::<serde_json::Value>(&body) {
        Ok(json) => Ok(json.into()),
        Err(cause) => Err(Class::JSONDecodeError
            .raise(format!("The body is not JSON: {cause}. post_data gives it."))),
    }
}

fn fetch(route: &ScriptRoute, args: &Arguments) -> Outcome<Value> {
    let request = route.changed(args)?;
    if route.routed.has_unseen_body && request.body.is_none() {
        refuse!("Chrome does not show us the file in this request's body. Use continue_().");
    }
    let mut limits = api::limits(args)?;
    limits.timeout = limits.timeout.min(LONGEST_FETCH - Duration::from_secs(1));
    let budget = Budget::new(LONGEST_FETCH);
    let response = route.routed.client.send(request, limits, &budget, &mut || {})?;
    let fetched = Fetched::new(response, route.surroundings.clone());
    Ok(PlaywrightObject::Fetched(Rc::new(fetched)).into())
}

fn fulfill(route: &ScriptRoute, args: &Arguments) -> Outcome<Value> {
    http_values::one_of(args, &["body", "json", "path"])?;
    let mut mock = match args.get::<Option<&Value>>("response")?.map(Value::payload) {
        None => MockResponse { status: 200, headers: Vec::new(), body: Vec::new() },
        Some(Some(PlaywrightObject::Fetched(fetched))) => {
            let crate::page::ApiResponse { status, headers, body, .. } = fetched.response.clone();
            MockResponse { status, headers, body }
        }
        Some(_) => return Err(args.misfit("response", "what route.fetch() gave").into()),
    };
    mock.status = http_values::status(args)?.unwrap_or(mock.status);
    if args.given("headers") {
        mock.headers = http_values::plain_headers(args.get("headers")?)?;
    }
    if let Some(media_type) = args.get::<Option<&str>>("content_type")? {
        crate::page::check_header("Content-Type", media_type)?;
        set_header(&mut mock.headers, Header::new("Content-Type", media_type));
    }
    if let Some(json) = args.get::<Option<&Value>>("json")? {
        mock.body = Payload::json(json)?.into_body(&mut mock.headers);
    } else if let Some(body) = args.get::<Option<&Value>>("body")? {
        mock.body = Payload::raw_or_json(body)?.into_body(&mut mock.headers);
    } else if let Some(path) = args.get::<Option<&Value>>("path")? {
        mock.body = read_body(&route.routed.free_file(&path.to_str()?)?, &mut mock.headers)?;
    }
    Ok(route.routed.decide(Decision::Fulfill(mock), None)?.into())
}
