//! `cargo xtask bench`: the same work through our server and four others, growth, and the
//! interpreter.

mod chart;
mod client;
mod grid;
mod growth;
mod memory;
mod pushed;
mod report;
mod scripts;
mod site;
mod steps;
mod tool;
mod work;

use crate::browser;
use crate::run::root;
use client::Rig;
use novi_browser::bail;
use novi_browser::base::{ErrorKind, Result};
use novi_browser::store::{file_error, write_unsynced};
use site::Site;
use std::path::PathBuf;
use tool::Tool;
use work::Figure;

const USAGE: &str = "\
Usage: cargo xtask bench [peers] [steps] [growth] [grid] [scripts] [OPTIONS]

  --pages DIR    Use the .html files there as the long articles, instead of Python's manual
  --rounds N     How often each tool does all the work (3)
  --only NAME    Beside ours, only the peers whose names hold NAME
  --binary PATH  Measure this program, instead of building a release
  --write        Put the results into docs/performance.md";

const PARTS: [&str; 5] = ["peers", "steps", "growth", "grid", "scripts"];

#[derive(Default)]
struct Options<'a> {
    parts: Vec<&'a str>,
    pages: Option<PathBuf>,
    rounds: Option<usize>,
    only: &'a str,
    binary: Option<PathBuf>,
    write: bool,
}

fn parse<'a>(arguments: &[&'a str]) -> Option<Options<'a>> {
    let (mut options, mut arguments) = (Options::default(), arguments.iter().copied());
    while let Some(argument) = arguments.next() {
        match argument {
            "--pages" => options.pages = Some(arguments.next()?.into()),
            "--rounds" => {
                options.rounds = Some(arguments.next()?.parse().ok().filter(|rounds| *rounds > 0)?)
            }
            "--only" => options.only = arguments.next()?,
            "--binary" => options.binary = Some(std::path::absolute(arguments.next()?).ok()?),
            "--write" => options.write = true,
            part => options.parts.push(PARTS.into_iter().find(|known| *known == part)?),
        }
    }
    Some(options)
}

pub fn run(arguments: &[&str]) -> Result<()> {
    let options = parse(arguments).ok_or_else(|| ErrorKind::Usage.error(USAGE))?;
    if std::env::consts::OS != "linux" {
        bail!(Unavailable, "The benchmark reads memory from /proc, so it runs only on Linux.");
    }
    let ours = options.binary.clone().map_or_else(crate::dist::build, Ok)?;
    let (rig, site) =
        (Rig::new(ours, &browser::ensure()?.path)?, Site::start(options.pages.as_deref())?);
    for part in
        PARTS.into_iter().filter(|part| options.parts.is_empty() || options.parts.contains(part))
    {
        let text = match part {
            "peers" => compare(&rig, &site, &options)?,
            "steps" => steps::measure(&rig, &site, options.rounds.unwrap_or(3))?,
            "growth" => growth::measure(&rig, &site)?,
            "grid" => grid::measure(&rig)?,
            _ => scripts::measure(&rig)?,
        };
        println!("{text}\n");
        if options.write {
            put_in_the_manual(part, &text)?;
        }
    }
    Ok(())
}

fn compare(rig: &Rig, site: &Site, options: &Options) -> Result<String> {
    tool::install_peers()?;
    let is_wanted = |tool: &Tool| *tool == Tool::Novi || tool.name().contains(options.only);
    let (tools, rounds) =
        (tool::ALL.into_iter().filter(is_wanted).collect::<Vec<_>>(), options.rounds.unwrap_or(3));
    let samples = work::measure(rig, site, &tools, rounds)?;
    let chart =
        if options.write { root().join("docs") } else { tool::dir() }.join("performance.svg");
    write_unsynced(&chart, chart::draw(&samples, site.articles.len()).as_bytes())?;
    eprintln!("The chart is in {}.", chart.display());
    let table = report::Report {
        samples: &samples,
        articles: &site.articles,
        is_static: work::is_static(rig),
    }
    .table();
    let cores = std::thread::available_parallelism().map_or(0, usize::from);
    let floor = |figure| report::number(samples.median(Tool::Novi, figure).unwrap_or_default());
    let loads = Vec::from_iter((0..site.articles.len()).map(Figure::FloorOfOpen).map(floor));
    Ok(format!(
        "{}, {cores} cores, rounds: {rounds}. Figures are medians.\n\n{table}\n\nA bare CDP client takes {} ms \
         from starting Chrome to the first accessibility tree. It loads the articles in {} ms, \
         and reads nothing of them.",
        rig.browser_version(),
        floor(Figure::FloorOfStart),
        loads.join(" / ")
    ))
}

/// Replaces what stands between the part's two marks.
fn put_in_the_manual(part: &str, text: &str) -> Result<()> {
    let path = root().join("docs/performance.md");
    let manual =
        std::fs::read_to_string(&path).map_err(|cause| file_error("read", &path, &cause))?;
    let mark = format!("<!-- bench {part} -->");
    let [before, _, after] = manual.split(&mark).collect::<Vec<_>>()[..] else {
        bail!(Failed, "{} must hold {mark} twice.", path.display());
    };
    write_unsynced(&path, format!("{before}{mark}\n{text}\n{mark}{after}").as_bytes())
}
