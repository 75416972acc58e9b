//! Plain text and Markdown.

use super::capture::{self, Extent, Scope};
use super::view::DEFAULT_LIMIT;
use super::{history, pdf};
use crate::bail;
use crate::base::Result;
use crate::base::text::prefix;
use crate::page::Page;
use crate::page::fault::Attempt;
use crate::page::files::save;
use crate::page::locate::selector::Target;
use crate::page::locate::{self, MatchRule};
use crate::page::notices::brief_url;
use crate::page::runtime::documents;
use crate::page::runtime::operations::NO_ARGS;
use crate::page::targets::frame::BLANK;
use crate::snapshot::{DocumentId, Key, NodeId, Prose, prose};
use serde::Deserialize;
use url::Url;

/// An element's visible text, or a field's value. A `limit` of 0 is none.
pub fn text(page: &mut Page, target: &Target, limit: usize) -> Result<String> {
    let text = locate::with_target(page, target, MatchRule::LastVisible, |page, key| {
        match page.js::<Option<String>>(key.document, "fieldText", [key.node])? {
            Some(value) => Ok(value),
            None => prose_of(page, key, Prose::Plain, Extent::filling(limit), limit),
        }
    })?;
    let kept = if limit == 0 { &text } else { prefix(&text, limit) };
    Ok(if kept.len() < text.len() {
        format!("{kept}\n(Cut at {limit} characters; limit=0 gives all.)")
    } else {
        text
    })
}

/// At least `least` characters, or all there are.
fn prose_of(
    page: &mut Page,
    key: Key,
    form: Prose,
    mut extent: Extent,
    least: usize,
) -> Attempt<String> {
    let top: DocumentId = documents::top_document(page)?;
    let key = pdf::outside_viewer(page, key)?;
    extent.prose = true;
    extent.reads_pdfs = true;
    loop {
        let tree =
            capture::capture(page, top, Scope { root: Some(key), start: None }, extent)?.tree;
        let text = prose(&tree, form);
        if tree.rest.is_none() || text.chars().count() > least {
            return Ok(text);
        }
        extent.budget *= 4.0;
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MainContent {
    id: NodeId,
    /// The kinds of thing inside it that are no part of the article.
    left_out: Vec<String>,
}

/// Why an element gives no text.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Emptiness {
    /// The page has text outside it.
    Elsewhere,
    Pictures,
    Blank,
}

struct Markdown {
    text: String,
    /// What was left out, or why there is no text.
    remark: Option<String>,
}

fn markdown(
    page: &mut Page,
    target: Option<&Target>,
    urls: bool,
    least: usize,
) -> Result<Markdown> {
    let extent = Extent { urls, ..Extent::filling(least) };
    if let Some(target) = target {
        return locate::with_target(page, target, MatchRule::LastVisible, |page, key| {
            markdown_of(page, key, extent, least)
        });
    }
    documents::with_document(page, |page, top| {
        let main: MainContent = page.js(top, "mainContent", NO_ARGS)?;
        let extent = Extent { article_only: true, ..extent };
        let mut markdown = markdown_of(page, Key::new(top, main.id), extent, least)?;
        if !main.left_out.is_empty() {
            let kinds = main.left_out.join(", ");
            markdown.remark = Some(format!("(Left out: {kinds}. read('body') gives all.)"));
        }
        Ok(markdown)
    })
}

fn markdown_of(page: &mut Page, key: Key, extent: Extent, least: usize) -> Attempt<Markdown> {
    let text = prose_of(page, key, Prose::Markdown, extent, least)?;
    if !text.is_empty() {
        return Ok(Markdown { text, remark: None });
    }
    let is_loading = page.tabs.targets.top_frame().is_some_and(|frame| frame.is_loading());
    let why = match page.js(key.document, "whyEmpty", [key.node])? {
        _ if is_loading => "the page is still loading. wait(text=…) waits for it",
        Emptiness::Elsewhere => "this part of the page has none. read('body') reads all of it",
        Emptiness::Pictures => "the page shows only pictures or drawings. shot() shows them",
        Emptiness::Blank => "the page shows none. snap() lists its controls, errors() its faults",
    };
    Ok(Markdown { text, remark: Some(format!("(No text to read: {why}.)")) })
}

/// One page of the main content, or of the target, as Markdown.
pub fn read(page: &mut Page, target: Option<&Target>, number: usize, urls: bool) -> Result<String> {
    if number == 0 {
        bail!(Usage, "Pages are counted from 1.");
    }
    let Markdown { text, remark } =
        markdown(page, target, urls, number.saturating_mul(DEFAULT_LIMIT))?;
    let mut rest = text.as_str();
    for passed in 1.. {
        let room = prefix(rest, DEFAULT_LIMIT - 50);
        let end = if room.len() == rest.len() {
            None
        } else {
            room.rfind('\n').or(room.rfind(' ')).filter(|at| *at > room.len() / 2)
        };
        let (shown, after) = rest.split_at(end.unwrap_or(room.len()));
        match (passed == number, after.is_empty()) {
            (true, true) => break,
            (true, false) => {
                return Ok(format!("{}\n(More follows: page={}.)", shown.trim_end(), number + 1));
            }
            (false, true) => {
                bail!(Usage, "There is no page {number}: the text ends on page {passed}.")
            }
            (false, false) => rest = after.trim_start_matches('\n'),
        }
    }
    match remark {
        Some(remark) => Ok(format!("{rest}\n{remark}").trim_start().into()),
        None => Ok(rest.into()),
    }
}

/// As [`read`], for a page or a PDF at another address. The current tab stays where it is.
pub fn read_address(page: &mut Page, address: &str, number: usize, urls: bool) -> Result<String> {
    let url = page.whole_url(address)?;
    page.in_scratch_tab(|page| {
        if let Some(status @ 400..) = page.goto(&url)?.status {
            bail!(Failed, "{} answered HTTP {status}. goto() shows that page.", brief_url(&url));
        }
        if page.tabs.url() == Some(BLANK) {
            let saved = save::finished_download(page, "The address was opened")?;
            let is_pdf = saved.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdf"));
            let is_here = page.tabs.capabilities.shares_files;
            if let Some(file) = Url::from_file_path(&saved).ok().filter(|_| is_pdf && is_here) {
                page.goto(file.as_str())?;
            }
            if pdf::frames(page.tabs).is_empty() {
                let saved = saved.display();
                bail!(Failed, "The browser cannot show that file. It was saved as {saved}.");
            }
        }
        read(page, None, number, urls)
    })
}

/// What the Markdown has gained since this was last called, as when an answer streams in.
pub fn read_on(page: &mut Page, target: Option<&Target>, urls: bool) -> Result<String> {
    let text = markdown(page, target, urls, 0)?.text;
    let before = std::mem::replace(&mut history::current_views(page)?.last_markdown, text.clone());
    let (old, new): (Vec<char>, Vec<char>) = (before.chars().collect(), text.chars().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    // A word or two in common at the end is chance, not the page's unchanged foot.
    let tail = if head + tail == old.len() || tail > 20 { tail } else { 0 };
    Ok(new[head..new.len() - tail].iter().collect())
}
