//! The demo's noticeboard, on loopback. Its login is a session-only cookie, which a browser forgets
//! when it closes.

use crate::serve::{self, Request, Response};
use novi_browser::base::Result;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

pub const PASSWORD: &str = "lantern-42";
const COOKIE: &str = "visitor=mina";

pub struct Site {
    pub url: String,
    pub record: Arc<Mutex<Record>>,
}

/// What the server itself saw.
#[derive(Default)]
pub struct Record {
    pub sign_ins: usize,
    pub posts: Vec<String>,
}

impl Site {
    pub fn start() -> Result<Self> {
        let record = Arc::<Mutex<Record>>::default();
        let kept = record.clone();
        let url = serve::start(move |request| {
            answer(request, &mut kept.lock().expect("no handler panics"))
        })?;
        Ok(Self { url, record })
    }
}

fn answer(request: &Request, record: &mut Record) -> Response {
    let is_post = request.method == "POST";
    match request.path.as_str() {
        "/login" if is_post && request.body == format!("name=mina&password={PASSWORD}") => {
            record.sign_ins += 1;
            Response::redirect("/board").header("Set-Cookie", &format!("{COOKIE}; HttpOnly"))
        }
        "/login" => Response::html(include_str!("login.html")),
        _ if request.cookies != COOKIE => Response::redirect("/login"),
        "/notices" => {
            if is_post {
                thread::sleep(Duration::from_millis(300));
                record.posts.push(request.body.clone());
            }
            Response::html(
                [&["The lift is back in service.".to_owned()], &record.posts[..]]
                    .concat()
                    .join("\n"),
            )
        }
        _ => Response::html(include_str!("board.html")),
    }
}
