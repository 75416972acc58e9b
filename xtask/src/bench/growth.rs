//! Our own time and memory at the usual size of a job and at ten times that.

use super::client::{Call, Client, Rig, timed};
use super::report::number;
use super::site::Site;
use super::tool::Tool;
use super::work::{median, open, warm};
use novi_browser::bail;
use novi_browser::base::Result;
use novi_browser::store::write_unsynced;
use serde_json::json;

/// Does the job at a size, and gives the milliseconds that it took.
type Job = fn(&mut Client, &Site, usize) -> Result<f64>;

const JOBS: [(&str, usize, Job); 6] = [
    ("Open and view a table of rows", 5_000, table),
    ("Open a page in each of several sessions", 3, sessions),
    ("Click, each time on a new element, and print the diff", 500, actions),
    ("`intent()` in a ledger of lines", 10_000, ledger),
    ("List the notes in a file of lines", 10_000, |client, site, lines| {
        notes(client, site, lines, json!({}))
    }),
    ("Search those notes", 10_000, |client, site, lines| {
        notes(client, site, lines, json!({"search": "number 77."}))
    }),
];

pub fn measure(rig: &Rig, site: &Site) -> Result<String> {
    let mut lines = vec![
        "| Job | Size | Time (ms) | Peak memory (MB) | Growth |\n|---|---|---|---|---|".to_owned(),
    ];
    for (name, usual, job) in JOBS {
        eprintln!("==> {name}");
        let at = |size| -> Result<(f64, f64)> {
            let mut client = warm(rig, site, Tool::Novi)?;
            let ms = job(&mut client, site, size)?;
            Ok((ms, peak_mb(&client)))
        };
        let (small, large) = (at(usual)?, at(10 * usual)?);
        let pair = |a, b| format!("{} → {}", number(a), number(b));
        lines.push(format!(
            "| {name} | {} | {} | {} | time {:.1}×, memory {:.1}× |",
            pair(usual as f64, 10.0 * usual as f64),
            pair(small.0, large.0),
            pair(small.1, large.1),
            large.0 / small.0,
            large.1 / small.1
        ));
    }
    let (one, eight) = (wait_side_by_side(rig, site, 1)?, wait_side_by_side(rig, site, 8)?);
    lines.push(format!(
        "\nEight sessions that each wait 2 s on a slow server take {} ms, which is {:.2}× the \
         time of one (target: 1.3×).",
        number(eight),
        eight / one
    ));
    lines.push(whole_table(rig, site)?);
    Ok(lines.join("\n"))
}

fn peak_mb(client: &Client) -> f64 {
    client.processes().iter().filter(|it| !it.is_browser).map(|it| it.peak_mb()).sum()
}

fn whole_table(rig: &Rig, site: &Site) -> Result<String> {
    eprintln!("==> The whole of a table");
    let mut client = warm(rig, site, Tool::Novi)?;
    table(&mut client, site, 50_000)?;
    let code = "view = snap(limit=0); assert 'Order 49999.' in view; print(len(view))";
    let printed = client.call(("exec", json!({"code": code, "timeout": 600})))?;
    let Some(Ok(length)) = printed.lines().next().map(str::parse::<f64>) else {
        bail!(Failed, "No length was printed: {printed}");
    };
    let (peak, most) = (peak_mb(&client), 10.0 * length / 1e6 + 20.0);
    Ok(format!(
        "\n`snap(limit=0)` on 50,000 rows prints {} characters and peaks at {} MB (target: {} MB, \
         ten times the text and 20 MB).",
        number(length),
        number(peak),
        number(most)
    ))
}

/// The time of some calls whose answers hold `words`, `times` times in all.
fn checked(client: &mut Client, calls: Vec<Call>, words: &str, times: usize) -> Result<f64> {
    let (ms, text) = timed(|| client.side_by_side(calls))?;
    if text.matches(words).count() < times {
        bail!(Failed, "{words:?} should be {times} time(s) in: {text}");
    }
    Ok(ms)
}

fn in_sessions(count: usize, url: &str) -> Vec<Call> {
    (0..count).map(|at| ("open", json!({"session": format!("s{at}"), "url": url}))).collect()
}

fn table(client: &mut Client, site: &Site, rows: usize) -> Result<f64> {
    Ok(open(client, &format!("{}/table?rows={rows}", site.url), "Order 0.")?.0)
}

fn sessions(client: &mut Client, site: &Site, count: usize) -> Result<f64> {
    let calls = in_sessions(count, &format!("{}/after", site.url));
    calls.into_iter().map(|call| checked(client, vec![call], "Arrived", 1)).sum()
}

fn actions(client: &mut Client, _: &Site, count: usize) -> Result<f64> {
    let renew = "let count = 0; onclick = () => document.body.innerHTML = `<button>Go \
         ${++count}.</button>`";
    client.call((
        "exec",
        json!({"code": format!("page.evaluate({:?})", format!("() => {{ {renew} }}"))}),
    ))?;
    let click = || vec![("act", json!({"action": "click", "target": "button"}))];
    (1..=count).map(|done| checked(client, click(), &format!("Go {done}."), 1)).sum()
}

fn fill(
    client: &Client,
    file: &str,
    lines: usize,
    line: impl Fn(usize) -> serde_json::Value,
) -> Result<()> {
    let text: String = (0..lines).map(|at| format!("{}\n", line(at))).collect();
    write_unsynced(&client.home.join(".novi-browser").join(file), text.as_bytes())
}

fn ledger(client: &mut Client, _: &Site, lines: usize) -> Result<f64> {
    let entry = |at| json!({"key": format!("{at:016x}"), "state": "done", "at": "2026-01-05 09:00:00", "what": "A post"});
    fill(client, "-/ledger.jsonl", lines, entry)?;
    let code = |at| format!("try: intent('{at:016x}')\nexcept Exception as error: print(error)");
    let blocked =
        checked(client, vec![("exec", json!({"code": code(lines - 1)}))], "ALREADY_DONE", 1);
    let times = (0..9)
        .map(|at| timed(|| client.call(("exec", json!({"code": format!("intent('new {at}')")})))));
    let times = times.map(|run| Ok(run?.0)).collect::<Result<_>>()?;
    blocked.map(|_| median(times).unwrap_or_default())
}

fn notes(client: &mut Client, _: &Site, lines: usize, arguments: serde_json::Value) -> Result<f64> {
    fill(client, "memory.jsonl", lines, |at| {
        let host = format!("host{}.example", at % 1000);
        let body = format!("Invoices are under Billing, in tab number {at}.");
        json!({"key": format!("{at:024x}"), "title": host, "body": body, "line": body,
            "host": host, "kind": "site", "at": at})
    })?;
    let times = (0..9).map(|_| checked(client, vec![("memory", arguments.clone())], "77.", 1));
    Ok(median(times.collect::<Result<_>>()?).unwrap_or_default())
}

fn wait_side_by_side(rig: &Rig, site: &Site, count: usize) -> Result<f64> {
    let mut client = warm(rig, site, Tool::Novi)?;
    sessions(&mut client, site, count)?;
    checked(
        &mut client,
        in_sessions(count, &format!("{}/after?ms=2000", site.url)),
        "Arrived",
        count,
    )
}
