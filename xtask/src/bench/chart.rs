//! The headline figures as an SVG: a panel for each, with a bar for each tool.

use super::report::{geometric_mean, number};
use super::tool::{ALL, Tool};
use super::work::{Figure, Samples};

const PANEL: (usize, usize) = (420, 140);
const LABEL_WIDTH: usize = 115;
const LONGEST_BAR: f64 = 230.0;

pub fn draw(samples: &Samples, articles: usize) -> String {
    let each = |figure: fn(usize) -> Figure| (0..articles).map(figure).collect();
    let panels: [(&str, Vec<Figure>); 6] = [
        ("Server start to first snapshot (ms)", vec![Figure::Start]),
        ("Click to outcome, beyond the page's delay (ms)", vec![Figure::Beyond]),
        ("Open and view a long article (ms)", each(Figure::Open)),
        ("First view of a long article (tokens)", each(Figure::Tokens)),
        ("Tool catalogue (tokens)", vec![Figure::Catalogue]),
        ("Own processes (MB)", vec![Figure::OwnMb]),
    ];
    let (width, height) = (2 * PANEL.0 + 20, 3 * PANEL.1 + 40);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' \
         font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' \
         fill='white'/>\n<text x='20' y='{}' fill='#666'>Shorter is better. Medians; for the \
         articles, their geometric mean.</text>\n",
        height - 14
    );
    for (at, (title, figures)) in panels.iter().enumerate() {
        let value =
            |tool| geometric_mean(figures.iter().map(|figure| samples.median(tool, *figure)));
        let most = ALL.into_iter().filter_map(value).fold(f64::MIN_POSITIVE, f64::max);
        let (x, y) = (20 + at % 2 * PANEL.0, 28 + at / 2 * PANEL.1);
        svg += &format!("<text x='{x}' y='{y}' font-weight='bold'>{title}</text>\n");
        for (row, tool) in ALL.into_iter().enumerate() {
            let Some(value) = value(tool) else { continue };
            let (left, top, length) =
                (x + LABEL_WIDTH, y + 10 + 20 * row, (LONGEST_BAR * value / most).max(1.0));
            let (fill, baseline) =
                (if tool == Tool::Novi { "#0b6e4f" } else { "#b4bcc4" }, top + 12);
            svg += &format!(
                "<text x='{x}' y='{baseline}'>{}</text>\
                 <rect x='{left}' y='{top}' width='{length:.0}' height='15' fill='{fill}'/>\
                 <text x='{:.0}' y='{baseline}'>{}</text>\n",
                tool.name(),
                left as f64 + length + 6.0,
                number(value)
            );
        }
    }
    svg + "</svg>\n"
}
