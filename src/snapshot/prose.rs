//! A tree as something to read: plain text, or Markdown.

use super::line::{clean, defuse, is_unprintable};
use super::{Element, Node, Tree};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Prose {
    Plain,
    Markdown,
}

pub fn prose(tree: &Tree, form: Prose) -> String {
    let mut writer = Writer::new(form);
    writer.nodes(&tree.nodes);
    defuse(writer.text.trim_end())
}

struct Writer {
    markdown: bool,
    text: String,
    /// What is owed before the next word: 0 to 2 line breaks, else perhaps a space.
    breaks: usize,
    space: bool,
    /// Starts each line, for lists and quotations.
    margin: String,
    /// A list or heading mark that waits for its first word.
    mark: String,
}

impl Writer {
    fn new(form: Prose) -> Self {
        let markdown = form == Prose::Markdown;
        Self {
            markdown,
            text: String::new(),
            breaks: 0,
            space: false,
            margin: String::new(),
            mark: String::new(),
        }
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text { text, pre: true, .. } => {
                    self.write(&text.replace(|c| is_unprintable(c) && c != '\n' && c != '\t', ""))
                }
                Node::Text { text, mark, .. } => {
                    let (opening, closing) = mark.signs();
                    self.space |= text.starts_with(char::is_whitespace);
                    self.write(&[opening, &clean(text), closing].concat());
                    self.space |= text.ends_with(char::is_whitespace);
                }
                Node::Break { soft: true } => self.space = true,
                Node::Break { soft: false } => self.end_line(1),
                Node::Element(element) => self.element(element),
                Node::Row(_) => unreachable!("a tree for prose has no rows that are laid out"),
            }
        }
    }

    fn element(&mut self, element: &Element) {
        let item = &element.item;
        let apart = self.markdown
            && self.margin.is_empty()
            && !matches!(element.role(), "" | "row" | "rowgroup" | "listitem");
        let edge = if item.inline { 0 } else { 1 + usize::from(apart) };
        self.end_line(edge);
        match element.role() {
            "row" if !element.holds(&|inner| inner.role() == "row") => self.row(element),
            "heading" if self.markdown => {
                self.mark = format!("{} ", "#".repeat(usize::from(item.states.level.clamp(1, 6))));
                self.nodes(&element.children);
            }
            "listitem" if self.markdown => self.indented("- ", "  ", element),
            "blockquote" if self.markdown => self.indented("> ", "> ", element),
            "code" if self.markdown && !item.inline => {
                self.write("```\n");
                self.nodes(&element.children);
                self.write(if self.text.ends_with('\n') { "```" } else { "\n```" });
            }
            "link" if self.markdown && item.url.is_some() => {
                let label = self.one_line(&element.children);
                if !label.is_empty() {
                    self.write(&format!(
                        "[{label}]({})",
                        clean(item.url.as_deref().unwrap_or_default())
                    ));
                }
            }
            "img" if self.markdown && !item.name.is_empty() && element.children.is_empty() => {
                self.write(&format!("![{}]", clean(&item.name)))
            }
            "checkbox" | "radio" if self.markdown && element.children.is_empty() => {
                self.write(if item.states.checked { "[x] " } else { "[ ] " });
            }
            "img" => self.nodes(&element.children),
            _ if element.children.is_empty() => {
                let label = if item.role == "button" { &item.name } else { "" };
                self.space = true;
                self.write(
                    &item
                        .value
                        .as_deref()
                        .unwrap_or(label)
                        .replace(|c| is_unprintable(c) && c != '\n', ""),
                );
                self.space = true;
            }
            _ => self.nodes(&element.children),
        }
        self.mark.clear();
        self.end_line(edge);
    }

    fn indented(&mut self, mark: &str, margin: &str, element: &Element) {
        let outer = self.margin.clone();
        self.mark = format!("{outer}{mark}");
        self.margin += margin;
        self.nodes(&element.children);
        self.margin = outer;
    }

    fn row(&mut self, row: &Element) {
        let cells = row.children.iter().filter(|child| matches!(child, Node::Element(_)));
        let cells: Vec<String> =
            cells.map(|cell| self.one_line(std::slice::from_ref(cell))).collect();
        if !self.markdown {
            return self.write(&cells.join("\t"));
        }
        let starts_table = !self.text.ends_with('|') || self.breaks > 1;
        self.write(&format!(
            "| {} |",
            cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | ")
        ));
        if starts_table {
            self.end_line(1);
            self.write(&format!("|{}", "---|".repeat(cells.len())));
        }
    }

    fn one_line(&self, nodes: &[Node]) -> String {
        let mut inner = Self::new(if self.markdown { Prose::Markdown } else { Prose::Plain });
        inner.nodes(nodes);
        clean(&inner.text)
    }

    fn end_line(&mut self, breaks: usize) {
        self.breaks = self.breaks.max(breaks);
    }

    fn write(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let breaks = std::mem::take(&mut self.breaks);
        let space = std::mem::take(&mut self.space);
        if breaks > 0 || self.text.is_empty() {
            self.text.truncate(self.text.trim_end_matches('\n').len());
            self.text += &"\n".repeat(if self.text.is_empty() { 0 } else { breaks });
            let mark = std::mem::take(&mut self.mark);
            self.text += if mark.is_empty() { &self.margin } else { &mark };
        } else if space {
            self.text.push(' ');
        }
        self.text += text;
    }
}
