//! The helpers that mock requests, add to them, and make the agent's own.

use super::{Group, Helper};
use crate::bail;
use crate::base::Result;
use crate::page::{ApiLimits, PatternSource};
use crate::script::Value;
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::http_values::{self, Payload};
use crate::session::bindings::{Kind, Param, playwright};
use crate::session::network::access;
use crate::session::network::fixed_route::{self, FixedRoute, MockBody, RouteEffect};
use crate::session::request::Request;
use std::time::Duration;

const PATTERN_HELP: &str = "A glob such as **/api/*, a path, re:REGEX or a compiled pattern";

pub const HELPERS: &[Helper] = &[
    Helper {
        name: "route",
        group: Group::Network,
        doc: "Mock, fail or delay the session's requests that fit the pattern. The newest route wins.",
        params: &[
            Param::required("pattern", Kind::Pattern, PATTERN_HELP),
            Param::optional("status", Kind::Integer, "The answer's status; 200 with a body"),
            Param::optional("body", Kind::Any, "The answer, as text or bytes"),
            Param::optional("json", Kind::Any, "The answer, as data to send as JSON"),
            Param::optional("file", Kind::Text, "The file that holds the answer"),
            Param::optional("headers", Kind::Map, "The answer's headers"),
            Param::flag("abort", false, "Fail as if the network had"),
            Param::optional("delay", Kind::Number, "Seconds to hold each request back"),
            Param::optional("times", Kind::Count, "End the route after so many requests"),
        ],
        example: "route('/api/orders', status=500)",
        command: Some("/api/orders --status 500"),
        run: route,
    },
    Helper {
        name: "routes",
        group: Group::Network,
        doc: "The routes in force, newest first, with how often each was hit.",
        params: &[],
        example: "routes()",
        command: Some(""),
        run: routes,
    },
    Helper {
        name: "unroute",
        group: Group::Network,
        doc: "Remove the routes of this pattern, or all.",
        params: &[Param::optional("pattern", Kind::Pattern, "The pattern as it was given")],
        example: "unroute('/api/orders')",
        command: Some(""),
        run: unroute,
    },
    Helper {
        name: "set_headers",
        group: Group::Network,
        doc: "Send these headers with each request to one origin, in place of those set before.",
        params: &[
            Param::required("headers", Kind::Map, "Names and values, which may be secrets"),
            Param::optional("origin", Kind::Text, "By default the current one; * is every origin"),
        ],
        example: "set_headers({'X-Api-Key': secret('api-key')})",
        command: Some(r#"'{"X-Debug": "1"}'"#),
        run: set_headers,
    },
    Helper {
        name: "http_auth",
        group: Group::Network,
        doc: "Answer one origin's Basic and Digest challenges from now on.",
        params: &[
            Param::required("user", Kind::Text, "The user's name"),
            Param::required("password", Kind::Typed, "The password, or a secret()"),
            Param::optional("origin", Kind::Text, "By default the current one, or the next page's"),
        ],
        example: "http_auth('ann', secret('staging'))",
        command: Some("ann letmein --origin https://staging.example"),
        run: http_auth,
    },
    Helper {
        name: "fetch",
        group: Group::Network,
        doc: "A request with the session's cookies and no CORS. Gives status, ok, headers, text() \
             and json().",
        params: &[
            Param::required("url", Kind::Text, "An address, or a path on the current site"),
            Param::text("method", "GET", "GET, POST and so on"),
            Param::optional("json", Kind::Any, "The data to send as JSON"),
            Param::optional(
                "data",
                Kind::Any,
                "Text or bytes to send, or a dict to send as a form",
            ),
            Param::optional("headers", Kind::Map, "Names and values, which may be secrets"),
        ],
        example: "fetch('/api/me').json()",
        command: Some("/api/me"),
        run: fetch,
    },
];

fn route(request: &mut Request, args: &Arguments) -> Result<Value> {
    let Some(pattern) = http_values::url_pattern(args.get("pattern")?) else {
        return Err(args.misfit("pattern", "text or a compiled pattern"));
    };
    let delay = Duration::try_from_secs_f64(args.get::<Option<f64>>("delay")?.unwrap_or(0.0));
    let delay = delay.map_err(|_| args.misfit("delay", "a number of seconds, 0 or more"))?;
    let (effect, times) = (effect(request, args)?, http_values::times(args)?);
    let route = FixedRoute { pattern, effect, delay, times }.build(request)?;
    fixed_route::add_route(request, route, <[_]>::len)?;
    if args.is_printed() { routes(request, args) } else { Ok(Value::None) }
}

fn effect(request: &Request, args: &Arguments) -> Result<RouteEffect> {
    let answers = ["status", "body", "json", "file", "headers"].iter().any(|it| args.given(it));
    match (answers, args.get("abort")?) {
        (true, true) => bail!(Usage, "An aborted request has no answer. Give one or the other."),
        (false, true) => return Ok(RouteEffect::Abort("failed".into())),
        (false, false) if args.given("delay") => return Ok(RouteEffect::PassOn),
        (false, false) => bail!(Usage, "route() needs a status, body, json, file, abort or delay."),
        (true, false) => http_values::one_of(args, &["body", "json", "file"])?,
    }
    let mut headers = http_values::plain_headers(args.get("headers")?)?;
    let bytes = match (args.get::<Option<&Value>>("json")?, args.get::<Option<&Value>>("body")?) {
        (Some(json), _) => Payload::json(json)?.into_body(&mut headers),
        (_, Some(body)) => Payload::raw_or_json(body)?.into_body(&mut headers),
        _ => Vec::new(),
    };
    let body = match args.get::<Option<&str>>("file")? {
        Some(file) => MockBody::File(request.run.folder.join(file).to_string_lossy().into()),
        None => MockBody::Base64(data_encoding::BASE64.encode(&bytes)),
    };
    Ok(RouteEffect::Answer { status: http_values::status(args)?.unwrap_or(200), headers, body })
}

fn routes(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.session.tabs.drain();
    let routes = request.session.tabs.network_settings().routes.iter().rev();
    if !args.is_printed() {
        return Ok(Value::list(routes.map(|route| {
            Value::dict([
                ("pattern", route.pattern.source().to_string().into()),
                ("answer", route.answer.describe().into()),
                ("hits", route.hits.get().into()),
                ("times", route.times.into()),
            ])
        })));
    }
    let lines = Vec::from_iter(routes.map(|route| {
        let (pattern, answer) = (route.pattern.source(), route.answer.describe());
        let most = route.times.map(|times| format!(" of {times}")).unwrap_or_default();
        format!("{pattern}: {answer} ({}{most} hits)", route.hits.get())
    }));
    Ok(if lines.is_empty() { "(no routes)".into() } else { lines.join("\n").into() })
}

fn unroute(request: &mut Request, args: &Arguments) -> Result<Value> {
    let pattern = http_values::url_pattern(args.get("pattern")?);
    let is_meant = |source: &PatternSource| pattern.as_ref().is_none_or(|it| it == source);
    let removed = fixed_route::remove_routes(request, |route| is_meant(route.pattern.source()))?;
    if let Some(pattern) = pattern.filter(|_| removed == 0) {
        request.notice(format!("No route has the pattern {pattern}. routes() lists them."));
    }
    if args.is_printed() { routes(request, args) } else { Ok(Value::None) }
}

fn set_headers(request: &mut Request, args: &Arguments) -> Result<Value> {
    let headers = http_values::credential_headers(args.get("headers")?)?;
    let names = Vec::from_iter(headers.iter().map(|(name, _)| name.as_str())).join(", ");
    let scope = access::scope_of(request, args.get("origin")?)?;
    access::set_headers(request, &scope, headers)?;
    let names = if names.is_empty() { "no added header" } else { &names };
    Ok(args.is_printed().then(|| format!("Requests to {scope} now carry {names}.")).into())
}

fn http_auth(request: &mut Request, args: &Arguments) -> Result<Value> {
    let user: &str = args.get("user")?;
    let password = http_values::credential("password", args.get("password")?)?;
    let scope = access::scope_of(request, args.get("origin")?)?;
    let said = format!("Challenges from {scope} will be answered as {user:?}. Load the page now.");
    access::set_login(request, scope, user.into(), &password)?;
    access::note_if_shared(request, "an HTTP login");
    Ok(args.is_printed().then_some(said).into())
}

fn fetch(request: &mut Request, args: &Arguments) -> Result<Value> {
    http_values::one_of(args, &["json", "data"])?;
    let payload = match (args.get::<Option<&Value>>("json")?, args.get::<Option<&Value>>("data")?) {
        (Some(json), _) => Some(Payload::json(json)?),
        (_, Some(data @ Value::Dict(_))) => Some(Payload::form(data)?),
        (_, data) => data.map(Payload::raw_or_json).transpose()?,
    };
    let call = playwright::ApiCall {
        url: args.get("url")?,
        query: String::new(),
        method: args.get("method")?,
        headers: args.get("headers")?,
        payload,
        limits: ApiLimits::default(),
    };
    call.send(request)?.into_value(request, args)
}
