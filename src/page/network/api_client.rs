//! Requests of the agent's own, sent by the browser: with its cookies, proxy and certificates.
//!
//! Each is a navigation of a hidden page, which CORS does not apply to. We put in the method,
//! headers and body while it is paused, take the response, and cancel it before anything is shown.

use super::auth::{self, HttpLogin};
use super::certificates;
use super::headers::{header_value, set_header};
use super::hidden_page::HiddenPage;
use super::requests::may_have_arrived;
use super::settings::{OriginAccess, OriginScope, origin_of};
use super::{interceptor, url_policy};
use crate::base::{Budget, Error, ErrorKind, Result};
use crate::cdp::fetch::{
    AuthAnswer, ContinueRequest, ContinueWithAuth, GetHeldBody, Header, RequestChanges,
};
use crate::cdp::page::Navigate;
use crate::cdp::target::BrowserContextId;
use crate::cdp::{Connection, Event, Incoming};
use crate::page::media::image::from_base64;
use crate::page::notices::brief_url;
use crate::page::{Page, Tabs};
use crate::{bail, refuse};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use url::Url;

/// Of the caller's headers, only these follow a redirect to another origin.
const HARMLESS_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];

#[derive(Debug, Clone, PartialEq)]
pub struct ApiRequest {
    pub url: String,
    pub method: String,
    pub headers: Vec<Header>,
    pub body: Option<Vec<u8>>,
}

#[derive(Debug, Clone)]
pub struct ApiResponse {
    /// Where the redirects ended.
    pub url: String,
    pub status: u16,
    /// Chrome leaves cookies out.
    pub headers: Vec<Header>,
    pub body: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
pub struct ApiLimits {
    pub timeout: Duration,
    /// With 0, a redirect is itself the response.
    pub most_redirects: usize,
}

impl Default for ApiLimits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), most_redirects: 20 }
    }
}

/// A hidden page that is kept for the next request of the same call, with its cookie jar.
pub type SparePage = Rc<RefCell<Option<(Option<BrowserContextId>, HiddenPage)>>>;

pub struct ApiClient {
    connection: Connection,
    context: Option<BrowserContextId>,
    hosts: Option<Vec<String>>,
    access: RefCell<OriginAccess>,
    spare: SparePage,
}

/// For the `fetch` helper and `page.request`.
pub fn fetch(page: &mut Page, request: ApiRequest, limits: ApiLimits) -> Result<ApiResponse> {
    let origin = crate::base::Origin::of(&request.url);
    if origin.is_some_and(|it| page.tabs.network.settings.access.bind_to_next_page(&it)) {
        interceptor::refresh(page.tabs);
    }
    page.tabs.activity.touch();
    let client = ApiClient::of(page.tabs);
    let response = client.send(request, limits, page.budget, &mut || page.tabs.drain());
    page.tabs.network.settings.access.basic_logins_given =
        client.access.into_inner().basic_logins_given;
    response
}

/// The jar of the current tab: an adopted one has its owner's.
pub fn cookie_jar(tabs: &Tabs) -> Option<BrowserContextId> {
    let is_adopted = tabs.targets.current_id().is_some_and(|tab| tabs.link.is_lent(tab));
    tabs.options.context.clone().filter(|_| !is_adopted)
}

impl ApiClient {
    pub(super) fn of(tabs: &Tabs) -> Self {
        Self {
            connection: tabs.link.connection().clone(),
            context: cookie_jar(tabs),
            hosts: tabs.url_policy.hosts().map(Vec::from),
            access: tabs.network.settings.access.clone().into(),
            spare: tabs.network.spare_page.clone(),
        }
    }

    /// Follows redirects, and checks each hop against the policy's domains.
    pub fn send(
        &self,
        mut request: ApiRequest,
        limits: ApiLimits,
        budget: &Budget,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<ApiResponse> {
        if let Some((bare, login)) = HttpLogin::split_from(&request.url) {
            self.access.borrow_mut().set_login(OriginScope::One(origin_of(&bare)), login);
            request.url = bare;
        }
        self.check_address(&request.url)?;
        let spare = self.spare.take().filter(|(context, _)| *context == self.context);
        let mut page = match spare {
            Some((_, page)) => page,
            None => HiddenPage::open(&self.connection, self.context.as_ref(), budget)?,
        };
        let first = request.clone();
        let part = budget.within(limits.timeout);
        let mut has_changed_origin = false;
        for hop in 0..=limits.most_redirects {
            let response = self
                .exchange(&mut page, &request, has_changed_origin, &part, meanwhile)
                .map_err(|error| match error.kind {
                    ErrorKind::Deadline if budget.check().is_ok() => timed_out(&first, limits),
                    _ => after_redirect(&first, hop, error),
                })?;
            let Some(next) = redirect_of(&response).filter(|_| limits.most_redirects > 0) else {
                self.spare.replace(Some((self.context.clone(), page)));
                return Ok(response);
            };
            self.check_address(&next).map_err(|error| after_redirect(&first, hop + 1, error))?;
            has_changed_origin |= origin_of(&next) != origin_of(&request.url);
            follow(&mut request, next, response.status, has_changed_origin);
        }
        let (url, most) = (brief_url(&first.url), limits.most_redirects);
        bail!(Failed, "{url} was redirected more than {most} times, and was given up.")
    }

    fn check_address(&self, url: &str) -> Result<()> {
        if origin_of(url).is_empty() {
            refuse!("only http and https addresses can be fetched, not {}.", brief_url(url));
        }
        url_policy::check_host(self.hosts.as_deref(), url)
    }

    fn exchange(
        &self,
        page: &mut HiddenPage,
        request: &ApiRequest,
        has_changed_origin: bool,
        budget: &Budget,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<ApiResponse> {
        let mut access = self.access.borrow_mut();
        let mut headers = vec![Header::new("Accept", "*/*")];
        let added = access.headers_for(&request.url, has_changed_origin);
        for header in added.into_iter().chain(request.headers.iter().cloned()) {
            set_header(&mut headers, header);
        }
        if access.has_insecure() {
            certificates::ask_about_certificates(&page.link, &page.session, true);
        }
        let navigation = page.link.send(Some(&page.session), &Navigate { url: &request.url });
        let (mut was_sent, mut answered, mut failure) = (false, Vec::new(), None);
        let (mut response, mut body_call) = (None, None);
        let navigated = loop {
            match page.next(budget, meanwhile)? {
                Incoming::Reply(reply) if reply.id() == navigation.id() => break reply,
                Incoming::Reply(reply) => {
                    let Some((ticket, held)): Option<(crate::cdp::Ticket<_>, String)> =
                        body_call.take()
                    else {
                        continue;
                    };
                    let body = read_body(ticket.read(&reply), request)?;
                    response = response.map(|head| ApiResponse { body, ..head });
                    interceptor::cancel(&page.link, Some(&page.session), &held);
                }
                Incoming::Event(_, Event::RequestPaused(paused)) => {
                    let (to, request_id) = (Some(&page.session), paused.request_id.as_str());
                    if let Some(status) = paused.response_status_code {
                        let (url, headers) = (request.url.clone(), paused.response_headers);
                        let head = ApiResponse { url, status, headers, body: Vec::new() };
                        if redirect_of(&head).is_some() {
                            interceptor::cancel(&page.link, to, request_id);
                        } else {
                            let ticket = page.link.send(to, &GetHeldBody { request_id });
                            body_call = Some((ticket, paused.request_id.clone()));
                        }
                        response = Some(head);
                    } else if paused.response_error_reason.is_some() {
                        // The navigation's own failure names the cause better.
                        interceptor::let_go(&page.link, to, request_id);
                    } else if std::mem::replace(&mut was_sent, true) {
                        interceptor::cancel(&page.link, to, request_id);
                    } else {
                        let changes = RequestChanges {
                            url: None,
                            method: Some(&request.method),
                            headers: Some(&headers),
                            post_data: request
                                .body
                                .as_ref()
                                .map(|it| data_encoding::BASE64.encode(it)),
                            intercept_response: true,
                        };
                        page.notify(&ContinueRequest { request_id, changes });
                    }
                }
                Incoming::Event(_, Event::AuthRequired(asked)) => {
                    let challenge = &asked.auth_challenge;
                    let login = auth::login_against(&access, challenge).cloned();
                    let login = login.filter(|_| !answered.contains(&challenge.is_from_proxy()));
                    answered.push(challenge.is_from_proxy());
                    page.notify(&ContinueWithAuth {
                        request_id: &asked.request_id,
                        auth_challenge_response: login
                            .as_ref()
                            .map_or(AuthAnswer::CancelAuth, HttpLogin::answer),
                    });
                    if let Some(login) = login {
                        auth::note_given(&mut access, challenge, login);
                    }
                }
                Incoming::Event(_, Event::CertificateError(bad))
                    if !certificates::judge(&page.link, &page.session, &access, &bad) =>
                {
                    failure = Some(format!("net::{}", bad.error_type));
                }
                _ => {}
            }
        };
        if let Some(response) = response.filter(|_| body_call.is_none()) {
            return Ok(response);
        }
        let navigated = navigation.read(&navigated).map_err(|why| why.error("the address"))?;
        Err(failed(request, &failure.or(navigated.error_text).unwrap_or_default()))
    }
}

fn read_body(
    reply: Result<crate::cdp::network::Body, crate::cdp::Rejected>,
    request: &ApiRequest,
) -> Result<Vec<u8>> {
    match reply {
        Ok(body) if body.base64_encoded => from_base64(&body.body),
        Ok(body) => Ok(body.body.into_bytes()),
        Err(why) => bail!(
            Failed,
            "{} was answered, but the body could not be read: {}. download(url) saves a large one.",
            describe(request),
            why.message.trim_end_matches('.')
        ),
    }
}

fn redirect_of(response: &ApiResponse) -> Option<String> {
    let location = header_value(&response.headers, "location")?;
    let next = Url::parse(&response.url).ok()?.join(location).ok()?;
    matches!(response.status, 301..=303 | 307 | 308).then(|| next.into())
}

/// As a browser does it.
fn follow(request: &mut ApiRequest, next: String, status: u16, has_changed_origin: bool) {
    request.url = next;
    if (status == 303 && request.method != "HEAD") || (status < 303 && request.method == "POST") {
        request.method = "GET".into();
        request.body = None;
        request.headers.retain(|header| !header.is("content-type"));
    }
    if has_changed_origin {
        request.headers.retain(|header| HARMLESS_HEADERS.iter().any(|name| header.is(name)));
    }
}

fn describe(request: &ApiRequest) -> String {
    format!("{} {}", request.method, brief_url(&request.url))
}

fn is_write(request: &ApiRequest) -> bool {
    !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS")
}

const MAY_HAVE_ACTED: &str = "The server may have acted on it: check before you repeat it.";

fn failed(request: &ApiRequest, failure: &str) -> Error {
    let what = describe(request);
    if is_write(request) && may_have_arrived(failure) {
        return ErrorKind::Uncertain
            .error(format!("{what} got no answer ({failure}). {MAY_HAVE_ACTED}"));
    }
    let advice = crate::page::navigate::advice_on(failure, &request.url);
    ErrorKind::Failed.error(format!("{what} failed: {failure}. {advice}"))
}

fn timed_out(request: &ApiRequest, limits: ApiLimits) -> Error {
    let late =
        format!("{} was not answered in full within {:?}.", describe(request), limits.timeout);
    if is_write(request) {
        ErrorKind::Uncertain.error(format!("{late} {MAY_HAVE_ACTED}"))
    } else {
        ErrorKind::Timeout.error(late)
    }
}

/// Once a server has answered, an error must not say that nothing was sent.
fn after_redirect(first: &ApiRequest, hop: usize, error: Error) -> Error {
    if hop == 0 || error.kind.ends_request() {
        return error;
    }
    let kind = if error.kind == ErrorKind::Uncertain { error.kind } else { ErrorKind::Failed };
    kind.error(format!("{} was sent, and redirected. Then {}", describe(first), error.reason()))
}
