//! `page.route` and its kin, and the host under which their handlers run.

use super::dialogs::is_same;
use super::members::{self, Handler, Member};
use super::objects::{ObjectKind, PlaywrightObject};
use super::route::ScriptRoute;
use crate::bail;
use crate::base::{Budget, ErrorKind, Result};
use crate::cdp::TargetId;
use crate::page::{
    OriginScope, PatternSource, Route, RouteAnswer, RouteRule, RoutedRequest, UrlPattern,
};
use crate::script::{self, Access, Args, Host, Object, Outcome, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::bindings::{Kind, Param, http_values};
use crate::session::network::handlers::HandlerSurroundings;
use crate::session::network::{access, fixed_route};
use crate::session::request::Request;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

/// While a handler runs, its session does nothing else.
const HANDLER_TIME: Duration = Duration::from_secs(35);

const PAGE: &[ObjectKind] = &[ObjectKind::Page];
const CONTEXT: &[ObjectKind] = &[ObjectKind::BrowserContext];
const URL: Param = Param::required("url", Kind::Any, "A glob, a pattern or a function");
const ROUTE: &[Param] = &[
    URL,
    Param::required("handler", Kind::Function, "The function that is given each Route"),
    Param::optional("times", Kind::Count, "End the route after so many requests").keyword_only(),
];
const UNROUTE: &[Param] = &[URL, Param::optional("handler", Kind::Function, "Only this one")];
const UNROUTE_ALL: &[Param] =
    &[Param::optional("behavior", Kind::Any, "Ignored: no handler is running").keyword_only()];
const HEADERS: &[Param] = &[Param::required("headers", Kind::Map, "Names and values")];
const HEADERS_DOC: &str = "As set_headers(headers, origin='*').";

pub const MEMBERS: &[Member] = &[
    Member::method(
        PAGE,
        "route",
        ROUTE,
        "Give handler this tab's requests that fit url, also between calls. It can use its route \
         and the script's variables, but not the page.",
        Handler::Tab(|request, tab, args| add(request, Some(tab), args)),
    ),
    Member::method(
        CONTEXT,
        "route",
        ROUTE,
        "As the page's, for all of the session's tabs.",
        Handler::Context(|request, args| add(request, None, args)),
    ),
    Member::method(
        PAGE,
        "unroute",
        UNROUTE,
        "Remove what route set for url.",
        Handler::Tab(|request, tab, args| remove(request, Some(tab), args)),
    ),
    Member::method(
        CONTEXT,
        "unroute",
        UNROUTE,
        "Remove what route set for url.",
        Handler::Context(|request, args| remove(request, None, args)),
    ),
    Member::method(
        PAGE,
        "unroute_all",
        UNROUTE_ALL,
        "Remove all that route set.",
        Handler::Tab(|request, tab, args| remove(request, Some(tab), args)),
    ),
    Member::method(
        CONTEXT,
        "unroute_all",
        UNROUTE_ALL,
        "Remove all that route set.",
        Handler::Context(|request, args| remove(request, None, args)),
    ),
    Member::method(
        PAGE,
        "set_extra_http_headers",
        HEADERS,
        HEADERS_DOC,
        Handler::Tab(|request, _, args| set_headers(request, args)),
    ),
    Member::method(
        CONTEXT,
        "set_extra_http_headers",
        HEADERS,
        HEADERS_DOC,
        Handler::Context(set_headers),
    ),
];

fn set_headers(request: &mut Request, args: &Arguments) -> Outcome<Value> {
    let headers = http_values::credential_headers(args.get("headers")?)?;
    Ok(access::set_headers(request, &OriginScope::All, headers)?.into())
}

struct ScriptAnswer {
    /// A function of the address, where the script gave one in place of a pattern.
    predicate: Option<Value>,
    handler: Value,
    surroundings: Rc<HandlerSurroundings>,
    /// When the request that set it began.
    set_at: f64,
}

impl ScriptAnswer {
    fn call(&self, function: &Value, given: Vec<Value>, on: Option<&ScriptRoute>) -> Result<Value> {
        let budget = Budget::new(HANDLER_TIME);
        let mut host = HandlerHost { surroundings: &self.surroundings, route: on, budget };
        script::call(function, given, &mut host).map_err(|raise| {
            let error = crate::base::Error::from(raise);
            if error.kind != ErrorKind::Deadline {
                return error;
            }
            ErrorKind::Timeout.error(format!("Its handler ran for over {HANDLER_TIME:?}."))
        })
    }
}

impl RouteAnswer for ScriptAnswer {
    fn fits(&self, pattern: &UrlPattern, url: &str) -> Result<bool> {
        let Some(predicate) = &self.predicate else { return Ok(pattern.matches(url)) };
        Ok(self.call(predicate, vec![self.surroundings.redacted(url).into()], None)?.is_truthy())
    }

    fn answer(&self, request: &Rc<RoutedRequest>) -> Result<()> {
        let route =
            ScriptRoute { routed: request.clone(), surroundings: self.surroundings.clone() };
        let mut given = vec![PlaywrightObject::Route(route.clone()).into()];
        if matches!(&self.handler, Value::Function(function) if function.needs_arguments() > 1) {
            given.push(PlaywrightObject::RouteRequest(route.clone()).into());
        }
        self.call(&self.handler, given, Some(&route)).map(drop)
    }

    fn describe(&self) -> String {
        "a script's handler".into()
    }
}

fn add(request: &mut Request, tab: Option<&TargetId>, args: &Arguments) -> Outcome<Value> {
    let url: &Value = args.get("url")?;
    let (source, predicate) = match http_values::url_pattern(url) {
        Some(source) => (source, None),
        None if url.is_callable() => (PatternSource::Glob("**".into()), Some(url.clone())),
        None => return Err(args.misfit("url", "a glob, a compiled pattern or a function").into()),
    };
    let set_at = request.started_at;
    let surroundings = request.session.handlers.clone();
    let handler = args.get::<&Value>("handler")?.clone();
    let route = Rc::new(RouteRule {
        pattern: UrlPattern::new(source.clone())?,
        tab: tab.cloned().into(),
        times: http_values::times(args)?,
        hits: 0.into(),
        answer: Box::new(ScriptAnswer { predicate, handler, surroundings, set_at }),
    });
    // A page's handlers are asked before the context's, whichever is newer.
    let place: fn(&[Route]) -> usize = match tab {
        Some(_) => <[_]>::len,
        None => |routes| routes.iter().take_while(|it| it.tab.borrow().is_none()).count(),
    };
    fixed_route::add_route(request, route, place)?;
    // A script that is run again replaces the handlers that its first run left behind.
    fixed_route::remove_routes(request, |old| {
        let is_earlier = |it: &ScriptAnswer| it.set_at != set_at && it.predicate.is_none();
        script_answer(old, tab).is_some_and(is_earlier)
            && *old.pattern.source() == source
            && !url.is_callable()
    })?;
    Ok(Value::None)
}

fn script_answer<'a>(route: &'a Route, tab: Option<&TargetId>) -> Option<&'a ScriptAnswer> {
    route.answer_as().filter(|_| route.tab.borrow().as_ref() == tab)
}

fn remove(request: &mut Request, tab: Option<&TargetId>, args: &Arguments) -> Outcome<Value> {
    let url = args.get_if_declared::<&Value>("url")?;
    let handler = args.get_if_declared::<&Value>("handler")?;
    fixed_route::remove_routes(request, |route| {
        let Some(answer) = script_answer(route, tab) else { return false };
        let has_url = |url: &Value| match &answer.predicate {
            Some(predicate) => is_same(predicate, url),
            None => http_values::url_pattern(url).as_ref() == Some(route.pattern.source()),
        };
        url.is_none_or(has_url) && handler.is_none_or(|it| is_same(it, &answer.handler))
    })?;
    Ok(Value::None)
}

/// The page is in the middle of the step that made the request, so it is out of reach.
struct HandlerHost<'a> {
    surroundings: &'a HandlerSurroundings,
    /// `None` for a function of the address.
    route: Option<&'a ScriptRoute>,
    budget: Budget,
}

fn out_of_reach<T>(name: &str) -> Result<T> {
    bail!(
        Usage,
        "A route's handler cannot use {name}. It has its route, and the script's variables."
    )
}

impl Host for HandlerHost<'_> {
    fn budget(&self) -> Budget {
        self.budget.clone()
    }

    fn names(&self) -> Vec<&'static str> {
        crate::session::bindings::helpers::all().map(|helper| helper.name).collect()
    }

    fn global(&mut self, name: &str) -> Outcome<Option<Value>> {
        let tab = self.route.filter(|_| name == "page").map(|route| route.routed.tab.clone());
        Ok(tab.map(|tab| PlaywrightObject::Page(tab).into()))
    }

    fn call(&mut self, name: &str, _: Args) -> Outcome<Value> {
        Ok(out_of_reach(&format!("{name}()"))?)
    }

    fn attribute(&mut self, object: &Object, name: &str) -> Outcome<Value> {
        match members::as_method(object, name)? {
            Some(method) => Ok(method),
            None => self.call_method(object, name, Args::default()),
        }
    }

    fn call_method(&mut self, object: &Object, name: &str, args: Args) -> Outcome<Value> {
        if let ("wait_for_timeout", [span]) = (name, args.positional.as_slice()) {
            let span = Duration::try_from_secs_f64(span.float()? / 1000.0).unwrap_or_default();
            return Ok(self.sleep(span, false)?.into());
        }
        match members::call_without_page(object, name, args)? {
            Some(value) => Ok(value),
            None => Ok(out_of_reach(&format!("{}.{name}", object.type_name))?),
        }
    }

    fn print(&mut self, text: &str) {
        self.surroundings.print(text);
    }

    /// Only this request waits: the others, and the script, go on.
    fn sleep(&mut self, span: Duration, _: bool) -> Result<()> {
        self.route.inspect(|route| route.routed.delay(span));
        Ok(())
    }

    fn open(&mut self, path: &str, _: Access) -> Result<PathBuf> {
        self.route.map_or_else(|| out_of_reach("files"), |route| route.routed.free_file(path))
    }

    fn help(&mut self, _: Option<&str>) -> Result<String> {
        out_of_reach("help()")
    }
}
