//! The pages that every tool is given.

use super::pushed::Jobs;
use crate::packages::{self, Need};
use crate::serve::{self, Request, Response};
use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::store::file_error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// What `delay.html` knows.
pub const DELAYS: [&str; 15] = [
    "none",
    "frames",
    "short-timer",
    "long-timer",
    "quick-fetch",
    "slow-fetch",
    "unread-response",
    "debounce-then-fetch",
    "chained-requests",
    "transition",
    "slow-navigation",
    "late-navigation",
    "beside-a-clock",
    "beside-polling",
    "beside-a-toast",
];

const PYTHON_DOCS: &str = "/usr/share/doc/python3/html";
const PYTHON_PAGES: [&str; 3] =
    ["library/functions.html", "library/re.html", "library/stdtypes.html"];

/// Put at the top of every article, so that there is something to click.
const BUTTON: &str = "<button onclick=\"this.nextSibling.textContent = 'Finished in 0 \
     ms'\">Go</button><p>Waiting</p>";

pub struct Site {
    pub url: String,
    /// Their paths, the largest last.
    pub articles: Vec<String>,
    /// How long the last table took to load, by its own clock.
    table_load_ms: Arc<Mutex<Option<f64>>>,
}

impl Site {
    /// With no folder of saved pages, three of Python's manual.
    pub fn start(saved: Option<&Path>) -> Result<Self> {
        let (folder, mut articles) = saved.map_or_else(python_docs, saved_pages)?;
        articles.sort_by_key(|name| folder.join(name).metadata().map_or(0, |file| file.len()));
        let table_load_ms = Arc::<Mutex<Option<f64>>>::default();
        let (names, loaded) = (articles.clone(), table_load_ms.clone());
        let jobs = Jobs::default();
        let url = serve::start(move |request| {
            std::thread::sleep(Duration::from_millis(number(request, "ms")));
            if let Some(response) = jobs.answer(request) {
                return response;
            }
            match request.path.trim_start_matches('/') {
                "delay" => Response::html(include_str!("delay.html")),
                "steps" => Response::html(steps_page()),
                "after" => Response::html("Arrived"),
                "table" => Response::html(table(number(request, "rows"))),
                "loaded" => {
                    *loaded.lock().expect("no handler panics") = request.body.parse().ok();
                    Response::html("")
                }
                name if names.iter().any(|known| known == name) => {
                    Response::html(with_button(&folder.join(name)))
                }
                path => Response::file(&folder, path),
            }
        })?;
        Ok(Self { url, articles, table_load_ms })
    }

    pub fn take_table_load_ms(&self) -> Option<f64> {
        self.table_load_ms.lock().expect("no handler panics").take()
    }
}

fn number(request: &Request, name: &str) -> u64 {
    request.field(name).and_then(|text| text.parse().ok()).unwrap_or(0)
}

fn python_docs() -> Result<(PathBuf, Vec<String>)> {
    let is_met = || Path::new(PYTHON_DOCS).is_dir();
    packages::ensure(&[Need {
        what: "Python's manual",
        is_met,
        apt: "python3-doc",
        dnf: "python3-docs",
    }])?;
    Ok((PYTHON_DOCS.into(), PYTHON_PAGES.map(String::from).into()))
}

fn saved_pages(folder: &Path) -> Result<(PathBuf, Vec<String>)> {
    let entries = folder.read_dir().map_err(|cause| file_error("read", folder, &cause))?;
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let is_plain =
        |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let names: Vec<_> = names.filter(|name| name.ends_with(".html") && is_plain(name)).collect();
    if names.is_empty() {
        bail!(
            Usage,
            "{} holds no .html file with a name of letters, digits and dashes.",
            folder.display()
        );
    }
    Ok((folder.into(), names))
}

fn with_button(file: &Path) -> String {
    let mut html = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
    let inside_body = html.find("<body").and_then(|at| Some(at + html[at..].find('>')? + 1));
    html.insert_str(inside_body.unwrap_or(0), BUTTON);
    html
}

fn steps_page() -> String {
    let field = |number| format!("<label>Field {number}. <input name='Field {number}.'></label>");
    let item = |number| format!("<li id=item{number}>Item {number}");
    format!(
        "<!doctype html><title>Steps</title><button name='Add one' onclick='count.textContent++'>\
         Add one</button><button name='Take one' onclick='count.textContent--'>Take one</button>\
         <p id=count>0</p><form>{}</form><ul>{}</ul>",
        String::from_iter((0..30).map(field)),
        String::from_iter((0..200).map(item))
    )
}

/// The load counts until the table has been laid out.
fn table(rows: u64) -> String {
    let row =
        |number| format!("<tr><td>Order {number}.<td>{}<td><button>Open</button>", number * 7);
    let report = "onload = () => (document.body.offsetHeight, navigator.sendBeacon('/loaded', \
         performance.now()))";
    format!(
        "<!doctype html><script>{report}</script><table>{}</table>",
        (0..rows).map(row).collect::<String>()
    )
}
