//! `evidence()`: all that is known of a tab, in a folder with a page that a person can open.

use super::har;
use super::listing::{Listing, LogKind, TEXT_CHARS, safe_line};
use crate::base::Result;
use crate::page::{ScreenshotOptions, Since, SnapshotOptions};
use crate::script::{Access, Value};
use crate::session::bindings::arguments::Arguments;
use crate::session::request::Request;
use crate::session::{files, history};
use std::path::Path;

const HEAD: &str = "<!doctype html><meta charset=utf-8><title>Evidence</title>
<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src *; \
style-src 'unsafe-inline'\">
<style>body { font: 16px system-ui; max-width: 70em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.3em; overflow-wrap: anywhere } img { max-width: 100%; border: 1px solid #888 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; max-height: 30em; overflow: auto }</style>";

struct Folder {
    name: String,
    /// The body of `index.html`.
    index: String,
}

/// The logs go first: they are there even when the page is past answering.
pub fn evidence(request: &mut Request, args: &Arguments) -> Result<Value> {
    request.prepare_to_browse(None)?;
    let name = match args.get::<Option<&str>>("name")? {
        Some(name) => name.to_owned(),
        None => format!("evidence-{:.0}", crate::sys::clock::now() * 1000.0),
    };
    let mut folder = Folder { name, index: String::new() };
    let steps = history::entries(request, None, None).map(|steps| timeline(&steps));
    folder.add_text(request, "Steps", "steps.txt", steps)?;
    for (log, title, name) in [
        (LogKind::Errors, "Errors", "errors.txt"),
        (LogKind::Console, "Console", "console.txt"),
        (LogKind::Network, "Requests", "network.txt"),
    ] {
        let text = Listing::read(request, log, Since::Seq(0)).text();
        folder.add_text(request, title, name, Ok(text))?;
    }
    let har = har::build(request, false).map(|har| har.text.into_bytes());
    if folder.add(request, "page.har", har)? {
        folder.index += "<p><a href=page.har download>The requests as HAR</a></p>\n";
    }
    let view = request.page().snap(&SnapshotOptions { limit: 0, ..SnapshotOptions::default() });
    let url = safe_line(request.worker, request.session.tabs.url().unwrap_or_default(), TEXT_CHARS);
    let view = view.map(|view| format!("{url}\n{}", request.worker.redacted(&view)));
    folder.add_text(request, "Snapshot", "snapshot.txt", view)?;
    let picture = request.page().screenshot(&ScreenshotOptions::default());
    if folder.add(request, "screenshot.png", picture.map(|picture| picture.png))? {
        folder.index.insert_str(0, "<img src=screenshot.png alt='The page'>\n");
    }
    let index = format!("{HEAD}\n<h1>{}</h1>\n{}", as_html(&url), folder.index);
    folder.add(request, "index.html", Ok(index.into_bytes()))?;
    Ok(request.run.folder.join(folder.name).to_string_lossy().into_owned().into())
}

impl Folder {
    fn add_text(
        &mut self,
        request: &mut Request,
        title: &str,
        name: &str,
        text: Result<String>,
    ) -> Result<()> {
        if let Ok(text) = &text {
            self.index += &format!("<h2>{title}</h2>\n<pre>{}</pre>\n", as_html(text));
        }
        self.add(request, name, text.map(|text| (text + "\n").into_bytes()))?;
        Ok(())
    }

    /// Says whether there was something to write.
    fn add(&self, request: &mut Request, name: &str, content: Result<Vec<u8>>) -> Result<bool> {
        match content {
            Ok(bytes) => {
                let path = Path::new(&self.name).join(name);
                let path = request.allowed_path(&path.to_string_lossy(), Access::Write)?;
                files::write(&path, &bytes).map(|()| true)
            }
            Err(error) if error.kind.ends_request() => Err(error),
            Err(error) => {
                request.notice(format!("The evidence has no {name}. {error}"));
                Ok(false)
            }
        }
    }
}

/// Each step under its time, and the address wherever it changed.
fn timeline(steps: &[history::Entry]) -> String {
    let mut lines = Vec::new();
    let mut url = "";
    for step in steps {
        lines.push(format!("{}  {}", crate::sys::clock::stamp(step.at), step.code));
        if step.url != url {
            url = &step.url;
            lines.push(format!("  -> {url}"));
        }
    }
    if lines.is_empty() { "(no steps yet)".into() } else { lines.join("\n") }
}

/// For text between tags.
fn as_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
