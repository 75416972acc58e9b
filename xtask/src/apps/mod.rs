//! `cargo xtask apps`: drives real applications that answer over sockets and streams. Each outcome
//! must be in its action's own answer, and the application's own record must agree.

use crate::run::command;
use crate::tools;
use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::{Error, ErrorKind, Result};
use novi_browser::store::{create_dir, write_unsynced};
use novi_browser::sys::process;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};

const START_TIME: Duration = Duration::from_secs(120);
const QUIT_TIME: Duration = Duration::from_secs(10);

const SOURCES: [(&str, &str); 4] = [
    ("work.py", include_str!("work.py")),
    ("streamlit_app.py", include_str!("streamlit_app.py")),
    ("gradio_app.py", include_str!("gradio_app.py")),
    ("nicegui_app.py", include_str!("nicegui_app.py")),
];

struct App {
    name: &'static str,
    /// Python's arguments, with `PORT` in the port's place.
    arguments: &'static str,
    path: &'static str,
    /// What its first view must show.
    first_view: &'static str,
    steps: &'static [Step],
}

struct Step {
    name: &'static str,
    script: &'static str,
    /// What its answer must show.
    shows: &'static str,
    /// The one line that it must add to the application's record, if any.
    records: &'static str,
    /// It outlasts the settle timeout, so a notice and one `wait()` must get its outcome.
    is_long: bool,
}

const WORKSHOP: &[Step] = &[
    Step {
        name: "a button whose work takes 1.5 s",
        script: "click('role=button[name=\"Compute\"]')",
        shows: "The result took 1.5 s",
        records: "computed 1.5",
        is_long: false,
    },
    Step {
        name: "a button whose work takes 7 s",
        script: "click('role=button[name=\"Long job\"]')",
        shows: "The result took 7 s",
        records: "computed 7",
        is_long: true,
    },
    Step {
        name: "a form of ten fields",
        script: "fill_form({f'role=textbox[name=\"Field {c}\"]': c.lower() for c in 'ABCDEFGHIJ'}, \
                 submit='role=button[name=\"Save\"]')",
        shows: "Saved 10 fields",
        records: "saved a b c d e f g h i j",
        is_long: false,
    },
    Step {
        name: "a streamed chat answer",
        script: "fill('role=textbox[name=\"Question\"]', 'Why?'); press('Enter')",
        shows: "until it is complete",
        records: "asked Why?",
        is_long: false,
    },
];

const NOTEBOOK: &[Step] = &[
    Step {
        name: "a new notebook",
        script: "click('.jp-LauncherCard[data-category=Notebook]')",
        shows: "Untitled.ipynb",
        records: "",
        is_long: false,
    },
    Step {
        name: "a cell that sleeps 2 s",
        script: "fill('.jp-Cell.jp-mod-active .cm-content', 'import work; work.compute(2)'); \
                 press('Shift+Enter')",
        shows: "The result took 2 s",
        records: "computed 2",
        is_long: false,
    },
    Step {
        name: "a cell that sleeps 7 s",
        script: "fill('.jp-Cell.jp-mod-active .cm-content', 'work.compute(7)'); \
                 press('Shift+Enter')",
        shows: "The result took 7 s",
        records: "computed 7",
        is_long: true,
    },
];

const APPS: [App; 4] = [
    App {
        name: "streamlit",
        arguments: "-m streamlit run streamlit_app.py --server.address=127.0.0.1 \
                    --server.port=PORT --server.headless=true --server.fileWatcherType=none \
                    --browser.gatherUsageStats=false",
        path: "/",
        first_view: "Field J",
        steps: WORKSHOP,
    },
    App {
        name: "gradio",
        arguments: "gradio_app.py PORT",
        path: "/",
        first_view: "Field J",
        steps: WORKSHOP,
    },
    App {
        name: "nicegui",
        arguments: "nicegui_app.py PORT",
        path: "/",
        first_view: "Field J",
        steps: WORKSHOP,
    },
    App {
        name: "jupyterlab",
        arguments: "-m jupyterlab --ip=127.0.0.1 --port=PORT --no-browser --allow-root \
                    --IdentityProvider.token=trial --LabApp.news_url= \
                    --LabApp.extension_manager=readonly \
                    --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        path: "/lab?token=trial",
        first_view: "Notebook",
        steps: NOTEBOOK,
    },
];

/// `names` choose among the applications; none means all.
pub fn run(names: &[&str]) -> Result<()> {
    let known = APPS.map(|app| app.name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!(Usage, "There is no application {unknown:?}. They are: {}.", known.join(" "));
    }
    let python = tools::install_apps()?;
    let mut missed = 0;
    for app in APPS.iter().filter(|app| names.is_empty() || names.contains(&app.name)) {
        let trial = Trial::new()?;
        missed += drive(&trial, app, &Running::start(app, &python)?)?;
    }
    if missed > 0 {
        bail!(Failed, "{missed} outcomes were missed.");
    }
    Ok(())
}

/// Gives the number of outcomes that were missed.
fn drive(trial: &Trial, app: &App, running: &Running) -> Result<usize> {
    let visit = format!("goto('http://127.0.0.1:{}{}'); snap()", running.port, app.path);
    let mut missed = 0;
    let mut take = |name: &str, script: &str, shows: &str, records: &str, is_long: bool| {
        let (began, recorded_before) = (Instant::now(), running.record().len());
        let mut answer = trial.exec(script)?;
        // A slow machine may take more than the settle timeout over anything.
        let was_told_to_wait =
            answer.lines().any(|it| it.starts_with('!') && it.contains("wait()"));
        if was_told_to_wait {
            answer += &trial.exec("wait()")?;
        }
        let recorded = running.record().split_off(recorded_before);
        let is_right =
            answer.contains(shows) && recorded.trim() == records && (was_told_to_wait || !is_long);
        let verdict = match (is_right, was_told_to_wait) {
            (true, false) => "in its own answer",
            (true, true) => "after a notice and wait()",
            (false, _) => "MISSED",
        };
        println!("{:<11} {name:<33} {:>5.1} s  {verdict}", app.name, began.elapsed().as_secs_f64());
        if !is_right {
            eprintln!("{answer}\nThe application recorded {recorded:?}.");
            missed += 1;
        }
        Ok::<(), Error>(())
    };
    take("the first load", &visit, app.first_view, "", false)?;
    for step in app.steps {
        take(step.name, step.script, step.shows, step.records, step.is_long)?;
    }
    Ok(missed)
}

/// An application's server, in a folder that is also its home. Dropping it ends both.
struct Running {
    server: Child,
    folder: PathBuf,
    port: u16,
}

impl Running {
    fn start(app: &App, python: &Path) -> Result<Self> {
        let failed =
            |cause| ErrorKind::Failed.error(format!("Cannot start {}: {cause}.", app.name));
        // These servers do not say which port they took, so they are given one that was free.
        let listener = TcpListener::bind("127.0.0.1:0").map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        drop(listener);
        let folder = std::env::temp_dir().join(format!("novi-{}-{port}", app.name));
        create_dir(&folder)?;
        for (name, source) in SOURCES {
            write_unsynced(&folder.join(name), source.as_bytes())?;
        }
        let log = fs::File::create(folder.join("server.log")).map_err(failed)?;
        let server = command(python)
            .args(app.arguments.replace("PORT", &port.to_string()).split(' '))
            .current_dir(&folder)
            .env("HOME", &folder)
            .env("GRADIO_ANALYTICS_ENABLED", "False")
            .env("HF_HUB_DISABLE_TELEMETRY", "1")
            .stdout(log.try_clone().map_err(failed)?)
            .stderr(log)
            .spawn()
            .map_err(failed)?;
        let mut running = Self { server, folder, port };
        let began = Instant::now();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            if began.elapsed() > START_TIME || running.server.try_wait().map_err(failed)?.is_some()
            {
                bail!(Failed, "{} did not start:\n{}", app.name, running.read("server.log"));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(running)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap_or_default()
    }

    fn record(&self) -> String {
        self.read("state.log")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Jupyter ends its kernels only when it is asked to quit.
        process::ask_to_quit(self.server.id());
        process::wait_until_gone(self.server.id(), QUIT_TIME);
        let _ = self.server.kill();
        let _ = self.server.wait();
        let _ = fs::remove_dir_all(&self.folder);
    }
}
