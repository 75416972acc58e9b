//! A small site with a login, whose own state the tests ask.

use super::{Request, Response, Sandbox, Server};
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

pub const USER: &str = "ann";
pub const PASSWORD: &str = "c0rrect hörse&\"battery\"/+";

const FORM: &str = "<title>Sign in</title><form method=post action=/login><label>User <input id=user \
     name=user></label><label>Password <input id=password name=password \
     type=password></label><button id=go>Sign in</button></form>";

/// `/login` sets a session-only cookie; `/account` needs it; `/logout` drops it from the browser
/// alone.
#[derive(Clone)]
pub struct Shop {
    pub server: Server,
    sessions: Arc<Mutex<HashSet<String>>>,
}

impl Shop {
    pub fn new() -> Self {
        let shop = Self { server: Server::new(), sessions: Arc::default() };
        let (login, account) = (shop.clone(), shop.clone());
        shop.server.route("/login", move |request| login.login(request));
        shop.server.route("/account", move |request| match account.knows(request) {
            true => Response::html(
                "<title>Account</title><h1>Hello, ann</h1><a href=/logout>Sign out</a>",
            ),
            false => Response::redirect("/login"),
        });
        shop.server.route("/logout", |_| {
            Response::redirect("/login").header("Set-Cookie", "sid=; Max-Age=0")
        });
        shop
    }

    pub fn login(&self, request: &Request) -> Response {
        match (request.field("user").as_deref(), request.field("password").as_deref()) {
            (Some(USER), Some(PASSWORD)) => self.admit(Response::redirect("/account"), ""),
            (None, None) => Response::html(FORM),
            _ => Response::html(&format!("<p role=alert>Wrong password</p>{FORM}")),
        }
    }

    /// Adds a new session's cookie, with these further attributes.
    pub fn admit(&self, response: Response, attributes: &str) -> Response {
        response.header(
            "Set-Cookie",
            &format!("sid={}; Path=/; HttpOnly{attributes}", self.new_session()),
        )
    }

    pub fn new_session(&self) -> String {
        let id = novi_browser::base::id::random_hex(8).unwrap();
        self.sessions.lock().unwrap().insert(id.clone());
        id
    }

    fn knows(&self, request: &Request) -> bool {
        request.cookie("sid").is_some_and(|id| self.sessions.lock().unwrap().contains(id))
    }

    pub fn expire_sessions(&self) {
        self.sessions.lock().unwrap().clear();
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url(path)
    }

    pub fn login_attempts(&self) -> usize {
        self.server.requests("POST", "/login").len()
    }

    /// Adds it to the profile as the site `Shop`.
    pub fn add_to(&self, sandbox: &Sandbox, profile: &str) {
        sandbox.ok(&[
            "add",
            profile,
            "--site",
            "Shop",
            "--check",
            &self.url("/account"),
            "--signed-out",
            "/login",
        ]);
    }

    /// Gives `No1`'s site a saved login, whose secret is `shop`.
    pub fn save_login(&self, sandbox: &Sandbox) {
        let fields = ["--user-field", "#user", "--password-field", "#password", "--submit", "#go"];
        let site = [
            "add",
            "No1",
            "--site",
            "Shop",
            "--user",
            USER,
            "--secret",
            "shop",
            "--login-url",
            &self.url("/login"),
        ];
        sandbox.ok(&[&site[..], &fields].concat());
    }

    /// A script that signs in through the form.
    pub fn sign_in(&self) -> String {
        format!(
            "goto({:?}); fill('#user', {USER:?}); fill('#password', {PASSWORD:?}); click('#go')",
            self.url("/login")
        )
    }

    /// A shop, and a sandbox whose profile `No1` has it.
    pub fn registered() -> (Self, Sandbox) {
        let (shop, sandbox) = (Self::new(), Sandbox::new());
        shop.add_to(&sandbox, "No1");
        (shop, sandbox)
    }

    /// As `registered`, with the session `main` signed in and on `/account`.
    pub fn signed_in() -> (Self, Sandbox) {
        let (shop, sandbox) = Self::registered();
        let answer = sandbox.ok(&["exec", "No1", "-c", &shop.sign_in()]);
        assert!(answer.ends_with("/account] Account\n"), "{answer}");
        (shop, sandbox)
    }
}
