//! `run --each` on a Selenium Grid against a slow server: its pace, and what a lease costs here.

use super::client::Rig;
use super::report::number;
use super::tool::Tool;
use super::work::median;
use crate::grid::Grid;
use crate::run::output;
use crate::serve::{self, Request, Response};
use novi_browser::bail;
use novi_browser::base::{Result, lock};
use novi_browser::store::write_unsynced;
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// For the form, and again for the order.
const SERVER_DELAY: Duration = Duration::from_secs(1);
const ROWS_PER_JOB: usize = 20;
const FORM: &str = "<form method=post action=/order><label>Item <input name=item></label>\
    <button>Order</button></form>";

pub fn measure(rig: &Rig) -> Result<String> {
    let grid = Grid::start()?;
    let mut lines = vec![
        "| Jobs | Rows | Rows a minute | A worker's memory (MB) | Its threads | Its CPU time for a row (ms) |"
            .to_owned(),
        format!("|{}", "---|".repeat(6)),
    ];
    for jobs in [1, 2, 4] {
        eprintln!("==> {jobs} jobs on the Grid");
        let figures = run_rows(rig, &grid, jobs)?.map(number).join(" | ");
        lines.push(format!("| {jobs} | {} | {figures} |", jobs * ROWS_PER_JOB));
    }
    Ok(lines.join("\n"))
}

/// Gives the figures of one line of the table.
fn run_rows(rig: &Rig, grid: &Grid, jobs: usize) -> Result<[f64; 4]> {
    let (rows, orders) = (jobs * ROWS_PER_JOB, Arc::<Mutex<Vec<Instant>>>::default());
    let taken = orders.clone();
    let site = serve::start(move |request| answer(request, &taken))?;
    let client = rig.start(Tool::Novi)?;
    let program = || {
        let mut program = client.program(&rig.ours);
        program.env("NOVI_BROWSER_CHROME_ARGS", crate::trial::LOOPBACK_ONLY);
        program
    };
    let recipe = format!(
        "item = arg('item')\ngoto('{site}/new')\nfill('label=Item', item)\n\
         key = fingerprint('order', item)\ncommit('button', key)\nwait(text='Ordered')\ndone(key)\n"
    );
    let items: String = (0..rows).map(|number| format!("item-{number}\n")).collect();
    write_unsynced(&client.home.join("work/order.py"), recipe.as_bytes())?;
    write_unsynced(&client.home.join("work/rows.csv"), format!("item\n{items}").as_bytes())?;
    let check = ["--site", "Shop", "--check", &format!("{site}/new"), "--signed-out", "/login"];
    output(program().args(["add", "No1", "--grid", &grid.url]).args(check))?;

    let mut run = program();
    run.args(["run", "No1", "order.py", "--each", "rows.csv", "--jobs", &jobs.to_string()]);
    let running = std::thread::spawn(move || output(&mut run));
    let await_orders = |count: usize| {
        while lock(&orders).len() < count && !running.is_finished() {
            sleep(Duration::from_millis(20));
        }
        let mut workers = client.processes();
        workers.retain(|process| process.is_our_worker());
        workers
    };
    // Between these two orders every job is at work.
    let (first, last) = (2 * jobs, rows - jobs);
    let cpu_before: f64 = await_orders(first).iter().map(|worker| worker.cpu_ms()).sum();
    let workers = await_orders(last);
    let cpu = workers.iter().map(|worker| worker.cpu_ms()).sum::<f64>() - cpu_before;
    let mb = median(workers.iter().map(|worker| worker.mb()).collect());
    let threads = median(workers.iter().map(|worker| worker.threads()).collect());
    running.join().expect("running a program does not panic")?;
    output(program().args(["close", "--all"]))?;
    let orders = lock(&orders);
    if workers.len() != jobs || orders.len() != rows {
        bail!(Failed, "{} workers sent {} orders for {rows} rows.", workers.len(), orders.len());
    }
    let counted = (last - first) as f64;
    let minutes = (orders[last - 1] - orders[first - 1]).as_secs_f64() / 60.0;
    Ok([counted / minutes, mb.unwrap_or_default(), threads.unwrap_or_default(), cpu / counted])
}

fn answer(request: &Request, orders: &Mutex<Vec<Instant>>) -> Response {
    let page = match request.path.as_str() {
        "/new" => FORM,
        "/order" => {
            lock(orders).push(Instant::now());
            "<h1>Ordered</h1>"
        }
        _ => return Response::new(404, ""),
    };
    sleep(SERVER_DELAY);
    Response::html(page)
}
