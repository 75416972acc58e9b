//! Running recipes, once and for many rows.

mod once;
mod recording;
mod rows;

use crate::harness::{Response, Sandbox, Shop};
use std::sync::{Arc, Mutex};

const FORM: &str = "<title>New page</title><form method=post action=/save><label>Title <input \
    name=title></label><button>Save</button></form>";

/// A signed-in profile, and a form whose titles decide how the server answers.
struct Cms {
    sandbox: Sandbox,
    shop: Shop,
    saved: Arc<Mutex<Vec<String>>>,
}

impl Cms {
    fn new() -> Self {
        let sandbox = Sandbox::new().with("NOVI_BROWSER_ACTION_TIMEOUT_MS", "1000");
        let cms = Self { sandbox, shop: Shop::new(), saved: Arc::default() };
        cms.show(FORM);
        let saved = cms.saved.clone();
        cms.shop.server.route("/save", move |request| {
            let title = request.field("title").unwrap().replace("\r\n", "\n");
            let alert = |alert: &str| Response::html(&format!("<p role=alert {alert}</p>{FORM}"));
            match title.split(' ').next().unwrap() {
                "taken" => alert("class=error>That title is taken"),
                "vague" => alert(">Try again later"),
                "expired" => Response::redirect("/login"),
                _ => {
                    saved.lock().unwrap().push(title.clone());
                    Response::html(&format!("<p role=alert>Page created</p><h1>{title}</h1>"))
                }
            }
        });
        cms.shop.add_to(&cms.sandbox, "No1");
        cms.sandbox.ok(&["exec", "No1", "-c", &cms.shop.sign_in()]);
        cms
    }

    fn show(&self, form: &str) {
        self.shop.server.page("/new", form);
    }

    /// Puts it where `recipe save` would. `steps` start at line 6.
    fn keep(&self, name: &str, steps: &str) {
        let code = format!(
            "\"\"\"Add a page\"\"\"\ntitle = arg('title')\n\ngoto('{}')\nfill('label=Title', title)\n{steps}\n",
            self.shop.url("/new")
        );
        let folder = self.sandbox.home().join("_recipes");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{name}.py")), code).unwrap();
    }

    fn keep_committing(&self) {
        self.keep(
            "add-page",
            "commit('role=button[name=\"Save\"]', fingerprint('add-page', title))\n\
             wait(text='Page created')\ndone(fingerprint('add-page', title))\ntext('h1')",
        );
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.sandbox.path(name), contents).unwrap();
    }

    fn saved(&self) -> Vec<String> {
        self.saved.lock().unwrap().clone()
    }

    fn requests(&self, method: &str, path: &str) -> usize {
        self.shop.server.requests(method, path).len()
    }
}
