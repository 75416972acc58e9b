//! `cargo xtask rows`: `run --each --jobs 4` over many rows while its caller, worker, browser and
//! renderers are killed. The same command is repeated until it has nothing left to do.

use super::processes::{self, Role};
use super::{Random, lock};
use crate::serve::{self, Request, Response};
use crate::trial::Trial;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use novi_browser::store::write_unsynced;
use novi_browser::sys::process;
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

const JOBS: usize = 4;
const POLL: Duration = Duration::from_millis(20);
const LONGEST_DELAY_MS: usize = 300;
/// With no new order for this long, the run hangs.
const PATIENCE: Duration = Duration::from_secs(180);
/// `None` is the caller.
const VICTIMS: [Option<Role>; 4] =
    [None, Some(Role::Worker), Some(Role::Browser), Some(Role::Renderer)];
const FORM: &str = "<title>Order</title><form method=post action=/order><label>Item <input \
    name=item></label><button>Order</button></form>";

#[derive(Clone, Copy)]
pub struct Plan {
    seed: u64,
    rows: usize,
    kills: usize,
    /// The recipe sends its form with a plain click, so each row needs a key made for it.
    is_plain: bool,
}

impl Plan {
    const FULL: Self = Self { seed: 1, rows: 1000, kills: 40, is_plain: false };
    pub const SHORT: Self = Self { seed: 1, rows: 24, kills: 3, is_plain: false };

    pub fn parse(flags: &[&str]) -> Result<Self> {
        let (is_plain, flags) = match flags {
            ["plain", rest @ ..] => (true, rest),
            _ => (false, flags),
        };
        let mut plan = Self { is_plain, ..Self::FULL };
        for pair in flags.chunks(2) {
            match (pair[0], pair.get(1).and_then(|number| number.parse::<usize>().ok())) {
                ("--seed", Some(seed)) => plan.seed = seed as u64,
                ("--rows", Some(rows)) => plan.rows = rows,
                ("--kills", Some(kills)) => plan.kills = kills,
                _ => bail!(
                    Usage,
                    "Usage: cargo xtask rows [plain] [--seed N] [--rows N] [--kills N]"
                ),
            }
        }
        Ok(plan)
    }
}

/// How often the site was sent each item.
type Orders = Arc<Mutex<HashMap<String, usize>>>;

pub fn run(plan: Plan) -> Result<()> {
    let (trial, orders) = (Trial::new()?, Orders::default());
    eprintln!("==> {} rows in {JOBS} jobs, under {} kills", plan.rows, plan.kills);
    let (start, home, taken) = (Instant::now(), trial.data_home(), orders.clone());
    prepare(&trial, plan, &serve::start(move |request| answer(request, &taken))?)?;

    let mut random = Random(plan.seed);
    // A kill may leave a row of each job unsent for good, and the last one must still find work.
    let span = plan.rows.saturating_sub(JOBS * (plan.kills + 1));
    let mut due: Vec<_> = (0..plan.kills).map(|_| 1 + random.below(span)).collect();
    due.sort();
    let (mut kills, mut calls) = (0, 0);
    let report = loop {
        let mut caller = start_caller(&trial)?;
        calls += 1;
        let mut last_order = (lock(&orders).len(), Instant::now());
        while caller.try_wait().is_ok_and(|status| status.is_none()) {
            let count = lock(&orders).len();
            if count > last_order.0 {
                last_order = (count, Instant::now());
                if due.get(kills).is_some_and(|due| count >= *due) {
                    sleep(Duration::from_millis(random.below(LONGEST_DELAY_MS) as u64));
                    kills += usize::from(kill(VICTIMS[kills % VICTIMS.len()], &mut caller, &home));
                }
            } else if last_order.1.elapsed() > PATIENCE {
                let _ = caller.kill();
                bail!(Failed, "No order has come for {PATIENCE:?}.");
            }
            sleep(POLL);
        }
        let printed = std::fs::read(home.join("_answer.json")).unwrap_or_default();
        let answer: Value = serde_json::from_slice(&printed).unwrap_or_default();
        let report = answer.get("result").or(answer.get("partial"));
        match report {
            Some(report) if report["waiting"] == 0 && report["failed"] == 0 => {
                break report.clone();
            }
            _ if calls > 2 * plan.kills + 1 => bail!(Failed, "The rows do not get done: {answer}"),
            _ => {}
        }
    };
    println!("{kills} kills and {calls} calls in {} s", start.elapsed().as_secs());
    if kills < plan.kills {
        bail!(
            Failed,
            "The rows were done after {kills} of {} kills. Ask for more rows.",
            plan.kills
        );
    }
    judge(&report, &lock(&orders), plan)
}

fn answer(request: &Request, orders: &Orders) -> Response {
    match request.path.as_str() {
        "/enter" => Response::redirect("/new").header("Set-Cookie", "login=yes; Path=/"),
        "/signed-out" => Response::html("Signed out"),
        _ if !request.cookies.contains("login=yes") => Response::redirect("/signed-out"),
        "/new" => Response::html(FORM),
        "/order" if request.method == "POST" => {
            let item = request.body.trim_start_matches("item=");
            *lock(orders).entry(item.into()).or_default() += 1;
            Response::html(format!("<h1>Ordered {item}</h1>"))
        }
        _ => Response::new(404, ""),
    }
}

fn prepare(trial: &Trial, plan: Plan, site: &str) -> Result<()> {
    let (check, door) = (format!("{site}/new"), format!("{site}/enter"));
    let add = ["add", "No1", "--site", "Desk", "--check", &check, "--signed-out", "/signed-out"];
    crate::run::output(trial.program().args(add))?;
    crate::run::output(trial.program().args(["goto", &door]))?;
    let send = match plan.is_plain {
        true => "click('button')",
        false => "commit('button', fingerprint('order', item))",
    };
    let recipe = format!(
        "item = arg('item')\ngoto('{check}')\nfill('label=Item', item)\n{send}\n\
         wait(text=f'Ordered {{item}}')\ntext('h1')\n"
    );
    let rows: String = (0..plan.rows).map(|number| format!("item-{number}\n")).collect();
    write_unsynced(&trial.data_home().join("_order.py"), recipe.as_bytes())?;
    write_unsynced(&trial.data_home().join("_rows.csv"), format!("item\n{rows}").as_bytes())
}

fn start_caller(trial: &Trial) -> Result<Child> {
    let failed = |cause| ErrorKind::Failed.error(format!("novi-browser did not run: {cause}."));
    let home = trial.data_home();
    let mut program = trial.program();
    program.args(["--json", "run", "--jobs", &JOBS.to_string()]).arg(home.join("_order.py"));
    program.arg("--each").arg(home.join("_rows.csv")).env("NOVI_BROWSER_MIN_FREE_MB", "0");
    // A busy machine must not pass for a page that does not react.
    program.env("NOVI_BROWSER_ACTION_TIMEOUT_MS", "60000");
    let answer = std::fs::File::create(home.join("_answer.json")).map_err(failed)?;
    program.stdout(answer).stderr(Stdio::inherit()).spawn().map_err(failed)
}

/// False if there is no such process now.
fn kill(victim: Option<Role>, caller: &mut Child, home: &Path) -> bool {
    let Some(role) = victim else { return caller.kill().is_ok() };
    let mut found = processes::of_home(home);
    // The list took time to make, and a number can pass to another process.
    let is_ours = |pid| {
        process::inspect(pid)
            .is_some_and(|it| it.arguments.join(" ").contains(&*home.to_string_lossy()))
    };
    found.retain(|it| it.role() == role && is_ours(it.pid));
    for victim in &found {
        process::kill(victim.pid);
    }
    !found.is_empty()
}

fn judge(report: &Value, orders: &HashMap<String, usize>, plan: Plan) -> Result<()> {
    let rows = report["rows"].as_array().map_or(&[][..], Vec::as_slice);
    let (mut faults, mut unknown_and_sent, mut accounted) = (Vec::new(), 0, 0);
    for row in rows {
        let item = row["arguments"]["item"].as_str().unwrap_or_default();
        let sent = orders.get(item).copied().unwrap_or(0);
        accounted += usize::from(sent > 0);
        let result = row["result"].as_str().unwrap_or_default();
        match (row["outcome"].as_str(), sent) {
            (Some("done"), 1) if result.is_empty() || result == format!("Ordered {item}") => {}
            (Some("unknown"), 0 | 1) => unknown_and_sent += sent,
            _ => {
                faults.push(format!("The site was sent {item} {sent} times, and its row is {row}"))
            }
        }
    }
    if rows.len() != plan.rows || accounted != orders.len() {
        faults.push(format!("{} rows explain {accounted} of {} orders", rows.len(), orders.len()));
    }
    if report["unknown"].as_u64() > Some((JOBS * plan.kills) as u64) {
        faults.push("More rows are unknown than the kills can explain".into());
    }
    println!(
        "{} rows done and {} unknown, of which the site had {unknown_and_sent}; {} faults",
        report["done"],
        report["unknown"],
        faults.len()
    );
    if faults.is_empty() { Ok(()) } else { Err(ErrorKind::Failed.error(faults.join("\n"))) }
}
