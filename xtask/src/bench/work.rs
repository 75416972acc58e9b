//! The work that every tool does, and the figures that come of it.

use super::client::{Client, Rig, timed};
use super::pushed::PUSHED;
use super::site::{DELAYS, Site};
use super::steps;
use super::tool::{self, Tool};
use crate::run::command;
use crate::tools;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use novi_browser::store::write_unsynced;
use serde_json::json;
use std::collections::HashMap;
use std::time::Duration;

const STARTS_PER_ROUND: usize = 3;
const CLI_CALLS_PER_ROUND: usize = 40;
/// Memory is read once the browser's start-up work is over.
const REST: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Figure {
    Start,
    /// These two are of a bare CDP client. They are kept under our name.
    FloorOfStart,
    FloorOfOpen(usize),
    Cli,
    Seen,
    SeenAtOnce,
    Beyond,
    /// The same three, for outcomes that are pushed, streamed or polled.
    PushedSeen,
    PushedSeenAtOnce,
    PushedBeyond,
    /// Of the article with this index.
    Open(usize),
    Tokens(usize),
    WholeTokens(usize),
    Again,
    AgainTokens,
    Action,
    Table,
    TableLoad,
    TableCharacters,
    Catalogue,
    OwnMb,
    IdleProcesses,
    BrowserMb,
    ExecutableMb,
}

#[derive(Default)]
pub struct Samples {
    taken: HashMap<(Tool, Figure), Vec<f64>>,
    /// Counted together at the end: the counter takes a while to start.
    texts: Vec<(Tool, Figure, String)>,
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(f64::midpoint(values[(values.len() - 1) / 2], upper))
}

impl Samples {
    pub fn median(&self, tool: Tool, figure: Figure) -> Option<f64> {
        median(self.taken.get(&(tool, figure))?.clone())
    }

    fn add(&mut self, tool: Tool, figure: Figure, value: f64) {
        self.taken.entry((tool, figure)).or_default().push(value);
    }

    fn add_tokens(&mut self, tool: Tool, figure: Figure, text: String) {
        if !self.texts.iter().any(|known| (known.0, known.1) == (tool, figure)) {
            self.texts.push((tool, figure, text));
        }
    }

    fn count_tokens(&mut self) -> Result<()> {
        let (file, texts) = (tool::dir().join("texts.json"), std::mem::take(&mut self.texts));
        write_unsynced(
            &file,
            json!(texts.iter().map(|it| &it.2).collect::<Vec<_>>()).to_string().as_bytes(),
        )?;
        let count = "const coder = require('js-tiktoken').getEncoding('cl100k_base');
            console.log(JSON.stringify(require(process.argv[1]).map((text) => coder.encode(text, 'all').length)))";
        let counted = tools::node_program_with_modules().args(["-e", count]).arg(&file).output();
        let Some(counts) =
            counted.ok().and_then(|it| serde_json::from_slice::<Vec<f64>>(&it.stdout).ok())
        else {
            bail!(Failed, "js-tiktoken could not count the tokens in {}.", file.display());
        };
        texts
            .into_iter()
            .zip(counts)
            .for_each(|((tool, figure, _), count)| self.add(tool, figure, count));
        Ok(())
    }
}

/// The tools take turns in each round, so that a slow spell of the machine falls on all of them.
pub fn measure(rig: &Rig, site: &Site, tools: &[Tool], rounds: usize) -> Result<Samples> {
    let mut samples = Samples::default();
    for round in 1..=rounds {
        measure_floor(rig, site, &mut samples)?;
        for &tool in tools {
            eprintln!("==> Round {round} of {rounds}: {}", tool.name());
            for _ in 1..STARTS_PER_ROUND {
                start(rig, site, tool, &mut samples)?;
            }
            let mut client = start(rig, site, tool, &mut samples)?;
            weigh(&mut client, &mut samples)?;
            call_the_cli(&client, site, &mut samples)?;
            for row in [DELAYED_ROW, PUSHED_ROW] {
                click_through(&row, &mut client, site, &mut samples)?;
            }
            read_articles(&mut client, site, &mut samples)?;
            if round == rounds {
                eprintln!("    the 50,000-row table");
                read_table(&mut client, site, &mut samples);
            }
        }
    }
    samples.add(Tool::Novi, Figure::IdleProcesses, left_when_idle(rig, site)? as f64);
    for (tool, program) in
        [(Tool::Novi, rig.ours.clone()), (Tool::AgentBrowser, tool::agent_browser())]
    {
        program
            .metadata()
            .iter()
            .for_each(|file| samples.add(tool, Figure::ExecutableMb, file.len() as f64 / 1e6));
    }
    samples.count_tokens().map(|()| samples)
}

fn measure_floor(rig: &Rig, site: &Site, samples: &mut Samples) -> Result<()> {
    let small = format!("{}/delay?kind=none", site.url);
    for _ in 0..STARTS_PER_ROUND {
        samples.add(Tool::Novi, Figure::FloorOfStart, steps::floor_of_start(rig, &small)?);
    }
    let articles = Vec::from_iter(site.articles.iter().map(|name| format!("{}/{name}", site.url)));
    let urls = Vec::from_iter([&small].into_iter().chain(&articles).map(String::as_str));
    for (at, ms) in steps::floor_of_loads(rig, &urls)?.into_iter().enumerate() {
        samples.add(Tool::Novi, Figure::FloorOfOpen(at), ms);
    }
    Ok(())
}

pub fn is_static(rig: &Rig) -> bool {
    let said = command("ldd")
        .arg(&rig.ours)
        .output()
        .map(|it| [it.stdout, it.stderr].concat())
        .unwrap_or_default();
    ["statically linked", "not a dynamic"]
        .iter()
        .any(|words| String::from_utf8_lossy(&said).contains(words))
}

/// Opens a page, and gives the time and all that was said. It must show `words`.
pub fn open(client: &mut Client, url: &str, words: &str) -> Result<(f64, String)> {
    let (ms, text) = timed(|| client.in_turn(client.tool.open(url)))?;
    if !text.contains(words) {
        bail!(Failed, "{} did not show {words:?} at {url}.", client.tool.name());
    }
    Ok((ms, text))
}

/// Starts the tool, and opens a small page in it.
pub fn warm<'a>(rig: &'a Rig, site: &Site, tool: Tool) -> Result<Client<'a>> {
    let mut client = rig.start(tool)?;
    open(&mut client, &format!("{}/delay?kind=none", site.url), "Waiting").map(|_| client)
}

fn start<'a>(rig: &'a Rig, site: &Site, tool: Tool, samples: &mut Samples) -> Result<Client<'a>> {
    let (ms, client) = timed(|| warm(rig, site, tool))?;
    samples.add(tool, Figure::Start, ms);
    Ok(client)
}

fn weigh(client: &mut Client, samples: &mut Samples) -> Result<()> {
    std::thread::sleep(REST);
    let processes = client.processes();
    for (figure, is_browser) in [(Figure::OwnMb, false), (Figure::BrowserMb, true)] {
        let mb = processes.iter().filter(|it| it.is_browser == is_browser).map(|it| it.mb()).sum();
        samples.add(client.tool, figure, mb);
    }
    let catalogue = client.request("tools/list", json!({}))?["tools"].to_string();
    samples.add_tokens(client.tool, Figure::Catalogue, catalogue + &client.instructions);
    Ok(())
}

fn call_the_cli(client: &Client, site: &Site, samples: &mut Samples) -> Result<()> {
    let Some((program, arguments)) = client.tool.print_url(&client.rig.ours) else { return Ok(()) };
    for _ in 0..CLI_CALLS_PER_ROUND {
        let (ms, output) = timed(|| Ok(client.program(&program).args(arguments).output()))?;
        if !output.is_ok_and(|output| output.stdout.starts_with(site.url.as_bytes())) {
            bail!(Failed, "{} did not print the page's address.", client.tool.name());
        }
        samples.add(client.tool, Figure::Cli, ms);
    }
    Ok(())
}

struct Sighting {
    calls: usize,
    beyond_ms: f64,
}

/// Clicks, and looks once more if the answer lacks the outcome. Only the page can write that, with
/// its own delay.
fn click_and_see(client: &mut Client, view: &str) -> Result<Option<Sighting>> {
    let tool = client.tool;
    let click = tool
        .click_go(view)
        .ok_or_else(|| ErrorKind::Failed.error(format!("{} shows no Go.", tool.name())))?;
    let mut spent = 0.0;
    for (calls, call) in (1..).zip([click, tool.view()]) {
        let (ms, text) = timed(|| Ok(client.call(call).unwrap_or_default()))?;
        spent += ms;
        let own = text
            .split_once("Finished in ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse::<f64>().ok());
        if let Some(own) = own {
            return Ok(Some(Sighting { calls, beyond_ms: spent - own }));
        }
    }
    Ok(None)
}

/// A page with fifteen kinds of late outcome, and the figures that come of clicking through them.
struct Row {
    page: &'static str,
    kinds: [&'static str; 15],
    seen: Figure,
    seen_at_once: Figure,
    beyond: Figure,
}

const DELAYED_ROW: Row = Row {
    page: "delay",
    kinds: DELAYS,
    seen: Figure::Seen,
    seen_at_once: Figure::SeenAtOnce,
    beyond: Figure::Beyond,
};
const PUSHED_ROW: Row = Row {
    page: "pushed",
    kinds: PUSHED,
    seen: Figure::PushedSeen,
    seen_at_once: Figure::PushedSeenAtOnce,
    beyond: Figure::PushedBeyond,
};

fn click_through(row: &Row, client: &mut Client, site: &Site, samples: &mut Samples) -> Result<()> {
    let mut seen = Vec::new();
    for kind in row.kinds {
        let url = format!("{}/{}?kind={kind}", site.url, row.page);
        // A tool that missed a late navigation may find its next one cut short by it.
        let (_, view) = open(client, &url, "Waiting").or_else(|_| open(client, &url, "Waiting"))?;
        seen.extend(click_and_see(client, &view)?);
    }
    seen.iter().for_each(|sighting| samples.add(client.tool, row.beyond, sighting.beyond_ms));
    samples.add(client.tool, row.seen, seen.len() as f64);
    samples.add(
        client.tool,
        row.seen_at_once,
        seen.iter().filter(|it| it.calls == 1).count() as f64,
    );
    Ok(())
}

fn read_articles(client: &mut Client, site: &Site, samples: &mut Samples) -> Result<()> {
    let tool = client.tool;
    for (at, article) in site.articles.iter().enumerate() {
        let (ms, view) = open(client, &format!("{}/{article}", site.url), "button \"Go\"")?;
        samples.add(tool, Figure::Open(at), ms);
        if at + 1 == site.articles.len() {
            // The first of these is what a tool's own diffs start from.
            client.call(tool.view_again())?;
            for _ in 0..2 {
                let (ms, again) = timed(|| client.call(tool.view_again()))?;
                samples.add(tool, Figure::Again, ms);
                samples.add_tokens(tool, Figure::AgainTokens, again);
            }
            let view = client.call(tool.view())?;
            click_and_see(client, &view)?
                .iter()
                .for_each(|it| samples.add(tool, Figure::Action, it.beyond_ms));
        }
        samples.add_tokens(tool, Figure::Tokens(at), view);
        if tool == Tool::Novi {
            samples.add_tokens(
                tool,
                Figure::WholeTokens(at),
                client.call(("snap", json!({"limit": 0})))?,
            );
        }
    }
    Ok(())
}

/// A tool that fails here has no figure.
fn read_table(client: &mut Client, site: &Site, samples: &mut Samples) {
    site.take_table_load_ms();
    let Ok((ms, view)) = open(client, &format!("{}/table?rows=50000", site.url), "Order 0.") else {
        return;
    };
    samples.add(client.tool, Figure::Table, ms);
    samples.add(client.tool, Figure::TableCharacters, view.chars().count() as f64);
    let loaded = (0..100).find_map(|_| {
        site.take_table_load_ms().or_else(|| (std::thread::sleep(REST / 10), None).1)
    });
    loaded.iter().for_each(|ms| samples.add(client.tool, Figure::TableLoad, *ms));
}

/// What is left, beside the MCP server that the client holds, once the browser has been idle.
fn left_when_idle(rig: &Rig, site: &Site) -> Result<usize> {
    let mut client = rig.start_with(Tool::Novi, &[("NOVI_BROWSER_IDLE_SECONDS", "1")])?;
    open(&mut client, &format!("{}/after", site.url), "Arrived")?;
    std::thread::sleep(2 * REST);
    Ok(client.processes().iter().filter(|process| process.pid != client.server_pid()).count())
}
