//! The table of all tools, with each target judged from the same run.

use super::tool::{ALL, Tool};
use super::work::Figure::{self, *};
use super::work::Samples;

pub struct Report<'a> {
    pub samples: &'a Samples,
    pub articles: &'a [String],
    pub is_static: bool,
}

/// A target, what was reached, and whether that meets it.
struct Verdict(String, String, bool);

/// With a comma between thousands, and a decimal only where it matters.
pub fn number(value: f64) -> String {
    if value < 20.0 && value.fract() != 0.0 {
        return format!("{value:.1}");
    }
    let digits = format!("{value:.0}").into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

pub fn geometric_mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.collect::<Option<_>>()?;
    Some(values.iter().product::<f64>().powf(1.0 / values.len() as f64))
}

impl Report<'_> {
    pub fn table(&self) -> String {
        let names = ALL.map(Tool::name).join(" | ");
        let mut lines = vec![
            format!("| Work | {names} | Target | Reached |"),
            format!("|{}", "---|".repeat(8)),
        ];
        for (work, figures, verdict) in self.rows() {
            let cell = |tool| {
                let each =
                    figures.iter().map(|figure| self.samples.median(tool, *figure).map(number));
                let ran = self.samples.median(tool, Start).is_some();
                let missing = if ran && figures == [Table] { "no answer" } else { "" };
                each.collect::<Option<Vec<_>>>().map_or(missing.into(), |all| all.join(" / "))
            };
            let judged = verdict.map_or(" | ".into(), |Verdict(target, reached, is_met)| {
                format!(
                    "{target} | {}",
                    format!("{reached} {}", if is_met { "met" } else { "**missed**" }).trim()
                )
            });
            lines.push(format!("| {work} | {} | {judged} |", ALL.map(cell).join(" | ")));
        }
        lines.join("\n")
    }

    fn rows(&self) -> Vec<(String, Vec<Figure>, Option<Verdict>)> {
        let each =
            |figure: fn(usize) -> Figure| (0..self.articles.len()).map(figure).collect::<Vec<_>>();
        let short = |name: &String| {
            name.rsplit('/').next().unwrap_or(name).trim_end_matches(".html").to_owned()
        };
        let pages = self.articles.iter().map(short).collect::<Vec<_>>().join(" / ");
        let one = |work: &str, figure, verdict| (work.to_owned(), vec![figure], verdict);
        let all_fifteen = |figure| {
            self.ours(figure).map(|seen| Verdict("all".into(), String::new(), seen == 15.0))
        };
        let small_and_static =
            self.at_most(&[ExecutableMb], 13.0).map(|Verdict(target, reached, is_met)| {
                Verdict(target + ", static", reached, is_met && self.is_static)
            });
        vec![
            one("Server start to first snapshot (ms)", Start, self.of_the_best(Start, 0.5)),
            one("Warm CLI call that reads the URL (ms)", Cli, self.of_the_best(Cli, 0.8)),
            one("Click, then see the outcome: of 15 kinds of delay", Seen, all_fifteen(Seen)),
            one("… in a single call", SeenAtOnce, all_fifteen(SeenAtOnce)),
            one("… ms beyond the page's own delay, where seen", Beyond, self.beyond()),
            one(
                "The same, of 15 kinds that are pushed, streamed or polled",
                PushedSeen,
                all_fifteen(PushedSeen),
            ),
            one("… in a single call", PushedSeenAtOnce, all_fifteen(PushedSeenAtOnce)),
            one("… ms beyond the page's own delay, where seen", PushedBeyond, None),
            (format!("Open and view {pages} (ms)"), each(Open), self.opening(&each(Open))),
            ("… tokens".into(), each(Tokens), self.at_most(&each(Tokens), 3500.0)),
            ("… tokens with `limit=0`".into(), each(WholeTokens), self.whole_pages()),
            one("View the largest again, unchanged (ms)", Again, self.of_the_best(Again, 0.04)),
            one("… tokens", AgainTokens, self.at_most(&[AgainTokens], 50.0)),
            one("Click there and see the outcome (ms)", Action, self.at_most(&[Action], 150.0)),
            one("50,000-row table, first view (ms)", Table, self.table_against_its_load()),
            one("… characters", TableCharacters, self.at_most(&[TableCharacters], 10_000.0)),
            one(
                "Tool catalogue and instructions (tokens)",
                Catalogue,
                self.at_most(&[Catalogue], 1900.0),
            ),
            one("Own processes (MB)", OwnMb, self.of_the_best(OwnMb, 0.6)),
            one("… processes left when idle", IdleProcesses, self.at_most(&[IdleProcesses], 0.0)),
            one("Chrome with one small page (MB)", BrowserMb, self.of_the_best(BrowserMb, 1.0)),
            one("Executable (MB)", ExecutableMb, small_and_static),
        ]
    }

    fn ours(&self, figure: Figure) -> Option<f64> {
        self.samples.median(Tool::Novi, figure)
    }

    /// Ours over the best peer's.
    fn ratio(&self, figure: Figure) -> Option<f64> {
        let best =
            ALL[1..].iter().filter_map(|peer| self.samples.median(*peer, figure)).reduce(f64::min);
        Some(self.ours(figure)? / best?)
    }

    fn of_the_best(&self, figure: Figure, most: f64) -> Option<Verdict> {
        let ratio = self.ratio(figure)?;
        let target =
            if most == 1.0 { "under the best".into() } else { format!("{most}× the best") };
        Some(Verdict(target, format!("{ratio:.*}×", if most < 0.1 { 3 } else { 2 }), ratio < most))
    }

    fn at_most(&self, figures: &[Figure], most: f64) -> Option<Verdict> {
        let ours: Vec<f64> =
            figures.iter().map(|figure| self.ours(*figure)).collect::<Option<_>>()?;
        Some(Verdict(
            format!("{} at most", number(most)),
            String::new(),
            ours.iter().all(|value| *value <= most),
        ))
    }

    fn beyond(&self) -> Option<Verdict> {
        let share_of = |peer| Some(self.ours(Beyond)? / self.samples.median(peer, Beyond)?);
        let (first, second) = (share_of(Tool::Playwright)?, share_of(Tool::AgentBrowser)?);
        let target = "0.1× Playwright's; 0.45× agent-browser's".into();
        Some(Verdict(target, format!("{first:.2}×; {second:.2}×"), first <= 0.1 && second <= 0.45))
    }

    fn opening(&self, pages: &[Figure]) -> Option<Verdict> {
        let mean = geometric_mean(pages.iter().map(|page| self.ratio(*page)))?;
        let slower_on_none =
            pages.iter().all(|page| self.ratio(*page).is_some_and(|ratio| ratio <= 1.0));
        let target = "0.45× the best (geometric mean); slower on none".into();
        Some(Verdict(target, format!("{mean:.2}×"), mean <= 0.45 && slower_on_none))
    }

    fn whole_pages(&self) -> Option<Verdict> {
        let share = |at| {
            Some(
                self.ours(WholeTokens(at))?
                    / self.samples.median(Tool::AgentBrowser, Tokens(at))?,
            )
        };
        let shares: Vec<f64> = (0..self.articles.len()).map(share).collect::<Option<_>>()?;
        let reached =
            shares.iter().map(|share| format!("{share:.2}×")).collect::<Vec<_>>().join(" / ");
        Some(Verdict(
            "0.6× agent-browser's".into(),
            reached,
            shares.iter().all(|share| *share <= 0.6),
        ))
    }

    fn table_against_its_load(&self) -> Option<Verdict> {
        let ratio = self.ours(Table)? / self.ours(TableLoad)?;
        Some(Verdict("2× the page's load time".into(), format!("{ratio:.2}×"), ratio <= 2.0))
    }
}
